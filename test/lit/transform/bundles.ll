; Deoptimisation state accumulates, and a convergence token is passed in.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

declare void @observe()
declare void @together() convergent
declare i32 @llvm.experimental.deoptimize.i32(...)
declare token @llvm.experimental.convergence.entry()

define internal i32 @guarded(i1 %ok) alwaysinline {
  call void @observe() [ "deopt"(i32 2), "other"(i32 3) ]
  br i1 %ok, label %fine, label %leave
fine:
  ret i32 1
leave:
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i32 7) [ "deopt"() ]
  ret i32 %r
}

; CHECK-LABEL: define i64 @outer(
; CHECK:         call void @observe() [ "deopt"(i32 0, i32 1, i32 2), "other"(i32 3) ]
; CHECK:         %[[LEFT:.*]] = call i64 (...) @llvm.experimental.deoptimize.i64(i32 7) [ "deopt"(i32 0, i32 1) ]
; CHECK-NEXT:    ret i64 %[[LEFT]]
define i64 @outer(i1 %ok) {
  %r = call i32 @guarded(i1 %ok) [ "deopt"(i32 0, i32 1) ]
  %wide = zext i32 %r to i64
  ret i64 %wide
}

define internal void @lanes() alwaysinline convergent {
  %own = call token @llvm.experimental.convergence.entry()
  call void @together() [ "convergencectrl"(token %own) ]
  ret void
}

; CHECK-LABEL: define void @kernel(
; CHECK-NEXT:    %all = call token
; CHECK-NEXT:    call void @together() [ "convergencectrl"(token %all) ]
define void @kernel() convergent {
  %all = call token @llvm.experimental.convergence.entry()
  call void @lanes() [ "convergencectrl"(token %all) ]
  ret void
}

; CHECK-LABEL: define i32 @unknown_bundle(
; CHECK-NEXT:    call i32 @guarded(i1 true) [ "other"() ]
define i32 @unknown_bundle() {
  %r = call i32 @guarded(i1 true) [ "other"() ]
  ret i32 %r
}
