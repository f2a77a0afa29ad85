//! Calls a CUDA kernel on Rust's own memory. Run it with `cargo run`.

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// Adds `a * x` to `y`.
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) -> Result<(), kcc_runtime::Error> {
    let n = u32::try_from(x.len().min(y.len())).expect("the kernel counts in 32 bits");
    // SAFETY: the kernel touches the first `n` elements of both slices, each from one thread.
    unsafe { kernels::saxpy_launch(n.div_ceil(256).max(1), 256, 0, n, a, x.as_ptr(), y.as_mut_ptr()) }
}

fn main() -> Result<(), kcc_runtime::Error> {
    let x: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let mut y = vec![1.0; x.len()];
    saxpy(2.0, &x, &mut y)?;
    assert!(x.iter().zip(&y).all(|(x, y)| *y == 2.0 * x + 1.0));
    println!("sum = {}", y.iter().sum::<f32>());
    Ok(())
}
