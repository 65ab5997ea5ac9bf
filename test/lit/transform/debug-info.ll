; Locations say where they were inlined, in loops and records too, and stores into the caller's variables are tracked.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

define internal void @fill(ptr %to, i32 %n) alwaysinline !dbg !4 {
entry:
  br label %loop, !dbg !10
loop:
  %twice = add i32 %n, %n, !dbg !10
    #dbg_value(i32 %twice, !6, !DIExpression(), !10)
  store volatile i32 %twice, ptr %to, !dbg !10
  %again = load volatile i1, ptr %to, !dbg !10
  br i1 %again, label %loop, label %done, !dbg !10, !llvm.loop !12
done:
  ret void, !dbg !10
}

; CHECK-LABEL: define void @main(
; CHECK:           #dbg_value(i32 6, !{{[0-9]+}}, !DIExpression(), ![[INSIDE:[0-9]+]])
; CHECK-NEXT:    store volatile i32 6, ptr %half, !dbg ![[INSIDE]], !DIAssignID ![[ID:[0-9]+]]
; CHECK-NEXT:      #dbg_assign(i32 6, !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32), ![[ID]], ptr %half,
; CHECK:         !llvm.loop ![[LOOP:[0-9]+]]
; CHECK-DAG: ![[INSIDE]] = !DILocation(line: 2, scope: !{{[0-9]+}}, inlinedAt: ![[SITE:[0-9]+]])
; CHECK-DAG: ![[SITE]] = distinct !DILocation(line: 9, column: 3, scope: !{{[0-9]+}})
; CHECK-DAG: ![[LOOP]] = distinct !{![[LOOP]], ![[INSIDE]], !{{[0-9]+}}}
define void @main() !dbg !5 {
  %whole = alloca i64, align 8, !DIAssignID !14
    #dbg_assign(i1 poison, !7, !DIExpression(), !14, ptr %whole, !DIExpression(), !11)
  %half = getelementptr i8, ptr %whole, i64 4
  call void @fill(ptr %half, i32 3), !dbg !11
  ret void
}

define void @flat(ptr %to) "no-inline-line-tables" !dbg !16 {
  call void @fill(ptr %to, i32 3), !dbg !17
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "fill.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = distinct !DISubprogram(name: "fill", file: !1, line: 1, type: !15, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "main", file: !1, line: 8, type: !15, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "twice", scope: !4, type: !8)
!7 = !DILocalVariable(name: "whole", scope: !5, type: !9)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!10 = !DILocation(line: 2, scope: !4)
!11 = !DILocation(line: 9, column: 3, scope: !5)
!12 = distinct !{!12, !10, !13}
!13 = !{!"llvm.loop.mustprogress"}
!14 = distinct !DIAssignID()
!15 = !DISubroutineType(types: !{null})
!16 = distinct !DISubprogram(name: "flat", file: !1, line: 12, type: !15, spFlags: DISPFlagDefinition, unit: !0)
!17 = !DILocation(line: 13, scope: !16)
