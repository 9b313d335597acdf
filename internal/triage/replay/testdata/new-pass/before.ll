
declare void @show(i32)

define void @scale(i32 %x, ptr %p) !dbg !3 {
"0":
    #dbg_value(i32 %x, !7, !DIExpression(), !13)
    #dbg_value(ptr %p, !9, !DIExpression(), !13)
  %loaded = load i32, ptr %p, align 4, !dbg !14
    #dbg_value(i32 %loaded, !11, !DIExpression(), !14)
  %sum = add i32 %x, 5, !dbg !15
    #dbg_value(i32 %sum, !12, !DIExpression(), !15)
  call void @show(i32 %x), !dbg !16
  ret void, !dbg !17
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "digate", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "in.ll", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "scale", linkageName: "scale", scope: null, file: !1, line: 2, type: !4, scopeLine: 2, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !6)
!4 = !DISubroutineType(types: !5)
!5 = !{}
!6 = !{!7, !9, !11, !12}
!7 = !DILocalVariable(name: "%x", arg: 1, scope: !3, file: !1, line: 2, type: !8)
!8 = !DIBasicType(name: "ty32", size: 32, encoding: DW_ATE_unsigned)
!9 = !DILocalVariable(name: "%p", arg: 2, scope: !3, file: !1, line: 2, type: !10)
!10 = !DIBasicType(name: "ty64", size: 64, encoding: DW_ATE_unsigned)
!11 = !DILocalVariable(name: "%loaded", scope: !3, file: !1, line: 3, type: !8)
!12 = !DILocalVariable(name: "%sum", scope: !3, file: !1, line: 4, type: !8)
!13 = !DILocation(line: 2, column: 1, scope: !3)
!14 = !DILocation(line: 3, column: 3, scope: !3)
!15 = !DILocation(line: 4, column: 3, scope: !3)
!16 = !DILocation(line: 5, column: 3, scope: !3)
!17 = !DILocation(line: 6, column: 3, scope: !3)
