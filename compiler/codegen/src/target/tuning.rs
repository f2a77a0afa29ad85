//! The model of the machine: every price and register count that a pass decides by.
//!
//! These numbers change speed, never results. A limit that only bounds compile time or code size
//! is no fact about a machine, and stays with its pass.
//!
//! Timings are rounded from the vendors' optimization guides for Skylake-SP, Zen 3 and Neoverse N1.
//! What says "tuned" was chosen by `testsuite/bench` on x86-64, and what says "estimate" has no
//! measurement behind it. Nothing was measured on Arm: its row scales the x86 choices by the number
//! of registers.

use crate::ir::{Binary, Op, Type, Unary};
use crate::options::Transformations;

/// The bytes in a cache line, on every CPU that kcc compiles for.
pub const CACHE_LINE: u64 = 64;

/// What an instruction costs.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The cycles until its result can be used.
    pub latency: u32,
    /// How many simple instructions could have been issued in its place.
    pub slots: u32,
}

/// What the passes assume of a family of CPUs.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The 32-bit lanes in a vector register, or 1 for scalar code.
    pub register_lanes: u8,
    /// The loop transformations that may be applied.
    pub enabled: Transformations,

    /// The size of the vector register file.
    pub vector_registers: u32,
    /// The integer registers that values hoisted out of a loop may fill. The loop needs the rest
    /// for its addresses and counters. Tuned.
    pub hoisted_integers: u32,
    /// The vector registers that values hoisted out of a loop may fill. Tuned.
    pub hoisted_vectors: u32,
    /// The vector registers that interleaved chains of arithmetic may fill. The rest hold
    /// constants and longer-lived values. Tuned.
    pub interleaved_vectors: u32,
    /// The masks that interleaved chains may keep at once. AVX-512 has 7 registers for them.
    pub interleaved_masks: u32,
    /// The loads that a sweep by columns keeps in registers for all rows: half of the register
    /// file, where a value takes two registers below 512 bits.
    pub column_loads: usize,
    /// The registers that one vector of 32-bit values takes, where rows are long enough. Each is an
    /// independent chain of instructions, so two hide latency. An estimate.
    pub registers_per_value: u8,
    /// The most bytes that each lane moves at once when a gang transposes them: one register.
    pub longest_run: usize,

    /// An addition, a logical operation or a blend of vectors.
    pub simple: Timing,
    /// A product, a fused multiply-add, a comparison or a conversion of vectors.
    pub multiply: Timing,
    /// A quotient, a remainder or a square root.
    pub divide: Timing,
    /// What a division by a constant costs, in simple instructions: the products and shifts that
    /// it becomes. An estimate.
    pub division_by_constant: u32,
    /// The cost, in simple instructions, from which a value is hoisted out of a loop although it
    /// may be spilled. A reload is taken to cost one. An estimate.
    pub worth_a_reload: u32,
    /// The most simple instructions that one arm of a branch may cost for if-conversion to run it
    /// always. An estimate.
    pub speculated_arm: u32,
    /// The vector instructions that can start in one cycle. An estimate.
    pub vector_issue_width: u32,
    /// A run of fewer instructions than this is one that the processor reorders well enough by
    /// itself. An estimate.
    pub lookahead: usize,
    /// The issue slots for each lane of a gather or scatter, with its address. Tuned.
    pub gathered_lane: f64,
    /// The same where each lane walks through data of its own, such as a string. The hardware
    /// prefetches that for one thread, and not for a gang. Tuned.
    pub streaming_lane: f64,
    /// The issue slots for each lane of an access with a constant stride. Tuned.
    pub strided_lane: f64,
    /// The issue slots for each lane of an operation that a gang runs one lane at a time. Tuned.
    pub serial_lane: f64,
    /// The issue slots for such an operation in scalar code. An estimate.
    pub scalar_serial: f64,
    /// The issue slots for an operation on floats in scalar code. An estimate.
    pub scalar_float: f64,
    /// The issue slots that scalar code loses on a load whose result its next address needs: a hit
    /// in the second-level cache, at three instructions for each of its 14 cycles.
    pub dependent_load: f64,
    /// The issue slots for an atomic in scalar code. An estimate.
    pub scalar_atomic: f64,
    /// The issue slots for each lane when a gang combines its atomics on one address. An estimate.
    pub combined_atomic_lane: f64,
    /// The issue slots for each register of a warp operation or a barrier's vote. An estimate.
    pub warp_operation: f64,
    /// The issue slots for a branch on a mask: a move of its bits, a comparison and a jump.
    /// An estimate.
    pub mask_test: f64,
    /// The issue slots for a scalar branch on which neighbouring threads disagree. An estimate.
    pub unpredictable_branch: f64,
    /// The issue slots that a scalar thread loop adds for each thread: an addition, a comparison
    /// and a jump. An estimate.
    pub thread_loop_step: f64,
    /// An arm of at most this many simple instructions costs less to run under an empty mask than
    /// to branch around. An estimate.
    pub branchless_arm: usize,

    /// How many elements ahead a kernel with one-dimensional blocks prefetches: two blocks of the
    /// usual 256 threads.
    pub prefetch_flat: u64,
    /// How many elements ahead any other kernel prefetches: two rows of the usual 16 threads.
    pub prefetch_tiled: u64,
    /// Accesses that lie at least this many bytes apart defeat the hardware's prefetchers, which
    /// follow short strides within a page. Tuned.
    pub far_stride: u64,
    /// A strided loop with no more iterations than this finds its lines still in the first-level
    /// cache when the next gang runs. Tuned.
    pub cached_iterations: u64,
    /// The iterations in one strip of an interchanged loop that all threads leave together. More
    /// of them amortize the loads and stores of the frame between strips. An estimate.
    pub strip_iterations: u32,
    /// The factor by which exchanging x and y must cut a kernel's gathers and scatters. An
    /// estimate, with a margin for the errors of the count.
    pub transpose_gain: f64,
    /// The most simple instructions that a region runs to recompute a value, rather than load it
    /// from the frame. An estimate.
    pub rematerialized_insts: u32,
}

impl Tuning {
    /// SSE2 to AVX: 16 integer and 16 vector registers.
    pub const SSE: Tuning = Tuning {
        register_lanes: 4,
        enabled: Transformations::all(),
        vector_registers: 16,
        hoisted_integers: 10,
        hoisted_vectors: 11,
        interleaved_vectors: 12,
        interleaved_masks: 4,
        column_loads: 4,
        registers_per_value: 2,
        longest_run: 16,
        simple: Timing {
            latency: 2,
            slots: 1,
        },
        multiply: Timing {
            latency: 4,
            slots: 1,
        },
        divide: Timing {
            latency: 14,
            slots: 8,
        },
        division_by_constant: 5,
        worth_a_reload: 2,
        speculated_arm: 12,
        vector_issue_width: 2,
        lookahead: 40,
        gathered_lane: 3.5,
        streaming_lane: 12.0,
        strided_lane: 2.0,
        serial_lane: 4.0,
        scalar_serial: 2.0,
        scalar_float: 1.5,
        dependent_load: 42.0,
        scalar_atomic: 8.0,
        combined_atomic_lane: 2.0,
        warp_operation: 2.0,
        mask_test: 3.0,
        unpredictable_branch: 2.0,
        thread_loop_step: 3.0,
        branchless_arm: 8,
        prefetch_flat: 512,
        prefetch_tiled: 32,
        far_stride: 512,
        cached_iterations: 64,
        strip_iterations: 32,
        transpose_gain: 2.0,
        rematerialized_insts: 14,
    };

    pub const AVX2: Tuning = Tuning {
        register_lanes: 8,
        longest_run: 32,
        ..Tuning::SSE
    };

    /// 32 vector registers.
    pub const AVX512: Tuning = Tuning {
        register_lanes: 16,
        vector_registers: 32,
        longest_run: 64,
        interleaved_vectors: 22,
        column_loads: 16,
        ..Tuning::SSE
    };

    /// 31 integer and 32 vector registers.
    pub const NEON: Tuning = Tuning {
        vector_registers: 32,
        hoisted_integers: 20,
        hoisted_vectors: 22,
        interleaved_vectors: 22,
        column_loads: 8,
        ..Tuning::SSE
    };

    /// For the passes before the instrumentation of `--profile`, on every CPU. A GPU has registers
    /// for all that is invariant in a loop. No arithmetic is speculated, since the threads that do
    /// not need it must not count it.
    pub const GPU: Tuning = Tuning {
        hoisted_integers: 255,
        hoisted_vectors: 255,
        speculated_arm: 0,
        ..Tuning::SSE
    };

    /// The same machine, for code that is to stay scalar.
    pub fn without_vectors(self) -> Tuning {
        Tuning {
            register_lanes: 1,
            ..self
        }
    }

    pub fn has_vectors(&self) -> bool {
        self.register_lanes > 1
    }

    pub fn allows(&self, transformation: Transformations) -> bool {
        self.enabled.contains(transformation)
    }

    /// The vector or mask registers that a value takes. A lane of a mask counts as 32 bits.
    pub fn registers_for(&self, ty: Type) -> u32 {
        if !ty.is_vector() {
            return 0;
        }
        let words = u32::from(ty.lanes) * ty.bits().div_ceil(u32::BITS);
        words.div_ceil(self.register_lanes.into())
    }

    /// What a pure operation costs, for one register.
    pub fn timing(&self, op: Op) -> Timing {
        match op {
            _ if is_division(op) => self.divide,
            Op::Fma | Op::Binary(Binary::FMul | Binary::Mul) | Op::Convert(_) | Op::Compare(_) => {
                self.multiply
            }
            _ => self.simple,
        }
    }
}

/// Whether `op` needs the divider.
pub fn is_division(op: Op) -> bool {
    use Binary::{FDiv, SDiv, SRem, UDiv, URem};
    matches!(
        op,
        Op::Binary(SDiv | UDiv | SRem | URem | FDiv) | Op::Unary(Unary::Sqrt | Unary::Rsqrt)
    )
}
