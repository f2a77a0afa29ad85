; ModuleID = 'srad.cu'
source_filename = "srad.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ16srad_conductancePKfPfiifE6pixels = internal unnamed_addr addrspace(3) global [18 x [18 x float]] undef, align 4
@_ZZ12srad_diffusePKfS0_PfiifE6pixels = internal unnamed_addr addrspace(3) global [18 x [18 x float]] undef, align 4
@_ZZ12srad_diffusePKfS0_PfiifE1c = internal unnamed_addr addrspace(3) global [18 x [18 x float]] undef, align 4

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z16srad_conductancePKfPfiif(ptr nocapture noundef readonly %image, ptr nocapture noundef writeonly %conductance, i32 noundef %width, i32 noundef %height, float noundef %speckle) local_unnamed_addr #0 {
entry:
  %0 = tail call noundef range(i32 0, 65535) i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %mul2.i = shl nuw nsw i32 %0, 4
  %sub3.i = add nsw i32 %mul2.i, -1
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %cmp77.i = icmp ult i32 %1, 18
  br i1 %cmp77.i, label %for.body.lr.ph.i, label %entry._ZL4loadPA18_fPKfii.exit_crit_edge

entry._ZL4loadPA18_fPKfii.exit_crit_edge:         ; preds = %entry
  %.pre = tail call noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %.pre107 = shl i32 %.pre, 4
  %.pre108 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %.pre110 = add i32 %.pre107, %.pre108
  br label %_ZL4loadPA18_fPKfii.exit

for.body.lr.ph.i:                                 ; preds = %entry
  %2 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = tail call noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %mul.i = shl i32 %3, 4
  %sub.i = add i32 %mul.i, -1
  %sub.i.i = add nsw i32 %height, -1
  %add9.i = add i32 %mul.i, %2
  %cmp10.i = icmp slt i32 %add9.i, %width
  %4 = sext i32 %width to i64
  %add23.i = add nuw nsw i32 %2, 1
  %idxprom24.i = zext nneg i32 %add23.i to i64
  %idxprom.i = sext i32 %add9.i to i64
  %cmp26.i = icmp eq i32 %2, 0
  %cmp.i67.i = icmp slt i32 %sub.i, 0
  %cmp1.not.i68.i = icmp slt i32 %sub.i, %width
  %sub.i69.i = add nsw i32 %width, -1
  %cond.i70.i = select i1 %cmp1.not.i68.i, i32 %sub.i, i32 %sub.i69.i
  %cond5.i71.i = select i1 %cmp.i67.i, i32 0, i32 %cond.i70.i
  %idxprom29.i = sext i32 %cond5.i71.i to i64
  %add35.i = add nsw i32 %mul.i, 16
  %cmp.i72.i = icmp slt i32 %mul.i, -16
  %cmp1.not.i73.i = icmp slt i32 %add35.i, %width
  %cond.i75.i = select i1 %cmp1.not.i73.i, i32 %add35.i, i32 %sub.i69.i
  %cond5.i76.i = select i1 %cmp.i72.i, i32 0, i32 %cond.i75.i
  %idxprom37.i = sext i32 %cond5.i76.i to i64
  br label %for.body.i

for.body.i:                                       ; preds = %if.end42.i, %for.body.lr.ph.i
  %y.078.i = phi i32 [ %1, %for.body.lr.ph.i ], [ %add43.i, %if.end42.i ]
  %add.i = add nsw i32 %sub3.i, %y.078.i
  %cmp.i.i = icmp slt i32 %add.i, 0
  %cmp1.not.i.i = icmp slt i32 %add.i, %height
  %cond.i.i = select i1 %cmp1.not.i.i, i32 %add.i, i32 %sub.i.i
  %cond5.i.i = select i1 %cmp.i.i, i32 0, i32 %cond.i.i
  %mul7.i = mul nsw i32 %cond5.i.i, %width
  %idx.ext.i = sext i32 %mul7.i to i64
  %add.ptr.i = getelementptr inbounds float, ptr %image, i64 %idx.ext.i
  %5 = getelementptr float, ptr %add.ptr.i, i64 %4
  %arrayidx20.i = getelementptr i8, ptr %5, i64 -4
  %arrayidx.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom.i
  %arrayidx20.sink.i = select i1 %cmp10.i, ptr %arrayidx.i, ptr %arrayidx20.i
  %6 = load float, ptr %arrayidx20.sink.i, align 4, !tbaa !5
  %idxprom21.i = zext nneg i32 %y.078.i to i64
  %arrayidx25.i = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 %idxprom21.i, i64 %idxprom24.i
  store float %6, ptr %arrayidx25.i, align 4, !tbaa !5
  br i1 %cmp26.i, label %if.then27.i, label %if.end42.i

if.then27.i:                                      ; preds = %for.body.i
  %arrayidx32.i = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 %idxprom21.i
  %arrayidx41.i = getelementptr inbounds i8, ptr %arrayidx32.i, i64 68
  %arrayidx38.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom37.i
  %arrayidx30.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom29.i
  %7 = load float, ptr %arrayidx30.i, align 4, !tbaa !5
  store float %7, ptr %arrayidx32.i, align 4, !tbaa !5
  %8 = load float, ptr %arrayidx38.i, align 4, !tbaa !5
  store float %8, ptr %arrayidx41.i, align 4, !tbaa !5
  br label %if.end42.i

if.end42.i:                                       ; preds = %if.then27.i, %for.body.i
  %add43.i = add nuw nsw i32 %y.078.i, 16
  %cmp.i = icmp ult i32 %y.078.i, 2
  br i1 %cmp.i, label %for.body.i, label %_ZL4loadPA18_fPKfii.exit, !llvm.loop !9

_ZL4loadPA18_fPKfii.exit:                         ; preds = %if.end42.i, %entry._ZL4loadPA18_fPKfii.exit_crit_edge
  %add.pre-phi = phi i32 [ %.pre110, %entry._ZL4loadPA18_fPKfii.exit_crit_edge ], [ %add9.i, %if.end42.i ]
  %.pre-phi109 = phi i32 [ %.pre108, %entry._ZL4loadPA18_fPKfii.exit_crit_edge ], [ %2, %if.end42.i ]
  tail call void @llvm.nvvm.barrier0()
  %add5 = add nuw nsw i32 %mul2.i, %1
  %cmp.not = icmp slt i32 %add.pre-phi, %width
  %cmp6.not = icmp slt i32 %add5, %height
  %or.cond = and i1 %cmp.not, %cmp6.not
  br i1 %or.cond, label %if.end, label %cleanup

if.end:                                           ; preds = %_ZL4loadPA18_fPKfii.exit
  %add8 = add nuw nsw i32 %.pre-phi109, 1
  %add10 = add nuw nsw i32 %1, 1
  %idxprom = zext nneg i32 %add10 to i64
  %idxprom11 = zext nneg i32 %add8 to i64
  %arrayidx12 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom11
  %9 = load float, ptr %arrayidx12, align 4, !tbaa !5
  %idxprom13 = zext nneg i32 %1 to i64
  %arrayidx16 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 0, i64 %idxprom13, i64 %idxprom11
  %10 = load float, ptr %arrayidx16, align 4, !tbaa !5
  %sub17 = fsub contract float %10, %9
  %add18 = add nuw nsw i32 %1, 2
  %idxprom19 = zext nneg i32 %add18 to i64
  %arrayidx22 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 0, i64 %idxprom19, i64 %idxprom11
  %11 = load float, ptr %arrayidx22, align 4, !tbaa !5
  %sub23 = fsub contract float %11, %9
  %idxprom27 = zext nneg i32 %.pre-phi109 to i64
  %arrayidx28 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom27
  %12 = load float, ptr %arrayidx28, align 4, !tbaa !5
  %sub29 = fsub contract float %12, %9
  %add32 = add nuw nsw i32 %.pre-phi109, 2
  %idxprom33 = zext nneg i32 %add32 to i64
  %arrayidx34 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ16srad_conductancePKfPfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom33
  %13 = load float, ptr %arrayidx34, align 4, !tbaa !5
  %sub35 = fsub contract float %13, %9
  %mul36 = fmul contract float %sub17, %sub17
  %mul37 = fmul contract float %sub23, %sub23
  %add38 = fadd contract float %mul36, %mul37
  %mul39 = fmul contract float %sub29, %sub29
  %add40 = fadd contract float %add38, %mul39
  %mul41 = fmul contract float %sub35, %sub35
  %add42 = fadd contract float %add40, %mul41
  %mul43 = fmul contract float %9, %9
  %div = fdiv contract float %add42, %mul43
  %add44 = fadd contract float %sub17, %sub23
  %add45 = fadd contract float %add44, %sub29
  %add46 = fadd contract float %add45, %sub35
  %div47 = fdiv contract float %add46, %9
  %div48 = fmul contract float %div47, 2.500000e-01
  %add49 = fadd contract float %div48, 1.000000e+00
  %div50 = fmul contract float %div, 5.000000e-01
  %mul51 = fmul contract float %div47, %div47
  %div52 = fmul contract float %mul51, 6.250000e-02
  %sub53 = fsub contract float %div50, %div52
  %mul54 = fmul contract float %add49, %add49
  %div55 = fdiv contract float %sub53, %mul54
  %sub56 = fsub contract float %div55, %speckle
  %add57 = fadd contract float %speckle, 1.000000e+00
  %mul58 = fmul contract float %add57, %speckle
  %div59 = fdiv contract float %sub56, %mul58
  %add60 = fadd contract float %div59, 1.000000e+00
  %div61 = fdiv contract float 1.000000e+00, %add60
  %cmp62 = fcmp contract olt float %div61, 0.000000e+00
  %cmp63 = fcmp contract ogt float %div61, 1.000000e+00
  %cond = select contract i1 %cmp63, float 1.000000e+00, float %div61
  %cond67 = select contract i1 %cmp62, float 0.000000e+00, float %cond
  %mul68 = mul nsw i32 %add5, %width
  %add69 = add nsw i32 %mul68, %add.pre-phi
  %idxprom70 = sext i32 %add69 to i64
  %arrayidx71 = getelementptr inbounds float, ptr %conductance, i64 %idxprom70
  store float %cond67, ptr %arrayidx71, align 4, !tbaa !5
  br label %cleanup

cleanup:                                          ; preds = %_ZL4loadPA18_fPKfii.exit, %if.end
  ret void
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier0() #1

; Function Attrs: convergent mustprogress norecurse nounwind
define dso_local void @_Z12srad_diffusePKfS0_Pfiif(ptr nocapture noundef readonly %image, ptr nocapture noundef readonly %conductance, ptr nocapture noundef writeonly %next, i32 noundef %width, i32 noundef %height, float noundef %rate) local_unnamed_addr #0 {
entry:
  %0 = tail call noundef range(i32 0, 65535) i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %mul2.i = shl nuw nsw i32 %0, 4
  %sub3.i = add nsw i32 %mul2.i, -1
  %1 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %cmp77.i = icmp ult i32 %1, 18
  br i1 %cmp77.i, label %for.body.lr.ph.i, label %entry._ZL4loadPA18_fPKfii.exit144_crit_edge

entry._ZL4loadPA18_fPKfii.exit144_crit_edge:      ; preds = %entry
  %.pre = tail call noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %.pre145 = shl i32 %.pre, 4
  %.pre146 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %.pre148 = add i32 %.pre145, %.pre146
  br label %_ZL4loadPA18_fPKfii.exit144

for.body.lr.ph.i:                                 ; preds = %entry
  %2 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = tail call noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %mul.i = shl i32 %3, 4
  %sub.i = add i32 %mul.i, -1
  %sub.i.i = add nsw i32 %height, -1
  %add9.i = add i32 %mul.i, %2
  %cmp10.i = icmp slt i32 %add9.i, %width
  %4 = sext i32 %width to i64
  %add23.i = add nuw nsw i32 %2, 1
  %idxprom24.i = zext nneg i32 %add23.i to i64
  %idxprom.i = sext i32 %add9.i to i64
  %cmp26.i = icmp eq i32 %2, 0
  %cmp.i67.i = icmp slt i32 %sub.i, 0
  %cmp1.not.i68.i = icmp slt i32 %sub.i, %width
  %sub.i69.i = add nsw i32 %width, -1
  %cond.i70.i = select i1 %cmp1.not.i68.i, i32 %sub.i, i32 %sub.i69.i
  %cond5.i71.i = select i1 %cmp.i67.i, i32 0, i32 %cond.i70.i
  %idxprom29.i = sext i32 %cond5.i71.i to i64
  %add35.i = add nsw i32 %mul.i, 16
  %cmp.i72.i = icmp slt i32 %mul.i, -16
  %cmp1.not.i73.i = icmp slt i32 %add35.i, %width
  %cond.i75.i = select i1 %cmp1.not.i73.i, i32 %add35.i, i32 %sub.i69.i
  %cond5.i76.i = select i1 %cmp.i72.i, i32 0, i32 %cond.i75.i
  %idxprom37.i = sext i32 %cond5.i76.i to i64
  br label %for.body.i

for.body.i:                                       ; preds = %if.end42.i, %for.body.lr.ph.i
  %y.078.i = phi i32 [ %1, %for.body.lr.ph.i ], [ %add43.i, %if.end42.i ]
  %add.i = add nsw i32 %y.078.i, %sub3.i
  %cmp.i.i = icmp slt i32 %add.i, 0
  %cmp1.not.i.i = icmp slt i32 %add.i, %height
  %cond.i.i = select i1 %cmp1.not.i.i, i32 %add.i, i32 %sub.i.i
  %cond5.i.i = select i1 %cmp.i.i, i32 0, i32 %cond.i.i
  %mul7.i = mul nsw i32 %cond5.i.i, %width
  %idx.ext.i = sext i32 %mul7.i to i64
  %add.ptr.i = getelementptr inbounds float, ptr %image, i64 %idx.ext.i
  %5 = getelementptr float, ptr %add.ptr.i, i64 %4
  %arrayidx20.i = getelementptr i8, ptr %5, i64 -4
  %arrayidx.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom.i
  %arrayidx20.sink.i = select i1 %cmp10.i, ptr %arrayidx.i, ptr %arrayidx20.i
  %6 = load float, ptr %arrayidx20.sink.i, align 4, !tbaa !5
  %idxprom21.i = zext nneg i32 %y.078.i to i64
  %arrayidx25.i = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 %idxprom21.i, i64 %idxprom24.i
  store float %6, ptr %arrayidx25.i, align 4, !tbaa !5
  br i1 %cmp26.i, label %if.then27.i, label %if.end42.i

if.then27.i:                                      ; preds = %for.body.i
  %arrayidx32.i = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 %idxprom21.i
  %arrayidx41.i = getelementptr inbounds i8, ptr %arrayidx32.i, i64 68
  %arrayidx38.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom37.i
  %arrayidx30.i = getelementptr inbounds float, ptr %add.ptr.i, i64 %idxprom29.i
  %7 = load float, ptr %arrayidx30.i, align 4, !tbaa !5
  store float %7, ptr %arrayidx32.i, align 4, !tbaa !5
  %8 = load float, ptr %arrayidx38.i, align 4, !tbaa !5
  store float %8, ptr %arrayidx41.i, align 4, !tbaa !5
  br label %if.end42.i

if.end42.i:                                       ; preds = %if.then27.i, %for.body.i
  %add43.i = add nuw nsw i32 %y.078.i, 16
  %cmp.i = icmp ult i32 %y.078.i, 2
  br i1 %cmp.i, label %for.body.i, label %for.body.i120, !llvm.loop !9

for.body.i120:                                    ; preds = %if.end42.i, %if.end42.i135
  %y.078.i121 = phi i32 [ %add43.i136, %if.end42.i135 ], [ %1, %if.end42.i ]
  %add.i122 = add nsw i32 %y.078.i121, %sub3.i
  %cmp.i.i123 = icmp slt i32 %add.i122, 0
  %cmp1.not.i.i124 = icmp slt i32 %add.i122, %height
  %cond.i.i125 = select i1 %cmp1.not.i.i124, i32 %add.i122, i32 %sub.i.i
  %cond5.i.i126 = select i1 %cmp.i.i123, i32 0, i32 %cond.i.i125
  %mul7.i127 = mul nsw i32 %cond5.i.i126, %width
  %idx.ext.i128 = sext i32 %mul7.i127 to i64
  %add.ptr.i129 = getelementptr inbounds float, ptr %conductance, i64 %idx.ext.i128
  %9 = getelementptr float, ptr %add.ptr.i129, i64 %4
  %arrayidx20.i130 = getelementptr i8, ptr %9, i64 -4
  %arrayidx.i131 = getelementptr inbounds float, ptr %add.ptr.i129, i64 %idxprom.i
  %arrayidx20.sink.i132 = select i1 %cmp10.i, ptr %arrayidx.i131, ptr %arrayidx20.i130
  %10 = load float, ptr %arrayidx20.sink.i132, align 4, !tbaa !5
  %idxprom21.i133 = zext nneg i32 %y.078.i121 to i64
  %arrayidx25.i134 = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE1c to ptr), i64 %idxprom21.i133, i64 %idxprom24.i
  store float %10, ptr %arrayidx25.i134, align 4, !tbaa !5
  br i1 %cmp26.i, label %if.then27.i138, label %if.end42.i135

if.then27.i138:                                   ; preds = %for.body.i120
  %arrayidx32.i141 = getelementptr inbounds [18 x float], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE1c to ptr), i64 %idxprom21.i133
  %arrayidx41.i143 = getelementptr inbounds i8, ptr %arrayidx32.i141, i64 68
  %arrayidx38.i142 = getelementptr inbounds float, ptr %add.ptr.i129, i64 %idxprom37.i
  %arrayidx30.i139 = getelementptr inbounds float, ptr %add.ptr.i129, i64 %idxprom29.i
  %11 = load float, ptr %arrayidx30.i139, align 4, !tbaa !5
  store float %11, ptr %arrayidx32.i141, align 4, !tbaa !5
  %12 = load float, ptr %arrayidx38.i142, align 4, !tbaa !5
  store float %12, ptr %arrayidx41.i143, align 4, !tbaa !5
  br label %if.end42.i135

if.end42.i135:                                    ; preds = %if.then27.i138, %for.body.i120
  %add43.i136 = add nuw nsw i32 %y.078.i121, 16
  %cmp.i137 = icmp ult i32 %y.078.i121, 2
  br i1 %cmp.i137, label %for.body.i120, label %_ZL4loadPA18_fPKfii.exit144, !llvm.loop !9

_ZL4loadPA18_fPKfii.exit144:                      ; preds = %if.end42.i135, %entry._ZL4loadPA18_fPKfii.exit144_crit_edge
  %add.pre-phi = phi i32 [ %.pre148, %entry._ZL4loadPA18_fPKfii.exit144_crit_edge ], [ %add9.i, %if.end42.i135 ]
  %.pre-phi147 = phi i32 [ %.pre146, %entry._ZL4loadPA18_fPKfii.exit144_crit_edge ], [ %2, %if.end42.i135 ]
  tail call void @llvm.nvvm.barrier0()
  %add5 = add nuw nsw i32 %mul2.i, %1
  %cmp.not = icmp slt i32 %add.pre-phi, %width
  %cmp6.not = icmp slt i32 %add5, %height
  %or.cond = and i1 %cmp.not, %cmp6.not
  br i1 %or.cond, label %if.end, label %cleanup

if.end:                                           ; preds = %_ZL4loadPA18_fPKfii.exit144
  %add8 = add nuw nsw i32 %.pre-phi147, 1
  %add10 = add nuw nsw i32 %1, 1
  %idxprom = zext nneg i32 %add10 to i64
  %idxprom11 = zext nneg i32 %add8 to i64
  %arrayidx12 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom11
  %13 = load float, ptr %arrayidx12, align 4, !tbaa !5
  %arrayidx16 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE1c to ptr), i64 0, i64 %idxprom, i64 %idxprom11
  %14 = load float, ptr %arrayidx16, align 4, !tbaa !5
  %idxprom17 = zext nneg i32 %1 to i64
  %arrayidx20 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 0, i64 %idxprom17, i64 %idxprom11
  %15 = load float, ptr %arrayidx20, align 4, !tbaa !5
  %sub21 = fsub contract float %15, %13
  %mul22 = fmul contract float %14, %sub21
  %add23 = add nuw nsw i32 %1, 2
  %idxprom24 = zext nneg i32 %add23 to i64
  %arrayidx27 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE1c to ptr), i64 0, i64 %idxprom24, i64 %idxprom11
  %16 = load float, ptr %arrayidx27, align 4, !tbaa !5
  %arrayidx32 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 0, i64 %idxprom24, i64 %idxprom11
  %17 = load float, ptr %arrayidx32, align 4, !tbaa !5
  %sub33 = fsub contract float %17, %13
  %mul34 = fmul contract float %16, %sub33
  %add35 = fadd contract float %mul22, %mul34
  %idxprom43 = zext nneg i32 %.pre-phi147 to i64
  %arrayidx44 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom43
  %18 = load float, ptr %arrayidx44, align 4, !tbaa !5
  %sub45 = fsub contract float %18, %13
  %mul46 = fmul contract float %14, %sub45
  %add47 = fadd contract float %add35, %mul46
  %add50 = add nuw nsw i32 %.pre-phi147, 2
  %idxprom51 = zext nneg i32 %add50 to i64
  %arrayidx52 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE1c to ptr), i64 0, i64 %idxprom, i64 %idxprom51
  %19 = load float, ptr %arrayidx52, align 4, !tbaa !5
  %arrayidx57 = getelementptr inbounds [18 x [18 x float]], ptr addrspacecast (ptr addrspace(3) @_ZZ12srad_diffusePKfS0_PfiifE6pixels to ptr), i64 0, i64 %idxprom, i64 %idxprom51
  %20 = load float, ptr %arrayidx57, align 4, !tbaa !5
  %sub58 = fsub contract float %20, %13
  %mul59 = fmul contract float %19, %sub58
  %add60 = fadd contract float %add47, %mul59
  %div = fmul contract float %rate, 2.500000e-01
  %mul61 = fmul contract float %div, %add60
  %add62 = fadd contract float %13, %mul61
  %mul63 = mul nsw i32 %add5, %width
  %add64 = add nsw i32 %mul63, %add.pre-phi
  %idxprom65 = sext i32 %add64 to i64
  %arrayidx66 = getelementptr inbounds float, ptr %next, i64 %idxprom65
  store float %add62, ptr %arrayidx66, align 4, !tbaa !5
  br label %cleanup

cleanup:                                          ; preds = %_ZL4loadPA18_fPKfii.exit144, %if.end
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.tid.y() #2

attributes #0 = { convergent mustprogress norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+ptx70,+sm_70" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!nvvm.annotations = !{!0, !1}
!llvm.module.flags = !{!2, !3, !4}

!0 = !{ptr @_Z16srad_conductancePKfPfiif, !"kernel", i32 1}
!1 = !{ptr @_Z12srad_diffusePKfS0_Pfiif, !"kernel", i32 1}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = !{!6, !6, i64 0}
!6 = !{!"float", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C++ TBAA"}
!9 = distinct !{!9, !10, !11}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.disable"}
