; `inlinehint` and `cold` follow the summary's thresholds, so a function of middling heat gets neither.
; The records have the hash from before LLVM 12, which is taken for a function with one counter.
; RUN: split-file %s %t
; RUN: %profdata merge %t/heat.proftext -o %t/heat.profdata
; RUN: %opt < %t/heat.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/heat.profdata -S 2>%t/messages | FileCheck %s
; RUN: count 0 < %t/messages
; CHECK: define void @idle() #[[COLD:[0-9]+]] !prof ![[NEVER:[0-9]+]]
; CHECK: define void @busy() #[[HOT:[0-9]+]] !prof ![[OFTEN:[0-9]+]]
; CHECK: define void @middling() !prof ![[SOMETIMES:[0-9]+]]
; CHECK-DAG: attributes #[[COLD]] = { cold }
; CHECK-DAG: attributes #[[HOT]] = { inlinehint }
; CHECK-DAG: ![[NEVER]] = !{!"function_entry_count", i64 0}
; CHECK-DAG: ![[OFTEN]] = !{!"function_entry_count", i64 1000000}
; CHECK-DAG: ![[SOMETIMES]] = !{!"function_entry_count", i64 700}
; CHECK-DAG: !{i32 1, !"ProfileSummary", !{{[0-9]+}}}
; CHECK-DAG: !{!"TotalCount", i64 1000750}

; RUN: %opt %t/heat.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/heat.profdata -profile-summary-cutoff-hot=999900 -S | FileCheck %s --check-prefix=WIDER
; WIDER: define void @busy() #[[HOT:[0-9]+]]
; WIDER: define void @middling() #[[HOT]]
;--- heat.ll
define void @idle() {
  ret void
}
define void @busy() {
  ret void
}
define void @middling() {
  ret void
}
;--- heat.proftext
:ir
idle
12884901887
1
0

busy
12884901887
1
1000000

middling
12884901887
1
700

elsewhere
1
1
50
