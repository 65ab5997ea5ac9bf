; Promises pass from the call to the copied calls, and needs from the callee to the caller.
; RUN: %opt -passes=always-inline -S %s | FileCheck %s

declare ptr @find(ptr, ptr, i32)
declare i32 @count(float)

define internal ptr @wrapper(ptr %key, i32 %n) alwaysinline {
  %field = getelementptr i8, ptr %key, i64 8
  %found = call dereferenceable(16) ptr @find(ptr align 16 writeonly %key, ptr %field, i32 range(i32 -4, 9) %n)
  ret ptr %found
}

; CHECK-LABEL: define ptr @promises(
; CHECK:         call noundef nonnull dereferenceable(16) ptr @find(ptr nonnull readnone align 16 %key,
; CHECK-SAME:      ptr readonly %field.i, i32 range(i32 0, 9) %n)
define ptr @promises(ptr %key, i32 %n) {
  %r = call noundef nonnull dereferenceable(8) ptr @wrapper(ptr nonnull readonly align 8 %key, i32 range(i32 0, 20) %n)
  ret ptr %r
}

define internal i32 @demanding(float %x) alwaysinline sspstrong null_pointer_is_valid "min-legal-vector-width"="256" "no-jump-tables"="true" "stack-probe-size"="1024" {
  %n = call i32 @count(float nofpclass(inf) %x)
  ret i32 %n
}

; CHECK-LABEL: define i32 @relaxed(
; CHECK-SAME:    #[[MERGED:[0-9]+]]
; CHECK-NEXT:    call range(i32 1, 5) i32 @count(float nofpclass({{inf nan|nan inf}}) %x)
define i32 @relaxed(float %x) mustprogress ssp "min-legal-vector-width"="128" "no-nans-fp-math"="true" "stack-probe-size"="4096" {
  %r = call range(i32 1, 5) i32 @demanding(float nofpclass(nan) %x)
  ret i32 %r
}

define internal i1 @computes(double %x, i32 %n) alwaysinline {
  %real = sitofp i32 %n to double
  %root = call double @llvm.sqrt.f64(double %x)
  %sum = fadd double %root, %real
  %less = fcmp olt double %sum, 1.0
  ret i1 %less
}
declare double @llvm.sqrt.f64(double)

; CHECK-LABEL: define i1 @strict(
; CHECK-NEXT:    @llvm.experimental.constrained.sitofp.f64.i32(i32 %n, metadata !"round.tonearest", metadata !"fpexcept.ignore")
; CHECK-NEXT:    @llvm.experimental.constrained.sqrt.f64(
; CHECK-NEXT:    @llvm.experimental.constrained.fadd.f64(
; CHECK-NEXT:    @llvm.experimental.constrained.fcmp.f64(double %sum.i, double 1.000000e+00, metadata !"olt",
define i1 @strict(double %x, i32 %n) strictfp {
  %r = call i1 @computes(double %x, i32 %n) strictfp
  ret i1 %r
}

; CHECK: attributes #[[MERGED]] = { null_pointer_is_valid sspstrong "min-legal-vector-width"="256" "no-jump-tables"="true" "no-nans-fp-math"="false" "stack-probe-size"="1024" }
