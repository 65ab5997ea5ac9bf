; Every kind of type, constant and global, and every property of a global.
; A line that starts with ";[FIRST-LAST]" is for those releases.
source_filename = "dir/odd \22name\22.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "first"
module asm ""
module asm "\09last"

%0 = type { i8, %1 }
%1 = type <{ i16, i64 }>
%"a name" = type { {}, <{}>, [0 x i1] }
%hidden = type opaque

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$"no dedup" = comdat nodeduplicate
$size = comdat samesize

@0 = private unnamed_addr constant [3 x i8] c"a\FF\00"
@any = linkonce_odr dso_local global i32 0, comdat, align 4294967296
@b = weak hidden local_unnamed_addr global i32 1, section "s \22", partition "part", comdat($exact)
@c = weak_odr protected thread_local global i32 -1, comdat($largest)
@d = linkonce dllexport thread_local(localdynamic) global i32 2, comdat($"no dedup")
@e = internal thread_local(initialexec) addrspace(3) externally_initialized global i32 undef, comdat($size)
@f = external dllimport thread_local(localexec) global %hidden
@g = extern_weak hidden global i8
@h = common global [100 x i8] zeroinitializer, !type !0, !type !1
@i = available_externally constant i64 -9223372036854775808 #0
@llvm.used = appending global [2 x ptr] [ptr @b, ptr @full], section "llvm.metadata"
;[15-99] @sanitized = global i8 0, no_sanitize_address, no_sanitize_hwaddress
;[15-99] @tagged = global i8 0, sanitize_memtag, sanitize_address_dyninit
;[18-99] @near = global i8 0, code_model "tiny"
;[18-99] @far = global i8 0, code_model "large"

@structs = global { %0, %"a name" } { %0 { i8 1, %1 <{ i16 2, i64 poison }> }, %"a name" undef }
@integers = global { i1, i7, i65, i128, i200 } { i1 true, i7 -64, i65 -1, i128 9223372036854775808, i200 -123456789012345678901234567890123456789 }
@reals = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C01, bfloat 0xR3F81, float 0x7FF8000020000000, double 0.1, x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL0123456789ABCDEF4000921FB54442D1, ppc_fp128 0xM400921FB54442D183CA1A62633145C07 }
@more_reals = global [6 x double] [double -0.0, double 1.0e300, double 0x7FF0000000000000, double 4.9e-324, double 123456.0, double 0x7FF4000000000001]
@floats = global [4 x float] [float 1.5, float 0x36A0000000000000, float 0x7FF4000000000000, float 0.0]
@data = global { [2 x i16], [2 x i32], [2 x i64], <2 x i8>, <2 x half>, [2 x bfloat], <2 x i1>, <3 x i32> } { [2 x i16] [i16 1, i16 -1], [2 x i32] [i32 0, i32 -2], [2 x i64] [i64 -1, i64 5], <2 x i8> <i8 1, i8 2>, <2 x half> <half 1.0, half 2.0>, [2 x bfloat] [bfloat 1.0, bfloat 0.0], <2 x i1> <i1 true, i1 false>, <3 x i32> <i32 4, i32 4, i32 4> }
@strings = global { [3 x i8], [4 x i8], [4 x i8], [2 x i8] } { [3 x i8] c"abc", [4 x i8] c"a_9\00", [4 x i8] c"a\00b\00", [2 x i8] [i8 1, i8 undef] }

@unnamed = global [2 x ptr] [ptr @0, ptr @1]
@cycle = global ptr getelementptr (i8, ptr @cycle, i64 1)
@member = global ptr getelementptr inbounds ({ %0, %"a name" }, ptr @structs, i64 0, i32 0, i32 1)
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @any to i64)) to i32)
@sum = global i64 xor (i64 add nuw (i64 ptrtoint (ptr @b to i64), i64 1), i64 3)
@casts = global { ptr, ptr, double } { ptr inttoptr (i64 5 to ptr), ptr addrspacecast (ptr addrspace(3) @e to ptr), double bitcast (i64 ptrtoint (ptr @b to i64) to double) }
@element = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @b to i64) to <2 x i32>), i32 ptrtoint (ptr @b to i32))
@inserted = global <2 x i32> insertelement (<2 x i32> <i32 1, i32 2>, i32 3, i32 ptrtoint (ptr @b to i32))
@labels = global [2 x ptr] [ptr blockaddress(@target, %named), ptr blockaddress(@target, %1)]
;[14-18] @ranged = global ptr getelementptr inbounds ({ %0, %"a name" }, ptr @structs, i64 0, inrange i32 0, i32 1)
;[19-99] @ranged = global ptr getelementptr inbounds inrange(-8, 16) (i8, ptr @structs, i64 8)
;[19-99] @flagged = global ptr getelementptr nusw nuw (i8, ptr @structs, i64 8)
;[19-99] @signed = global [3 x ptr] [ptr ptrauth (ptr @b, i32 0), ptr ptrauth (ptr @b, i32 1, i64 7), ptr ptrauth (ptr @b, i32 2, i64 0, ptr @signed)]
;[22-99] @deactivated = global ptr ptrauth (ptr @b, i32 2, i64 0, ptr null, ptr @any)
;[22-99] @address = global i64 ptrtoaddr (ptr @b to i64)
;[14-18] @compared = global i1 icmp ult (ptr @b, ptr @g)
;[14-18] @shifted = global i64 shl nuw (i64 ptrtoint (ptr @b to i64), i64 1)
;[14-17] @extended = global i128 zext (i64 ashr exact (i64 ptrtoint (ptr @b to i64), i64 1) to i128)
;[14-16] @selected = global i8 select (i1 icmp ult (ptr @b, ptr @g), i8 1, i8 2)
;[14-15] @negated = global double fneg (double bitcast (i64 ptrtoint (ptr @b to i64) to double))
;[14-14] @divided = global double fdiv (double uitofp (i64 udiv (i64 ptrtoint (ptr @b to i64), i64 3) to double), double 2.0)

@alias = weak_odr hidden thread_local unnamed_addr alias i32, ptr @c, partition "part"
@offset = dso_local dllexport alias i8, ptr getelementptr (i8, ptr @b, i64 1)
@1 = internal alias void (), ptr @full
@chosen = weak protected ifunc void (), ptr @resolver

define ptr @resolver() {
  ret ptr blockaddress(@target, %named)
}

define void @target() {
  unreachable
named:
  store ptr blockaddress(@target, %1), ptr null
  unreachable
1:
  unreachable
}

define weak_odr protected void @full() unnamed_addr #0 section "text" partition "part" comdat($any) align 32 gc "shadow-stack" prefix i32 1 prologue { i8, ptr } { i8 2, ptr @b } personality ptr @2 !type !0 !custom !1 {
  ret void
}

define [2 x ptr] @wrappers() {
  ret [2 x ptr] [ptr dso_local_equivalent @full, ptr no_cfi @full]
}

declare extern_weak void @2()
declare !custom !1 dllimport void @elsewhere() local_unnamed_addr addrspace(2)
declare void @llvm.odd.types(x86_amx, token, metadata, <vscale x 1 x i1>, i8388607)
;[16-99] declare void @target_types(target("plain"), target("rich", i8, void, 1, 4294967295))

define <vscale x 2 x i32> @scalable() {
  ret <vscale x 2 x i32> shufflevector (<vscale x 2 x i32> insertelement (<vscale x 2 x i32> poison, i32 7, i64 0), <vscale x 2 x i32> poison, <vscale x 2 x i32> zeroinitializer)
}

define <vscale x 4 x i32> @widened() {
  ret <vscale x 4 x i32> shufflevector (<vscale x 2 x i32> insertelement (<vscale x 2 x i32> poison, i32 7, i64 0), <vscale x 2 x i32> poison, <vscale x 4 x i32> zeroinitializer)
}

attributes #0 = { "key"="value" "bare" }

!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
