; Releases up to 17 order this switch's counters differently from later ones, under the same hash, and both readings
; balance. Without a release named, the age of the profile's format decides.
; RUN: split-file %s %t
; RUN: %profdata merge --llvm-version=14 %t/p.proftext -o %t/old.profdata
; RUN: %profdata merge %t/p.proftext -o %t/new.profdata
; DEFINE: %{use} = %opt %t/m.ll -passes=pgo-instr-use -S
; RUN: %{use} -pgo-test-profile-file=%t/old.profdata 2>%t/said | FileCheck %s --check-prefix=OLD
; RUN: FileCheck %s --check-prefix=NOTE < %t/said
; RUN: %{use} -pgo-test-profile-file=%t/new.profdata --llvm-version=17 | FileCheck %s --check-prefix=OLD
; RUN: %{use} -pgo-test-profile-file=%t/new.profdata 2>&1 | FileCheck %s --check-prefix=NEW --implicit-check-not=note:
; RUN: %{use} -pgo-test-profile-file=%t/old.profdata --llvm-version=18 | FileCheck %s --check-prefix=NEW
; OLD: !{!"branch_weights", i32 3, i32 100, i32 20}
; NEW: !{!"branch_weights", i32 3, i32 20, i32 100}
; NOTE: note: {{.*}}m.ll: reading the profile with the counter placement of LLVM 17 and earlier: the IR names no release
;--- m.ll
define i32 @classify(i1 %known, i32 %kind) {
  br i1 %known, label %cached, label %look
cached:
  br label %done
look:
  switch i32 %kind, label %other [ i32 1, label %small
                                   i32 2, label %large ]
small:
  br label %done
large:
  br label %done
other:
  br label %done
done:
  ret i32 0
}
;--- p.proftext
:ir
classify
844982796769698432
4
5
100
20
3
