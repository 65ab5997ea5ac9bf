; The magic tells the format, whatever the name, and each release keeps its dialect.
; RUN: llvm-as-14 %s -o %t.old.ll
; RUN: %opt -S %t.old.ll | FileCheck %s --check-prefix=OLD
; RUN: llvm-as-22 %s -o - | %opt -S - | FileCheck %s --check-prefix=NEW
; OLD: define i8* @same(i8* nocapture %p) #0
; OLD: attributes #0 = { readonly }
; NEW: define ptr @same(ptr captures(none) %p) #0
; NEW: attributes #0 = { memory(read) }

; RUN: head -c 200 %t.old.ll > %t.cut && rm -f %t.out
; RUN: not %opt -S %t.cut -o %t.out 2>&1 | FileCheck %s --check-prefix=CUT
; RUN: not test -e %t.out
; CUT: error: {{.*}}.cut: top level, byte 32: the module block is cut short by {{[0-9]+}} bytes

; RUN: llc-22 -filetype=obj %s -o %t.o
; RUN: not %opt -S %t.o 2>&1 | FileCheck %s --check-prefix=NATIVE
; NATIVE: error: {{.*}}.o: this is a native object file{{.*}}-flto

; RUN: llvm-cat-22 -b %t.old.ll %t.old.ll -o %t.two
; RUN: not %opt -S %t.two 2>&1 | FileCheck %s --check-prefix=TWO
; TWO: error: {{.*}}.two: the file holds 2 modules; build it with -fno-split-lto-unit

define i8* @same(i8* nocapture %p) readonly {
  ret i8* null
}
