; Every instruction, with its flags, and with operands that are defined later.
; A line that starts with ";[FIRST-LAST]" is for those releases.
target datalayout = "e-A5"
%pair = type { i32, [2 x float] }

declare i32 @personality(...)
declare i32 @callee(i32, ...)
declare float @real(float)
declare void @nothing()
declare i64 @llvm.read_register.i64(metadata)

define void @arithmetic(i32 %a, <2 x i64> %v, float %f, <vscale x 4 x half> %h) {
  %1 = add i32 %a, 1
  %2 = add nuw nsw i32 %a, -1
  %3 = sub nuw <2 x i64> %v, <i64 1, i64 undef>
  %4 = mul nsw i32 %1, %2
  %5 = udiv exact i32 %a, 3
  %6 = sdiv exact i32 %a, 3
  %7 = urem i32 %a, %a
  %8 = srem i32 %a, %a
  %9 = shl nuw i32 %a, 2
  %10 = lshr exact i32 %a, 2
  %11 = ashr exact i32 %a, 2
  %12 = and i32 %a, %a
  %13 = or i32 %a, %a
  %14 = xor i32 %a, poison
  %15 = fadd fast float %f, 1.0
  %16 = fsub nnan ninf float %f, -0.0
  %17 = fmul nsz arcp <vscale x 4 x half> %h, zeroinitializer
  %18 = fdiv contract afn float %f, %f
  %19 = frem reassoc float %f, %f
  %20 = fneg nnan float %f
  %21 = freeze i32 %a
  %22 = icmp sle <2 x i64> %v, %3
  %23 = icmp eq ptr null, @real
  %24 = fcmp fast une float %f, %f
  %25 = fcmp false float %f, %f
  %26 = select <2 x i1> %22, <2 x i64> %v, <2 x i64> %3
  %27 = select nnan i1 %23, float %f, float %20
;[18-99]   %disjoint = or disjoint i32 %a, 1
;[20-99]   %same = icmp samesign ult i32 %a, 1
  ret void
}

define void @casts(i32 %a, double %d, ptr %p) {
  %"with space" = trunc i32 %a to i1
  %"0digit" = zext i32 %a to i128
  %"q\22\E2" = sext i32 %a to i33
  %1 = fptoui double %d to i8
  %2 = fptosi double %d to i8
  %3 = uitofp i32 %a to bfloat
  %4 = sitofp i32 %a to x86_fp80
  %5 = fptrunc double %d to half
  %6 = fpext double %d to fp128
  %7 = ptrtoint ptr %p to i64
  %8 = inttoptr i32 %a to ptr addrspace(3)
  %9 = bitcast double %d to <2 x i32>
  %10 = addrspacecast ptr %p to ptr addrspace(1)
;[14-19]   %mmx = bitcast double %d to x86_mmx
;[18-99]   %nneg = zext nneg i32 %a to i64
;[19-99]   %wrap = trunc nuw nsw i32 %a to i8
;[19-99]   %signed = trunc nsw i32 %a to i8
;[19-99]   %positive = uitofp nneg i32 %a to float
;[20-99]   %narrow = fptrunc nnan double %d to float
;[20-99]   %wide = fpext fast double %d to fp128
;[22-99]   %address = ptrtoaddr ptr %p to i64
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x ptr> %ps, float %f) {
  %1 = alloca i32, addrspace(5)
  %2 = alloca inalloca %pair, i64 %n, align 4294967296, addrspace(5)
  %3 = alloca swifterror ptr, addrspace(5)
;[15-99]   %elsewhere = alloca i8, i32 7, addrspace(2)
;[15-99]   %default = alloca i8, addrspace(0)
  %4 = load volatile %pair, ptr %p, align 1, !nontemporal !0
  %5 = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4, !second !0, !first !1
  store volatile %pair %4, ptr %p, align 64, !first !1, !srcloc !0
  store atomic i32 %5, ptr %p syncscope("agent") release, align 4
  store atomic i32 %5, ptr %p unordered, align 4
  fence acq_rel
  fence syncscope("work group") seq_cst
  %6 = cmpxchg weak volatile ptr %p, i32 1, i32 %5 syncscope("agent") seq_cst monotonic, align 8
  %7 = cmpxchg ptr %p, ptr null, ptr %p acquire acquire
  %8 = atomicrmw volatile xchg ptr %p, i32 1 syncscope("singlethread") monotonic, align 16
  atomicrmw add ptr %p, i32 1 seq_cst
  atomicrmw sub ptr %p, i32 1 seq_cst
  atomicrmw and ptr %p, i32 1 seq_cst
  atomicrmw nand ptr %p, i32 1 seq_cst
  atomicrmw or ptr %p, i32 1 seq_cst
  atomicrmw xor ptr %p, i32 1 seq_cst
  atomicrmw max ptr %p, i32 1 seq_cst
  atomicrmw min ptr %p, i32 1 seq_cst
  atomicrmw umax ptr %p, i32 1 seq_cst
  atomicrmw umin ptr %p, i32 1 seq_cst
  atomicrmw fadd ptr %p, float %f seq_cst
  atomicrmw fsub ptr %p, float %f seq_cst
;[15-99]   atomicrmw fmax ptr %p, float %f seq_cst
;[15-99]   atomicrmw fmin ptr %p, float %f seq_cst
;[16-99]   atomicrmw uinc_wrap ptr %p, i32 1 seq_cst
;[16-99]   atomicrmw udec_wrap ptr %p, i32 1 seq_cst
;[20-99]   atomicrmw usub_cond ptr %p, i32 1 seq_cst
;[20-99]   atomicrmw usub_sat ptr %p, i32 1 seq_cst
;[21-99]   atomicrmw fmaximum ptr %p, float %f seq_cst
;[21-99]   atomicrmw fminimum ptr %p, float %f seq_cst
  %plain = getelementptr i8, ptr %p
  %member = getelementptr inbounds %pair, ptr %p, i64 %n, i32 1, i8 0
  %lanes = getelementptr %pair, <2 x ptr> %ps, <2 x i64> zeroinitializer, <2 x i32> <i32 1, i32 1>
;[19-99]   %nusw = getelementptr nusw i8, ptr %p, i64 1
;[19-99]   %nuw = getelementptr inbounds nuw i8, ptr %p, i64 1
  %next = va_arg ptr %p, double
  ret void
}

define %pair @members(%pair %s, <4 x i8> %v, <vscale x 2 x i8> %w) {
  %1 = extractvalue %pair %s, 1, 0
  %2 = insertvalue %pair %s, float %1, 1, 1
  %3 = extractelement <4 x i8> %v, i64 2
  %4 = insertelement <4 x i8> %v, i8 %3, i8 %3
  %5 = shufflevector <4 x i8> %v, <4 x i8> %4, <3 x i32> <i32 7, i32 undef, i32 0>
  %6 = shufflevector <vscale x 2 x i8> %w, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  ret %pair %2
}

define float @calls(float %f) {
  %1 = call i32 (i32, ...) @callee(i32 signext 1, double 2.0, ptr byval(%pair) align 8 null) nounwind
  %2 = tail call fast fastcc float @real(float %f) [ "deopt"(i32 %1, ptr null), "mine"() ]
  notail call cc 1023 addrspace(1) void null()
  call void asm sideeffect alignstack inteldialect "nop\0A", "~{memory}"(), !srcloc !0
  %3 = call i32 asm "", "=r,r"(i32 %1)
  %4 = call i64 @llvm.read_register.i64(metadata !1)
;[20-99]   call void @nothing() [ "note"(metadata !"text", i32 1, metadata !1) ]
  %5 = musttail call float @calls(float %2)
  ret float %5
}

define i32 @control(i32 %a, ptr %p) {
entry:
  switch i32 %a, label %define [ i32 0, label %done
                                 i32 -5, label %done
                                 i32 7, label %jump ], !prof !2
use:
  %sum = add i32 %late, %late
  %cast = bitcast i32 %late to float
  %read = load i32, ptr %pointer
  store i32 %late, ptr %pointer
  %called = call i32 (i32, ...) %pointer(i32 %late, i32 %late) [ "mine"(i32 %late) ]
  %chosen = select i1 %flag, i32 %late, i32 %late
  br i1 %flag, label %loop, label %done
define:
  %late = mul i32 %a, %a
  %flag = icmp eq i32 %late, 0
  %pointer = getelementptr i8, ptr %p, i32 1
  br label %use
loop:
  %self = phi nnan float [ %self, %loop ], [ %cast, %use ]
  br label %loop
jump:
  indirectbr ptr blockaddress(@control, %done), [label %done, label %0]
0:
  switch i128 0, label %dead [ i128 18446744073709551616, label %dead ]
dead:
  unreachable
done:
  %result = phi i32 [ 0, %entry ], [ 0, %entry ], [ %sum, %use ], [ 1, %jump ]
  ret i32 %result
  uselistorder label %dead, { 1, 0 }
}

define void @asm_goto() {
;[14-14]   callbr void asm "", "i"(ptr blockaddress(@asm_goto, %other)) to label %next [label %other]
;[15-99]   callbr void asm "", "!i"() to label %next [label %other]
next:
  ret void
other:
  ret void
}

define void @landing() personality ptr @personality {
  %1 = invoke coldcc i32 (i32, ...) @callee(i32 1, i8 2) cold [ "deopt"(i32 3) ] to label %ok unwind label %pad
ok:
  invoke void asm unwind "call x", ""() to label %done unwind label %plain
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @real filter [1 x ptr] [ptr @real] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
plain:
  %all = landingpad { ptr, i32 } catch ptr null
  unreachable
}

define void @funclets() personality ptr @personality {
  invoke void @nothing() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind label %cleanup
first:
  %one = catchpad within %switch [ptr null, i32 64]
  call void @nothing() [ "funclet"(token %one) ]
  catchret from %one to label %done
second:
  %two = catchpad within %switch []
  catchret from %two to label %done
cleanup:
  %outer = cleanuppad within none [i8 1]
  cleanupret from %outer unwind label %last
last:
  %final = cleanuppad within none []
  invoke void @nothing() [ "funclet"(token %final) ] to label %leave unwind label %inner
inner:
  %nested = catchswitch within %final [label %third] unwind to caller
third:
  %three = catchpad within %nested []
  unreachable
leave:
  cleanupret from %final unwind to caller
done:
  ret void
}

!0 = !{i32 1}
!1 = !{!"sp"}
!2 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
