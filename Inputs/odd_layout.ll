; Valid IR that no compiler writes: see test/differential/test_text_ir.py.
target triple = "x86_64-pc-linux-gnu" source_filename = "odd;name" /* a comment with a } and a " */
%word = type i32 %7 = type { %word, %"with space" } %"with space" = type <{}>
@5 = private global [3 x i8] c"a
b" @9 = global ptr @5 @"" = global i128 u0xFFFFFFFFFFFFFFFFF @signed = global i8 s0x80
@big = global i128 -170141183460469231731687303715884105728
@floats = global { half, bfloat, float, double, x86_fp80, fp128 } { half 0xH0001, bfloat 1.5, float 0x36A0000000000000,
  double -1.25e+300, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000014000800000000000 }
@table = constant [2 x ptr] [ptr blockaddress(@sparse, %40), ptr blockaddress(@sparse, %named)]

define ptr @early() { ret ptr blockaddress(@sparse, %40) }

define { i32, i32 } @sparse(i32 %3, ptr) #4000000000 prefix { i32 } { i32 1 } {
  add i32 %3, 1   ; no name, so this is %6
  %20 = mul i32 %6, /* } */ %6, !note !{!"in place", !4000000000}, !other\20kind !1
  indirectbr ptr %4, [label %40, label %named]
40: call void @takes(i32 %20) nounwind "key" = "a
b" br label %named
named:
  %"a b" = phi i32 [%20, %5], [%6, %40]
  ret { i32, i32 } zeroinitializer
  uselistorder label %40, { 1, 0 }
} declare cc10 void @takes(i32) #77

attributes #4000000000 = { noinline alignstack=16 memory( read, /* ) */
  argmem: none ; a comment
) }
!4000000000 = distinct !{!4000000000} !1 = !{ !"})", ; a ) here too
  null, i32 -1 }
!list = !{!1} !list = !{!4000000000}
