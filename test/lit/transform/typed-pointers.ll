; LLVM 14's dialect: casts to i8*, sized lifetime markers, and constant GEPs that keep their types.
; RUN: %opt --llvm-version=14 -passes=always-inline -S %s | FileCheck %s
; RUN: %opt --llvm-version=14 -passes=always-inline -S %s | opt-14 -verify -disable-output

%pair = type { i64, i64 }
@both = global %pair zeroinitializer
declare void @use(i64*, i32*)

define internal void @callee(%pair* byval(%pair) %copy, %pair* %other, i32 %n) alwaysinline {
  %cells = alloca i32, i32 %n
  %second = getelementptr %pair, %pair* %other, i32 0, i32 1
  store %pair zeroinitializer, %pair* %copy
  call void @use(i64* %second, i32* %cells)
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK:         %savedstack = call i8* @llvm.stacksave()
; CHECK-NEXT:    %[[BYTES:[0-9]+]] = bitcast %pair* %value1 to i8*
; CHECK-NEXT:    call void @llvm.lifetime.start.p0i8(i64 16, i8* %[[BYTES]])
; CHECK:         call void @llvm.memcpy.p0i8.p0i8.i64(
; CHECK:         call void @use(i64* getelementptr (%pair, %pair* @both, i32 0, i32 1), i32* %cells.i)
; CHECK:         call void @llvm.stackrestore(i8* %savedstack)
define void @caller(%pair* %value, i32 %n) {
  call void @callee(%pair* byval(%pair) %value, %pair* @both, i32 %n)
  ret void
}
