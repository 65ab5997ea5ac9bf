; What LLVM 23 added to the language.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm(target_features: "+sse2", target_cpu: "x86-64")
  "nop"
  ""
  "pause"
module asm "ret"
@f = global [12 x float] [float 0.1, float +inf, float -qnan, float +nan(0x12), float -snan(0x1), float 1.0e-40, float 16777216.0, float f0x3DCCCCCE, float 0x1.8p3, float -0.0, float 123456.7, float 1.0]
@d = global [5 x double] [double 0.1, double 0.12345678912345, double 1.0e300, double 0x3FD3333333333333, double 1.234567]
@h = global {half, bfloat, x86_fp80, fp128, ppc_fp128, half, x86_fp80, fp128, ppc_fp128, x86_fp80} {half 0.1, bfloat 0.1, x86_fp80 0.1, fp128 0.1, ppc_fp128 -1.5, half 0xH7E00, x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000900000000000, ppc_fp128 0xM40000000000000003000000000000001, x86_fp80 +inf}
@b = global {b8, b128, [2 x b8], <2 x b32>, [2 x b16], b32} {b8 -3, b128 5, [2 x b8] [b8 1, b8 2], <2 x b32> splat (b32 7), [2 x b16] [b16 1, b16 2], b32 0}
@v = global {<2 x i32>, <2 x float>, <2 x ptr>, <2 x float>} {<2 x i32> splat (i32 7), <2 x float> splat (float 1.0), <2 x ptr> zeroinitializer, <2 x float> zeroinitializer}
define void @g(ptr dead_on_return %p, ptr dead_on_return(8) %q, <2 x float> %v, i32 %i) flatten noipa nooutline denormal_fpenv(preservesign|dynamic, float: positivezero) memory(read, target_mem: write) align 4 prefalign(32) !guid !5 {
  %a = atomicrmw volatile elementwise fadd ptr %p, <2 x float> %v monotonic
  %b = atomicrmw volatile fmaximumnum ptr %p, float 1.0 monotonic
  %c = atomicrmw fminimumnum ptr %p, float 1.0 monotonic
  %d = uitofp nnan nneg i32 %i to float
  %e = sitofp fast i32 %i to float
  %l = load b32, ptr %p
  %m = bitcast b32 %l to i32
  %n = load b64, ptr %p
  %o = bitcast b64 %n to ptr
  ret void
}
declare void @d1() denormal_fpenv(preservesign)
declare void @d2() denormal_fpenv(float: dynamic|ieee)
declare void @d3() denormal_fpenv(ieee) memory(target_mem0: read)
declare void @d4() denormal_fpenv(dynamic, float: dynamic) memory(readwrite, target_mem: none)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!n = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, dialect: DW_LLVM_LANG_DIALECT_tile, sdk: "x")
!1 = !DIFile(filename: "a", directory: "b")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "i", size: 8, file: !1, line: 77, scope: !1)
!llvm.ident = !{!4}
!4 = !{!"clang version 23.1.0"}
!5 = !{i64 77}
