; ModuleID = 'clang10.bc'
source_filename = "features.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Shape = type { i32 (...)** }
%struct.Pair = type { float, [3 x i16] }
%struct.Square = type { %struct.Shape }

$_ZN6SquareC1Ev = comdat any

$_ZN5ShapeC1Ev = comdat any

$_ZN6SquareC2Ev = comdat any

$_ZN5ShapeC2Ev = comdat any

$_ZNK6Square5sidesEv = comdat any

$_ZNK5Shape5sidesEv = comdat any

$_ZTV6Square = comdat any

$_ZTV5Shape = comdat any

@weights = dso_local local_unnamed_addr addrspace(4) externally_initialized global [3 x float] [float 0x3FB99999A0000000, float 0xFFF0000000000000, float 3.000000e+00], align 4
@counter = dso_local addrspace(1) externally_initialized global i32 5, align 4
@pointer = dso_local local_unnamed_addr addrspace(1) externally_initialized global i32* addrspacecast (i32 addrspace(1)* @counter to i32*), align 8
@_ZZ5checkE4tile = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4
@_ZTV6Square = linkonce_odr dso_local unnamed_addr constant { [3 x i8*] } { [3 x i8*] [i8* null, i8* null, i8* bitcast (i32 (%struct.Square*)* @_ZNK6Square5sidesEv to i8*)] }, comdat, align 8
@_ZTV5Shape = linkonce_odr dso_local unnamed_addr constant { [3 x i8*] } { [3 x i8*] [i8* null, i8* null, i8* bitcast (i32 (%struct.Shape*)* @_ZNK5Shape5sidesEv to i8*)] }, comdat, align 8

; Function Attrs: convergent noinline nounwind
define dso_local i32 @_Z3askPK5Shape(%struct.Shape* %shape) local_unnamed_addr #0 !dbg !9 {
entry:
  %0 = bitcast %struct.Shape* %shape to i32 (%struct.Shape*)***, !dbg !11
  %vtable = load i32 (%struct.Shape*)**, i32 (%struct.Shape*)*** %0, align 8, !dbg !11, !tbaa !12
  %1 = load i32 (%struct.Shape*)*, i32 (%struct.Shape*)** %vtable, align 8, !dbg !11
  %call = call i32 %1(%struct.Shape* %shape) #5, !dbg !11
  ret i32 %call, !dbg !15
}

; Function Attrs: noinline norecurse nounwind readonly
define dso_local %struct.Pair @_Z5scale4Pairf(%struct.Pair* nocapture readonly byval(%struct.Pair) align 4 %pair, float %by) local_unnamed_addr #1 !dbg !16 {
entry:
  %x1 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 0, !dbg !17
  %0 = load float, float* %x1, align 4, !dbg !17, !tbaa !18
  %mul = fmul contract float %0, %by, !dbg !22
  %add = fadd contract float %mul, 1.000000e+00, !dbg !23
  %arrayidx = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 2, !dbg !24
  %1 = load i16, i16* %arrayidx, align 4, !dbg !24, !tbaa !25
  %arrayidx4 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 1, !dbg !27
  %2 = load i16, i16* %arrayidx4, align 2, !dbg !27, !tbaa !25
  %arrayidx7 = getelementptr inbounds %struct.Pair, %struct.Pair* %pair, i64 0, i32 1, i64 0, !dbg !28
  %3 = load i16, i16* %arrayidx7, align 4, !dbg !28, !tbaa !25
  %.fca.0.insert = insertvalue %struct.Pair undef, float %add, 0, !dbg !29
  %.fca.1.0.insert = insertvalue %struct.Pair %.fca.0.insert, i16 %1, 1, 0, !dbg !29
  %.fca.1.1.insert = insertvalue %struct.Pair %.fca.1.0.insert, i16 %2, 1, 1, !dbg !29
  %.fca.1.2.insert = insertvalue %struct.Pair %.fca.1.1.insert, i16 %3, 1, 2, !dbg !29
  ret %struct.Pair %.fca.1.2.insert, !dbg !29
}

; Function Attrs: convergent nounwind
define dso_local void @check(i32* nocapture %out, %struct.Pair* nocapture byval(%struct.Pair) align 4 %zeros) local_unnamed_addr #2 !dbg !30 {
entry:
  %agg.tmp = alloca %struct.Pair, align 4
  %square = alloca %struct.Square, align 8
  %shape = alloca %struct.Shape, align 8
  %0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !31, !range !32
  %add = add nuw nsw i32 %0, 2, !dbg !33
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
  %3 = load float, float* %x, align 4, !dbg !43, !tbaa !18
  %add1 = fadd contract float %3, 2.000000e+00, !dbg !43
  store float %add1, float* %x, align 4, !dbg !43, !tbaa !18
  %arrayidx2 = getelementptr inbounds %struct.Pair, %struct.Pair* %zeros, i64 0, i32 1, i64 2, !dbg !44
  store i16 -3, i16* %arrayidx2, align 4, !dbg !45, !tbaa !25
  %4 = bitcast %struct.Pair* %agg.tmp to i8*, !dbg !46
  %5 = bitcast %struct.Pair* %zeros to i8*, !dbg !46
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* nonnull align 4 dereferenceable(12) %4, i8* nonnull align 4 dereferenceable(12) %5, i64 12, i1 false), !dbg !46, !tbaa.struct !47
  %arrayidx572 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom, !dbg !50
  %arrayidx5 = addrspacecast float addrspace(4)* %arrayidx572 to float*, !dbg !50
  %6 = load float, float* %arrayidx5, align 4, !dbg !50, !tbaa !48
  %call = call %struct.Pair @_Z5scale4Pairf(%struct.Pair* nonnull byval(%struct.Pair) align 4 %agg.tmp, float %6) #11, !dbg !51
  %7 = extractvalue %struct.Pair %call, 0, !dbg !51
  %cmp7 = fcmp oeq float %7, 7.000000e+00, !dbg !52
  br i1 %cmp7, label %land.lhs.true, label %land.end, !dbg !53

land.lhs.true:                                    ; preds = %entry
  %8 = extractvalue %struct.Pair %call, 1, !dbg !51
  %.fca.0.extract = extractvalue [3 x i16] %8, 0, !dbg !51
  %cmp11 = icmp eq i16 %.fca.0.extract, -3, !dbg !54
  br i1 %cmp11, label %land.lhs.true12, label %land.end, !dbg !55

land.lhs.true12:                                  ; preds = %land.lhs.true
  %idxprom13 = zext i32 %0 to i64, !dbg !56
  %arrayidx1474 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom13, !dbg !56
  %arrayidx14 = addrspacecast float addrspace(4)* %arrayidx1474 to float*, !dbg !56
  %9 = load float, float* %arrayidx14, align 4, !dbg !56, !tbaa !48
  %cmp15 = fcmp oeq float %9, 0x3FB99999A0000000, !dbg !57
  br i1 %cmp15, label %land.rhs, label %land.end, !dbg !58

land.rhs:                                         ; preds = %land.lhs.true12
  %add16 = add nuw nsw i32 %0, 1, !dbg !59
  %idxprom17 = zext i32 %add16 to i64, !dbg !60
  %arrayidx1875 = getelementptr inbounds [3 x float], [3 x float] addrspace(4)* @weights, i64 0, i64 %idxprom17, !dbg !60
  %arrayidx18 = addrspacecast float addrspace(4)* %arrayidx1875 to float*, !dbg !60
  %10 = load float, float* %arrayidx18, align 4, !dbg !60, !tbaa !48
  %cmp19 = fcmp olt float %10, 0xC7D2CED320000000, !dbg !61
  %phitmp = zext i1 %cmp19 to i32
  br label %land.end

land.end:                                         ; preds = %land.rhs, %land.lhs.true12, %land.lhs.true, %entry
  %11 = phi i32 [ 0, %land.lhs.true12 ], [ 0, %land.lhs.true ], [ 0, %entry ], [ %phitmp, %land.rhs ]
  %12 = bitcast %struct.Square* %square to i8*, !dbg !62
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %12) #11, !dbg !62
  call void @_ZN6SquareC1Ev(%struct.Square* nonnull %square) #5, !dbg !63
  %13 = bitcast %struct.Shape* %shape to i8*, !dbg !64
  call void @llvm.lifetime.start.p0i8(i64 8, i8* nonnull %13) #11, !dbg !64
  call void @_ZN5ShapeC1Ev(%struct.Shape* nonnull %shape) #5, !dbg !65
  %tobool = icmp eq i32 %0, 0, !dbg !66
  %14 = getelementptr inbounds %struct.Square, %struct.Square* %square, i64 0, i32 0, !dbg !66
  %cond = select i1 %tobool, %struct.Shape* %14, %struct.Shape* %shape, !dbg !66
  %call21 = call i32 @_Z3askPK5Shape(%struct.Shape* nonnull %cond) #5, !dbg !67
  %cmp22 = icmp eq i32 %call21, 4, !dbg !68
  %conv23 = zext i1 %cmp22 to i32, !dbg !67
  %15 = load i32*, i32** addrspacecast (i32* addrspace(1)* @pointer to i32**), align 8, !dbg !69, !tbaa !70
  %16 = atomicrmw add i32* %15, i32 2 seq_cst, !dbg !72
  %cmp25 = icmp eq i32 %16, 5, !dbg !73
  br i1 %cmp25, label %land.rhs26, label %land.end28, !dbg !74

land.rhs26:                                       ; preds = %land.end
  %17 = cmpxchg i32* addrspacecast (i32 addrspace(1)* @counter to i32*), i32 7, i32 1 seq_cst seq_cst, !dbg !75
  %cmp27 = extractvalue { i32, i1 } %17, 1, !dbg !76
  %phitmp73 = zext i1 %cmp27 to i32
  br label %land.end28

land.end28:                                       ; preds = %land.rhs26, %land.end
  %18 = phi i32 [ 0, %land.end ], [ %phitmp73, %land.rhs26 ]
  %19 = load i32, i32* addrspacecast (i32 addrspace(1)* @counter to i32*), align 4, !dbg !77, !tbaa !36
  %20 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %19, i32 0, i32 31), !dbg !78
  %add42 = add nuw nsw i32 %0, 1, !dbg !79
  %21 = call i32 asm "brev.b32 $0, $1;", "=r,r"(i32 %add42) #12, !dbg !80, !srcloc !81
  %shr43 = lshr i32 %21, 28, !dbg !82
  switch i32 %shr43, label %sw.default [
    i32 1, label %sw.epilog
    i32 8, label %sw.bb44
  ], !dbg !83

sw.bb44:                                          ; preds = %land.end28
  %cmp31 = icmp eq i32 %20, 1, !dbg !84
  %conv32 = zext i1 %cmp31 to i32, !dbg !78
  %conv34 = zext i32 %0 to i64, !dbg !85
  %sub = xor i64 %conv34, -1, !dbg !86
  %conv35 = zext i64 %sub to i128, !dbg !87
  %add36 = add nuw nsw i32 %0, 3, !dbg !88
  %conv37 = zext i32 %add36 to i128, !dbg !89
  %mul = mul nuw nsw i128 %conv35, %conv37, !dbg !90
  %shr.mask = and i128 %mul, 37760485118883452157952, !dbg !91
  %cmp39 = icmp eq i128 %shr.mask, 36893488147419103232, !dbg !91
  %conv40 = zext i1 %cmp39 to i32, !dbg !92
  %22 = call i32 @llvm.ctpop.i32(i32 %21), !dbg !93, !range !94
  %cmp45 = icmp eq i32 %22, 1, !dbg !95
  %conv46 = zext i1 %cmp45 to i32, !dbg !93
  %and = and i32 %2, %conv40, !dbg !96
  %and24 = and i32 %and, %11, !dbg !97
  %and30 = and i32 %and24, %conv23, !dbg !98
  %and33 = and i32 %and30, %18, !dbg !99
  %and41 = and i32 %and33, %conv32, !dbg !100
  %and47 = and i32 %and41, %conv46, !dbg !101
  br label %sw.epilog, !dbg !102

sw.default:                                       ; preds = %land.end28
  br label %sw.epilog, !dbg !103

sw.epilog:                                        ; preds = %land.end28, %sw.default, %sw.bb44
  %ok.0 = phi i32 [ 3, %sw.default ], [ %and47, %sw.bb44 ], [ 2, %land.end28 ], !dbg !104
  store i32 %ok.0, i32* %out, align 4, !dbg !105, !tbaa !36
  call void @llvm.lifetime.end.p0i8(i64 8, i8* nonnull %13) #11, !dbg !106
  call void @llvm.lifetime.end.p0i8(i64 8, i8* nonnull %12) #11, !dbg !106
  ret void, !dbg !106
}

; Function Attrs: argmemonly nounwind willreturn
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) #3

; Function Attrs: nounwind readnone
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: convergent nounwind
declare void @llvm.nvvm.barrier0() #5

; Function Attrs: convergent nounwind
declare i32 @llvm.nvvm.barrier0.and(i32) #5

; Function Attrs: argmemonly nounwind willreturn
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* noalias nocapture writeonly, i8* noalias nocapture readonly, i64, i1 immarg) #3

; Function Attrs: convergent inlinehint nounwind
define linkonce_odr dso_local void @_ZN6SquareC1Ev(%struct.Square* %this) unnamed_addr #6 comdat align 2 !dbg !107 {
entry:
  call void @_ZN6SquareC2Ev(%struct.Square* %this) #5, !dbg !108
  ret void, !dbg !108
}

; Function Attrs: convergent inlinehint nounwind
define linkonce_odr dso_local void @_ZN5ShapeC1Ev(%struct.Shape* %this) unnamed_addr #6 comdat align 2 !dbg !109 {
entry:
  call void @_ZN5ShapeC2Ev(%struct.Shape* %this) #11, !dbg !110
  ret void, !dbg !110
}

; Function Attrs: convergent inaccessiblememonly nounwind
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #7

; Function Attrs: nounwind readnone speculatable willreturn
declare i32 @llvm.ctpop.i32(i32) #8

; Function Attrs: argmemonly nounwind willreturn
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8* nocapture) #3

; Function Attrs: convergent inlinehint nounwind
define linkonce_odr dso_local void @_ZN6SquareC2Ev(%struct.Square* %this) unnamed_addr #6 comdat align 2 !dbg !111 {
entry:
  %0 = getelementptr %struct.Square, %struct.Square* %this, i64 0, i32 0, !dbg !112
  call void @_ZN5ShapeC2Ev(%struct.Shape* %0) #11, !dbg !112
  %1 = getelementptr %struct.Square, %struct.Square* %this, i64 0, i32 0, i32 0, !dbg !112
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @_ZTV6Square, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %1, align 8, !dbg !112, !tbaa !12
  ret void, !dbg !112
}

; Function Attrs: inlinehint nounwind
define linkonce_odr dso_local void @_ZN5ShapeC2Ev(%struct.Shape* %this) unnamed_addr #9 comdat align 2 !dbg !113 {
entry:
  %0 = getelementptr %struct.Shape, %struct.Shape* %this, i64 0, i32 0, !dbg !114
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @_ZTV5Shape, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %0, align 8, !dbg !114, !tbaa !12
  ret void, !dbg !114
}

; Function Attrs: nounwind
define linkonce_odr dso_local i32 @_ZNK6Square5sidesEv(%struct.Square* %this) unnamed_addr #10 comdat align 2 !dbg !115 {
entry:
  ret i32 4, !dbg !116
}

; Function Attrs: nounwind
define linkonce_odr dso_local i32 @_ZNK5Shape5sidesEv(%struct.Shape* %this) unnamed_addr #10 comdat align 2 !dbg !117 {
entry:
  ret i32 0, !dbg !118
}

attributes #0 = { convergent noinline nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #1 = { noinline norecurse nounwind readonly "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #2 = { convergent nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #3 = { argmemonly nounwind willreturn }
attributes #4 = { nounwind readnone }
attributes #5 = { convergent nounwind }
attributes #6 = { convergent inlinehint nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #7 = { convergent inaccessiblememonly nounwind }
attributes #8 = { nounwind readnone speculatable willreturn }
attributes #9 = { inlinehint nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #10 = { nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="all" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #11 = { nounwind }
attributes #12 = { convergent nounwind readnone }

!llvm.dbg.cu = !{!0}
!nvvm.annotations = !{!3, !4}
!llvm.module.flags = !{!5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, enums: !2, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "features.cu", directory: ".")
!2 = !{}
!3 = !{void (i32*, %struct.Pair*)* @check, !"kernel", i32 1}
!4 = !{void (i32*, %struct.Pair*)* @check, !"maxntidx", i32 64}
!5 = !{i32 7, !"Dwarf Version", i32 2}
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = !{i32 1, !"wchar_size", i32 4}
!8 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!9 = distinct !DISubprogram(name: "ask", scope: !1, file: !1, line: 27, type: !10, scopeLine: 27, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!10 = !DISubroutineType(types: !2)
!11 = !DILocation(line: 27, column: 69, scope: !9)
!12 = !{!13, !13, i64 0}
!13 = !{!"vtable pointer", !14, i64 0}
!14 = !{!"Simple C++ TBAA"}
!15 = !DILocation(line: 27, column: 55, scope: !9)
!16 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 28, type: !10, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!17 = !DILocation(line: 28, column: 72, scope: !16)
!18 = !{!19, !20, i64 0}
!19 = !{!"_ZTS4Pair", !20, i64 0, !21, i64 4}
!20 = !{!"float", !21, i64 0}
!21 = !{!"omnipotent char", !14, i64 0}
!22 = !DILocation(line: 28, column: 74, scope: !16)
!23 = !DILocation(line: 28, column: 79, scope: !16)
!24 = !DILocation(line: 28, column: 88, scope: !16)
!25 = !{!26, !26, i64 0}
!26 = !{!"short", !21, i64 0}
!27 = !DILocation(line: 28, column: 99, scope: !16)
!28 = !DILocation(line: 28, column: 110, scope: !16)
!29 = !DILocation(line: 28, column: 59, scope: !16)
!30 = distinct !DISubprogram(name: "check", scope: !1, file: !1, line: 30, type: !10, scopeLine: 30, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!31 = !DILocation(line: 32, column: 23, scope: !30)
!32 = !{i32 0, i32 1024}
!33 = !DILocation(line: 33, column: 17, scope: !30)
!34 = !DILocation(line: 33, column: 5, scope: !30)
!35 = !DILocation(line: 33, column: 22, scope: !30)
!36 = !{!37, !37, i64 0}
!37 = !{!"int", !21, i64 0}
!38 = !DILocation(line: 34, column: 5, scope: !30)
!39 = !DILocation(line: 35, column: 30, scope: !30)
!40 = !DILocation(line: 35, column: 38, scope: !30)
!41 = !DILocation(line: 35, column: 14, scope: !30)
!42 = !DILocation(line: 37, column: 11, scope: !30)
!43 = !DILocation(line: 37, column: 13, scope: !30)
!44 = !DILocation(line: 38, column: 5, scope: !30)
!45 = !DILocation(line: 38, column: 16, scope: !30)
!46 = !DILocation(line: 39, column: 23, scope: !30)
!47 = !{i64 0, i64 4, !48, i64 4, i64 6, !49}
!48 = !{!20, !20, i64 0}
!49 = !{!21, !21, i64 0}
!50 = !DILocation(line: 39, column: 30, scope: !30)
!51 = !DILocation(line: 39, column: 17, scope: !30)
!52 = !DILocation(line: 40, column: 18, scope: !30)
!53 = !DILocation(line: 40, column: 26, scope: !30)
!54 = !DILocation(line: 40, column: 39, scope: !30)
!55 = !DILocation(line: 40, column: 45, scope: !30)
!56 = !DILocation(line: 40, column: 48, scope: !30)
!57 = !DILocation(line: 40, column: 64, scope: !30)
!58 = !DILocation(line: 40, column: 72, scope: !30)
!59 = !DILocation(line: 40, column: 90, scope: !30)
!60 = !DILocation(line: 40, column: 75, scope: !30)
!61 = !DILocation(line: 40, column: 95, scope: !30)
!62 = !DILocation(line: 42, column: 5, scope: !30)
!63 = !DILocation(line: 42, column: 12, scope: !30)
!64 = !DILocation(line: 43, column: 5, scope: !30)
!65 = !DILocation(line: 43, column: 11, scope: !30)
!66 = !DILocation(line: 44, column: 15, scope: !30)
!67 = !DILocation(line: 44, column: 11, scope: !30)
!68 = !DILocation(line: 44, column: 42, scope: !30)
!69 = !DILocation(line: 45, column: 33, scope: !30)
!70 = !{!71, !71, i64 0}
!71 = !{!"any pointer", !21, i64 0}
!72 = !DILocation(line: 45, column: 11, scope: !30)
!73 = !DILocation(line: 45, column: 45, scope: !30)
!74 = !DILocation(line: 45, column: 50, scope: !30)
!75 = !DILocation(line: 45, column: 53, scope: !30)
!76 = !DILocation(line: 45, column: 91, scope: !30)
!77 = !DILocation(line: 46, column: 39, scope: !30)
!78 = !DILocation(line: 46, column: 11, scope: !30)
!79 = !DILocation(line: 52, column: 58, scope: !30)
!80 = !DILocation(line: 52, column: 5, scope: !30)
!81 = !{i32 2137}
!82 = !DILocation(line: 53, column: 22, scope: !30)
!83 = !DILocation(line: 53, column: 5, scope: !30)
!84 = !DILocation(line: 46, column: 55, scope: !30)
!85 = !DILocation(line: 48, column: 58, scope: !30)
!86 = !DILocation(line: 48, column: 56, scope: !30)
!87 = !DILocation(line: 48, column: 49, scope: !30)
!88 = !DILocation(line: 48, column: 71, scope: !30)
!89 = !DILocation(line: 48, column: 68, scope: !30)
!90 = !DILocation(line: 48, column: 66, scope: !30)
!91 = !DILocation(line: 49, column: 44, scope: !30)
!92 = !DILocation(line: 49, column: 11, scope: !30)
!93 = !DILocation(line: 55, column: 19, scope: !30)
!94 = !{i32 0, i32 33}
!95 = !DILocation(line: 55, column: 48, scope: !30)
!96 = !DILocation(line: 40, column: 8, scope: !30)
!97 = !DILocation(line: 44, column: 8, scope: !30)
!98 = !DILocation(line: 45, column: 8, scope: !30)
!99 = !DILocation(line: 46, column: 8, scope: !30)
!100 = !DILocation(line: 49, column: 8, scope: !30)
!101 = !DILocation(line: 55, column: 16, scope: !30)
!102 = !DILocation(line: 55, column: 54, scope: !30)
!103 = !DILocation(line: 57, column: 5, scope: !30)
!104 = !DILocation(line: 0, scope: !30)
!105 = !DILocation(line: 58, column: 10, scope: !30)
!106 = !DILocation(line: 59, column: 1, scope: !30)
!107 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!108 = !DILocation(line: 19, column: 8, scope: !107)
!109 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!110 = !DILocation(line: 16, column: 8, scope: !109)
!111 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !10, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!112 = !DILocation(line: 19, column: 8, scope: !111)
!113 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !10, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!114 = !DILocation(line: 16, column: 8, scope: !113)
!115 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 20, type: !10, scopeLine: 20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!116 = !DILocation(line: 20, column: 45, scope: !115)
!117 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 17, type: !10, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !2)
!118 = !DILocation(line: 17, column: 44, scope: !117)
