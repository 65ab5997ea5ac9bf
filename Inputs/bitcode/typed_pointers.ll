; Typed pointers, through which structs mention each other before they are defined.
%outer = type { %inner*, [2 x %outer]*, void (%outer)* }
%inner = type { %outer, i8 addrspace(1)* }

@list = global %outer { %inner* bitcast (%outer* @list to %inner*), [2 x %outer]* null, void (%outer)* @take }
@text = constant [2 x i8] c"a\00"
@first = global i8* getelementptr inbounds ([2 x i8], [2 x i8]* @text, i64 0, i64 0)
@label = global i8* blockaddress(@walk, %next)
@alias = alias i8, i8* bitcast (%outer* @list to i8*)

declare void @take(%outer)

define i8* @walk(%outer* byval(%outer) %p, i32 (i8*)* %f, <2 x %outer*> %ps) {
  %slot = alloca %inner*
  %field = getelementptr %outer, %outer* %p, i64 0, i32 0
  %fields = getelementptr %outer, <2 x %outer*> %ps, i64 0, i32 1
  %inner = load %inner*, %inner** %field
  store %inner* %inner, %inner** %slot
  %old = cmpxchg %inner** %slot, %inner* null, %inner* %inner seq_cst seq_cst
  %raw = bitcast %inner* %inner to i8*
  %n = call i32 %f(i8* %raw)
  call void asm "", "r"(i8* %raw)
  br label %next
next:
  ret i8* %raw
}
