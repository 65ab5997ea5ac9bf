; The shapes that a promoted call takes, and why some are not promoted.
; RUN: %opt -passes=pgo-icall-prom -pass-remarks-missed=pgo-icall-prom -S %s 2> %t | FileCheck %s
; RUN: FileCheck %s --check-prefix=MISSED < %t

declare i32 @personality(...)
define i64 @plain(i64 %x) { ret i64 %x }
define i64 @by_address(ptr %p) { ret i64 0 }
define ptr @returns_address(i64 %x) { ret ptr null }
define i64 @too_many(i64 %x, i64 %y) { ret i64 %y }
define i128 @wide(i64 %x) { ret i128 0 }
define i64 @copies(ptr byval(i64) %p) { ret i64 0 }

; CHECK-LABEL: define i64 @invokes(
; CHECK:       if.true.direct_targ:
; CHECK-NEXT:    %[[DIRECT:[0-9]+]] = invoke i64 @plain(i64 1)
; CHECK-NEXT:      to label %if.end.icp unwind label %failed
; CHECK:       if.end.icp:
; CHECK-NEXT:    %[[BOTH:[0-9]+]] = phi i64 [ %r, %if.false.orig_indirect ], [ %[[DIRECT]], %if.true.direct_targ ]
; CHECK:         %result = phi i64 [ %[[BOTH]], %if.end.icp ]
; CHECK:         %stage = phi i64 [ 7, %if.true.direct_targ ], [ 7, %if.false.orig_indirect ]
define i64 @invokes(ptr %f) personality ptr @personality {
entry:
  %r = invoke i64 %f(i64 1) to label %fine unwind label %failed, !prof !20
fine:
  %result = phi i64 [ %r, %entry ]
  ret i64 %result
failed:
  %stage = phi i64 [ 7, %entry ]
  %pad = landingpad { ptr, i32 } cleanup
  ret i64 %stage
}

@target = global ptr null

; CHECK-LABEL: define i64 @tail(
; CHECK:         %[[DIRECT:[0-9]+]] = musttail call i64 @plain(i64 %x)
; CHECK-NEXT:    ret i64 %[[DIRECT]]
; CHECK:         %r = musttail call i64 %f(i64 %x)
define i64 @tail(i64 %x) {
  %f = load ptr, ptr @target
  %r = musttail call i64 %f(i64 %x), !prof !20
  ret i64 %r
}

; CHECK-LABEL: define i64 @converts(
; CHECK:         %[[ADDRESS:[0-9]+]] = inttoptr i64 %x to ptr
; CHECK-NEXT:    call i64 @by_address(ptr noundef %[[ADDRESS]])
; CHECK:         %[[RESULT:[0-9]+]] = invoke ptr @returns_address(i64 %{{[0-9]+}})
; CHECK:         ptrtoint ptr %[[RESULT]] to i64
define i64 @converts(ptr %f, i64 %x) personality ptr @personality {
  %a = call i64 %f(i64 noundef signext %x), !prof !21
  %b = invoke zeroext i64 %f(i64 %a) to label %fine unwind label %failed, !prof !22
fine:
  ret i64 %b
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret i64 0
}

; MISSED: too_many (count=900): The number of arguments mismatch
; MISSED: wide (count=900): Return type mismatch
; MISSED: copies (count=900): byval mismatch
define void @refuses(ptr %f) {
  call i64 %f(i64 1), !prof !23
  call i64 %f(i64 1), !prof !24
  call i64 %f(ptr %f), !prof !25
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!2, !3, !4, !5, !6, !7, !8, !9}
!2 = !{!"ProfileFormat", !"InstrProf"}
!3 = !{!"TotalCount", i64 10000}
!4 = !{!"MaxCount", i64 1000}
!5 = !{!"MaxInternalCount", i64 1000}
!6 = !{!"MaxFunctionCount", i64 1000}
!7 = !{!"NumCounts", i64 10}
!8 = !{!"NumFunctions", i64 4}
!9 = !{!"DetailedSummary", !{!10, !11}}
!10 = !{i32 990000, i64 100, i32 5}
!11 = !{i32 999999, i64 1, i32 10}
!20 = !{!"VP", i32 0, i64 1000, i64 514531914480646572, i64 900}
!21 = !{!"VP", i32 0, i64 1000, i64 4221087917705759913, i64 900}
!22 = !{!"VP", i32 0, i64 1000, i64 8430887211480949737, i64 900}
!23 = !{!"VP", i32 0, i64 1000, i64 5173590102497672090, i64 900}
!24 = !{!"VP", i32 0, i64 1000, i64 -1132045529856270665, i64 900}
!25 = !{!"VP", i32 0, i64 1000, i64 -771229833630970947, i64 900}
