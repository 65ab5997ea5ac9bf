source_filename = "gate.c"

define i32 @gate(i1 %open) {
  br i1 %open, label %pass, label %stop
pass:
  ret i32 1
stop:
  ret i32 0
}
