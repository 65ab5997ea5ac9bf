; Allocas, arguments passed by value, and tail calls.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

target datalayout = "e-i64:64-S128"
%pair = type { i64, i64 }
declare void @use(ptr)
declare i32 @next(i32)
declare i32 @variadic(i32, ...)

define internal void @writes(ptr byval(%pair) align 16 %copy) alwaysinline {
  %unused = alloca i32
  %local = alloca i32
  store i64 1, ptr %copy
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: define void @copies(
; CHECK-NEXT:    %local.i = alloca i32
; CHECK-NEXT:    %value1 = alloca %pair, align 16
; CHECK-NEXT:    call void @llvm.lifetime.start.p0(ptr %value1)
; CHECK-NEXT:    call void @llvm.lifetime.start.p0(ptr %local.i)
; CHECK-NEXT:    call void @llvm.memcpy.p0.p0.i64(ptr align 16 %value1, ptr align 8 %value, i64 16, i1 false)
; CHECK-NEXT:    store i64 1, ptr %value1
; CHECK-NEXT:    call void @use(ptr %local.i)
; CHECK-NEXT:    call void @llvm.lifetime.end.p0(ptr %value1)
; CHECK-NEXT:    call void @llvm.lifetime.end.p0(ptr %local.i)
define void @copies(ptr %value) {
  call void @writes(ptr byval(%pair) align 8 %value)
  ret void
}

define internal i64 @reads(ptr byval(%pair) align 16 %copy) alwaysinline memory(read) {
  %first = load i64, ptr %copy
  ret i64 %first
}

; A callee that only reads needs no copy, once the original is aligned well enough.
; CHECK-LABEL: define i64 @shares(
; CHECK-NEXT:    %value = alloca %pair, align 16
; CHECK-NEXT:    %first.i = load i64, ptr %value
define i64 @shares() {
  %value = alloca %pair, align 8
  %r = call i64 @reads(ptr byval(%pair) align 16 %value)
  ret i64 %r
}

define internal void @sized(i32 %count) alwaysinline {
  %cells = alloca i32, i32 %count
  call void @use(ptr %cells)
  ret void
}

; CHECK-LABEL: define void @dynamic(
; CHECK-NEXT:    %savedstack = call ptr @llvm.stacksave.p0()
; CHECK-NEXT:    %cells.i = alloca i32, i32 %count
; CHECK-NEXT:    call void @use(ptr %cells.i)
; CHECK-NEXT:    call void @llvm.stackrestore.p0(ptr %savedstack)
define void @dynamic(i32 %count) {
  call void @sized(i32 %count)
  ret void
}

define internal i32 @forwards(i32 %x) alwaysinline {
  %small = icmp ult i32 %x, 9
  br i1 %small, label %done, label %more
done:
  ret i32 0
more:
  %r = musttail call i32 @next(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define i32 @stays_musttail(
; CHECK:         %r.i = musttail call i32 @next(i32 %x)
; CHECK-NEXT:    ret i32 %r.i
define i32 @stays_musttail(i32 %x) {
  %r = musttail call i32 @forwards(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define i32 @weakens(
; CHECK:         = tail call i32 @next(i32 %x)
; CHECK:         = call i32 @next(i32 %{{.*}}) #[[NOUNWIND:[0-9]+]]
define i32 @weakens(i32 %x) {
  %a = tail call i32 @forwards(i32 %x)
  %b = call i32 @forwards(i32 %a) nounwind
  ret i32 %b
}

define internal i32 @thunk(i32 %x, ...) alwaysinline {
  %r = musttail call i32 (i32, ...) @variadic(i32 %x, ...)
  ret i32 %r
}

; CHECK-LABEL: define i32 @spells_out(
; CHECK-NEXT:    call i32 (i32, ...) @variadic(i32 1, i8 signext 2, ptr %p)
define i32 @spells_out(ptr %p) {
  %r = call i32 (i32, ...) @thunk(i32 1, i8 signext 2, ptr %p)
  ret i32 %r
}

; CHECK: attributes #[[NOUNWIND]] = { nounwind }
