; ModuleID = 'clang14.bc'
source_filename = "features.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Shape = type { i32 (...)** }
%struct.Pair = type { float, [3 x i16] }
%struct.Square = type { %struct.Shape }

$_ZNK6Square5sidesEv = comdat any

$_ZNK5Shape5sidesEv = comdat any

$_ZTV6Square = comdat any

$_ZTV5Shape = comdat any

@weights = dso_local addrspace(4) externally_initialized global [3 x float] [float 0x3FB99999A0000000, float 0xFFF0000000000000, float 3.000000e+00], align 4
@counter = dso_local addrspace(1) externally_initialized global i32 5, align 4
@pointer = dso_local addrspace(1) externally_initialized global i32* addrspacecast (i32 addrspace(1)* @counter to i32*), align 8
@_ZZ5checkE4tile = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4
@_ZTV6Square = linkonce_odr dso_local unnamed_addr constant { [3 x i8*] } { [3 x i8*] [i8* null, i8* null, i8* bitcast (i32 (%struct.Square*)* @_ZNK6Square5sidesEv to i8*)] }, comdat, align 8
@_ZTV5Shape = linkonce_odr dso_local unnamed_addr constant { [3 x i8*] } { [3 x i8*] [i8* null, i8* null, i8* bitcast (i32 (%struct.Shape*)* @_ZNK5Shape5sidesEv to i8*)] }, comdat, align 8
@llvm.compiler.used = appending global [3 x i8*] [i8* addrspacecast (i8 addrspace(1)* bitcast (i32 addrspace(1)* @counter to i8 addrspace(1)*) to i8*), i8* addrspacecast (i8 addrspace(1)* bitcast (i32* addrspace(1)* @pointer to i8 addrspace(1)*) to i8*), i8* addrspacecast (i8 addrspace(4)* bitcast ([3 x float] addrspace(4)* @weights to i8 addrspace(4)*) to i8*)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local noundef i32 @_Z3askPK5Shape(%struct.Shape* noundef %shape) local_unnamed_addr #0 !dbg !9 {
entry:
  %0 = bitcast %struct.Shape* %shape to i32 (%struct.Shape*)***, !dbg !12
  %vtable = load i32 (%struct.Shape*)**, i32 (%struct.Shape*)*** %0, align 8, !dbg !12, !tbaa !13
  %1 = load i32 (%struct.Shape*)*, i32 (%struct.Shape*)** %vtable, align 8, !dbg !12
  %call = call noundef i32 %1(%struct.Shape* noundef nonnull align 8 dereferenceable(8) %shape) #5, !dbg !12
  ret i32 %call, !dbg !16
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind readonly willreturn
define dso_local %struct.Pair @_Z5scale4Pairf(%struct.Pair* nocapture noundef readonly byval(%struct.Pair) align 4 %pair, float noundef %by) local_unnamed_addr #1 !dbg !17 {
entry:
  %x1 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 0, !dbg !18
  %0 = load float, float* %x1, align 4, !dbg !18, !tbaa !19
  %mul = fmul contract float %0, %by, !dbg !23
  %add = fadd contract float %mul, 1.000000e+00, !dbg !24
  %arrayidx = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 2, !dbg !25
  %1 = load i16, i16* %arrayidx, align 4, !dbg !25, !tbaa !26
  %arrayidx4 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 1, !dbg !28
  %2 = load i16, i16* %arrayidx4, align 2, !dbg !28, !tbaa !26
  %arrayidx7 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 0, !dbg !29
  %3 = load i16, i16* %arrayidx7, align 4, !dbg !29, !tbaa !26
  %.fca.0.insert = insertvalue %struct.Pair poison, float %add, 0, !dbg !30
  %.fca.1.0.insert = insertvalue %struct.Pair %.fca.0.insert, i16 %1, 1, 0, !dbg !30
  %.fca.1.1.insert = insertvalue %struct.Pair %.fca.1.0.insert, i16 %2, 1, 1, !dbg !30
  %.fca.1.2.insert = insertvalue %struct.Pair %.fca.1.1.insert, i16 %3, 1, 2, !dbg !30
  ret %struct.Pair %.fca.1.2.insert, !dbg !30
}

; Function Attrs: convergent norecurse nounwind
define dso_local void @check(i32* nocapture noundef writeonly %out, %struct.Pair* nocapture noundef byval(%struct.Pair) align 4 %zeros) local_unnamed_addr #2 !dbg !31 {
entry:
  %square = alloca %struct.Square, align 8
  %shape = alloca %struct.Shape, align 8
  %0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !32
  %add = add i32 %0, 2, !dbg !33
  %idxprom = zext i32 %add to i64, !dbg !34
  %arrayidx71 = getelementptr inbounds [8 x i32], [8 x i32] addrspace(3)* @_ZZ5checkE4tile, i64 0, i64 %idxprom, !dbg !34
  %arrayidx = addrspacecast i32 addrspace(3)* %arrayidx71 to i32*, !dbg !34
  store i32 7, i32* %arrayidx, align 4, !dbg !35, !tbaa !36
  call void @llvm.nvvm.barrier0(), !dbg !38
  %1 = load i32, i32* getelementptr inbounds ([8 x i32], [8 x i32]* addrspacecast ([8 x i32] addrspace(3)* @_ZZ5checkE4tile to [8 x i32]*), i64 0, i64 2), align 4, !dbg !39, !tbaa !36
  %cmp = icmp eq i32 %1, 7, !dbg !40
  %conv = zext i1 %cmp to i32, !dbg !39
  %2 = call i32 @llvm.nvvm.barrier0.and(i32 %conv), !dbg !41
  %x = getelementptr inbounds %struct.Pair, %struct.Pair* %zeros, i64 0, i32 0, !dbg !42
  %3 = load float, float* %x, align 4, !dbg !43, !tbaa !19
  %add1 = fadd contract float %3, 2.000000e+00, !dbg !43
  store float %add1, float* %x, align 4, !dbg !43, !tbaa !19
  %arrayidx2 = getelementptr inbounds %struct.Pair, %struct.Pair* %zeros, i64 0, i32 1, i64 2, !dbg !44
  store i16 -3, i16* %arrayidx2, align 4, !dbg !45, !tbaa !26
  %arrayidx572 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom, !dbg !46
  %arrayidx5 = addrspacecast float addrspace(4)* %arrayidx572 to float*, !dbg !46
  %4 = load float, float* %arrayidx5, align 4, !dbg !46, !tbaa !47
  %call = call %struct.Pair @_Z5scale4Pairf(%struct.Pair* noundef nonnull byval(%struct.Pair) align 4 %zeros, float noundef %4) #9, !dbg !48
  %5 = extractvalue %struct.Pair %call, 0, !dbg !48
  %6 = extractvalue %struct.Pair %call, 1, !dbg !48
  %.fca.0.extract = extractvalue [3 x i16] %6, 0, !dbg !48
  %cmp7 = fcmp contract oeq float %5, 7.000000e+00, !dbg !49
  %cmp11 = icmp eq i16 %.fca.0.extract, -3
  %or.cond = select i1 %cmp7, i1 %cmp11, i1 false, !dbg !50
  br i1 %or.cond, label %land.lhs.true12, label %land.end, !dbg !50

land.lhs.true12:                                  ; preds = %entry
  %idxprom13 = zext i32 %0 to i64, !dbg !51
  %arrayidx1474 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom13, !dbg !51
  %arrayidx14 = addrspacecast float addrspace(4)* %arrayidx1474 to float*, !dbg !51
  %7 = load float, float* %arrayidx14, align 4, !dbg !51, !tbaa !47
  %cmp15 = fcmp contract oeq float %7, 0x3FB99999A0000000, !dbg !52
  br i1 %cmp15, label %land.rhs, label %land.end, !dbg !53

land.rhs:                                         ; preds = %land.lhs.true12
  %add16 = add i32 %0, 1, !dbg !54
  %idxprom17 = zext i32 %add16 to i64, !dbg !55
  %arrayidx1875 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom17, !dbg !55
  %arrayidx18 = addrspacecast float addrspace(4)* %arrayidx1875 to float*, !dbg !55
  %8 = load float, float* %arrayidx18, align 4, !dbg !55, !tbaa !47
  %cmp19 = fcmp contract olt float %8, 0xC7D2CED320000000, !dbg !56
  %phi.cast = zext i1 %cmp19 to i32
  br label %land.end

land.end:                                         ; preds = %land.rhs, %land.lhs.true12, %entry
  %9 = phi i32 [ 0, %land.lhs.true12 ], [ 0, %entry ], [ %phi.cast, %land.rhs ]
  %10 = bitcast %struct.Square* %square to i8*, !dbg !57
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %10) #9, !dbg !57
  %11 = getelementptr inbounds %struct.Square, %struct.Square* %square, i64 0, i32 0, i32 0, !dbg !58
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @_ZTV6Square, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %11, align 8, !dbg !58, !tbaa !13
  %12 = bitcast %struct.Shape* %shape to i8*, !dbg !63
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %12) #9, !dbg !63
  %13 = getelementptr inbounds %struct.Shape, %struct.Shape* %shape, i64 0, i32 0, !dbg !64
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @_ZTV5Shape, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %13, align 8, !dbg !64, !tbaa !13
  %tobool.not = icmp eq i32 %0, 0, !dbg !69
  %14 = getelementptr inbounds %struct.Square, %struct.Square* %square, i64 0, i32 0, !dbg !69
  %cond = select i1 %tobool.not, %struct.Shape* %14, %struct.Shape* %shape, !dbg !69
  %call21 = call noundef i32 @_Z3askPK5Shape(%struct.Shape* noundef nonnull %cond) #5, !dbg !70
  %cmp22 = icmp eq i32 %call21, 4, !dbg !71
  %conv23 = zext i1 %cmp22 to i32, !dbg !70
  %15 = load i32*, i32** addrspacecast (i32* addrspace(1)* @pointer to i32**), align 8, !dbg !72, !tbaa !73
  %16 = atomicrmw add i32* %15, i32 2 seq_cst, align 4, !dbg !75
  %cmp25 = icmp eq i32 %16, 5, !dbg !76
  br i1 %cmp25, label %land.rhs26, label %land.end28, !dbg !77

land.rhs26:                                       ; preds = %land.end
  %17 = cmpxchg i32* addrspacecast (i32 addrspace(1)* @counter to i32*), i32 7, i32 1 seq_cst seq_cst, align 4, !dbg !78
  %cmp27 = extractvalue { i32, i1 } %17, 1, !dbg !79
  %phi.cast73 = zext i1 %cmp27 to i32
  br label %land.end28

land.end28:                                       ; preds = %land.rhs26, %land.end
  %18 = phi i32 [ 0, %land.end ], [ %phi.cast73, %land.rhs26 ]
  %19 = load i32, i32* addrspacecast (i32 addrspace(1)* @counter to i32*), align 4, !dbg !80, !tbaa !36
  %20 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %19, i32 0, i32 31), !dbg !81
  %add42 = add i32 %0, 1, !dbg !82
  %21 = call i32 asm "brev.b32 $0, $1;", "=r,r"(i32 %add42) #10, !dbg !83, !srcloc !84
  %shr43 = lshr i32 %21, 28, !dbg !85
  switch i32 %shr43, label %sw.default [
    i32 1, label %sw.epilog
    i32 8, label %sw.bb44
  ], !dbg !86

sw.bb44:                                          ; preds = %land.end28
  %cmp31 = icmp eq i32 %20, 1, !dbg !87
  %conv32 = zext i1 %cmp31 to i32, !dbg !81
  %conv34 = zext i32 %0 to i64, !dbg !88
  %sub = xor i64 %conv34, -1, !dbg !89
  %conv35 = zext i64 %sub to i128, !dbg !90
  %add36 = add i32 %0, 3, !dbg !91
  %conv37 = zext i32 %add36 to i128, !dbg !92
  %mul = mul nuw nsw i128 %conv35, %conv37, !dbg !93
  %shr.mask = and i128 %mul, 79228162495817593519834398720, !dbg !94
  %cmp39 = icmp eq i128 %shr.mask, 36893488147419103232, !dbg !94
  %conv40 = zext i1 %cmp39 to i32, !dbg !95
  %22 = call i32 @llvm.ctpop.i32(i32 %21), !dbg !96, !range !97
  %cmp45 = icmp eq i32 %22, 1, !dbg !98
  %conv46 = zext i1 %cmp45 to i32, !dbg !96
  %and = and i32 %2, %conv40, !dbg !99
  %and24 = and i32 %and, %9, !dbg !100
  %and30 = and i32 %and24, %conv23, !dbg !101
  %and33 = and i32 %and30, %18, !dbg !102
  %and41 = and i32 %and33, %conv32, !dbg !103
  %and47 = and i32 %and41, %conv46, !dbg !104
  br label %sw.epilog, !dbg !105

sw.default:                                       ; preds = %land.end28
  br label %sw.epilog, !dbg !106

sw.epilog:                                        ; preds = %land.end28, %sw.default, %sw.bb44
  %ok.0 = phi i32 [ 3, %sw.default ], [ %and47, %sw.bb44 ], [ 2, %land.end28 ], !dbg !107
  store i32 %ok.0, i32* %out, align 4, !dbg !108, !tbaa !36
  call void @llvm.lifetime.end.p0i8(i64 8, i8* nonnull %12) #9, !dbg !109
  call void @llvm.lifetime.end.p0i8(i64 8, i8* nonnull %10) #9, !dbg !109
  ret void, !dbg !109
}

; Function Attrs: argmemonly nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) #3

; Function Attrs: nounwind readnone speculatable
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: convergent nounwind
declare void @llvm.nvvm.barrier0() #5

; Function Attrs: convergent nounwind
declare i32 @llvm.nvvm.barrier0.and(i32) #5

; Function Attrs: convergent inaccessiblememonly nounwind
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #6

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare i32 @llvm.ctpop.i32(i32) #7

; Function Attrs: argmemonly nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8* nocapture) #3

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK6Square5sidesEv(%struct.Square* noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #8 comdat align 2 !dbg !110 {
entry:
  ret i32 4, !dbg !111
}

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK5Shape5sidesEv(%struct.Shape* noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #8 comdat align 2 !dbg !112 {
entry:
  ret i32 0, !dbg !113
}

attributes #0 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind readonly willreturn "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" }
attributes #2 = { convergent norecurse nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" }
attributes #3 = { argmemonly nofree nosync nounwind willreturn }
attributes #4 = { nounwind readnone speculatable }
attributes #5 = { convergent nounwind }
attributes #6 = { convergent inaccessiblememonly nounwind }
attributes #7 = { nofree nosync nounwind readnone speculatable willreturn }
attributes #8 = { mustprogress nounwind "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" }
attributes #9 = { nounwind }
attributes #10 = { convergent nounwind readnone }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!2, !3}
!llvm.module.flags = !{!4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "features.cu", directory: ".")
!2 = !{void (i32*, %struct.Pair*)* @check, !"kernel", i32 1}
!3 = !{void (i32*, %struct.Pair*)* @check, !"maxntidx", i32 64}
!4 = !{i32 7, !"Dwarf Version", i32 2}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = distinct !DISubprogram(name: "ask", scope: !1, file: !1, line: 27, type: !10, scopeLine: 27, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 27, column: 69, scope: !9)
!13 = !{!14, !14, i64 0}
!14 = !{!"vtable pointer", !15, i64 0}
!15 = !{!"Simple C++ TBAA"}
!16 = !DILocation(line: 27, column: 55, scope: !9)
!17 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 28, type: !10, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!18 = !DILocation(line: 28, column: 72, scope: !17)
!19 = !{!20, !21, i64 0}
!20 = !{!"_ZTS4Pair", !21, i64 0, !22, i64 4}
!21 = !{!"float", !22, i64 0}
!22 = !{!"omnipotent char", !15, i64 0}
!23 = !DILocation(line: 28, column: 74, scope: !17)
!24 = !DILocation(line: 28, column: 79, scope: !17)
!25 = !DILocation(line: 28, column: 88, scope: !17)
!26 = !{!27, !27, i64 0}
!27 = !{!"short", !22, i64 0}
!28 = !DILocation(line: 28, column: 99, scope: !17)
!29 = !DILocation(line: 28, column: 110, scope: !17)
!30 = !DILocation(line: 28, column: 59, scope: !17)
!31 = distinct !DISubprogram(name: "check", scope: !1, file: !1, line: 30, type: !10, scopeLine: 30, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!32 = !DILocation(line: 32, column: 23, scope: !31)
!33 = !DILocation(line: 33, column: 17, scope: !31)
!34 = !DILocation(line: 33, column: 5, scope: !31)
!35 = !DILocation(line: 33, column: 22, scope: !31)
!36 = !{!37, !37, i64 0}
!37 = !{!"int", !22, i64 0}
!38 = !DILocation(line: 34, column: 5, scope: !31)
!39 = !DILocation(line: 35, column: 30, scope: !31)
!40 = !DILocation(line: 35, column: 38, scope: !31)
!41 = !DILocation(line: 35, column: 14, scope: !31)
!42 = !DILocation(line: 37, column: 11, scope: !31)
!43 = !DILocation(line: 37, column: 13, scope: !31)
!44 = !DILocation(line: 38, column: 5, scope: !31)
!45 = !DILocation(line: 38, column: 16, scope: !31)
!46 = !DILocation(line: 39, column: 30, scope: !31)
!47 = !{!21, !21, i64 0}
!48 = !DILocation(line: 39, column: 17, scope: !31)
!49 = !DILocation(line: 40, column: 18, scope: !31)
!50 = !DILocation(line: 40, column: 26, scope: !31)
!51 = !DILocation(line: 40, column: 48, scope: !31)
!52 = !DILocation(line: 40, column: 64, scope: !31)
!53 = !DILocation(line: 40, column: 72, scope: !31)
!54 = !DILocation(line: 40, column: 90, scope: !31)
!55 = !DILocation(line: 40, column: 75, scope: !31)
!56 = !DILocation(line: 40, column: 95, scope: !31)
!57 = !DILocation(line: 42, column: 5, scope: !31)
!58 = !DILocation(line: 19, column: 8, scope: !59, inlinedAt: !60)
!59 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!60 = distinct !DILocation(line: 19, column: 8, scope: !61, inlinedAt: !62)
!61 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!62 = distinct !DILocation(line: 42, column: 12, scope: !31)
!63 = !DILocation(line: 43, column: 5, scope: !31)
!64 = !DILocation(line: 16, column: 8, scope: !65, inlinedAt: !66)
!65 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!66 = distinct !DILocation(line: 16, column: 8, scope: !67, inlinedAt: !68)
!67 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!68 = distinct !DILocation(line: 43, column: 11, scope: !31)
!69 = !DILocation(line: 44, column: 15, scope: !31)
!70 = !DILocation(line: 44, column: 11, scope: !31)
!71 = !DILocation(line: 44, column: 42, scope: !31)
!72 = !DILocation(line: 45, column: 33, scope: !31)
!73 = !{!74, !74, i64 0}
!74 = !{!"any pointer", !22, i64 0}
!75 = !DILocation(line: 45, column: 11, scope: !31)
!76 = !DILocation(line: 45, column: 45, scope: !31)
!77 = !DILocation(line: 45, column: 50, scope: !31)
!78 = !DILocation(line: 45, column: 53, scope: !31)
!79 = !DILocation(line: 45, column: 91, scope: !31)
!80 = !DILocation(line: 46, column: 39, scope: !31)
!81 = !DILocation(line: 46, column: 11, scope: !31)
!82 = !DILocation(line: 52, column: 58, scope: !31)
!83 = !DILocation(line: 52, column: 5, scope: !31)
!84 = !{i64 2126}
!85 = !DILocation(line: 53, column: 22, scope: !31)
!86 = !DILocation(line: 53, column: 5, scope: !31)
!87 = !DILocation(line: 46, column: 55, scope: !31)
!88 = !DILocation(line: 48, column: 58, scope: !31)
!89 = !DILocation(line: 48, column: 56, scope: !31)
!90 = !DILocation(line: 48, column: 49, scope: !31)
!91 = !DILocation(line: 48, column: 71, scope: !31)
!92 = !DILocation(line: 48, column: 68, scope: !31)
!93 = !DILocation(line: 48, column: 66, scope: !31)
!94 = !DILocation(line: 49, column: 44, scope: !31)
!95 = !DILocation(line: 49, column: 11, scope: !31)
!96 = !DILocation(line: 55, column: 19, scope: !31)
!97 = !{i32 0, i32 33}
!98 = !DILocation(line: 55, column: 48, scope: !31)
!99 = !DILocation(line: 40, column: 8, scope: !31)
!100 = !DILocation(line: 44, column: 8, scope: !31)
!101 = !DILocation(line: 45, column: 8, scope: !31)
!102 = !DILocation(line: 46, column: 8, scope: !31)
!103 = !DILocation(line: 49, column: 8, scope: !31)
!104 = !DILocation(line: 55, column: 16, scope: !31)
!105 = !DILocation(line: 55, column: 54, scope: !31)
!106 = !DILocation(line: 57, column: 5, scope: !31)
!107 = !DILocation(line: 0, scope: !31)
!108 = !DILocation(line: 58, column: 10, scope: !31)
!109 = !DILocation(line: 59, column: 1, scope: !31)
!110 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 20, type: !10, scopeLine: 20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!111 = !DILocation(line: 20, column: 45, scope: !110)
!112 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 17, type: !10, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !11)
!113 = !DILocation(line: 17, column: 44, scope: !112)
