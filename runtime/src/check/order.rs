//! Decides whether an earlier access of a launch happens before the one that a thread is making.
//!
//! A block has a clock, which ticks at each barrier, warp operation, fence and acquire. Barriers
//! and warp operations are followed exactly. An access is *published* by a fence of wide enough
//! scope and a strong write after that. It is then ordered before whatever a warp does after it has
//! *acquired*, by using the result of a strong read. The addresses of that write and that read are
//! not compared, which can hide a race and cannot invent one.
//!
//! A record holds its time as an *epoch*, a number that is unique in the launch. Blocks draw epochs
//! in batches, and a table says which block each batch went to.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use crate::abi::{MAX_THREADS, WARP_SIZE};
use crate::lanes::bits;
use crate::sys::lock;

const WARPS: usize = MAX_THREADS / WARP_SIZE;
/// The epochs in a batch.
const BATCH: u32 = 256;

struct Batch {
    /// The block's linear index.
    block: u64,
    /// The position of the same block's first batch.
    first: u32,
    /// The block's time at the first epoch.
    time: u32,
    /// In a block's first batch: the accesses of each warp before this time are published.
    published: Option<Box<[u32; WARPS]>>,
}

/// The batches of a launch. Epoch 0 stands for no access, so the first starts at [`BATCH`].
#[derive(Default)]
pub(super) struct Batches {
    all: Mutex<Vec<Batch>>,
    /// No epoch that has been drawn is this high.
    end: AtomicU64,
}

fn position(epoch: u64) -> usize {
    (epoch / u64::from(BATCH)) as usize - 1
}

impl Batches {
    /// The linear index of the block that drew `epoch`.
    pub(super) fn block_of(&self, epoch: u64) -> u64 {
        lock(&self.all)[position(epoch)].block
    }

    fn is_published(&self, epoch: u64, warp: usize) -> bool {
        let all = lock(&self.all);
        let batch = &all[position(epoch)];
        let time = batch.time + (epoch % u64::from(BATCH)) as u32;
        let published = all[batch.first as usize].published.as_ref();
        published.is_some_and(|until| time < until[warp])
    }
}

/// What a fence for the device has ordered before whatever its warp does next.
#[derive(Clone, Copy, Default)]
struct DeviceFence {
    /// The warp's own accesses before this time.
    own: u32,
    /// Those of other warps before this one, which it had waited for.
    others: u32,
}

#[derive(Clone, Copy, Default)]
struct Warp {
    /// What any of its threads did before this time is ordered before what they all do now.
    synced: u32,
    /// When some of them last synchronized without the others.
    partly_synced: u32,
    /// The time of its latest fence of any scope.
    fenced: u32,
    device_fence: DeviceFence,
    /// Its accesses before this time lie before a fence for the device, and that before a barrier.
    /// So any warp's strong write publishes them.
    publishable: u32,
    /// Whether a strong write of its own may publish something new.
    has_news: bool,
    /// Its accesses before this time are published to the block.
    released: u32,
    /// The block's time, and the launch's next epoch, when it last acquired.
    acquired: u32,
    acquired_epoch: u64,
}

/// The first epoch of a batch, and the block's time then.
#[derive(Clone, Copy)]
struct OwnBatch {
    epoch: u64,
    time: u32,
}

pub(super) struct Order {
    pub(super) batches: Arc<Batches>,
    /// Whether the kernel has a loop that waits for another thread.
    pub(super) polls: bool,
    /// Whether its volatile accesses may be signals. Otherwise they are data like any other.
    pub(super) has_volatile_flags: bool,
    /// Whether any warp has acquired.
    pub(super) has_acquired: bool,
    block: u64,
    now: u32,
    /// What was done before this time is ordered before all that is done now.
    barrier: u32,
    /// Whether any warp has passed a fence for the device.
    pub(super) has_fenced: bool,
    warps: [Warp; WARPS],
    /// For each thread and each lane of its warp, like [`Warp::synced`] for that pair.
    pairs: Box<[[u32; WARP_SIZE]]>,
    batch: OwnBatch,
    earlier_batches: Vec<OwnBatch>,
}

/// Who made an access that is not ordered before the present one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rival {
    InBlock,
    OtherBlock,
}

impl Order {
    pub(super) fn new(batches: Arc<Batches>) -> Order {
        Order {
            batches,
            polls: false,
            has_volatile_flags: false,
            has_acquired: false,
            block: 0,
            now: 0,
            barrier: 0,
            has_fenced: false,
            warps: Default::default(),
            pairs: vec![[0; WARP_SIZE]; MAX_THREADS].into(),
            batch: OwnBatch { epoch: 0, time: 0 },
            earlier_batches: Vec::new(),
        }
    }

    /// The clock runs on from block to block, so that the pairs need not be cleared.
    pub(super) fn begin(&mut self, block: u64) {
        if self.now > u32::MAX / 2 {
            *self = Order::new(self.batches.clone());
        }
        self.block = block;
        self.polls = false;
        self.has_acquired = false;
        self.now += 1;
        self.barrier = self.now;
        self.has_fenced = false;
        self.warps = Default::default();
        self.earlier_batches.clear();
        self.batch = self.draw_batch(None);
    }

    /// A clock that has run out stands still, and then every access looks ordered.
    fn tick(&mut self) -> u32 {
        if self.now >= u32::MAX - BATCH {
            self.barrier = u32::MAX;
            return u32::MAX;
        }
        self.now += 1;
        if self.now - self.batch.time == BATCH {
            self.earlier_batches.push(self.batch);
            self.batch = self.draw_batch(Some(self.first_batch()));
        }
        self.now
    }

    fn first_batch(&self) -> usize {
        position(self.earlier_batches.first().unwrap_or(&self.batch).epoch)
    }

    fn draw_batch(&self, first: Option<usize>) -> OwnBatch {
        let mut all = lock(&self.batches.all);
        let batch = Batch {
            block: self.block,
            first: first.unwrap_or(all.len()) as u32,
            time: self.now,
            published: None,
        };
        all.push(batch);
        let epoch = all.len() as u64 * u64::from(BATCH);
        self.batches.end.store(epoch + u64::from(BATCH), Relaxed);
        OwnBatch {
            epoch,
            time: self.now,
        }
    }

    #[inline(always)]
    pub(super) fn epoch(&self) -> u64 {
        self.batch.epoch + u64::from(self.now - self.batch.time)
    }

    /// The block's time at `epoch`, if that is one of its own.
    #[inline(always)]
    pub(super) fn own_time(&self, epoch: u64) -> Option<u32> {
        let offset = epoch % u64::from(BATCH);
        if epoch - offset == self.batch.epoch {
            return Some(self.batch.time + offset as u32);
        }
        let earlier = &self.earlier_batches;
        let index = earlier.binary_search_by_key(&(epoch - offset), |batch| batch.epoch);
        Some(earlier[index.ok()?].time + offset as u32)
    }

    #[inline(always)]
    pub(super) fn is_before_barrier(&self, time: u32) -> bool {
        time < self.barrier
    }

    pub(super) fn pass_barrier(&mut self) {
        self.barrier = self.tick();
        if self.has_fenced {
            let others = self.warps.iter().map(|warp| warp.device_fence.others);
            let others = others.max().unwrap_or(0);
            for warp in &mut self.warps {
                warp.publishable = warp.device_fence.own.max(others);
                warp.has_news = true;
            }
        }
        if self.has_acquired {
            let epochs = self.warps.iter().map(|warp| warp.acquired_epoch);
            let latest = epochs.max().unwrap_or(0);
            for warp in &mut self.warps {
                warp.acquired_epoch = latest;
            }
        }
    }

    pub(super) fn sync_warp(&mut self, warp: usize) {
        self.warps[warp].synced = self.tick();
    }

    /// The threads in `group` synchronize, and each learns what the others knew.
    pub(super) fn sync_lanes(&mut self, warp: usize, group: u32) {
        let now = self.tick();
        self.warps[warp].partly_synced = now;
        let rows = &mut self.pairs[warp * WARP_SIZE..][..WARP_SIZE];
        let mut joined = [0; WARP_SIZE];
        for lane in bits(group) {
            joined = std::array::from_fn(|other| joined[other].max(rows[lane][other]));
            joined[lane] = now;
        }
        bits(group).for_each(|lane| rows[lane] = joined);
    }

    pub(super) fn fence(&mut self, warp: usize, is_for_device: bool) {
        // Old lock-step code has a fence where it needs its warp to be in step.
        self.sync_warp(warp);
        let warp = &mut self.warps[warp];
        warp.fenced = warp.synced;
        if is_for_device {
            warp.device_fence = DeviceFence {
                own: warp.fenced,
                others: self.barrier.max(warp.acquired),
            };
            (warp.has_news, self.has_fenced) = (true, true);
        }
    }

    /// Follows a strong write. Returns whether it may publish something new to other blocks.
    pub(super) fn release(&mut self, warp: usize) -> bool {
        self.warps[warp].released = self.warps[warp].fenced;
        if !std::mem::take(&mut self.warps[warp].has_news) {
            return false;
        }
        let fence = self.warps[warp].device_fence;
        let mut all = lock(&self.batches.all);
        let published = all[self.first_batch()].published.get_or_insert_default();
        for (until, other) in published.iter_mut().zip(&self.warps) {
            *until = (*until).max(other.publishable).max(fence.others);
        }
        published[warp] = published[warp].max(fence.own);
        true
    }

    pub(super) fn acquire(&mut self, warp: usize) {
        self.has_acquired = true;
        self.warps[warp].acquired = self.tick();
        self.warps[warp].acquired_epoch = self.batches.end.load(Relaxed);
    }

    /// Tests an access that thread `earlier` made at `epoch` against what thread `rank` does now.
    /// If it `is_observable`, as an atomic one is, then acquiring orders it without any fence.
    #[inline(always)]
    pub(super) fn rival(
        &self,
        epoch: u64,
        earlier: usize,
        is_observable: bool,
        rank: usize,
    ) -> Option<Rival> {
        let to = &self.warps[rank / WARP_SIZE];
        let Some(time) = self.own_time(epoch) else {
            let is_ordered = epoch < to.acquired_epoch
                && (is_observable || self.batches.is_published(epoch, earlier / WARP_SIZE));
            return (!is_ordered).then_some(Rival::OtherBlock);
        };
        if time < self.barrier || earlier == rank {
            return None;
        }
        let is_in_step = earlier / WARP_SIZE == rank / WARP_SIZE
            && (time < to.synced
                || time < to.partly_synced && time < self.pairs[rank][earlier % WARP_SIZE]);
        let is_acquired = time < to.acquired
            && (is_observable || time < self.warps[earlier / WARP_SIZE].released);
        (!is_in_step && !is_acquired).then_some(Rival::InBlock)
    }
}
