; main calls leaf directly on line 2, and through a pointer on line 3. leaf branches to line 2 or line 3.
@state = global i32 0

define void @main(ptr %target) "use-sample-profile" !dbg !4 {
  store volatile i32 0, ptr @state, !dbg !5
  call void @leaf(), !dbg !6
  call void %target(), !dbg !7
  ret void
}

define void @leaf() "use-sample-profile" !dbg !8 {
  %value = load volatile i32, ptr @state, !dbg !9
  %zero = icmp eq i32 %value, 0
  br i1 %zero, label %often, label %seldom
often:
  store volatile i32 1, ptr @state, !dbg !10
  br label %done
seldom:
  store volatile i32 2, ptr @state, !dbg !11
  br label %done
done:
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!2}
!0 = !DIFile(filename: "calls.c", directory: "/")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "main", file: !0, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocation(line: 11, scope: !4)
!6 = !DILocation(line: 12, scope: !4)
!7 = !DILocation(line: 13, scope: !4)
!8 = distinct !DISubprogram(name: "leaf", file: !0, line: 20, type: !3, spFlags: DISPFlagDefinition, unit: !1)
!9 = !DILocation(line: 21, scope: !8)
!10 = !DILocation(line: 22, scope: !8)
!11 = !DILocation(line: 23, scope: !8)
