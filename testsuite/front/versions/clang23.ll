; ModuleID = 'clang23.bc'
source_filename = "features.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Pair = type { float, [3 x i16] }
%struct.Square = type { %struct.Shape }
%struct.Shape = type { ptr }

$_ZNK6Square5sidesEv = comdat any

$_ZNK5Shape5sidesEv = comdat any

$_ZTV6Square = comdat any

$_ZTV5Shape = comdat any

@weights = dso_local addrspace(4) externally_initialized constant [3 x float] [float 1.000000e-01, float -inf, float 3.000000e+00], align 4
@counter = dso_local addrspace(1) externally_initialized global i32 5, align 4
@pointer = dso_local addrspace(1) externally_initialized global ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 8
@_ZZ5checkE4tile = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4
@_ZTV6Square = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @_ZNK6Square5sidesEv] }, comdat, align 8
@_ZTV5Shape = linkonce_odr dso_local unnamed_addr constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @_ZNK5Shape5sidesEv] }, comdat, align 8
@llvm.compiler.used = appending global [3 x ptr] [ptr addrspacecast (ptr addrspace(1) @counter to ptr), ptr addrspacecast (ptr addrspace(1) @pointer to ptr), ptr addrspacecast (ptr addrspace(4) @weights to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline nounwind
define dso_local noundef i32 @_Z3askPK5Shape(ptr noundef %shape) local_unnamed_addr #0 !dbg !11 {
entry:
  %vtable = load ptr, ptr %shape, align 8, !dbg !14, !tbaa !15
  %0 = load ptr, ptr %vtable, align 8, !dbg !14
  %call = tail call noundef i32 %0(ptr noundef nonnull align 8 dereferenceable(8) %shape) #9, !dbg !14
  ret i32 %call, !dbg !17
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read)
define dso_local %struct.Pair @_Z5scale4Pairf(ptr nofree noundef readonly byval(%struct.Pair) align 4 captures(none) %pair, float noundef %by) local_unnamed_addr #1 !dbg !18 {
entry:
  %0 = load float, ptr %pair, align 4, !dbg !19, !tbaa !20
  %mul = fmul contract float %by, %0, !dbg !23
  %add = fadd contract float %mul, 1.000000e+00, !dbg !24
  %y2 = getelementptr inbounds nuw i8, ptr %pair, i64 4, !dbg !25
  %arrayidx = getelementptr inbounds nuw i8, ptr %pair, i64 8, !dbg !26
  %1 = load i16, ptr %arrayidx, align 4, !dbg !26, !tbaa !27
  %arrayidx4 = getelementptr inbounds nuw i8, ptr %pair, i64 6, !dbg !29
  %2 = load i16, ptr %arrayidx4, align 2, !dbg !29, !tbaa !27
  %3 = load i16, ptr %y2, align 4, !dbg !30, !tbaa !27
  %.fca.0.insert = insertvalue %struct.Pair poison, float %add, 0, !dbg !31
  %.fca.1.0.insert = insertvalue %struct.Pair %.fca.0.insert, i16 %1, 1, 0, !dbg !31
  %.fca.1.1.insert = insertvalue %struct.Pair %.fca.1.0.insert, i16 %2, 1, 1, !dbg !31
  %.fca.1.2.insert = insertvalue %struct.Pair %.fca.1.1.insert, i16 %3, 1, 2, !dbg !31
  ret %struct.Pair %.fca.1.2.insert, !dbg !31
}

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @check(ptr nofree noundef writeonly captures(none) initializes((0, 4)) %out, ptr nofree noundef byval(%struct.Pair) align 4 captures(none) initializes((8, 10)) %zeros) local_unnamed_addr #2 !dbg !32 {
entry:
  %square = alloca %struct.Square, align 8
  %shape = alloca %struct.Shape, align 8
  %0 = tail call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !33
  %add = add nuw nsw i32 %0, 2, !dbg !34
  %idxprom = zext nneg i32 %add to i64, !dbg !35
  %arrayidx = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(3) @_ZZ5checkE4tile to ptr), i64 %idxprom, !dbg !35
  store i32 7, ptr %arrayidx, align 4, !dbg !36, !tbaa !37
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !38
  %1 = load i32, ptr getelementptr inbounds nuw (i8, ptr addrspacecast (ptr addrspace(3) @_ZZ5checkE4tile to ptr), i64 8), align 4, !dbg !39, !tbaa !37
  %cmp = icmp eq i32 %1, 7, !dbg !40
  %2 = tail call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 %cmp), !dbg !41
  %3 = load float, ptr %zeros, align 4, !dbg !42, !tbaa !20
  %add1 = fadd contract float %3, 2.000000e+00, !dbg !42
  store float %add1, ptr %zeros, align 4, !dbg !42, !tbaa !20
  %arrayidx2 = getelementptr inbounds nuw i8, ptr %zeros, i64 8, !dbg !43
  store i16 -3, ptr %arrayidx2, align 4, !dbg !44, !tbaa !27
  %arrayidx5 = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 %idxprom, !dbg !45
  %4 = load float, ptr %arrayidx5, align 4, !dbg !45, !tbaa !46
  %call = tail call %struct.Pair @_Z5scale4Pairf(ptr noundef nonnull byval(%struct.Pair) align 4 %zeros, float noundef %4) #10, !dbg !47
  %5 = extractvalue %struct.Pair %call, 0, !dbg !47
  %6 = extractvalue %struct.Pair %call, 1, !dbg !47
  %.fca.0.extract = extractvalue [3 x i16] %6, 0, !dbg !47
  %cmp7 = fcmp contract oeq float %5, 7.000000e+00, !dbg !48
  %cmp11 = icmp eq i16 %.fca.0.extract, -3
  %or.cond = select i1 %cmp7, i1 %cmp11, i1 false, !dbg !49
  br i1 %or.cond, label %land.lhs.true12, label %land.end, !dbg !49

land.lhs.true12:                                  ; preds = %entry
  %idxprom13 = zext nneg i32 %0 to i64, !dbg !50
  %arrayidx14 = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 %idxprom13, !dbg !50
  %7 = load float, ptr %arrayidx14, align 4, !dbg !50, !tbaa !46
  %cmp15 = fcmp contract oeq float %7, 1.000000e-01, !dbg !51
  br i1 %cmp15, label %land.rhs, label %land.end, !dbg !52

land.rhs:                                         ; preds = %land.lhs.true12
  %arrayidx18 = getelementptr inbounds nuw i8, ptr %arrayidx14, i64 4
  %8 = load float, ptr %arrayidx18, align 4, !dbg !53, !tbaa !46
  %cmp19 = fcmp contract olt float %8, f0xFE967699, !dbg !54
  %9 = and i1 %2, %cmp19, !dbg !55
  %10 = zext i1 %9 to i32, !dbg !55
  br label %land.end

land.end:                                         ; preds = %land.rhs, %land.lhs.true12, %entry
  %conv20 = phi i32 [ 0, %land.lhs.true12 ], [ %10, %land.rhs ], [ 0, %entry ], !dbg !56
  call void @llvm.lifetime.start.p0(ptr nonnull %square) #11, !dbg !57
  store ptr getelementptr inbounds nuw inrange(-16, 8) (i8, ptr @_ZTV6Square, i64 16), ptr %square, align 8, !dbg !58, !tbaa !15
  call void @llvm.lifetime.start.p0(ptr nonnull %shape) #11, !dbg !63
  store ptr getelementptr inbounds nuw inrange(-16, 8) (i8, ptr @_ZTV5Shape, i64 16), ptr %shape, align 8, !dbg !64, !tbaa !15
  %tobool.not = icmp eq i32 %0, 0, !dbg !69
  %shape.square = select i1 %tobool.not, ptr %square, ptr %shape, !dbg !69
  %call21 = call noundef i32 @_Z3askPK5Shape(ptr noundef nonnull %shape.square) #9, !dbg !70
  %11 = load ptr, ptr addrspacecast (ptr addrspace(1) @pointer to ptr), align 8, !dbg !71, !tbaa !72
  %12 = atomicrmw add ptr %11, i32 2 monotonic, align 4, !dbg !75
  %cmp25 = icmp eq i32 %12, 5, !dbg !76
  br i1 %cmp25, label %land.rhs26, label %land.end28, !dbg !77

land.rhs26:                                       ; preds = %land.end
  %cmp22 = icmp eq i32 %call21, 4
  %13 = cmpxchg ptr addrspacecast (ptr addrspace(1) @counter to ptr), i32 7, i32 1 monotonic monotonic, align 4, !dbg !78
  %cmp27 = extractvalue { i32, i1 } %13, 1, !dbg !79
  %14 = and i1 %cmp22, %cmp27, !dbg !80
  %15 = select i1 %14, i32 %conv20, i32 0, !dbg !80
  br label %land.end28

land.end28:                                       ; preds = %land.rhs26, %land.end
  %conv29 = phi i32 [ 0, %land.end ], [ %15, %land.rhs26 ], !dbg !56
  %16 = load i32, ptr addrspacecast (ptr addrspace(1) @counter to ptr), align 4, !dbg !81, !tbaa !37
  %17 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 1, i32 %16, i32 0, i32 31), !dbg !82
  %add42 = add nuw nsw i32 %0, 1, !dbg !83
  %18 = call i32 asm "brev.b32 $0, $1;", "=r,r"(i32 %add42) #12, !dbg !84, !srcloc !85
  %shr43 = lshr i32 %18, 28, !dbg !86
  switch i32 %shr43, label %sw.default [
    i32 1, label %sw.epilog
    i32 8, label %sw.bb44
  ], !dbg !87

sw.bb44:                                          ; preds = %land.end28
  %19 = xor i32 %0, -1, !dbg !88
  %sub = sext i32 %19 to i64, !dbg !88
  %conv35 = zext i64 %sub to i128, !dbg !89
  %add36 = add nuw nsw i32 %0, 3, !dbg !90
  %conv37 = zext nneg i32 %add36 to i128, !dbg !91
  %mul = mul nuw nsw i128 %conv35, %conv37, !dbg !92
  %shr.mask = and i128 %mul, 2342736497361113055232, !dbg !93
  %cmp39 = icmp eq i128 %shr.mask, 36893488147419103232, !dbg !93
  %cmp31 = icmp eq i32 %17, 1, !dbg !94
  %20 = call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %18), !dbg !95
  %cmp45 = icmp eq i32 %20, 1, !dbg !96
  %21 = select i1 %cmp45, i1 %cmp39, i1 false, !dbg !97
  %22 = select i1 %21, i1 %cmp31, i1 false, !dbg !97
  %and47 = select i1 %22, i32 %conv29, i32 0, !dbg !97
  br label %sw.epilog, !dbg !98

sw.default:                                       ; preds = %land.end28
  br label %sw.epilog, !dbg !99

sw.epilog:                                        ; preds = %land.end28, %sw.default, %sw.bb44
  %ok.0 = phi i32 [ 3, %sw.default ], [ %and47, %sw.bb44 ], [ 2, %land.end28 ], !dbg !56
  store i32 %ok.0, ptr %out, align 4, !dbg !100, !tbaa !37
  call void @llvm.lifetime.end.p0(ptr nonnull %shape) #11, !dbg !101
  call void @llvm.lifetime.end.p0(ptr nonnull %square) #11, !dbg !101
  ret void, !dbg !101
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #5

; Function Attrs: convergent nocallback nounwind
declare i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32, i1) #5

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #7

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK6Square5sidesEv(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #8 comdat align 2 !dbg !102 {
entry:
  ret i32 4, !dbg !103
}

; Function Attrs: mustprogress nounwind
define linkonce_odr dso_local noundef i32 @_ZNK5Shape5sidesEv(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #8 comdat align 2 !dbg !104 {
entry:
  ret i32 0, !dbg !105
}

attributes #0 = { convergent mustprogress noinline nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "uniform-work-group-size" }
attributes #1 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "uniform-work-group-size" }
attributes #2 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "nvvm.maxntid"="64" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "uniform-work-group-size" }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { convergent nocallback nounwind }
attributes #6 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { mustprogress nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx63,+sm_70" "uniform-work-group-size" }
attributes #9 = { convergent nounwind "uniform-work-group-size" }
attributes #10 = { nounwind "uniform-work-group-size" }
attributes #11 = { nounwind }
attributes #12 = { convergent nounwind memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5}
!llvm.errno.tbaa = !{!6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "features.cu", directory: ".")
!2 = !{i32 7, !"Dwarf Version", i32 2}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{!7, !8, i64 0}
!7 = !{!"__libc_errno", !8, i64 0}
!8 = !{!"int", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C++ TBAA"}
!11 = distinct !DISubprogram(name: "ask", scope: !1, file: !1, line: 27, type: !12, scopeLine: 27, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!12 = !DISubroutineType(types: !13)
!13 = !{}
!14 = !DILocation(line: 27, column: 69, scope: !11)
!15 = !{!16, !16, i64 0}
!16 = !{!"vtable pointer", !10, i64 0}
!17 = !DILocation(line: 27, column: 55, scope: !11)
!18 = distinct !DISubprogram(name: "scale", scope: !1, file: !1, line: 28, type: !12, scopeLine: 28, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!19 = !DILocation(line: 28, column: 72, scope: !18)
!20 = !{!21, !22, i64 0}
!21 = !{!"_ZTS4Pair", !22, i64 0, !9, i64 4}
!22 = !{!"float", !9, i64 0}
!23 = !DILocation(line: 28, column: 74, scope: !18)
!24 = !DILocation(line: 28, column: 79, scope: !18)
!25 = !DILocation(line: 28, column: 93, scope: !18)
!26 = !DILocation(line: 28, column: 88, scope: !18)
!27 = !{!28, !28, i64 0}
!28 = !{!"short", !9, i64 0}
!29 = !DILocation(line: 28, column: 99, scope: !18)
!30 = !DILocation(line: 28, column: 110, scope: !18)
!31 = !DILocation(line: 28, column: 59, scope: !18)
!32 = distinct !DISubprogram(name: "check", scope: !1, file: !1, line: 30, type: !12, scopeLine: 30, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!33 = !DILocation(line: 32, column: 23, scope: !32)
!34 = !DILocation(line: 33, column: 17, scope: !32)
!35 = !DILocation(line: 33, column: 5, scope: !32)
!36 = !DILocation(line: 33, column: 22, scope: !32)
!37 = !{!8, !8, i64 0}
!38 = !DILocation(line: 34, column: 5, scope: !32)
!39 = !DILocation(line: 35, column: 30, scope: !32)
!40 = !DILocation(line: 35, column: 38, scope: !32)
!41 = !DILocation(line: 35, column: 14, scope: !32)
!42 = !DILocation(line: 37, column: 13, scope: !32)
!43 = !DILocation(line: 38, column: 5, scope: !32)
!44 = !DILocation(line: 38, column: 16, scope: !32)
!45 = !DILocation(line: 39, column: 30, scope: !32)
!46 = !{!22, !22, i64 0}
!47 = !DILocation(line: 39, column: 17, scope: !32)
!48 = !DILocation(line: 40, column: 18, scope: !32)
!49 = !DILocation(line: 40, column: 26, scope: !32)
!50 = !DILocation(line: 40, column: 48, scope: !32)
!51 = !DILocation(line: 40, column: 64, scope: !32)
!52 = !DILocation(line: 40, column: 72, scope: !32)
!53 = !DILocation(line: 40, column: 75, scope: !32)
!54 = !DILocation(line: 40, column: 95, scope: !32)
!55 = !DILocation(line: 40, column: 8, scope: !32)
!56 = !DILocation(line: 0, scope: !32)
!57 = !DILocation(line: 42, column: 5, scope: !32)
!58 = !DILocation(line: 19, column: 8, scope: !59, inlinedAt: !60)
!59 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !12, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!60 = distinct !DILocation(line: 19, column: 8, scope: !61, inlinedAt: !62)
!61 = distinct !DISubprogram(name: "Square", scope: !1, file: !1, line: 19, type: !12, scopeLine: 19, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!62 = distinct !DILocation(line: 42, column: 12, scope: !32)
!63 = !DILocation(line: 43, column: 5, scope: !32)
!64 = !DILocation(line: 16, column: 8, scope: !65, inlinedAt: !66)
!65 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !12, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!66 = distinct !DILocation(line: 16, column: 8, scope: !67, inlinedAt: !68)
!67 = distinct !DISubprogram(name: "Shape", scope: !1, file: !1, line: 16, type: !12, scopeLine: 16, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!68 = distinct !DILocation(line: 43, column: 11, scope: !32)
!69 = !DILocation(line: 44, column: 15, scope: !32)
!70 = !DILocation(line: 44, column: 11, scope: !32)
!71 = !DILocation(line: 45, column: 33, scope: !32)
!72 = !{!73, !73, i64 0}
!73 = !{!"p1 int", !74, i64 0}
!74 = !{!"any pointer", !9, i64 0}
!75 = !DILocation(line: 45, column: 11, scope: !32)
!76 = !DILocation(line: 45, column: 45, scope: !32)
!77 = !DILocation(line: 45, column: 50, scope: !32)
!78 = !DILocation(line: 45, column: 53, scope: !32)
!79 = !DILocation(line: 45, column: 91, scope: !32)
!80 = !DILocation(line: 45, column: 8, scope: !32)
!81 = !DILocation(line: 46, column: 39, scope: !32)
!82 = !DILocation(line: 46, column: 11, scope: !32)
!83 = !DILocation(line: 52, column: 58, scope: !32)
!84 = !DILocation(line: 52, column: 5, scope: !32)
!85 = !{i64 2126}
!86 = !DILocation(line: 53, column: 22, scope: !32)
!87 = !DILocation(line: 53, column: 5, scope: !32)
!88 = !DILocation(line: 48, column: 56, scope: !32)
!89 = !DILocation(line: 48, column: 49, scope: !32)
!90 = !DILocation(line: 48, column: 71, scope: !32)
!91 = !DILocation(line: 48, column: 68, scope: !32)
!92 = !DILocation(line: 48, column: 66, scope: !32)
!93 = !DILocation(line: 49, column: 44, scope: !32)
!94 = !DILocation(line: 46, column: 55, scope: !32)
!95 = !DILocation(line: 55, column: 19, scope: !32)
!96 = !DILocation(line: 55, column: 48, scope: !32)
!97 = !DILocation(line: 55, column: 16, scope: !32)
!98 = !DILocation(line: 55, column: 54, scope: !32)
!99 = !DILocation(line: 57, column: 5, scope: !32)
!100 = !DILocation(line: 58, column: 10, scope: !32)
!101 = !DILocation(line: 59, column: 1, scope: !32)
!102 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 20, type: !12, scopeLine: 20, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!103 = !DILocation(line: 20, column: 45, scope: !102)
!104 = distinct !DISubprogram(name: "sides", scope: !1, file: !1, line: 17, type: !12, scopeLine: 17, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!105 = !DILocation(line: 17, column: 44, scope: !104)
