; A virtual call on a local object becomes direct once inlining puts it after the store of the vtable.
; RUN: %opt -passes=inline -S %s | FileCheck %s

@vtable = constant [3 x ptr] [ptr null, ptr null, ptr @method]
declare i32 @method(ptr)

define internal i32 @dispatch(ptr %object) {
  %table = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %table, i64 1
  %target = load ptr, ptr %slot
  %r = call i32 %target(ptr %object)
  ret i32 %r
}

; CHECK-LABEL: define i32 @local(
; CHECK:         call i32 @method(ptr %object)
define i32 @local() {
  %object = alloca { ptr, i32 }
  store ptr getelementptr inbounds (ptr, ptr @vtable, i64 1), ptr %object
  %field = getelementptr inbounds i8, ptr %object, i64 8
  store i32 3, ptr %field
  %r = call i32 @dispatch(ptr %object)
  ret i32 %r
}

; CHECK-LABEL: define i32 @overwritten(
; CHECK:         call i32 %target.i(ptr %object)
define i32 @overwritten() {
  %object = alloca { ptr, i32 }
  store ptr getelementptr inbounds (ptr, ptr @vtable, i64 1), ptr %object
  call i32 @method(ptr %object)
  %r = call i32 @dispatch(ptr %object)
  ret i32 %r
}
