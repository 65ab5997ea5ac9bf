; With more than one counter, a hash from before LLVM 12 needs the flag, and the warning says so.
; RUN: split-file %s %t
; RUN: %profdata merge %t/gate.proftext -o %t/gate.profdata
; RUN: %opt %t/gate.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/gate.profdata -S -o %t/out.ll 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: FileCheck %s --check-prefix=REFUSED --implicit-check-not=branch_weights < %t/out.ll
; WARNING: warning: {{.*}}gate.ll: function control flow change detected (hash mismatch) gate Hash = 784007058953177093 up to 100 count discarded; {{.*}} -pgo-instr-old-cfg-hashing
; REFUSED: !{!"instr_prof_hash_mismatch"}

; RUN: %opt %t/gate.ll -passes=pgo-instr-use -pgo-test-profile-file=%t/gate.profdata -pgo-instr-old-cfg-hashing -S | FileCheck %s
; CHECK-DAG: !{!"function_entry_count", i64 100}
; CHECK-DAG: !{!"branch_weights", i32 93, i32 7}
;--- gate.ll
define i32 @gate(i1 %open) {
  br i1 %open, label %pass, label %stop
pass:
  ret i32 1
stop:
  ret i32 0
}
;--- gate.proftext
:ir
gate
24868915205
2
93
7
