; A call for each of the inliner's flags that random modules give no say.
target triple = "x86_64-unknown-linux-gnu"

declare void @sink(ptr)

define void @assembly() {
  call void asm sideeffect "nop\0Anop\0A\09nop\0A\09.align 4\0A\09# note\0A\09here:", ""()
  ret void
}

define void @framed() {
  %frame = alloca [200 x i8]
  call void @sink(ptr %frame)
  ret void
}

define void @recursive() {
  call void @framed()
  call void @recursive()
  ret void
}

define void @plain() {
  ret void
}

define void @without_builtins() "no-builtins" {
  call void @plain()
  ret void
}

define void @wide() "target-features"="+avx2" {
  ret void
}

define void @indexed(ptr %base, i64 %index) {
  %element = getelementptr i32, ptr %base, i64 %index
  %is_null = icmp eq ptr %element, null
  br i1 %is_null, label %rare, label %done

rare:
  call void @sink(ptr null)
  br label %done

done:
  ret void
}

define void @caller() {
  call void @assembly()
  call void @wide()
  call void @indexed(ptr null, i64 1)
  ret void
}

; Too sparse for a jump table if its block is compiled for size, as a warm one is in a large working set.
define void @sparse(i32 %n) !prof !{!"function_entry_count", i64 500} {
  switch i32 %n, label %done [ i32 0, label %a  i32 6, label %b  i32 12, label %a  i32 18, label %b  i32 24, label %c ]

a:
  br label %done

b:
  br label %done

c:
  br label %done

done:
  ret void
}

define void @warm(i32 %n) !prof !{!"function_entry_count", i64 500} {
  call void @sparse(i32 %n), !prof !{!"branch_weights", i32 500}
  ret void
}

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"SampleProfile"}, !{!"TotalCount", i64 1000000},
  !{!"MaxCount", i64 90000}, !{!"MaxInternalCount", i64 90000}, !{!"MaxFunctionCount", i64 90000},
  !{!"NumCounts", i64 100}, !{!"NumFunctions", i64 10}, !{!"IsPartialProfile", i64 0},
  !{!"PartialProfileRatio", double 0.5}, !{!"DetailedSummary",
    !{!{i32 950000, i64 5000, i32 5}, !{i32 990000, i64 1000, i32 10}, !{i32 999999, i64 10, i32 90}}}}}
