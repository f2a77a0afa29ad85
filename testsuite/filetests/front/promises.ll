; What the source promises is kept where our operation has the same width, and addresses have one shape.
; run:
define ptx_kernel void @k(ptr noalias %p, i32 %i, i16 %narrow, float %x) {
  %sum = add nuw nsw i32 %i, 1
  %joined = or disjoint i32 %sum, 64
  %index = zext nneg i32 %joined to i64
  %short = add nsw i16 %narrow, 1
  %at = getelementptr inbounds { i8, [4 x [8 x float]] }, ptr %p, i64 %index, i32 1, i32 2, i16 %short
  %old = load float, ptr %at, align 16, !invariant.load !0
  %scaled = fmul fast float %old, %x
  %new = call float @llvm.fmuladd.f32(float %scaled, float %x, float 1.0)
  store volatile float %new, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p, ptr align 8 %at, i64 16, i1 false)
  fence syncscope("block") acq_rel
  ret void
}
!0 = !{}
