; A call that inlining copies is inlined in its turn, even an invoke from a body without plain calls.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s --implicit-check-not=@outer --implicit-check-not=@inner
; CHECK: define void @main()
; CHECK: invoke void @work()
declare void @work()
declare i32 @personality(...)
define internal void @outer() alwaysinline personality ptr @personality {
  invoke void @inner() to label %done unwind label %failed
done:
  ret void
failed:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
define internal void @inner() alwaysinline {
  call void @work()
  ret void
}
define void @main() {
  call void @outer()
  ret void
}
