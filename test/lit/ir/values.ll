; Attributes and debug info are held as numbers, so any spelling of one is printed as LLVM prints it.
; RUN: %opt -S -reprint %s | FileCheck %s
; RUN: sed 's/DW_TAG_member/DW_TAG_mumble/' %s | not %opt -S -reprint 2>&1 | FileCheck %s --check-prefix=TAG
; RUN: sed 's/argmem :/stack:/' %s | not %opt -S 2>&1 | FileCheck %s --check-prefix=MEMORY
; TAG: error: {{.*}}:[[#@LINE+14]]:{{.*}} expected a value that this field can have, found 'DW_TAG_mumble'
; MEMORY: error: {{.*}} expected a memory location or a kind of access, found 'stack:'

; CHECK: declare range(i8 -56, 5) i8 @f(ptr captures(address, ret: address, provenance) initializes((0, 4), (8, 12)), float nofpclass(nan ninf))
declare range(i8 200, 5) i8 @f(ptr captures(address_is_null, address, ret: provenance, address) initializes((0,4),(8,12)), float nofpclass(7)) #0

; CHECK: attributes #0 = { allockind("alloc,zeroed") allocsize(1) memory(read, argmem: write) uwtable vscale_range(2,2) }
attributes #0 = { allockind("zeroed,alloc") allocsize( 1 ) memory(read, errnomem: read, argmem : write) uwtable(async) vscale_range(2) }

; CHECK: !0 = !DIDerivedType(tag: DW_TAG_member, baseType: !1, flags: DIFlagPublic | DIFlagArtificial)
; CHECK: !1 = !DIBasicType(encoding: DW_ATE_signed)
; CHECK: !2 = !DIEnumerator(name: "e", value: -18446744073709551616)
; CHECK: !3 = !{!DIExpression(DW_OP_breg3, 6, DW_OP_LLVM_convert, 32, DW_ATE_signed)}
!named = !{!0, !2, !3}
!0 = !DIDerivedType(tag: DW_TAG_member, baseType: !1, flags: DIFlagArtificial | DIFlagPrivate | 2)
!1 = !DIBasicType(encoding: 5)
!2 = !DIEnumerator(name: "e", value: -18446744073709551616)
!3 = !{!DIExpression(115, 6, DW_OP_LLVM_convert, 32, 5)}
