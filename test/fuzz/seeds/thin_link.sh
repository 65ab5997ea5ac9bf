#!/usr/bin/env bash
cat >library.ll <<'IR'
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
module asm ".globl from_assembly; from_assembly: local_label: ret"
$inline = comdat any
@counter = global i32 1
@shared = common global i32 0
@table = internal constant [2 x ptr] [ptr @helper, ptr @inline], !type !{i64 0, !"table"}
@other_name = alias i32 (), ptr @small
define internal void @helper() section "pinned" {
  store i32 1, ptr @shared
  ret void
}
define linkonce_odr void @inline() comdat {
  ret void
}
define i32 @small() !prof !{!"function_entry_count", i64 10, i64 77} {
  %target = load ptr, ptr @table
  call void %target(), !prof !{!"VP", i32 0, i64 10, i64 99, i64 10}
  tail call void @inline()
  ret i32 0
}
IR
opt -module-summary -module-hash library.ll -o library.bc
