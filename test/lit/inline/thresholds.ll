; The profile picks the threshold, but only once a pass has made its summary available.
; RUN: %opt -passes='require<profile-summary>,cgscc(inline)' -inline-enable-cost-benefit-analysis=false -pass-remarks=inline -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -passes='require<profile-summary>,cgscc(inline)' -pass-remarks=inline -disable-output %s 2>&1 | FileCheck %s --check-prefix=BENEFIT
; RUN: %opt -passes=inline -pass-remarks=inline -disable-output %s 2>&1 | FileCheck %s --check-prefix=BLIND
; CHECK: 'leaf' inlined into 'hot' with (cost=-25, threshold=4500)
; CHECK: 'leaf' inlined into 'cold' with (cost=-25, threshold=45)
; BENEFIT: 'leaf' inlined into 'hot' with (cost=always): benefit over cost
; BLIND-COUNT-2: with (cost=-25, threshold=337)

; The callee keeps the entries that came from elsewhere.
; RUN: %opt -passes='require<profile-summary>,cgscc(inline)' -S %s | FileCheck %s --check-prefix=COUNT
; COUNT: define void @leaf() !prof ![[LEFT:[0-9]+]]
; COUNT: ![[LEFT]] = !{!"function_entry_count", i64 7}

define void @leaf() !prof !{!"function_entry_count", i64 5009} {
  store i32 1, ptr @flag
  ret void
}
define void @hot() !prof !{!"function_entry_count", i64 5000} {
  call void @leaf()
  ret void
}
define void @cold() !prof !{!"function_entry_count", i64 2} {
  call void @leaf()
  ret void
}
@flag = global i32 0

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 10011}, !{!"MaxCount", i64 5009}, !{!"MaxInternalCount", i64 0},
       !{!"MaxFunctionCount", i64 5009}, !{!"NumCounts", i64 3}, !{!"NumFunctions", i64 3},
       !{!"DetailedSummary", !{!{i32 990000, i64 5000, i32 2}, !{i32 999999, i64 2, i32 3}}}}
