; Funclets of the callee nest in the one that holds the call, and unwind where the call did.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

declare i32 @__CxxFrameHandler3(...)
declare void @may_throw()

define internal void @cleans() alwaysinline personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @may_throw() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  call void @may_throw()
  ret void
}

define internal void @catches() alwaysinline personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  call void @may_throw() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

; CHECK-LABEL: define void @invokes(
; CHECK:         invoke void @may_throw() [ "funclet"(token %pad.i) ]
; CHECK-NEXT:      unwind label %outer
; CHECK:         cleanupret from %pad.i unwind label %outer
; CHECK:         catchswitch within none [label %handler.i] unwind label %outer
define void @invokes() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @cleans() to label %second unwind label %outer
second:
  invoke void @catches() to label %done unwind label %outer
outer:
  %own = cleanuppad within none []
  cleanupret from %own unwind to caller
done:
  ret void
}

; The call stands in a funclet that unwinds to another, so the copy's way out to the caller cannot be taken.
; CHECK-LABEL: define void @nests(
; CHECK:         invoke void @may_throw() [ "funclet"(token %first) ]
; CHECK:         %pad.i = cleanuppad within %first []
; CHECK-NEXT:    call void @may_throw() [ "funclet"(token %pad.i) ]
; CHECK-NEXT:    unreachable
; CHECK:         call void @may_throw() [ "funclet"(token %first) ]
define void @nests() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %inner
inner:
  %first = cleanuppad within none []
  call void @cleans() [ "funclet"(token %first) ]
  cleanupret from %first unwind label %outer
outer:
  %second = cleanuppad within none []
  cleanupret from %second unwind to caller
done:
  ret void
}

; CHECK-LABEL: define void @refuses(
; CHECK:         call void @catches() [ "funclet"(token %own) ]
define void @refuses() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw() to label %done unwind label %cleanup
cleanup:
  %own = cleanuppad within none []
  call void @catches() [ "funclet"(token %own) ]
  cleanupret from %own unwind to caller
done:
  ret void
}
