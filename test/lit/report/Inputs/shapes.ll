source_filename = "/new/src/a.c"

define internal void @moved(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  ret void
no:
  ret void
}

define void @kept(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  ret void
no:
  ret void
}

define void @edited() {
  ret void
}

define void @_ZN5crate4step17h123456789abcdef0E(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  ret void
no:
  ret void
}

define void @_Z8new_namei(i32 %n) {
  switch i32 %n, label %other [ i32 1, label %one
                                i32 7, label %seven ]
one:
  ret void
seven:
  ret void
other:
  ret void
}

define void @added() {
  ret void
}
