; noalias parameters become scopes, and each inlining has its own.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

declare void @keep(ptr)
declare void @unknown()

define internal void @copy(ptr noalias %to, ptr noalias %from) alwaysinline {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  call void @keep(ptr %to)
  call void @unknown()
  ret void
}

define void @middle(ptr %a, ptr %b) alwaysinline {
  call void @copy(ptr %a, ptr %b)
  ret void
}

; Once %to has escaped, other code may reach it.
; CHECK-LABEL: define void @middle(
; CHECK-NEXT:    call void @llvm.experimental.noalias.scope.decl(metadata ![[TO:[0-9]+]])
; CHECK-NEXT:    call void @llvm.experimental.noalias.scope.decl(metadata ![[FROM:[0-9]+]])
; CHECK-NEXT:    load i32, ptr %b, {{.*}}!alias.scope ![[FROM]], !noalias ![[TO]]
; CHECK-NEXT:    store i32 %value.i, ptr %a, {{.*}}!alias.scope ![[TO]], !noalias ![[FROM]]
; CHECK-NEXT:    call void @keep(ptr %a), !noalias ![[FROM]]
; CHECK-NEXT:    call void @unknown(), !noalias ![[FROM]]

; CHECK-LABEL: define void @twice(
; CHECK-NOT:     ![[TO]]{{[,)]}}
; CHECK:         call void @unknown(), !noalias ![[FIRST:[0-9]+]]
; CHECK-NOT:     ![[FIRST]]{{$}}
; CHECK:         call void @unknown(), {{.*}}!llvm.access.group
define void @twice(ptr %a, ptr %b) {
  call void @middle(ptr %a, ptr %b)
  call void @middle(ptr %b, ptr %a), !noalias !0, !llvm.access.group !3
  ret void
}

; CHECK: distinct !{!{{[0-9]+}}, !{{[0-9]+}}, !"copy: %to"}
!0 = !{!1}
!1 = distinct !{!1, !2, !"outer"}
!2 = distinct !{!2, !"domain"}
!3 = distinct !{}
