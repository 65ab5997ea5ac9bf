; @deep reaches the module through @middle. @stranded only reaches a body that will be thrown away.
; RUN: %opt -passes=inline -inliner-function-import-stats=verbose -disable-output %s 2>&1 | FileCheck %s --check-prefixes=CHECK,LIST
; RUN: %opt -passes=inline -inliner-function-import-stats=basic -disable-output %s 2>&1 | FileCheck %s
; CHECK: ------- Dumping inliner stats for [{{.*}}import-stats.ll] -------
; LIST-NEXT: -- List of inlined functions:
; LIST-NEXT: Inlined imported function [deep]: #inlines = 2, #inlines_to_importing_module = 1
; LIST-NEXT: Inlined imported function [middle]: #inlines = 1, #inlines_to_importing_module = 1
; LIST-NEXT: Inlined not imported function [own]: #inlines = 1, #inlines_to_importing_module = 1
; LIST-NEXT: Inlined imported function [stranded]: #inlines = 1, #inlines_to_importing_module = 0
; CHECK-NEXT: -- Summary:
; CHECK-NEXT: All functions: 6, imported functions: 4
; CHECK-NEXT: inlined functions: 4 [66.67% of all functions]
; CHECK-NEXT: imported functions inlined anywhere: 3 [75% of imported functions]
; CHECK-NEXT: imported functions inlined into importing module: 2 [50% of imported functions], remaining: 2 [50% of imported functions]
; CHECK-NEXT: non-imported functions inlined anywhere: 1 [50% of non-imported functions]
; CHECK-NEXT: non-imported functions inlined into importing module: 1 [50% of non-imported functions]
define void @own() { ret void }
define available_externally void @deep() !thinlto_src_module !0 {
  call void @own()
  ret void
}
define available_externally void @middle() !thinlto_src_module !0 {
  call void @deep()
  ret void
}
define available_externally void @stranded() !thinlto_src_module !0 { ret void }
define available_externally void @unused() !thinlto_src_module !0 {
  call void @stranded()
  call void @deep()
  ret void
}
define void @main() {
  call void @middle()
  ret void
}
!0 = !{!"other.c"}
