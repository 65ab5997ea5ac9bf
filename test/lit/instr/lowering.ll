; A data record has the layout of the release's run-time library.
; DEFINE: %{lower} = %opt -S -passes=instrprof
; RUN: %{lower} %s --llvm-version=17 | FileCheck %s -DFIELDS='i64, i64, i64, ptr, ptr, i32, [2 x i16]'
; RUN: %{lower} %s --llvm-version=18 | FileCheck %s -DFIELDS='i64, i64, i64, i64, ptr, ptr, i32, [2 x i16], i32'
; RUN: %{lower} %s --llvm-version=22 | FileCheck %s -DFIELDS='i64, i64, i64, i64, ptr, ptr, i32, [3 x i16], i32'
; RUN: %{lower} %s --llvm-version=23 | FileCheck %s -DFIELDS='i64, i64, i64, i64, i64, ptr, ptr, i32, [3 x i16], i16, i32'

; It has room for a value site that is left only in an inlined copy, further down.
; CHECK: @__profvp_f = private global [2 x i64]
; CHECK: @__profd_f = private global { [[FIELDS]] } {{.*}} [i16 2, i16 0

; The older spelling of -profile-correlate=debug-info.
; RUN: grep -v 'call.*value.profile' %s | %{lower} -debug-info-correlate | FileCheck %s --check-prefix=BARE
; BARE-NOT: __profd_
; BARE: @llvm.compiler.used = {{.*}} @__profc_f

; What cannot be lowered safely is an error.
; RUN: sed 's/i32 2, i32 1)/i32 2, i32 2)/' %s | not %{lower} 2>&1 | FileCheck %s --check-prefix=INDEX
; INDEX: cannot lower a call of llvm.instrprof.increment in f: its index is not below the number of counters
; RUN: sed 's/ptr @__profn_f, i64 7, i32/ptr null, i64 7, i32/' %s | not %{lower} 2>&1 | FileCheck %s --check-prefix=NAME
; NAME: its first argument is not a variable that holds a name
; RUN: not %{lower} %s -profile-correlate=binary 2>&1 | FileCheck %s --check-prefix=VALUES
; VALUES: instrument with -disable-vp
; RUN: not %{lower} %s -mtriple=amdgcn-amd-amdhsa 2>&1 | FileCheck %s --check-prefix=TARGET
; RUN: not %{lower} %s -mtriple=x86_64-unknown-haiku --llvm-version=16 2>&1 | FileCheck %s --check-prefix=TARGET
; TARGET: instrprof is not implemented for LLVM {{[0-9]+}} and the target
; RUN: not %{lower} %s -sampled-instrumentation -sampled-instr-period=10 2>&1 | FileCheck %s --check-prefix=BURST
; BURST: -sampled-instr-burst-duration must be from 1 to -sampled-instr-period

target triple = "x86_64-unknown-linux-gnu"

@__profn_f = private constant [1 x i8] c"f"

declare void @llvm.instrprof.increment(ptr, i64, i32, i32)
declare void @llvm.instrprof.value.profile(ptr, i64, i64, i32, i32)

define void @f() {
  call void @llvm.instrprof.increment(ptr @__profn_f, i64 7, i32 2, i32 1)
  ret void
}

define void @caller(i64 %target) {
  call void @llvm.instrprof.value.profile(ptr @__profn_f, i64 7, i64 %target, i32 0, i32 1)
  ret void
}
