#include "module_test.h"

// Giving up changes no result, so only this shows it.
TEST_F(ModuleTest, SkimsWhatCompilersPrint)
{
    const char *text = "declare void @g()\n"
                       "define void @f(ptr %p) {\n"
                       "  store i32 0, ptr %p, align 4\n"
                       "    #dbg_label(!0, !0)\n"
                       "    #dbg_value(ptr %p, !0, !DIExpression(), !0)\n"
                       "; call g\n"
                       "  call void @g()\n"
                       "; and return\n"
                       "  ret void\n"
                       "}\n"
                       "!0 = !{}\n";
    Error err = {};
    module = ir_read_bytes("test.ll", bytes_of(text), {}, &err);
    ASSERT_TRUE(module) << err.message;
    IrFunction *function = module->functions.items[1];
    ASSERT_TRUE(ir_body_skim(function));
    EXPECT_EQ(function->first->first, function->first->last);
}
