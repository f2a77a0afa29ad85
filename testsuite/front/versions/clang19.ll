; ModuleID = 'clang19.bc'
source_filename = "features.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Pair = type { float, [3 x i16] }
%struct.Square = type { %struct.Shape }
%struct.Shape = type { ptr }

$_ZNK6Square5sidesEv = comdat any

$_ZNK5Shape5sidesEv = comdat any

$_ZTV6Square = comdat any

$_ZTV5Shape = comdat any

@weights = dso_local addrspace(4) externally_initialized global [3 x float] [float 0x3FB99999A0000000, float 0xFFF0000000000000, float 3.000000e+00], align 4
@counter = dso_local addrspace(1) externally_initialized global i32 5, align 4
@pointer = dso_local addrspace(1) externally_initialized global ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 8
@_ZZ5checkE4tile = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4
@_ZTV6Square = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @_ZNK6Square5sidesEv] }, comdat, align 8
@_ZTV5Shape = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @_ZNK5Shape5sidesEv] }, comdat, align 8
@llvm.compiler.used = appending global [3 x ptr] [ptr addrspacecast (ptr addrspace(1) @counter to ptr), ptr addrspacecast (ptr addrspace(1) @pointer to ptr), ptr addrspacecast (ptr addrspace(4) @weights to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local noundef i32 @_Z3askPK5Shape(ptr noundef %shape) local_unnamed_addr #0 !dbg !9 {
entry:
  %vtable = load ptr, ptr %shape, align 8, !dbg !12, !tbaa !13
  %0 = load ptr, ptr %vtable, align 8, !dbg !12
  %call = tail call noundef i32 %0(ptr noundef nonnull align 8 dereferenceable(8) %shape) #8, !dbg !12
  ret i32 %call, !dbg !16
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read)
define dso_local %struct.Pair @_Z5scale4Pairf(ptr nocapture noundef readonly byval(%struct.Pair) align 4 %pair, float noundef %by) local_unnamed_addr #1 !dbg !17 {
entry:
  %0 = load float, ptr %pair, align 4, !dbg !18, !tbaa !19
  %mul = fmul contract float %0, %by, !dbg !23
  %add = fadd contract float %mul, 1.000000e+00, !dbg !24
  %y2 = getelementptr inbounds i8, ptr %pair, i64 4, !dbg !25
  %arrayidx = getelementptr inbounds i8, ptr %pair, i64 8, !dbg !26
  %1 = load i16, ptr %arrayidx, align 4, !dbg !26, !tbaa !27
  %arrayidx4 = getelementptr inbounds i8, ptr %pair, i64 6, !dbg !29
  %2 = load i16, ptr %arrayidx4, align 2, !dbg !29, !tbaa !27
  %3 = load i16, ptr %y2, align 4, !dbg !30, !tbaa !27
  %.fca.0.insert = insertvalue %struct.Pair poison, float %add, 0, !dbg !31
  %.fca.1.0.insert = insertvalue %struct.Pair %.fca.0.insert, i16 %1, 1, 0, !dbg !31
  %.fca.1.1.insert = insertvalue %struct.Pair %.fca.1.0.insert, i16 %2, 1, 1, !dbg !31
  %.fca.1.2.insert = insertvalue %struct.Pair %.fca.1.1.insert, i16 %3, 1, 2, !dbg !31
  ret %struct.Pair %.fca.1.2.insert, !dbg !31
}

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @check(ptr nocapture noundef writeonly %out, ptr nocapture noundef byval(%struct.Pair) align 4 %zeros) local_unnamed_addr #2 !dbg !32 {
entry:
  %square = alloca %struct.Square, align 8
  %shape = alloca %struct.Shape, align 8
  %0 = tail call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !33
  %add = add nuw nsw i32 %0, 2, !dbg !34
  %idxprom = zext nneg i32 %add to i64, !dbg !35
  %arrayidx = getelementptr inbounds [8 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ5checkE4tile to ptr), i64 0, i64 %idxprom, !dbg !35
  store i32 7, ptr %arrayidx, align 4, !dbg !36, !tbaa !37
  tail call void @llvm.nvvm.barrier0(), !dbg !39
  %1 = load i32, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(3) @_ZZ5checkE4tile to ptr), i64 8), align 4, !dbg !40, !tbaa !37
  %cmp = icmp eq i32 %1, 7, !dbg !41
  %conv = zext i1 %cmp to i32, !dbg !40
  %2 = tail call i32 @llvm.nvvm.barrier0.and(i32 %conv), !dbg !42
  %3 = load float, ptr %zeros, align 4, !dbg !43, !tbaa !19
  %add1 = fadd contract float %3, 2.000000e+00, !dbg !43
  store float %add1, ptr %zeros, align 4, !dbg !43, !tbaa !19
  %arrayidx2 = getelementptr inbounds i8, ptr %zeros, i64 8, !dbg !44
  store i16 -3, ptr %arrayidx2, align 4, !dbg !45, !tbaa !27
  %arrayidx5 = getelementptr inbounds [3 x float], ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 0, i64 %idxprom, !dbg !46
  %4 = load float, ptr %arrayidx5, align 4, !dbg !46, !tbaa !47
  %call = tail call %struct.Pair @_Z5scale4Pairf(ptr noundef nonnull byval(%struct.Pair) align 4 %zeros, float noundef %4) #9, !dbg !48
  %5 = extractvalue %struct.Pair %call, 0, !dbg !48
  %6 = extractvalue %struct.Pair %call, 1, !dbg !48
  %.fca.0.extract = extractvalue [3 x i16] %6, 0, !dbg !48
  %cmp7 = fcmp contract oeq float %5, 7.000000e+00, !dbg !49
  %cmp11 = icmp eq i16 %.fca.0.extract, -3
  %or.cond = select i1 %cmp7, i1 %cmp11, i1 false, !dbg !50
  br i1 %or.cond, label %land.lhs.true12, label %land.end, !dbg !50

land.lhs.true12:                                  ; preds = %entry
  %idxprom13 = zext nneg i32 %0 to i64, !dbg !51
  %arrayidx14 = getelementptr inbounds [3 x float], ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 0, i64 %idxprom13, !dbg !51
  %7 = load float, ptr %arrayidx14, align 4, !dbg !51, !tbaa !47
  %cmp15 = fcmp contract oeq float %7, 0x3FB99999A0000000, !dbg !52
  br i1 %cmp15, label %land.rhs, label %land.end, !dbg !53

land.rhs:                                         ; preds = %land.lhs.true12
  %add16 = add nuw nsw i32 %0, 1
  %idxprom17 = zext nneg i32 %add16 to i64
  %arrayidx18 = getelementptr inbounds [3 x float], ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 0, i64 %idxprom17
  %8 = load float, ptr %arrayidx18, align 4, !dbg !54, !tbaa !47
  %cmp19 = fcmp contract olt float %8, 0xC7D2CED320000000, !dbg !55
  %9 = zext i1 %cmp19 to i32, !dbg !56
  br label %land.end

land.end:                                         ; preds = %land.rhs, %land.lhs.true12, %entry
  %conv20 = phi i32 [ 0, %land.lhs.true12 ], [ 0, %entry ], [ %9, %land.rhs ], !dbg !57
  %and = and i32 %conv20, %2, !dbg !58
  call void @llvm.lifetime.start.p0(i64 8, ptr nonnull %square) #9, !dbg !59
  store ptr getelementptr inbounds inrange(-16, 8) (i8, ptr @_ZTV6Square, i64 16), ptr %square, align 8, !dbg !60, !tbaa !13
  call void @llvm.lifetime.start.p0(i64 8, ptr nonnull %shape) #9, !dbg !65
  store ptr getelementptr inbounds inrange(-16, 8) (i8, ptr @_ZTV5Shape, i64 16), ptr %shape, align 8, !dbg !66, !tbaa !13
  %tobool.not = icmp eq i32 %0, 0, !dbg !71
  %shape.square = select i1 %tobool.not, ptr %square, ptr %shape, !dbg !71
  %call21 = call noundef i32 @_Z3askPK5Shape(ptr noundef nonnull %shape.square) #8, !dbg !72
  %cmp22 = icmp eq i32 %call21, 4, !dbg !73
  %and24 = select i1 %cmp22, i32 %and, i32 4, !dbg !74
  %10 = load ptr, ptr addrspacecast (ptr addrspace(1) @pointer to ptr), align 8, !dbg !75, !tbaa !76
  %11 = atomicrmw add ptr %10, i32 2 seq_cst, align 4, !dbg !78
  %cmp25 = icmp eq i32 %11, 5, !dbg !79
  br i1 %cmp25, label %land.rhs26, label %land.end28, !dbg !80

land.rhs26:                                       ; preds = %land.end
  %12 = cmpxchg ptr addrspacecast (ptr addrspace(1) @counter to ptr), i32 7, i32 1 seq_cst seq_cst, align 4, !dbg !81
  %cmp27 = extractvalue { i32, i1 } %12, 1, !dbg !82
  %13 = zext i1 %cmp27 to i32, !dbg !78
  br label %land.end28

land.end28:                                       ; preds = %land.rhs26, %land.end
  %conv29 = phi i32 [ 0, %land.end ], [ %13, %land.rhs26 ], !dbg !57
  %14 = load i32, ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 4, !dbg !83, !tbaa !37
  %15 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %14, i32 0, i32 31), !dbg !84
  %add42 = add nuw nsw i32 %0, 1, !dbg !85
  %16 = call i32 asm "brev.b32 $0, $1;", "=r,r"(i32 %add42) #10, !dbg !86, !srcloc !87
  %shr43 = lshr i32 %16, 28, !dbg !88
  switch i32 %shr43, label %sw.default [
    i32 1, label %sw.epilog
    i32 8, label %sw.bb44
  ], !dbg !89

sw.bb44:                                          ; preds = %land.end28
  %and30 = and i32 %conv29, %and24, !dbg !90
  %cmp31 = icmp eq i32 %15, 1, !dbg !91
  %17 = xor i32 %0, -1, !dbg !92
  %sub = sext i32 %17 to i64, !dbg !92
  %conv35 = zext i64 %sub to i128, !dbg !93
  %add36 = add nuw nsw i32 %0, 3, !dbg !94
  %conv37 = zext nneg i32 %add36 to i128, !dbg !95
  %mul = mul nuw nsw i128 %conv35, %conv37, !dbg !96
  %shr.mask = and i128 %mul, 2342736497361113055232, !dbg !97
  %cmp39 = icmp eq i128 %shr.mask, 36893488147419103232, !dbg !97
  %18 = call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %16), !dbg !98
  %cmp45 = icmp eq i32 %18, 1, !dbg !99
  %19 = select i1 %cmp45, i1 %cmp39, i1 false, !dbg !100
  %20 = select i1 %19, i1 %cmp31, i1 false, !dbg !100
  %and47 = select i1 %20, i32 %and30, i32 0, !dbg !100
  br label %sw.epilog, !dbg !101

sw.default:                                       ; preds = %land.end28
  br label %sw.epilog, !dbg !102

sw.epilog:                                        ; preds = %land.end28, %sw.default, %sw.bb44
  %ok.0 = phi i32 [ 3, %sw.default ], [ %and47, %sw.bb44 ], [ 2, %land.end28 ], !dbg !57
  store i32 %ok.0, ptr %out, align 4, !dbg !103, !tbaa !37
  call void @llvm.lifetime.end.p0(i64 8, ptr nonnull %shape) #9, !dbg !104
  call void @llvm.lifetime.end.p0(i64 8, ptr nonnull %square) #9, !dbg !104
  ret void, !dbg !104
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #5

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier0.and(i32) #5

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #6

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK6Square5sidesEv(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #7 comdat align 2 !dbg !105 {
entry:
  ret i32 4, !dbg !106
}

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK5Shape5sidesEv(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #7 comdat align 2 !dbg !107 {
entry:
  ret i32 0, !dbg !108
}

attributes #0 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+ptx63,+sm_70" }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+ptx63,+sm_70" }
attributes #2 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+ptx63,+sm_70" "uniform-work-group-size"="true" }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { convergent nocallback nounwind }
attributes #6 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #7 = { mustprogress nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+ptx63,+sm_70" }
attributes #8 = { convergent nounwind }
attributes #9 = { nounwind }
attributes #10 = { convergent nounwind memory(none) }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3}
!llvm.module.flags = !{!4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "features.cu", directory: ".")
!2 = !{ptr @check, !"kernel", i32 1}
!3 = !{ptr @check, !"maxntidx", i32 64}
!4 = !{i32 7, !"Dwarf Version", i32 2}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "ask", scope: !1, file: !1, line: 27, type: !10, scopeLine: 27, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 27, column: 69, scope: !9)
!13 = !{!14, !14, i64 0}
!14 = !{!"vtable pointer", !15, i64 0}
!15 = !{!"Simple C++ TBAA"}
!16 = !DILocation(line: 27, column: 55, scope: !9)
!17 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 28, type: !10, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!18 = !DILocation(line: 28, column: 72, scope: !17)
!19 = !{!20, !21, i64 0}
!20 = !{!"_ZTS4Pair", !21, i64 0, !22, i64 4}
!21 = !{!"float", !22, i64 0}
!22 = !{!"omnipotent char", !15, i64 0}
!23 = !DILocation(line: 28, column: 74, scope: !17)
!24 = !DILocation(line: 28, column: 79, scope: !17)
!25 = !DILocation(line: 28, column: 93, scope: !17)
!26 = !DILocation(line: 28, column: 88, scope: !17)
!27 = !{!28, !28, i64 0}
!28 = !{!"short", !22, i64 0}
!29 = !DILocation(line: 28, column: 99, scope: !17)
!30 = !DILocation(line: 28, column: 110, scope: !17)
!31 = !DILocation(line: 28, column: 59, scope: !17)
!32 = distinct !DISubprogram(name: "check", scope: !1, file: !1, line: 30, type: !10, scopeLine: 30, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!33 = !DILocation(line: 32, column: 23, scope: !32)
!34 = !DILocation(line: 33, column: 17, scope: !32)
!35 = !DILocation(line: 33, column: 5, scope: !32)
!36 = !DILocation(line: 33, column: 22, scope: !32)
!37 = !{!38, !38, i64 0}
!38 = !{!"int", !22, i64 0}
!39 = !DILocation(line: 34, column: 5, scope: !32)
!40 = !DILocation(line: 35, column: 30, scope: !32)
!41 = !DILocation(line: 35, column: 38, scope: !32)
!42 = !DILocation(line: 35, column: 14, scope: !32)
!43 = !DILocation(line: 37, column: 13, scope: !32)
!44 = !DILocation(line: 38, column: 5, scope: !32)
!45 = !DILocation(line: 38, column: 16, scope: !32)
!46 = !DILocation(line: 39, column: 30, scope: !32)
!47 = !{!21, !21, i64 0}
!48 = !DILocation(line: 39, column: 17, scope: !32)
!49 = !DILocation(line: 40, column: 18, scope: !32)
!50 = !DILocation(line: 40, column: 26, scope: !32)
!51 = !DILocation(line: 40, column: 48, scope: !32)
!52 = !DILocation(line: 40, column: 64, scope: !32)
!53 = !DILocation(line: 40, column: 72, scope: !32)
!54 = !DILocation(line: 40, column: 75, scope: !32)
!55 = !DILocation(line: 40, column: 95, scope: !32)
!56 = !DILocation(line: 40, column: 11, scope: !32)
!57 = !DILocation(line: 0, scope: !32)
!58 = !DILocation(line: 40, column: 8, scope: !32)
!59 = !DILocation(line: 42, column: 5, scope: !32)
!60 = !DILocation(line: 19, column: 8, scope: !61, inlinedAt: !62)
!61 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!62 = distinct !DILocation(line: 19, column: 8, scope: !63, inlinedAt: !64)
!63 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!64 = distinct !DILocation(line: 42, column: 12, scope: !32)
!65 = !DILocation(line: 43, column: 5, scope: !32)
!66 = !DILocation(line: 16, column: 8, scope: !67, inlinedAt: !68)
!67 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!68 = distinct !DILocation(line: 16, column: 8, scope: !69, inlinedAt: !70)
!69 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!70 = distinct !DILocation(line: 43, column: 11, scope: !32)
!71 = !DILocation(line: 44, column: 15, scope: !32)
!72 = !DILocation(line: 44, column: 11, scope: !32)
!73 = !DILocation(line: 44, column: 42, scope: !32)
!74 = !DILocation(line: 44, column: 8, scope: !32)
!75 = !DILocation(line: 45, column: 33, scope: !32)
!76 = !{!77, !77, i64 0}
!77 = !{!"any pointer", !22, i64 0}
!78 = !DILocation(line: 45, column: 11, scope: !32)
!79 = !DILocation(line: 45, column: 45, scope: !32)
!80 = !DILocation(line: 45, column: 50, scope: !32)
!81 = !DILocation(line: 45, column: 53, scope: !32)
!82 = !DILocation(line: 45, column: 91, scope: !32)
!83 = !DILocation(line: 46, column: 39, scope: !32)
!84 = !DILocation(line: 46, column: 11, scope: !32)
!85 = !DILocation(line: 52, column: 58, scope: !32)
!86 = !DILocation(line: 52, column: 5, scope: !32)
!87 = !{i64 2126}
!88 = !DILocation(line: 53, column: 22, scope: !32)
!89 = !DILocation(line: 53, column: 5, scope: !32)
!90 = !DILocation(line: 45, column: 8, scope: !32)
!91 = !DILocation(line: 46, column: 55, scope: !32)
!92 = !DILocation(line: 48, column: 56, scope: !32)
!93 = !DILocation(line: 48, column: 49, scope: !32)
!94 = !DILocation(line: 48, column: 71, scope: !32)
!95 = !DILocation(line: 48, column: 68, scope: !32)
!96 = !DILocation(line: 48, column: 66, scope: !32)
!97 = !DILocation(line: 49, column: 44, scope: !32)
!98 = !DILocation(line: 55, column: 19, scope: !32)
!99 = !DILocation(line: 55, column: 48, scope: !32)
!100 = !DILocation(line: 55, column: 16, scope: !32)
!101 = !DILocation(line: 55, column: 54, scope: !32)
!102 = !DILocation(line: 57, column: 5, scope: !32)
!103 = !DILocation(line: 58, column: 10, scope: !32)
!104 = !DILocation(line: 59, column: 1, scope: !32)
!105 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 20, type: !10, scopeLine: 20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!106 = !DILocation(line: 20, column: 45, scope: !105)
!107 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 17, type: !10, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!108 = !DILocation(line: 17, column: 44, scope: !107)
