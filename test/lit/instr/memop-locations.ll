; The copies keep the call's location, and the phi takes that of the code after it.
; RUN: %opt -S -passes=pgo-memop-opt -pass-remarks=memop -verify %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK <%t
; CHECK: switch i64 %n, label %MemOP.Default [
; CHECK-NEXT: i64 4, label %MemOP.Case.4
; CHECK: call i32 @memcmp(ptr %a, ptr %b, i64 4), !dbg !4
; CHECK: %MemOP.RVMerge = phi i32 [ %order, %MemOP.Default ], [ %{{[0-9]+}}, %MemOP.Case.4 ], !dbg !5
; CHECK-NEXT: ret i32 %MemOP.RVMerge
; CHECK: @twice
; CHECK-NOT: MemOP
; CHECK: !{!"branch_weights", i32 1000, i32 9000}
; REMARK: x.c:2:0: optimized memcmp with count 9000 out of 10000 for 1 versions
; REMARK: Invalid Profile Data in Function twice: Two identical values

declare i32 @memcmp(ptr, ptr, i64)

define i32 @compare(ptr %a, ptr %b, i64 %n) !dbg !3 !prof !6 {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n), !dbg !4, !prof !{!"VP", i32 1, i64 100, i64 4, i64 90, i64 9, i64 10}
  ret i32 %order, !dbg !5
}

define i32 @twice(ptr %a, i64 %n) !prof !6 {
  %order = call i32 @memcmp(ptr %a, ptr %a, i64 %n), !prof !{!"VP", i32 1, i64 100, i64 4, i64 50, i64 4, i64 50}
  ret i32 %order
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "x.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "compare", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocation(line: 3, scope: !3)
!6 = !{!"function_entry_count", i64 10000}
