//! What one request of a warp costs, by the rules of CUDA's programming guide.

use super::costs::Requests;
use crate::abi::WARP_SIZE;
use crate::abi::profile::{Request, SECTOR_SIZE};
use crate::lanes::{self, bits};

pub(super) const BANKS: usize = 32;
/// The bytes that a bank serves at once.
pub(super) const BANK_WIDTH: usize = 4;

/// The addresses of a request. They count from the start of the first thread's sector, since a
/// request costs the same in any sector, and in any bank.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    /// Never 0.
    pub(super) threads: u32,
    /// The bytes that each thread accesses: a power of two up to 16.
    pub(super) width: u32,
    pub(super) addresses: [i64; WARP_SIZE],
}

/// The place of one word, or of the words of one wide access, among the banks.
pub(super) struct Served {
    /// The first thread that asks for it.
    pub(super) lane: usize,
    pub(super) first_bank: usize,
    pub(super) pass: u64,
    pub(super) is_conflict: bool,
}

/// Fibonacci hashing. `slots` is a power of two.
fn slot_of(key: i64, slots: usize) -> usize {
    /// 2^64 divided by the golden ratio.
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    ((key as u64).wrapping_mul(MULTIPLIER) >> (u64::BITS - slots.ilog2())) as usize
}

impl Shape {
    /// Its place in a hash table. `slots` is a power of two.
    pub(super) fn slot_among(&self, slots: usize) -> usize {
        let addresses = self.addresses.into_iter();
        slot_of(
            addresses.fold(self.threads.into(), i64::wrapping_add),
            slots,
        )
    }

    pub(super) fn price(&self, request: Request) -> Requests {
        let threads = u64::from(self.threads.count_ones());
        let addresses = u64::from(self.distinct(self.threads, 1).count_ones());
        let bytes = addresses * u64::from(self.width);
        let (transactions, least) = match request {
            Request::ConstantLoad => (addresses, 1),
            Request::SharedLoad | Request::SharedStore | Request::SharedAtomic => {
                // The least is the number of passes that start a half or a quarter of the warp.
                let (mut passes, mut conflict_free) = (0, 0u64);
                self.serve_from_banks(|served| {
                    passes = passes.max(served.pass + 1);
                    conflict_free |= u64::from(!served.is_conflict) << served.pass;
                });
                (passes, conflict_free.count_ones().into())
            }
            _ => (
                self.distinct(self.threads, SECTOR_SIZE).count_ones().into(),
                bytes.div_ceil(SECTOR_SIZE as u64),
            ),
        };
        let is_atomic = request.is_atomic();
        Requests {
            requests: 1,
            threads,
            bytes,
            transactions,
            least,
            collisions: if is_atomic { threads - addresses } else { 0 },
        }
    }

    /// Shared memory serves one word of each bank in a pass, to all threads that ask for that word.
    /// Accesses of 8 bytes are served by half warps, and those of 16 by quarters, unless all are to
    /// one address.
    pub(super) fn serve_from_banks(&self, mut visit: impl FnMut(Served)) {
        let unit = BANK_WIDTH.max(self.width as usize);
        let banks_per_unit = unit / BANK_WIDTH;
        let is_broadcast = unit > BANK_WIDTH && self.distinct(self.threads, unit).count_ones() == 1;
        let group_size = if is_broadcast {
            WARP_SIZE
        } else {
            WARP_SIZE / banks_per_unit
        };
        let mut first_pass = 0;
        for first_lane in (0..WARP_SIZE).step_by(group_size) {
            let group = self.threads & (lanes::first(group_size) << first_lane);
            let mut depths = [0u8; BANKS];
            for lane in bits(self.distinct(group, unit)) {
                let index = (self.addresses[lane] >> unit.ilog2()) as usize;
                let first_bank = index.wrapping_mul(banks_per_unit) % BANKS;
                visit(Served {
                    lane,
                    first_bank,
                    pass: first_pass + u64::from(depths[first_bank]),
                    is_conflict: depths[first_bank] > 0,
                });
                depths[first_bank] += 1;
            }
            first_pass += u64::from(depths.into_iter().max().unwrap_or(0));
        }
    }

    /// Of `threads`, the first that reaches each aligned block of `size` bytes.
    fn distinct(&self, threads: u32, size: usize) -> u32 {
        /// Four times the most entries, so that few collide.
        const SLOTS: usize = 4 * WARP_SIZE;
        const EMPTY: u8 = u8::MAX;

        let shift = size.ilog2();
        let block = |lane: usize| self.addresses[lane % WARP_SIZE] >> shift;
        // An open-addressed set of lanes.
        let mut slots = [EMPTY; SLOTS];
        let mut firsts = 0;
        for lane in bits(threads) {
            let mut slot = slot_of(block(lane), SLOTS);
            while slots[slot] != EMPTY && block(slots[slot].into()) != block(lane) {
                slot = (slot + 1) % SLOTS;
            }
            firsts |= u32::from(slots[slot] == EMPTY) << lane;
            slots[slot] = lane as u8;
        }
        firsts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(width: u32, address: impl Fn(i64) -> i64) -> Shape {
        Shape {
            threads: u32::MAX,
            width,
            addresses: std::array::from_fn(|lane| address(lane as i64)),
        }
    }

    /// The transactions, and the least possible.
    fn cost(request: Request, shape: Shape) -> (u64, u64) {
        let price = shape.price(request);
        (price.transactions, price.least)
    }

    /// The first five are the examples of coalescing in CUDA's best practices guide.
    #[test]
    fn sectors() {
        let global = |shape| cost(Request::GlobalLoad, shape);
        assert_eq!(global(shape(4, |t| 4 * t)), (4, 4));
        assert_eq!(global(shape(4, |t| 4 * (t ^ 5))), (4, 4));
        assert_eq!(global(shape(4, |t| 4 * (t + 1))), (5, 4));
        assert_eq!(global(shape(4, |t| 8 * t)), (8, 4));
        assert_eq!(global(shape(4, |t| 128 * t)), (32, 4));
        assert_eq!(global(shape(4, |t| 28 - 4 * t)), (4, 4));
        assert_eq!(global(shape(1, |t| t)), (1, 1));
        assert_eq!(global(shape(16, |t| 16 * t)), (16, 16));
        assert_eq!(global(shape(8, |_| 0)), (1, 1));
    }

    /// The first six are the figures on shared memory in CUDA's programming guide.
    #[test]
    fn banks() {
        let shared = |shape| cost(Request::SharedLoad, shape);
        assert_eq!(shared(shape(4, |t| 4 * t)), (1, 1));
        assert_eq!(shared(shape(4, |t| 8 * t)), (2, 1));
        assert_eq!(shared(shape(4, |t| 12 * t)), (1, 1));
        assert_eq!(shared(shape(4, |t| 4 * (t * 13 % 32))), (1, 1));
        let some_share = |t| if (3..10).contains(&t) { 20 } else { 4 * t };
        assert_eq!(shared(shape(4, some_share)), (1, 1));
        assert_eq!(shared(shape(4, |t| 48 + 32 * (t % 2))), (1, 1));
        assert_eq!(shared(shape(4, |t| 128 * t)), (32, 1));
        assert_eq!(shared(shape(4, |t| 132 * t)), (1, 1));
        assert_eq!(shared(shape(4, |t| 128 * (t / 8))), (4, 1));
        assert_eq!(shared(shape(1, |t| t)), (1, 1));
        assert_eq!(shared(shape(8, |t| 8 * t)), (2, 2));
        assert_eq!(shared(shape(8, |t| 16 * t)), (4, 2));
        assert_eq!(shared(shape(8, |t| 256 * t)), (32, 2));
        assert_eq!(shared(shape(16, |t| 16 * t)), (4, 4));
        assert_eq!(shared(shape(16, |t| -32 * t)), (8, 4));
        assert_eq!(shared(shape(16, |_| 0)), (1, 1));
    }
}
