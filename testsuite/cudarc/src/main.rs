//! A client of cudarc compiles a kernel, launches it, and reads its results.

use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const SOURCE: &str = r#"
extern "C" __global__ void add_squares(int *values, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] += i * i;
}"#;
const COUNT: u32 = 1500;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?;
    let kernel = module.load_function("add_squares")?;
    let stream = context.default_stream();
    let mut values = stream.clone_htod(&[7u32; COUNT as usize])?;
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&mut values).arg(&COUNT);
    // SAFETY: the arguments are the kernel's, and it stays within the buffer.
    unsafe { launch.launch(LaunchConfig::for_num_elems(COUNT)) }?;
    let expected = Vec::from_iter((0..COUNT).map(|i| 7 + i * i));
    assert_eq!(stream.clone_dtoh(&values)?, expected);
    println!("PASS");
    Ok(())
}
