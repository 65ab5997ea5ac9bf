; At an invoke, calls become invokes, landing pads take on the outer clauses, and resume goes to the outer handler.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

@kind = external constant ptr
declare i32 @personality(...)
declare i32 @may_throw()
declare void @cannot_throw() nounwind

define internal i32 @inner() alwaysinline personality ptr @personality {
entry:
  call void @cannot_throw()
  %first = call i32 @may_throw(), !prof !0
  %second = invoke i32 @may_throw() to label %fine unwind label %cleanup
fine:
  %sum = add i32 %first, %second
  ret i32 %sum
cleanup:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

; CHECK-LABEL: define i32 @outer(
; CHECK:         call void @cannot_throw()
; CHECK-NEXT:    %first.i1 = invoke i32 @may_throw()
; CHECK-NEXT:      to label %first.i.noexc unwind label %handler, !prof
; CHECK:         %thrown.i = landingpad { ptr, i32 }
; CHECK-NEXT:      cleanup
; CHECK-NEXT:      catch ptr @kind
; CHECK-NEXT:    br label %handler.body
; CHECK:       handler:
; CHECK-NEXT:    %stage = phi i32 [ 1, %entry ], [ 2, %next ]
; CHECK:       handler.body:
; CHECK-NEXT:    %stage.lpad-body = phi i32 [ %stage, %handler ], [ 1, %cleanup.i ]
; CHECK-NEXT:    %eh.lpad-body = phi { ptr, i32 } [ %caught, %handler ], [ %thrown.i, %cleanup.i ]
; CHECK-NEXT:    ret i32 %stage.lpad-body
define i32 @outer() personality ptr @personality {
entry:
  %r = invoke i32 @inner() to label %next unwind label %handler
next:
  %s = invoke i32 @may_throw() to label %done unwind label %handler
done:
  ret i32 %r
handler:
  %stage = phi i32 [ 1, %entry ], [ 2, %next ]
  %caught = landingpad { ptr, i32 } catch ptr @kind
  ret i32 %stage
}

; CHECK-LABEL: define i32 @adopts() personality ptr @personality
; CHECK:         resume { ptr, i32 } %thrown.i
define i32 @adopts() {
  %r = call i32 @inner()
  ret i32 %r
}

!0 = !{!"branch_weights", i32 7}
