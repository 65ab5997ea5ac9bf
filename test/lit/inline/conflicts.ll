; A conflict is named.
; RUN: %opt -passes=inline -pass-remarks=inline -pass-remarks-missed=inline -disable-output %s 2>&1 | FileCheck %s
; CHECK: 'wide' not inlined into 'plain' {{.*}}: conflicting attributes: only the callee has target feature avx2{{$}}
; CHECK: 'checked' not inlined into 'plain' {{.*}}: conflicting attributes: only the callee has sanitize_address{{$}}
; CHECK: 'bare' not inlined into 'plain' {{.*}}: conflicting attributes: only the callee has no-builtin-memcpy{{$}}
; CHECK: 'flushed' not inlined into 'plain' {{.*}}: denormal-fp-math is "preserve-sign" in the callee and "ieee" in the caller
; CHECK: 'floats' not inlined into 'plain' {{.*}}: denormal-fp-math-f32 is "positive-zero,ieee" in the callee
; CHECK: 'wide' inlined into 'modern'
target triple = "x86_64-unknown-linux-gnu"
define void @wide() "target-features"="+avx2" { ret void }
define void @checked() sanitize_address { ret void }
define void @bare() "no-builtin-memcpy" { ret void }
define void @flushed() "denormal-fp-math"="preserve-sign" { ret void }
define void @floats() denormal_fpenv(float: positivezero|ieee) { ret void }
define void @plain() {
  call void @wide()
  call void @checked()
  call void @bare()
  call void @flushed()
  call void @floats()
  ret void
}
define void @modern() "target-cpu"="haswell" {
  call void @wide()
  ret void
}
