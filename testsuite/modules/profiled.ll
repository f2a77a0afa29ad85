source_filename = "profiled.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

$__llvm_profile_raw_version = comdat any

$__profc__Z4nexti = comdat nodeduplicate

$__profc_collatz = comdat nodeduplicate

@__llvm_profile_raw_version = hidden constant i64 72057594037927946, comdat
@__llvm_profile_runtime = external hidden global i32
@__profc__Z4nexti = private global [2 x i64] zeroinitializer, section "__llvm_prf_cnts", comdat, align 8
@__profd__Z4nexti = private global { i64, i64, i64, i64, ptr, ptr, i32, [3 x i16], i32 } { i64 3084229764927481455, i64 382993475055910911, i64 sub (i64 ptrtoint (ptr @__profc__Z4nexti to i64), i64 ptrtoint (ptr @__profd__Z4nexti to i64)), i64 0, ptr @_Z4nexti.local, ptr null, i32 2, [3 x i16] zeroinitializer, i32 0 }, section "__llvm_prf_data", comdat($__profc__Z4nexti), align 8
@__profc_collatz = private global [3 x i64] zeroinitializer, section "__llvm_prf_cnts", comdat, align 8
@__profd_collatz = private global { i64, i64, i64, i64, ptr, ptr, i32, [3 x i16], i32 } { i64 5720209431062892307, i64 1063705162111847769, i64 sub (i64 ptrtoint (ptr @__profc_collatz to i64), i64 ptrtoint (ptr @__profd_collatz to i64)), i64 0, ptr @collatz.local, ptr null, i32 3, [3 x i16] zeroinitializer, i32 0 }, section "__llvm_prf_data", comdat($__profc_collatz), align 8
@__llvm_prf_nm = private constant [26 x i8] c"\10\18x\DA\8B\8F2\C9K\AD(\C9dL\CE\CF\C9I,\A9\02\001y\06\10", section "__llvm_prf_names", align 1
@llvm.compiler.used = appending global [3 x ptr] [ptr @__llvm_profile_runtime, ptr @__profd__Z4nexti, ptr @__profd_collatz], section "llvm.metadata"
@llvm.used = appending global [1 x ptr] [ptr @__llvm_prf_nm], section "llvm.metadata"

@_Z4nexti.local = private alias i32 (i32), ptr @_Z4nexti
@collatz.local = private alias void (ptr), ptr @collatz

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none)
define dso_local noundef range(i32 -2147483647, -2147483648) i32 @_Z4nexti(i32 noundef %0) local_unnamed_addr #0 {
  %pgocount = load i64, ptr @__profc__Z4nexti, align 8
  %2 = add i64 %pgocount, 1
  store i64 %2, ptr @__profc__Z4nexti, align 8
  %3 = and i32 %0, 1
  %4 = icmp eq i32 %3, 0
  %5 = mul nsw i32 %0, 3
  %6 = add nsw i32 %5, 1
  %7 = ashr exact i32 %0, 1
  %8 = zext i1 %4 to i64
  %pgocount1 = load i64, ptr getelementptr inbounds ([2 x i64], ptr @__profc__Z4nexti, i32 0, i32 1), align 8
  %9 = add i64 %pgocount1, %8
  store i64 %9, ptr getelementptr inbounds ([2 x i64], ptr @__profc__Z4nexti, i32 0, i32 1), align 8
  %10 = select i1 %4, i32 %7, i32 %6
  ret i32 %10
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind memory(argmem: write)
define dso_local void @collatz(ptr nocapture noundef writeonly %0) local_unnamed_addr #1 {
  %pgocount = load i64, ptr getelementptr inbounds ([3 x i64], ptr @__profc_collatz, i32 0, i32 1), align 8
  %2 = add i64 %pgocount, 1
  store i64 %2, ptr getelementptr inbounds ([3 x i64], ptr @__profc_collatz, i32 0, i32 1), align 8
  %3 = tail call noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %4 = tail call noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %5 = mul i32 %3, %4
  %6 = tail call noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %7 = add i32 %5, %6
  %8 = icmp eq i32 %7, 0
  br i1 %8, label %12, label %9

9:                                                ; preds = %1
  %pgocount1 = load i64, ptr getelementptr inbounds ([3 x i64], ptr @__profc_collatz, i32 0, i32 2), align 8
  %10 = add i64 %pgocount1, 1
  store i64 %10, ptr getelementptr inbounds ([3 x i64], ptr @__profc_collatz, i32 0, i32 2), align 8
  %11 = add nsw i32 %7, 1
  br label %16

12:                                               ; preds = %16, %1
  %13 = phi i32 [ 0, %1 ], [ %20, %16 ]
  %14 = sext i32 %7 to i64
  %15 = getelementptr inbounds i32, ptr %0, i64 %14
  store i32 %13, ptr %15, align 4, !tbaa !4
  ret void

16:                                               ; preds = %._crit_edge, %9
  %17 = phi i32 [ %19, %._crit_edge ], [ %11, %9 ]
  %18 = phi i32 [ %20, %._crit_edge ], [ 0, %9 ]
  %19 = tail call noundef i32 @_Z4nexti(i32 noundef %17) #3
  %20 = add nuw nsw i32 %18, 1
  %21 = icmp eq i32 %19, 1
  br i1 %21, label %12, label %._crit_edge, !llvm.loop !8

._crit_edge:                                      ; preds = %16
  %pgocount2 = load i64, ptr @__profc_collatz, align 8
  %22 = add i64 %pgocount2, 1
  store i64 %22, ptr @__profc_collatz, align 8
  br label %16
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: nounwind
declare void @llvm.instrprof.increment(ptr, i64, i32, i32) #3

; Function Attrs: nounwind
declare void @llvm.instrprof.increment.step(ptr, i64, i32, i32, i64) #3

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+sm_70" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind memory(argmem: write) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx42,+sm_70" "uniform-work-group-size"="true" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nounwind }

!nvvm.annotations = !{!0}
!llvm.module.flags = !{!1, !2, !3}

!0 = !{ptr @collatz, !"kernel", i32 1}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}
!8 = distinct !{!8, !9, !10}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.unroll.disable"}
