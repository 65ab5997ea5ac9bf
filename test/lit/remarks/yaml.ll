; Names stay strings, whatever they hold.
; RUN: %opt -passes=inline -pass-remarks-output=%t.yaml -disable-output %s
; RUN: FileCheck %s < %t.yaml
; RUN: llvm-remarkutil-22 yaml2bitstream %t.yaml -o %t.bitstream
; CHECK: Function: 'it''s: #1'
; CHECK: - Callee: "two\nlines\n\"\xFF"
; CHECK: - Callee: 'null'
; CHECK: - Callee: 'on'
; CHECK: - Callee: '1e3'
; CHECK: - Callee: "größe"

; RUN: %opt -passes=inline -pass-remarks-output=- -pass-remarks-filter='^icall' -disable-output %s | count 0
; RUN: %opt -passes=inline -pass-remarks=inline -pass-remarks-hotness-threshold=1 -disable-output %s 2>&1 | count 0

; A run that fails leaves the old file.
; RUN: not %opt -passes=inline -cgscc-inline-replay=%t.absent -pass-remarks-output=%t.yaml -disable-output %s
; RUN: FileCheck %s < %t.yaml

; RUN: not %opt -passes=inline -pass-remarks-missed='in(' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PATTERN
; PATTERN: error: -pass-remarks-missed: invalid regular expression 'in('
; RUN: not %opt -passes=inline -pass-remarks-hotness-threshold=warm -disable-output %s 2>&1 | FileCheck %s --check-prefix=COUNT
; COUNT: error: -pass-remarks-hotness-threshold: 'warm' is neither a count nor 'auto'
; RUN: not %opt -passes=inline -pass-remarks-format=bitstream -disable-output %s 2>&1 | FileCheck %s --check-prefix=FORMAT
; FORMAT: error: -pass-remarks-format: 'bitstream' is not implemented
declare void @"two\0Alines\0A\22\FF"()
declare void @null()
declare void @on()
declare void @"1e3"()
declare void @"größe"()
define void @"it's: #1"() {
  call void @"two\0Alines\0A\22\FF"()
  call void @null()
  call void @on()
  call void @"1e3"()
  call void @"größe"()
  ret void
}
