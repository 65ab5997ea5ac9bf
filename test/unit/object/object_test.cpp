#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "object/archive.h"
#include "object/elf_symbols.h"
}

extern "C" {
int object_test_marker = 7;
}

static std::string text(Bytes bytes)
{
    return bytes.size ? std::string(bytes.data, bytes.size) : "";
}

static std::string member(std::string name, const std::string &contents, bool is_thin = false)
{
    std::string size = std::to_string(contents.size());
    name.resize(48, ' ');
    size.resize(10, ' ');
    return name + size + "`\n" + (is_thin ? "" : contents + std::string(contents.size() % 2, '\n'));
}

// Each member as NAME@OFFSET=CONTENTS, or the error.
static std::string list(const std::string &file)
{
    Arena arena = {};
    Archive archive;
    Error err = {};
    std::string listed;
    if (!archive_read(bytes_make(file.data(), file.size()), &arena, &archive, &err))
        listed = err.message;
    for (size_t i = 0; !*err.message && i < archive.members.count; i++) {
        const ArchiveMember &each = archive.members.items[i];
        listed += (archive.is_thin ? archive_member_path(&arena, "lib/x.a", &each) : text(each.name)) + "@" +
                  std::to_string(each.offset) + "=" + text(each.contents) + ";";
    }
    arena_free(&arena);
    return listed;
}

TEST(Archive, ReadsEachDialect)
{
    EXPECT_EQ(list("!<arch>\n" + member("/", "ix") + member("//", "a long name.o/\n") + member("a b.o/", "odd") +
                   member("/0", "xy")),
              "a b.o@146=odd;a long name.o@210=xy;");
    EXPECT_EQ(list("!<arch>\n" + member("__.SYMDEF", "ix") + member("#1/4", std::string("b.o\0xy", 6))), "b.o@70=xy;");
    EXPECT_EQ(list("!<thin>\n" + member("//", "d/a.o/\n/b.o/\n") + member("/0", "abc", true) + member("/7", "d", true)),
              "lib/d/a.o@82=;/b.o@142=;");
}

TEST(Archive, NamesTheDamagedMember)
{
    EXPECT_EQ(list("!<arch>\n" + member("a.o/", "abcd", true)),
              "damaged archive: the member at offset 8 goes past the end of the file");
    EXPECT_EQ(list("!<arch>\n" + member("/9", "ab")), "damaged archive: the member at offset 8 has no valid name");
    EXPECT_EQ(list("!<arch>\nshort"), "damaged archive: the member at offset 8 has no valid header");
}

TEST(ElfFile, FindsAVariableOfThisProgram)
{
    ElfFile file;
    ElfSymbolTable symbols;
    Error err = {};
    ASSERT_TRUE(elf_file_open_path(&file, "/proc/self/exe", &err)) << err.message;
    ASSERT_TRUE(elf_symbols_open(&symbols, &file, SHT_SYMTAB, &err)) << err.message;
    int value = 0;
    for (size_t i = 0; i < symbols.count; i++) {
        ElfSymbol symbol;
        ASSERT_TRUE(elf_symbols_get(&symbols, i, &symbol, &err)) << err.message;
        const ElfSection &section = file.sections[symbol.section];
        Bytes contents;
        if (text(symbol.name) == "object_test_marker" && elf_file_contents(&file, &section, &contents, &err))
            memcpy(&value, contents.data + (symbol.value - section.header.sh_addr), sizeof value);
    }
    EXPECT_EQ(value, object_test_marker);
    EXPECT_EQ(elf_file_build_id(&file).size > 0, elf_file_section_named(&file, BYTES(".note.gnu.build-id")) != nullptr);
    elf_file_close(&file);
}

TEST(ElfFile, RefusesOtherFormatsByName)
{
    ElfFile file;
    Error err = {};
    EXPECT_FALSE(elf_file_open(&file, BYTES("\xcf\xfa\xed\xfe and the rest of a header"), &err));
    EXPECT_STREQ(err.message, "this is a Mach-O file, and only ELF is read");
}
