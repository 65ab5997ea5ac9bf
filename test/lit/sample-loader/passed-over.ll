; One warning counts the functions whose samples go unused, by cause.
; RUN: split-file %s %t
; RUN: %opt -disable-output -passes=sample-profile -sample-profile-file=%t/line.prof %t/line.ll 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK: warning: {{.*}}line.prof: the samples of 5 functions cannot be used as they are:
; CHECK-SAME: 2 have no "use-sample-profile" attribute (the hottest is busy);
; CHECK-SAME: 2 have the same name in the profile as another function (the hottest is twin.1);
; CHECK-SAME: 1 has no debug info (bare)
; RUN: %opt -disable-output -passes=sample-profile -sample-profile-file=%t/line.prof -no-warn-sample-unused %t/line.ll 2>&1 | count 0

; RUN: %opt -S -passes=sample-profile -sample-profile-file=%t/probe.prof -salvage-stale-profile=false %t/probe.ll -o %t/out.ll 2> %t/err
; RUN: cat %t/err %t/out.ll | FileCheck %s --check-prefix=STALE
; STALE: warning: {{.*}} 1 has another checksum (foo)
; STALE: !{!"function_entry_count", i64 -1}
; RUN: %opt -S -passes=sample-profile -sample-profile-file=%t/probe.prof %t/probe.ll -o %t/out.ll 2> %t/err
; RUN: cat %t/err %t/out.ll | FileCheck %s --check-prefix=SALVAGED
; SALVAGED: warning: {{.*}} 1 has another checksum, so that samples are placed by guesswork (foo)
; SALVAGED: !{!"function_entry_count", i64 50}

; RUN: not %opt -S -passes=sample-profile -sample-profile-file=%t/probe.prof -min-functions-for-staleness-error=1 %t/probe.ll 2>&1 | FileCheck %s --check-prefix=OLD
; OLD: probe.prof: the profile significantly mismatches the source code: 1 of its 1 hot functions have another checksum

; RUN: %opt -S -passes=sample-profile -sample-profile-file=%t/probe.prof %t/line.ll 2>&1 | FileCheck %s --check-prefix=UNPROBED --implicit-check-not='!prof'
; UNPROBED: warning: {{.*}}line.ll has no pseudo probes, so nothing was applied

;--- line.ll
define void @idle() {
  ret void
}
define void @busy() {
  ret void
}
define void @unsampled() {
  ret void
}
define void @bare() "use-sample-profile" {
  ret void
}
define void @twin.1() "use-sample-profile" {
  ret void
}
define void @twin.2() "use-sample-profile" {
  ret void
}
;--- line.prof
idle:1:1
 1: 1
busy:90:90
 1: 90
bare:5:5
 1: 5
twin:5:5
 1: 5
;--- probe.ll
define void @foo() "use-sample-profile" {
  call void @llvm.pseudoprobe(i64 6699318081062747564, i64 1, i32 0, i64 -1)
  ret void
}
declare void @llvm.pseudoprobe(i64, i64, i32, i64)
!llvm.pseudo_probe_desc = !{!0}
!0 = !{i64 6699318081062747564, i64 7, !"foo"}
;--- probe.prof
foo:50:50
 1: 50
 !CFGChecksum: 8
