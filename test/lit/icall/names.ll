; A target is found under its name without added suffixes, and a local one under both spellings of its file prefix.
; RUN: %opt -passes=pgo-icall-prom -pass-remarks=icall -pass-remarks-missed=icall -S %s -o %t 2>&1 | FileCheck %s
; RUN: FileCheck %s --check-prefix=IR < %t
; CHECK: Promote indirect call to a.cold with count 60 out of 100
; CHECK-NEXT: Promote indirect call to local with count 9 out of 9
; CHECK-NEXT: Promote indirect call to local with count 9 out of 9
; CHECK-NEXT: Cannot promote indirect call: target with md5sum 5 not found (count=9)
; IR: icmp eq ptr %p, @a.cold
; IR-DAG: !{!"branch_weights", i32 60, i32 40}
; IR-DAG: !{!"VP", i32 0, i64 40, i64 5, i64 10}

; For bisecting.
; RUN: %opt -passes=pgo-icall-prom -pass-remarks=icall -pass-remarks-missed=icall -icp-csskip=1 -icp-cutoff=1 \
; RUN:   -disable-output %s 2>&1 | FileCheck %s --check-prefix=BISECT --implicit-check-not=Promote
; BISECT: Promote indirect call to local
; BISECT-COUNT-2: Cutoff reached
source_filename = "x.c"
define void @a.cold() { ret void }
define internal void @local() { ret void }
define void @main(ptr %p) {
  call void %p(), !prof !{!"VP", i32 0, i64 100, i64 -6289574019528802036, i64 60, i64 5, i64 10}
  call void %p(), !prof !{!"VP", i32 0, i64 9, i64 -1638450009153761189, i64 9}
  call void %p(), !prof !{!"VP", i32 0, i64 9, i64 4355708241087701666, i64 9}
  call void %p(), !prof !{!"VP", i32 0, i64 9, i64 5, i64 9}
  ret void
}
