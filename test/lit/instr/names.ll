; A record is found under an older release's name for a static function, and through a remapping file.
; RUN: split-file %s %t
; RUN: %profdata merge %t/p.proftext -o %t/p.profdata
; RUN: %opt %t/m.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/p.profdata -pgo-test-profile-remapping-file=%t/map -S | FileCheck %s
; CHECK: define internal void @helper() {{.*}}!prof ![[HELPER:[0-9]+]] !PGOFuncName ![[NAME:[0-9]+]]
; CHECK: define void @_ZN5after1fEv() {{.*}}!prof ![[MOVED:[0-9]+]]
; CHECK-DAG: ![[HELPER]] = !{!"function_entry_count", i64 11}
; CHECK-DAG: ![[NAME]] = !{!"src/m.cpp;helper"}
; CHECK-DAG: ![[MOVED]] = !{!"function_entry_count", i64 22}

; RUN: %opt %t/m.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/p.profdata -pgo-warn-missing-function -disable-output 2>&1 | FileCheck %s --check-prefix=MISSING --implicit-check-not=warning
; MISSING: warning: {{.*}}m.ll: no profile data available for function _ZN5after1fEv Hash = 742261418966908927 up to 0 count discarded
;--- m.ll
source_filename = "src/m.cpp"
define internal void @helper() {
  ret void
}
define void @_ZN5after1fEv() {
  ret void
}
;--- map
name 6before 5after
;--- p.proftext
:ir
src/m.cpp:helper
742261418966908927
1
11

_ZN6before1fEv
742261418966908927
1
22
