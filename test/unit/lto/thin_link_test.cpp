#include <gtest/gtest.h>

#include <fstream>
#include <memory>

extern "C" {
#include "lto/summary/assembly.h"
#include "lto/summary/runtime_calls.h"
#include "lto/thin_link.h"
}

namespace
{

const char CALLER[] = R"(
define i32 @main() !prof !{!"function_entry_count", i64 1000} {
  call void @own()
  call void @small()
  call void @large()
  ret i32 0
}
define void @own() { ret void }
declare void @small()
declare void @large()
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 1000},
  !{!"MaxCount", i64 1000}, !{!"MaxInternalCount", i64 1000}, !{!"MaxFunctionCount", i64 1000},
  !{!"NumCounts", i64 3}, !{!"NumFunctions", i64 3},
  !{!"DetailedSummary", !{!{i32 990000, i64 300, i32 1}, !{i32 999999, i64 5, i32 2}}}}}
)";

const char LIBRARY[] = R"(
define void @small() { ret void }
define void @large() { fence seq_cst fence seq_cst ret void }
define void @unused() { ret void }
)";

std::string write_file(const std::string &name, const char *text)
{
    std::string path = testing::TempDir() + std::to_string(getpid()) + name;
    std::ofstream(path) << text;
    return path;
}

TEST(ThinLink, ExplainsEachCallee)
{
    const std::string caller = write_file("caller.ll", CALLER), library = write_file("library.ll", LIBRARY);
    const char *const paths[] = {caller.c_str(), library.c_str()};
    ThinLinkOptions options = thin_link_default_options();
    options.import.instruction_limit = 1;
    options.import.hot_multiplier = 2;
    options.import.keep_decisions = true;
    Error err;
    const std::unique_ptr<LinkIndex, void (*)(LinkIndex *)> index(thin_link(paths, 2, &options, nullptr, &err),
                                                                  thin_link_destroy);
    unlink(paths[0]);
    unlink(paths[1]);
    ASSERT_TRUE(index) << err.message;
    auto explain = [&](const char *name) { return thin_link_explain(index.get(), 0, hash_md5(bytes_of(name))); };

    EXPECT_EQ(explain("own").fate, CALLEE_IS_OWN);
    EXPECT_EQ(explain("unused").fate, CALLEE_NOT_CALLED);
    EXPECT_EQ(explain("unheard_of").size, -1);
    EXPECT_EQ(explain("small").fate, CALLEE_IMPORTED);
    EXPECT_EQ(explain("small").source, 1U);
    const ImportVerdict large = explain("large");
    EXPECT_EQ(large.fate, CALLEE_REFUSED);
    EXPECT_EQ(large.failure, IMPORT_FAILED_TOO_LARGE);
    EXPECT_EQ(large.threshold, 2U);
    EXPECT_EQ(large.size, 3);
    EXPECT_EQ(large.hotness, CALL_HOT);
}

TEST(ThinLink, FindsTheSymbolsOfAssembly)
{
    Arena arena = {};
    const AsmSymbols symbols = assembly_symbols(BYTES(".globl a, b\na: 1: .Lx: local: ret; .weak w\nw = a\n"), &arena);
    std::string found;
    for (size_t i = 0; i < symbols.count; i++) {
        const AsmSymbol &symbol = symbols.items[i];
        found += std::string(symbol.name.data, symbol.name.size) + (symbol.is_defined ? ":D" : ":") +
                 (symbol.is_global ? "G" : "") + (symbol.is_weak ? "W " : " ");
    }
    arena_free(&arena);
    EXPECT_EQ(found, "a:DG b:G local:D w:DGW ");
}

TEST(ThinLink, KnowsWhatGeneratedCodeMayCall)
{
    for (const char *name : {"memcpy", "sqrtf", "ceil", "ceill", "__udivti3", "__fixdfsi", "__atomic_load_16"})
        EXPECT_TRUE(is_runtime_call(bytes_of(name))) << name;
    for (const char *name : {"", "f", "mem", "memcpyf", "sin cos", "__", "__cxa_throw"})
        EXPECT_FALSE(is_runtime_call(bytes_of(name))) << name;
}

} // namespace
