#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "ir/build.h"
#include "ir/constant.h"
#include "ir/load.h"
#include "ir/read.h"
#include "ir/text/float_format.h"
#include "ir/write.h"
}

namespace
{

class Edit : public testing::Test
{
  protected:
    IrModule *module = nullptr;
    Error err = {};

    IrFunction *load(const char *text)
    {
        ir_module_destroy(module);
        module = ir_read_bytes("test.ll", bytes_of(text), {}, &err);
        if (module)
            ir_choose_writer(module, IR_FORMAT_TEXT);
        IrFunction *function = module ? ir_module_find_function(module, BYTES("f")) : nullptr;
        EXPECT_TRUE(module && (!function || ir_body_load(function, &err))) << err.message;
        return function;
    }

    testing::AssertionResult prints(const std::string &expected)
    {
        Buffer buffer = {};
        Output *output = output_to_buffer(&buffer);
        bool ok = ir_write(module, output, &err);
        output_discard(output);
        std::string text = buffer_c_string(&buffer);
        buffer_free(&buffer);
        return testing::AssertionResult(ok && text.find(expected) != std::string::npos) << err.message << text;
    }

    void TearDown() override
    {
        ir_module_destroy(module);
    }
};

TEST_F(Edit, ANewUnnamedValueRenumbersTheBodyAndItsBlockAddresses)
{
    IrFunction *f = load("@to = global ptr blockaddress(@f, %2)\n"
                         "define i32 @f(i32 %0) {\n  br label %2\n2:\n  %3 = add i32 %0, 1\n  ret i32 %3\n}");
    IrBuilder builder = ir_builder_before(f->first->first);
    ir_build_icmp(&builder, ICMP_EQ, &f->arguments[0].value, &f->arguments[0].value, {});
    EXPECT_TRUE(prints("blockaddress(@f, %3)\n\ndefine i32 @f(i32 %0) {\n  %2 = icmp eq i32 %0, %0\n  br label %3\n"));
    EXPECT_TRUE(prints("  %4 = add i32 %0, 1\n  ret i32 %4\n"));
}

TEST_F(Edit, UntouchedInstructionsKeepTheirText)
{
    IrFunction *f = load("define i32 @f(i32 %x) {\n  %y = add  i32 %x,1\n  ret  i32 %y\n}");
    ir_set_operand(f->first->last, 0, &f->arguments[0].value);
    EXPECT_TRUE(prints("  %y = add  i32 %x,1\n  ret i32 %x\n"));
}

TEST_F(Edit, TakenNamesGetTheFunctionsNextNumber)
{
    IrFunction *f = load("define void @f() {\nnext:\n  br label %next1\nnext1:\n  ret void\n}");
    IrBlock *block = ir_block_create(f, BYTES("next"));
    EXPECT_TRUE(bytes_equal(block->name, BYTES("next2")));
    ir_block_erase(block);
    EXPECT_TRUE(bytes_equal(ir_block_create(f, BYTES("next2"))->name, BYTES("next2")));
}

TEST_F(Edit, ErasingPassesDebugRecordsOnAndPoisonsTheirValues)
{
    IrFunction *f =
        load("define void @f() {\n  %x = add i32 1, 2\n  #dbg_value(i32 %x, !0, !0, !0)\n  %y = add i32 3, 4\n"
             "  ret void\n}\n!0 = !{}");
    ir_erase(f->first->first->next);
    ir_erase(f->first->first);
    EXPECT_TRUE(prints("{\n    #dbg_value(i32 poison, !0, !0, !0)\n  ret void\n}"));
}

TEST_F(Edit, MetadataLetsGoOfARemovedGlobal)
{
    IrFunction *f = load("declare void @f()\n!0 = !{ptr @f, !\"@f\"}");
    ir_module_remove(module, &f->global);
    EXPECT_TRUE(prints("!0 = !{null, !\"@f\"}"));
}

TEST_F(Edit, TheProducerNamesTheRelease)
{
    const std::pair<std::string, uint32_t> cases[] = {{"Debian clang version 16.0.6 (15)", 16},
                                                      {"rustc version 1.81.0 (eeb90cda1 2024-09-04)", 18},
                                                      {"rustc version 1.95.0", 22},
                                                      {"rustc version 1.99.1", 23},
                                                      {"Apple clang version 15.0.0", 0},
                                                      {"GCC 12", 0}};
    for (const auto &[producer, release] : cases) {
        load(("!llvm.ident = !{!0}\n!0 = !{!\"" + producer + "\"}").c_str());
        EXPECT_EQ(ir_release_named_by(module), release) << producer;
    }
}

TEST(FloatFormat, EveryHalfSurvivesItsSpellingAsADouble)
{
    for (IrTypeKind kind : {TYPE_HALF, TYPE_BFLOAT}) {
        for (uint64_t bits = 0, back = 0; bits <= UINT16_MAX; bits++)
            ASSERT_TRUE(float_narrow(kind, float_widen(kind, bits), &back) && back == bits) << bits;
    }
    EXPECT_EQ(float_widen(TYPE_HALF, 0x3e00), float_from_decimal("1.5"));
    EXPECT_EQ(float_widen(TYPE_FLOAT, 1), UINT64_C(0x36A0000000000000));
}

} // namespace
