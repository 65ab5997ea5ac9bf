; An unused function goes, unless its comdat has other members. What only metadata names counts as unused.
; RUN: %opt -passes=inline -S %s -o %t
; RUN: opt-22 -passes=verify -S %t | FileCheck %s --implicit-check-not=@local --implicit-check-not=@alone
; CHECK: define linkonce_odr void @shared()
; CHECK: define internal void @listed()
; CHECK: !{null}
$alone = comdat any
$shared = comdat any
@guard = linkonce_odr global i8 0, comdat($shared)
@table = global ptr @listed
define internal void @local() { ret void }
define linkonce_odr void @alone() comdat { ret void }
define linkonce_odr void @shared() comdat { ret void }
define internal void @listed() { ret void }
define void @main() {
  call void @local()
  call void @alone()
  call void @shared()
  call void @listed()
  ret void
}
!named = !{!0}
!0 = !{ptr @local}
