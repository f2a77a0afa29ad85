target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @kernel(ptr %out) {
  %sum = plus i32 1, 2
  store i32 %sum, ptr %out
  ret void
}
