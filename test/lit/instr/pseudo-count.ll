; A pseudo count takes `cold` from @warm at once. That moves the counters of the caller after it, and not those of the
; caller before it, as in LLVM.
; RUN: split-file %s %t
; RUN: %profdata merge %t/p.proftext -o %t/p.profdata
; RUN: %opt %t/m.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/p.profdata -S | FileCheck %s
; CHECK-LABEL: @early
; CHECK: br {{.*}} !prof ![[EARLY:[0-9]+]]
; CHECK: define void @warm() #[[WARM:[0-9]+]] {
; CHECK-LABEL: @late
; CHECK: br {{.*}} !prof ![[LATE:[0-9]+]]
; CHECK-DAG: attributes #[[WARM]] = { hot }
; CHECK-DAG: ![[EARLY]] = !{!"branch_weights", i32 7, i32 93}
; CHECK-DAG: ![[LATE]] = !{!"branch_weights", i32 100, i32 7}
;--- m.ll
define void @early(i1 %c) {
  br i1 %c, label %call, label %skip
call:
  call void @warm()
  ret void
skip:
  ret void
}
define void @warm() cold {
  ret void
}
define void @late(i1 %c) {
  br i1 %c, label %call, label %skip
call:
  call void @warm()
  ret void
skip:
  ret void
}
;--- p.proftext
:ir
early
784007058953177093
2
100
7

warm
742261418966908927
1
18446744073709551615

late
784007058953177093
2
100
7
