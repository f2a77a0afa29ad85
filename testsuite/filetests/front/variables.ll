; The host can write what it can name. Other variables are kept only if a kernel reaches them.
; run:
@weights = addrspace(4) externally_initialized constant [4 x i16] [i16 1, i16 2, i16 0, i16 0]
@cursor = addrspace(1) externally_initialized global ptr getelementptr (i8, ptr @text, i64 1)
@text = private constant [3 x i8] c"hi\00"
@unused = internal global i32 1
@tile = internal addrspace(3) global [8 x i32] undef, align 16
@dynamic = external addrspace(3) global [0 x i8], align 8

; A shared address that was kept in 32 bits gets the others from the frame.
define ptx_kernel void @k(i1 %flag, ptr byval({ i8, double }) align 16 %copy, <2 x i16> %pair) "nvvm.maxntid"="32,4" {
  %low = ptrtoint ptr addrspace(3) @tile to i32
  %p = inttoptr i32 %low to ptr addrspace(3)
  store i1 %flag, ptr addrspace(3) %p
  store <2 x i16> %pair, ptr addrspace(3) @dynamic
  ret void
}
