fn main() {
    kcc::Build::new().file("src/kernels.cu").compile("kernels");
}
