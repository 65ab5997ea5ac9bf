; Constant arguments decide branches, switches and phis, and what is left is joined.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

@steps = internal constant [3 x i32] [i32 10, i32 20, i32 30]
declare void @effect(i32)

define internal i32 @choose(i32 %mode, i32 %x) alwaysinline {
entry:
  switch i32 %mode, label %other [
    i32 0, label %join
    i32 1, label %lookup
    i32 2, label %join
    i32 3, label %other
  ], !prof !0
lookup:
  %slot = getelementptr [3 x i32], ptr @steps, i32 0, i32 %mode
  %step = load i32, ptr %slot
  %sum = add i32 %x, %step
  br label %join
other:
  call void @effect(i32 %mode)
  %wide = icmp ugt i32 %x, 9
  br i1 %wide, label %big, label %join
big:
  ret i32 -1
join:
  %result = phi i32 [ %x, %entry ], [ %x, %entry ], [ %sum, %lookup ], [ 0, %other ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @decided(
; CHECK-NEXT:    %sum.i = add i32 %x, 20
; CHECK-NEXT:    ret i32 %sum.i
define i32 @decided(i32 %x) {
  %r = call i32 @choose(i32 1, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: define i32 @repeated_edge(
; CHECK-NEXT:    ret i32 %x
define i32 @repeated_edge(i32 %x) {
  %r = call i32 @choose(i32 2, i32 %x)
  ret i32 %r
}

; A case that goes to the default target is dropped, and its weight added there.
; CHECK-LABEL: define i32 @open(
; CHECK:         switch i32 %mode, label %other.i [
; CHECK-NOT:       i32 3
; CHECK:         ], !prof ![[WEIGHTS:[0-9]+]]
; CHECK:       choose.exit:
; CHECK-NEXT:    %r1 = phi i32 [ -1, %big.i ], [ %result.i, %join.i ]
define i32 @open(i32 %mode, i32 %x) {
  %r = call i32 @choose(i32 %mode, i32 %x)
  ret i32 %r
}

define internal i32 @late(i1 %flag, i32 %a, i32 %b) alwaysinline {
entry:
  br i1 %flag, label %left, label %right
left:
  br label %test
right:
  br label %test
test:
  %same = phi i32 [ %a, %left ], [ %b, %right ]
  %is_five = icmp eq i32 %same, 5
  br i1 %is_five, label %five, label %rest
five:
  call void @effect(i32 5)
  br label %rest
rest:
  %r = phi i32 [ 1, %five ], [ 2, %test ]
  ret i32 %r
}

; A condition that only a phi makes constant.
; CHECK-LABEL: define i32 @through_phi(
; CHECK-NOT:     @effect
; CHECK:         ret i32 2
define i32 @through_phi(i1 %flag) {
  %r = call i32 @late(i1 %flag, i32 4, i32 4)
  ret i32 %r
}

define internal i32 @spin() alwaysinline {
entry:
  br label %again
again:
  call void @effect(i32 0)
  br label %again
}

; CHECK-LABEL: define i32 @never_returns(
; CHECK:       spin.exit:
; CHECK-NEXT:    ret i32 poison
define i32 @never_returns() {
  %r = call i32 @spin()
  ret i32 %r
}

; CHECK: ![[WEIGHTS]] = !{!"branch_weights", i32 17, i32 2, i32 4, i32 8}
!0 = !{!"branch_weights", i32 1, i32 2, i32 4, i32 8, i32 16}
