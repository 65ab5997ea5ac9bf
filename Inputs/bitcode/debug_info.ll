; Every debug-info node, with all of its fields and with as few as possible.
; A line that starts with ";[FIRST-LAST]" is for those releases.
@g = global i32 1, !dbg !60, !dbg !62
@declared = external global i32, !custom !0

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.label(metadata)
;[16-99] declare void @llvm.dbg.assign(metadata, metadata, metadata, metadata, metadata, metadata)
declare !dbg !42 void @outside()

define i32 @f(i32 %a, i32 %b) !dbg !40 !prof !110 {
entry:
  %slot = alloca i32
  call void @llvm.dbg.declare(metadata ptr %slot, metadata !70, metadata !DIExpression()), !dbg !80
  call void @llvm.dbg.value(metadata i32 %a, metadata !71, metadata !DIExpression(DW_OP_plus_uconst, 3, DW_OP_stack_value)), !dbg !80
  call void @llvm.dbg.value(metadata i32 %later, metadata !71, metadata !DIExpression()), !dbg !80
  call void @llvm.dbg.value(metadata i32 7, metadata !71, metadata !DIExpression()), !dbg !80
  call void @llvm.dbg.value(metadata ptr @g, metadata !71, metadata !DIExpression(DW_OP_deref)), !dbg !80
  call void @llvm.dbg.value(metadata !{}, metadata !71, metadata !DIExpression()), !dbg !80
  call void @llvm.dbg.value(metadata !DIArgList(i32 %a, i32 9, i32 %later), metadata !71, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_mul, DW_OP_stack_value)), !dbg !80
  call void @llvm.dbg.value(metadata !DIArgList(i32 1, i32 2), metadata !71, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !80
  call void @llvm.dbg.value(metadata !DIArgList(), metadata !71, metadata !DIExpression(DW_OP_constu, 1, DW_OP_stack_value)), !dbg !80
  %later = add i32 %a, %b, !dbg !81
  %again = add i32 %a, %b, !dbg !81
  %inlined = add i32 %a, %b, !dbg !DILocation(line: 0, scope: !43, inlinedAt: !82)
;[21-99]   %atom = add i32 %a, %b, !dbg !DILocation(line: 4, column: 2, scope: !55, inlinedAt: !82, atomGroup: 5, atomRank: 2)
;[16-99]   store i32 %a, ptr %slot, !DIAssignID !90
;[16-99]   call void @llvm.dbg.assign(metadata i32 %a, metadata !70, metadata !DIExpression(), metadata !90, metadata ptr %slot, metadata !DIExpression(DW_OP_plus_uconst, 0)), !dbg !80
  br label %loop, !dbg !83
loop:
  call void @llvm.dbg.label(metadata !75), !dbg !80
  br i1 true, label %loop, label %exit, !llvm.loop !91, !custom !0
exit:
  ret i32 %later, !dbg !80
}

!llvm.module.flags = !{!1, !2}
!llvm.dbg.cu = !{!5, !6}
;[22-99] !llvm.dbg.cu = !{!7}
!files = !{!10, !11, !12, !13}
!types = !{!20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36}
!scopes = !{!41, !44, !45, !46, !47, !48, !49, !50, !51, !52, !53, !54}
!others = !{!63, !72, !100, !101, !102, !103, !104, !105, !106, !107, !108, !109, !111, !112, !113, !114, !115}
!empty = !{}
!\31st\20odd = !{!0}
!expressions = !{!DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_consts, 5, DW_OP_minus, DW_OP_lit0, DW_OP_swap, DW_OP_xderef, DW_OP_deref_size, 4, DW_OP_bregx, 1, 2, DW_OP_breg7, 8, DW_OP_LLVM_tag_offset, 3), !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_unsigned, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 16), !DIExpression(DW_OP_LLVM_entry_value, 1), !DIExpression(DW_OP_regx, 17), !DIExpression(DW_OP_LLVM_implicit_pointer), !DIExpression(DW_OP_push_object_address, DW_OP_dup, DW_OP_over, DW_OP_not, DW_OP_shra)}
;[19-99] !expressions = !{!DIExpression(DW_OP_LLVM_extract_bits_sext, 1, 2, DW_OP_LLVM_extract_bits_zext, 3, 4)}

!0 = !{null, !"", !"a\00\22b", i1 true, i128 -170141183460469231731687303715884105728, double 1.5, ptr @g, ptr null, !{}, <2 x i8> <i8 1, i8 2>}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{}
!5 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !10, producer: "p", isOptimized: true, flags: "-O2", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{!28}, retainedTypes: !{!20}, globals: !{!60}, imports: !{!100}, macros: !{!103}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!6 = distinct !DICompileUnit(language: 65000, file: !10)
;[22-99] !7 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C_plus_plus, sourceLanguageVersion: 201703, file: !10, emissionKind: DebugDirectivesOnly, nameTableKind: Apple)
!10 = !DIFile(filename: "a.c", directory: "/d", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!11 = !DIFile(filename: "", directory: "")
!12 = !DIFile(filename: "b.c", directory: "", checksumkind: CSK_SHA1, checksum: "000102030405060708090a0b0c0d0e0f00010203", source: "int x;\0A")
;[14-16] !13 = !DIFile(filename: "c.c", directory: "")
;[17-99] !13 = !DIFile(filename: "c.c", directory: "", source: "")
!20 = !DIBasicType(name: "int", size: 32, align: 16, encoding: DW_ATE_signed, flags: DIFlagBigEndian)
!21 = !DIBasicType(tag: DW_TAG_unspecified_type)
!22 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !25, file: !10, line: 7, baseType: !20, size: 3, align: 8, offset: 9, flags: DIFlagProtected | DIFlagBitField | DIFlagArtificial, extraData: i64 8, annotations: !{!3})
!23 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, dwarfAddressSpace: 0)
!24 = !DIDerivedType(tag: DW_TAG_inheritance, baseType: !25, flags: DIFlagPublic | DIFlagIndirectVirtualBase, extraData: i32 0)
!25 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "C", scope: !46, file: !10, line: 3, baseType: !20, size: 64, align: 32, offset: 16, flags: DIFlagVirtualInheritance | DIFlagNonTrivial | DIFlagTypePassByReference, elements: !{!22}, runtimeLang: DW_LANG_ObjC, vtableHolder: !25, templateParams: !{!105, !107}, identifier: "_ZTS1C", annotations: !{!3})
!26 = !DICompositeType(tag: DW_TAG_array_type, baseType: !20, elements: !{!DISubrange(count: 0, lowerBound: 0), !DISubrange(count: -1), !DISubrange(count: !71, lowerBound: -5, stride: !DIExpression(DW_OP_constu, 4)), !DISubrange(lowerBound: !71, upperBound: 9, stride: 2)}, dataLocation: !DIExpression(DW_OP_push_object_address), associated: !71, allocated: !DIExpression(DW_OP_lit0), rank: 0)
!27 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !22)
!28 = !DICompositeType(tag: DW_TAG_enumeration_type, flags: DIFlagEnumClass, elements: !{!DIEnumerator(name: "a", value: 0), !DIEnumerator(name: "", value: -7), !DIEnumerator(name: "c", value: 18446744073709551615, isUnsigned: true), !DIEnumerator(name: "d", value: -9223372036854775808), !DIEnumerator(name: "e", value: 340282366920938463463374607431768211455, isUnsigned: true), !DIEnumerator(name: "f", value: -170141183460469231731687303715884105728), !DIEnumerator(name: "g", value: 255), !DIEnumerator(name: "h", value: 18446744073709551616)})
!29 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_vectorcall, types: !{null, !20})
!30 = !DISubroutineType(types: null)
!31 = !DIStringType(name: "s", stringLength: !71, stringLengthExpression: !DIExpression(DW_OP_lit0), stringLocationExpression: !DIExpression(DW_OP_deref), size: 32, align: 8, encoding: DW_ATE_UTF)
!32 = !DIStringType()
!33 = !DIGenericSubrange(count: !71, lowerBound: -3, stride: !DIExpression(DW_OP_constu, 4))
!34 = !DIGenericSubrange(lowerBound: 0, upperBound: !71, stride: 8)
!35 = !DICompositeType(tag: DW_TAG_array_type, baseType: !20, rank: !DIExpression(DW_OP_lit0))
!36 = !DIBasicType(name: "odd", size: 18446744073709551615, encoding: 200, flags: 2097152)
;[19-99] !types = !{!201}
;[19-99] !201 = !{!DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !23, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)}
;[20-99] !types = !{!202}
;[20-99] !202 = !{!DIBasicType(name: "spare", size: 8, num_extra_inhabitants: 254), !DICompositeType(tag: DW_TAG_structure_type, name: "S", num_extra_inhabitants: 66, identifier: "S", specification: !25)}
;[21-99] !types = !{!203}
;[21-99] !203 = !{!DICompositeType(tag: DW_TAG_enumeration_type, enumKind: DW_APPLE_ENUM_KIND_Closed), !DICompositeType(tag: DW_TAG_enumeration_type, enumKind: DW_APPLE_ENUM_KIND_Open), !DICompositeType(tag: DW_TAG_array_type, baseType: !20, bitStride: i64 77)}
;[21-99] !types = !{!204}
;[21-99] !204 = !{!DISubrangeType(name: "r", scope: !46, file: !10, line: 11, size: 12, align: 16, flags: DIFlagArtificial, baseType: !20, lowerBound: -7, upperBound: !71, stride: 0, bias: !DIExpression(DW_OP_lit0)), !DISubrangeType()}
;[21-99] !types = !{!205}
;[21-99] !205 = !{!DIFixedPointType(name: "x", size: 32, align: 8, encoding: DW_ATE_signed_fixed, flags: DIFlagArtificial, kind: Binary, factor: -4), !DIFixedPointType(name: "y", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: -1234, denominator: 340282366920938463463374607431768211), !DIFixedPointType(name: "z", size: 32, encoding: DW_ATE_signed_fixed, kind: Decimal, factor: 0)}
;[21-99] !types = !{!206}
;[21-99] !206 = !{!DIDerivedType(tag: DW_TAG_member, baseType: !20, size: !71, offset: !DIExpression(DW_OP_lit0)), !DICompositeType(tag: DW_TAG_structure_type, size: !71)}
;[22-99] !types = !{!207}
;[22-99] !207 = !{!DIBasicType(name: "_BitInt", size: 32, dataSize: 17, encoding: DW_ATE_signed)}
!40 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !10, file: !10, line: 1, type: !29, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized | DISPFlagLocalToUnit, unit: !5, templateParams: !{!106}, declaration: !41, retainedNodes: !{!70, !75}, thrownTypes: !{!20}, annotations: !{!3})
!41 = !DISubprogram(name: "v", scope: !25, type: !DISubroutineType(types: !{null}), containingType: !25, virtualIndex: 0, thisAdjustment: -8, spFlags: DISPFlagPureVirtual | DISPFlagDeleted)
!42 = !DISubprogram(scope: null, type: !DISubroutineType(types: !{null}), spFlags: 0)
!43 = distinct !DISubprogram(name: "inner", virtualIndex: 3, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !5)
;[15-99] !scopes = !{!208}
;[15-99] !208 = !{!DISubprogram(name: "t", type: !DISubroutineType(types: !{null}), spFlags: 0, targetFuncName: "target")}
;[21-99] !scopes = !{!55}
;[21-99] !55 = distinct !DISubprogram(name: "k", type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !5, keyInstructions: true)
!44 = distinct !DILexicalBlock(scope: !40, file: !10, line: 5, column: 6)
!45 = !DILexicalBlockFile(scope: !44, file: !12, discriminator: 0)
!46 = !DINamespace(name: "n", scope: !47, exportSymbols: true)
!47 = !DINamespace(scope: null)
!48 = !DIModule(scope: !46, name: "M", configMacros: "-DX", includePath: "/i", apinotes: "notes", file: !10, line: 4, isDecl: true)
!49 = !DIModule(scope: null, name: "N")
!50 = !DICommonBlock(scope: !40, declaration: !61, name: "c", file: !10, line: 8)
!51 = !DICommonBlock(scope: null)
!52 = !DILexicalBlock(scope: !40)
!53 = !DILexicalBlockFile(scope: !40, discriminator: 7)
!54 = !DILocation(line: 4294967295, column: 65535, scope: !40, isImplicitCode: true)
!60 = !DIGlobalVariableExpression(var: !61, expr: !DIExpression())
!61 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !5, file: !10, line: 2, type: !20, isLocal: true, isDefinition: true, declaration: !22, templateParams: !{!106}, align: 64, annotations: !{!3})
!62 = !DIGlobalVariableExpression(var: !61, expr: !DIExpression(DW_OP_plus_uconst, 4))
!63 = !DIGlobalVariable(name: "h", scope: null, type: !20, isLocal: false, isDefinition: false)
!70 = !DILocalVariable(name: "a", arg: 1, scope: !40, file: !10, line: 3, type: !20, flags: DIFlagObjectPointer, align: 32, annotations: !{!3})
!71 = !DILocalVariable(name: "b", scope: !40, type: !20)
!72 = !DILocalVariable(scope: !40)
!75 = !DILabel(scope: !40, name: "l", file: !10, line: 9)
;[21-99] !others = !{!209}
;[21-99] !209 = !{!DILabel(scope: !40, name: "c", file: !10, line: 9, column: 4, isArtificial: true, coroSuspendIdx: 0)}
!80 = !DILocation(line: 1, column: 2, scope: !40)
!81 = !DILocation(line: 3, scope: !45, isImplicitCode: true)
!82 = distinct !DILocation(line: 9, column: 1, scope: !40)
!83 = !DILocation(line: 0, scope: !44)
;[21-99] !others = !{!210}
;[21-99] !210 = !{!DILocation(line: 4, scope: !55, atomGroup: 9, atomRank: 1)}
;[16-99] !90 = distinct !DIAssignID()
!91 = distinct !{!91, !80, !{!"llvm.loop.mustprogress"}}
!100 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !5, entity: !48, file: !10, line: 12, elements: !{!101})
!101 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !5)
!102 = !DIMacro(type: DW_MACINFO_define, line: 3, name: "A", value: "1")
!103 = !DIMacroFile(line: 4, file: !10, nodes: !{!102, !104})
!104 = !DIMacro(type: DW_MACINFO_undef, name: "A")
!105 = !DITemplateTypeParameter(name: "T", type: !20, defaulted: true)
!106 = !DITemplateTypeParameter(type: null)
!107 = !DITemplateValueParameter(name: "N", type: !20, defaulted: true, value: i32 4)
!108 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, value: !"vector")
!109 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, value: null)
!110 = !{!"function_entry_count", i64 5}
!111 = !DIObjCProperty(name: "p", file: !10, line: 6, setter: "set", getter: "get", attributes: 7, type: !20)
!112 = !DIObjCProperty()
!113 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!20, null, !"s"})
!114 = !GenericDINode(tag: 65535)
!115 = !DIMacroFile(file: !10)
