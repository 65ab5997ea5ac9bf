; Symbols, value sites and debug calls that instrumentation treats specially.
source_filename = "a/b-c<d>;e.c"
target triple = "x86_64-unknown-linux-gnu"

$alone = comdat any

$other = comdat largest

$grouped = comdat any

$taken = comdat any

@companion = linkonce_odr global i32 0, comdat($grouped)
@address = global ptr @taken

declare i32 @memcmp(ptr, ptr, i32)

declare i32 @bcmp(ptr, ptr, i64)

declare void @llvm.dbg.value(metadata, metadata, metadata)

declare void @llvm.memcpy.p0.p0.i32(ptr noalias nocapture writeonly, ptr noalias nocapture readonly, i32, i1 immarg)

define void @naked() #2 {
  unreachable
}

define void @unprofiled() #3 {
  ret void
}

define void @unoptimised() #4 {
  ret void
}

define void @plain() {
  ret void
}

define private void @private() {
  ret void
}

define internal void @0() {
  ret void
}

define linkonce void @linkonce() {
  ret void
}

define linkonce_odr void @alone() comdat {
  ret void
}

define linkonce_odr void @alone_in_other() comdat($other) {
  call void @alone()
  ret void
}

define linkonce_odr void @grouped() comdat {
  ret void
}

define linkonce_odr void @taken() comdat {
  ret void
}

define available_externally void @available() {
  ret void
}

define weak_odr void @weak() {
  ret void
}

define void @sizes(ptr %p, i32 %n, i64 %m) {
  %a = call i32 @memcmp(ptr %p, ptr %p, i32 %n)
  %b = call i32 @bcmp(ptr %p, ptr %p, i64 %m)
  %c = call i32 @bcmp(ptr %p, ptr %p, i64 %m) #5
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %p, i32 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %p, i32 undef, i1 false)
  %s = select i1 undef, i32 1, i32 2
  %t = select i1 poison, i32 1, i32 2
  ret void
}

; Its edges outside the tree cannot be split, so it gets a name and no counter.
define void @uncountable(ptr %p) {
  br label %spin

spin:
  indirectbr ptr %p, [label %spin, label %spin]

unreached:
  ret void
}

define void @virtual(ptr %o) {
  %vt = load ptr, ptr %o, align 8
  %sl = getelementptr inbounds ptr, ptr %vt, i64 2
  %f = load ptr, ptr %sl, align 8
  call void %f(ptr %o)
  %g = load ptr, ptr %vt, align 8
  call void %g(ptr %o)
  ret void
}

define i32 @located(i1 %c, ptr %p) !dbg !3 {
  %x = alloca i32, align 4, !dbg !6
  call void @llvm.dbg.value(metadata i1 %c, metadata !7, metadata !DIExpression()), !dbg !8
  %y = alloca i32, align 4
  call void @llvm.dbg.value(metadata i1 %c, metadata !7, metadata !DIExpression()), !dbg !8
  br i1 %c, label %a, label %b, !dbg !9

a:
  call void @llvm.dbg.value(metadata i1 %c, metadata !7, metadata !DIExpression()), !dbg !8
  indirectbr ptr %p, [label %b, label %d], !dbg !6

b:
  %v = phi i32 [ 1, %0 ], [ 2, %a ], !dbg !100
  call void @llvm.dbg.value(metadata i1 %c, metadata !7, metadata !DIExpression()), !dbg !8
  ret i32 %v, !dbg !9

d:
  call void @llvm.dbg.value(metadata i1 %c, metadata !7, metadata !DIExpression()), !dbg !8
  ret i32 0, !dbg !9
}

attributes #2 = { naked }
attributes #3 = { noprofile }
attributes #4 = { noinline optnone }
attributes #5 = { nobuiltin }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "x.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "dbg", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!4 = !DISubroutineType(types: !5)
!5 = !{}
!6 = !DILocation(line: 6, scope: !3)
!7 = !DILocalVariable(name: "v", scope: !3)
!8 = !DILocation(line: 7, scope: !3)
!9 = !DILocation(line: 8, scope: !3)
!100 = !DILocation(line: 9, scope: !3, atomGroup: 4, atomRank: 2)
