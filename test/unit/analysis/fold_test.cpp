#include "module_test.h"

#include <cmath>
#include <cstring>
#include <random>
#include <string>

extern "C" {
#include "analysis/facts.h"
#include "analysis/simplify.h"
#include "ir/describe.h"
#include "ir/effects.h"
}

namespace
{

class Fold : public ModuleTest
{
  protected:
    IrLayout layout = {};

    void TearDown() override
    {
        ir_layout_free(&layout);
        ModuleTest::TearDown();
    }

    void load_with_layout(const std::string &text)
    {
        ir_layout_free(&layout);
        load(text);
        ASSERT_TRUE(module);
        ir_layout_init(&layout, module);
    }

    // What the last instruction of `body` simplifies to, or "" if it stays.
    std::string simplified(const std::string &body, const std::string &before = "")
    {
        load_with_layout(before + "\ndefine void @f(i8 %x, i8 %y, ptr %p) {\n" + body + "\nret void\n}");
        const IrValue *value = simplify_inst(&layout, last(), nullptr);
        Buffer text = {};
        if (value)
            ir_value_text(value, nullptr, &text);
        std::string result = buffer_c_string(&text);
        buffer_free(&text);
        return result;
    }

    IrInst *last()
    {
        return ir_module_find_function(module, BYTES("f"))->last->last->previous;
    }

    template <typename Host> IrValue *number(Host value)
    {
        uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof value);
        return ir_const_number(module, ir_type_simple(module, sizeof value == 4 ? TYPE_FLOAT : TYPE_DOUBLE), &bits, 1);
    }

    template <typename Host> void expect_like_host(IrValue *folded, Host expected)
    {
        EXPECT_TRUE(std::isnan(expected) || folded == number(expected)) << expected;
    }
};

TEST_F(Fold, Layout)
{
    load_with_layout(
        "target datalayout = \"e-p:32:32-p1:64:64:64:32-i64:64-f80:32\"\n"
        "%s = type { i8, i64, [3 x i16], ptr, x86_fp80 }\n%packed = type <{ i8, i64 }>\n%loop = type opaque");
    const IrType *plain = ir_struct_find(module, BYTES("s"));
    EXPECT_EQ(ir_field_offset(&layout, plain, 3), 24U);
    EXPECT_EQ(ir_field_at(&layout, plain, 23), 2U);
    EXPECT_EQ(ir_alloc_size(&layout, plain), 40U);
    EXPECT_EQ(ir_alloc_size(&layout, ir_struct_find(module, BYTES("packed"))), 9U);
    EXPECT_FALSE(ir_type_is_sized(&layout, ir_struct_find(module, BYTES("loop"))));
    EXPECT_EQ(ir_alloc_size(&layout, ir_type_int(module, 65)), 16U);
    EXPECT_EQ(ir_pointer_bits(&layout, 1), 64U);
    EXPECT_EQ(ir_index_bits(&layout, 1), 32U);
    EXPECT_EQ(ir_pointer_bits(&layout, 7), 32U);
}

TEST_F(Fold, WideIntegers)
{
    EXPECT_EQ(simplified("%r = mul i256 340282366920938463463374607431768211455, -3"),
              "-1020847100762815390390123822295304634365");
    EXPECT_EQ(simplified("%r = sdiv i200 -1020847100762815390390123822295304634365, 18446744073709551617"),
              "-55340232221128654845");
    EXPECT_EQ(simplified("%r = ashr i130 -680564733841876926926749214863536422912, 127"), "-4");
    EXPECT_EQ(simplified("%r = sdiv i8 -128, -1"), "poison");
    EXPECT_EQ(simplified("%r = shl i8 1, 8"), "poison");
    EXPECT_EQ(simplified("%r = add i4096 1, 1"), "");
}

TEST_F(Fold, FloatingPointEqualsTheHost)
{
    load_with_layout("");
    std::mt19937_64 random(7); // NOLINT(bugprone-random-generator-seed): the test must repeat
    auto any = [&] {
        // Exponents that are close, or near the ends, make rounding hard.
        int exponents[] = {0, 3, -1074, -1030, 1020, -140, 126};
        return std::ldexp(double(int64_t(random()) >> (random() % 60)), exponents[random() % 7] - 40);
    };
    for (int i = 0; i < 3000; i++) {
        double a = any(), b = any();
        expect_like_host(fold_binary(&layout, OP_FADD, number(a), number(b)), a + b);
        expect_like_host(fold_binary(&layout, OP_FSUB, number(a), number(b)), a - b);
        expect_like_host(fold_binary(&layout, OP_FMUL, number(a), number(b)), a * b);
        expect_like_host(fold_binary(&layout, OP_FDIV, number(a), number(b)), a / b);
        expect_like_host(fold_binary(&layout, OP_FREM, number(a), number(b)), std::fmod(a, b));
        expect_like_host(fold_cast(&layout, OP_FPTRUNC, number(a), number(0.0F)->type), float(a));
        EXPECT_EQ(ir_is_one(fold_compare(&layout, FCMP_OLT, number(a), number(b))), a < b);
    }
}

TEST_F(Fold, Loads)
{
    const std::string table =
        "@g = global i8 0\n@t = constant { i16, [2 x i8], ptr } { i16 258, [2 x i8] c\"ab\", ptr @g }";
    EXPECT_EQ(simplified("%r = load i32, ptr @t", table), "1650524418");
    EXPECT_EQ(simplified("%r = load i32, ptr @t", "target datalayout = \"E\"\n" + table), "16933218");
    EXPECT_EQ(simplified("%r = load ptr, ptr getelementptr (i8, ptr @t, i64 8)", table), "@g");
    EXPECT_EQ(simplified("%r = load i8, ptr getelementptr (i8, ptr @t, i64 9)", table), "");
    EXPECT_EQ(simplified("%r = load i8, ptr getelementptr (i8, ptr @t, i64 16)", table), "poison");
    EXPECT_EQ(simplified("%r = load volatile i32, ptr @t", table), "");
    EXPECT_EQ(simplified("%r = load i8, ptr @w", "@w = weak constant i8 1"), "");
}

TEST_F(Fold, AddressesAndVectors)
{
    EXPECT_EQ(simplified("%r = getelementptr [4 x i32], ptr @a, i64 0, i64 2", "@a = global [4 x i32] zeroinitializer"),
              "getelementptr inbounds nuw (i8, ptr @a, i64 8)");
    EXPECT_EQ(simplified("%r = icmp eq ptr @a, null", "@a = extern_weak global i8"), "");
    EXPECT_EQ(simplified("%r = bitcast <2 x i8> <i8 1, i8 2> to i16"), "513");
    EXPECT_EQ(simplified("%r = udiv <2 x i8> <i8 9, i8 9>, <i8 2, i8 3>"), "<i8 4, i8 3>");
}

TEST_F(Fold, OperandsCanBeOverridden)
{
    EXPECT_EQ(simplified("%r = and i8 %x, %y"), "");
    IrValue *operands[] = {ir_operand(last(), 0), ir_const_signed(module, last()->value.type, -1)};
    EXPECT_EQ(simplify_inst(&layout, last(), operands), operands[0]);
    EXPECT_EQ(fold_inst(&layout, last(), operands), nullptr);
}

TEST_F(Fold, Simplification)
{
    EXPECT_EQ(simplified("%s = add i8 %x, %y\n%r = sub i8 %s, %y"), "%x");
    EXPECT_EQ(simplified("%m = and i8 %x, 15\n%r = icmp ult i8 %m, 16"), "true");
    EXPECT_EQ(simplified("%a = alloca i8\n%r = icmp eq ptr %a, null"), "false");
    EXPECT_EQ(simplified("%c = icmp eq i8 %x, %y\n%r = select i1 %c, i8 %x, i8 %y"), "%y");
    EXPECT_EQ(simplified("%s = add i8 %x, 1\n%r = icmp ugt i8 %s, %x"), "");
}

TEST_F(Fold, EffectsInBothDialects)
{
    for (const char *attributes : {"memory(argmem: read)", "readonly argmemonly"}) {
        simplified("call void @g(ptr %p)", std::string("declare void @g(ptr) ") + attributes);
        IrEffects effects = ir_call_effects(last());
        EXPECT_EQ(effects.arguments, ACCESS_READ);
        EXPECT_EQ(effects.other | effects.inaccessible, ACCESS_NONE);
    }
    simplified("call void @g(ptr captures(address, ret: address, provenance) %p)", "declare void @g(ptr)");
    EXPECT_EQ(ir_argument_captures(last(), 0).elsewhere, CAPTURE_ADDRESS);
    EXPECT_EQ(ir_argument_captures(last(), 0).result, CAPTURE_ALL);
}

// Every pair of ranges of three bits, against their members.
TEST(Ranges, AgreeWithSets)
{
    auto members = [](Range range) {
        unsigned set = 0;
        for (unsigned value = 0; value < 8; value++)
            set |= unsigned(range_has(range, value)) << value;
        return set;
    };
    for (unsigned bounds = 0; bounds < 1 << 12; bounds++) {
        Range a = range_between(bounds, bounds >> 3, 3), b = range_between(bounds >> 6, bounds >> 9, 3);
        unsigned x = members(a), y = members(b);
        EXPECT_EQ(members(range_inverse(a)), ~x & 255);
        EXPECT_EQ(members(range_intersect(a, b)) & x & y, x & y);
        EXPECT_EQ(members(range_union(a, b)) & (x | y), x | y);
        EXPECT_EQ(range_contains(a, b), (y & ~x) == 0);
        EXPECT_EQ(range_always(ICMP_ULT, a, b), 31 - __builtin_clz(x) < __builtin_ctz(y));
        EXPECT_EQ(range_always(ICMP_NE, a, b), (x & y) == 0);
    }
}

} // namespace
