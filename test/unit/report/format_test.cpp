#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "pgo/name_parts.h"
#include "pgo/prefix_map.h"
#include "report/format/page.h"
#include "support/demangle.h"
#include "support/shell.h"
}

namespace
{

std::string text(Bytes bytes)
{
    return bytes.size ? std::string(bytes.data, bytes.size) : std::string();
}

class FormatTest : public testing::Test
{
  protected:
    void TearDown() override
    {
        page_free(&page);
    }

    std::string brief(const std::string &symbol, size_t width)
    {
        return text(demangle_brief(bytes_of(symbol.c_str()), width, &page.arena));
    }

    std::string moved(const char *from, const char *to, const char *file)
    {
        PrefixMap map = {bytes_of(from), bytes_of(to)};
        Bytes result;
        return prefix_map_move(&map, bytes_of(file), &page.arena, &result) ? text(result) : "outside";
    }

    Page page = {};
};

TEST_F(FormatTest, ANameFromDebugInfoKeepsItsScopes)
{
    EXPECT_STREQ(page_symbol(&page, bytes_of("push<Json::Value *>")), "push<Json::Value *>");
    EXPECT_STREQ(page_name(&page, bytes_of("a.c:push")), "push");
}

TEST_F(FormatTest, NamesShrinkInSteps)
{
    const char *symbol = "_ZNSt6vectorIiSaIiEE9push_backERKi";
    EXPECT_EQ(brief(symbol, 80), "std::vector<int, std::allocator<int> >::push_back(int const&)");
    EXPECT_EQ(brief(symbol, 50), "std::vector<int, std::allocator<int> >::push_back");
    EXPECT_EQ(brief(symbol, 20), "std::vector<...>::push_back");
    EXPECT_EQ(brief("_ZN1AIiEltERKS0_", 5), "A<...>::operator<");
    EXPECT_EQ(brief("_RNvCs1234_5crate4step", 80), "crate::step");
    EXPECT_EQ(brief("_Zebra", 80), "_Zebra");
    EXPECT_EQ(brief("_ZN1a1fIiTnT_Li0EEEvv", 5), "a::f<...>");
}

TEST_F(FormatTest, ANameThatDoublesAtEachStepIsCutShort)
{
    std::string symbol = "_Z1f1p1aIS_S_E";
    for (char digit : std::string("123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
        symbol += std::string("S0_IS") + digit + "_S" + digit + "_E";
    EXPECT_LE(brief(symbol, SIZE_MAX).size(), symbol.size());
}

TEST_F(FormatTest, LongSymbolsAreDemangled)
{
    std::string arguments;
    for (int i = 0; i < 200; i++)
        arguments += "60" + std::string(60, static_cast<char>('a' + i % 26));
    EXPECT_EQ(brief("_ZN3BoxI" + arguments + "E4openEv", 80), "Box<...>::open");
    std::string deepest = "_Z1f" + std::string(16000, 'P') + "i";
    EXPECT_EQ(brief(deepest, 80), deepest);
}

TEST_F(FormatTest, SharesNeverRoundToAllOrNothing)
{
    EXPECT_STREQ(page_share(&page, 0, 0), "0%");
    EXPECT_STREQ(page_share(&page, 1, 100000), "<0.1%");
    EXPECT_STREQ(page_share(&page, UINT64_MAX - 1, UINT64_MAX), ">99.9%");
    EXPECT_STREQ(page_share(&page, 7, 7), "100%");
    EXPECT_STREQ(page_count(&page, UINT64_MAX), "18,446,744,073,709,551,615");
}

TEST_F(FormatTest, ColoursAndWideCharactersDoNotUpsetColumns)
{
    page.has_colours = true;
    Table table = table_begin(&page, "lr", nullptr);
    table_cell(&table, STYLE_HOT, "\xc3\xa9");
    table_cell(&table, STYLE_PLAIN, "1");
    table_cell(&table, STYLE_PLAIN, "\033");
    table_cell(&table, STYLE_PLAIN, "22");
    table_end(&table);
    EXPECT_EQ(text(buffer_view(&page.text)), "  \033[31m\xc3\xa9\033[0m     1\n  \\1B  22\n");
}

TEST_F(FormatTest, ShellWordsAreQuoted)
{
    EXPECT_STREQ(shell_word(&page.arena, BYTES("/a=b.c")), "/a=b.c");
    EXPECT_STREQ(shell_word(&page.arena, BYTES("it's $(x)")), "'it'\\''s $(x)'");
}

TEST_F(FormatTest, NamesSplitAtTheirSeparator)
{
    EXPECT_EQ(text(name_parts(BYTES("C:\\a.c:f")).file), "C:\\a.c");
    EXPECT_EQ(text(name_parts(BYTES("a.m:-[A b:c:]")).symbol), "-[A b:c:]");
    EXPECT_EQ(text(name_parts(BYTES("-[A b:]")).file), "");
}

TEST_F(FormatTest, PrefixesAreWholeFolders)
{
    EXPECT_EQ(moved("/old", "/new", "/older/a.c"), "outside");
    EXPECT_EQ(moved("/old", "", "/old/a.c"), "a.c");
    EXPECT_EQ(moved("/", "/root", "/a.c"), "/root/a.c");
    EXPECT_EQ(moved("", "/root", "a.c"), "/root/a.c");
    EXPECT_EQ(moved("", "/root", "/a.c"), "outside");
    EXPECT_EQ(moved("a.c", "b.c", "a.c"), "b.c");
}

} // namespace
