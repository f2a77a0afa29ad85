//! Decides which threads of a block run next, for kernels in which that cannot be known at compile
//! time.
//!
//! In each warp, the earliest point that can run goes first. All warps whose turn is at one point
//! run it together. Only when no thread can run are pollers given another turn, or else a barrier
//! opened.

mod deadlock;
mod exchange;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use crate::abi::profile::DEPTH_SHIFT;
use crate::abi::{self, MAX_THREADS, WARP_SIZE, next, wait};
use crate::check::hooks;
use crate::counting::{self, Count};
use crate::lanes::{self, bits, equal, lowest, of_warp};
use crate::random::Random;
use crate::settings::settings;
pub(crate) use deadlock::take_deadlock_report;

/// How many turns pollers get before their block yields. Loops that retry an atomic operation end
/// sooner.
const FIRST_POLLS: u32 = 16;
/// How many more they get each time that the block is resumed.
const LATER_POLLS: u32 = 2;

/// How many turns in a row the pollers of a warp get to catch up with threads that ask for the
/// active mask.
const CATCH_UP_POLLS: u32 = 32;

/// What the threads of a warp are doing, as masks. Threads that are live and in no other set wait
/// for their warp.
#[derive(Clone, Copy, Default)]
struct Warp {
    live: u32,
    /// Their wait is over, and their result is written.
    released: u32,
    polling: u32,
    at_barrier: u32,
    /// The earliest point at which threads are released, and those threads.
    point: u32,
    threads: u32,
    /// How many threads have gathered to ask for the active mask, and the turns that pollers have
    /// had since the last.
    gathered: u32,
    catch_up_polls: u32,
    /// The `threadIdx` of the first thread.
    index: [u32; 3],
}

/// The order in which the threads of a warp run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Point(u32),
    /// Under `--profile`, all threads first go on to where they are counted next.
    Count {
        depth: Reverse<u32>,
        counter: u32,
    },
    Never,
}

/// Lies in [`abi::Schedule::private`].
struct State {
    points: *const [abi::ResumePoint],
    shape: [u32; 3],
    warps: [Warp; MAX_THREADS / WARP_SIZE],
    /// This and the next two are masks of warps.
    all: u32,
    /// Those that have released threads.
    runnable: u32,
    /// Those that have run since they were last looked at.
    stale: u32,
    polls_left: u32,
    /// The fewest pollers since the block last yielded. A new low is a sign of progress that cannot
    /// go on for ever.
    fewest_pollers: u32,
    /// For `KCC_SEED`.
    random: Option<Random>,
}

const _: () = assert!(
    size_of::<State>() <= size_of::<abi::Schedule>() - std::mem::offset_of!(abi::Schedule, private)
);

/// An [`abi::Schedule`], taken apart.
struct Scheduler<'a> {
    frame: *const abi::Frame,
    resume: &'a [u32],
    members: &'a [u32],
    value: &'a [u32],
    operand: &'a [u32],
    result: &'a mut [lanes::Values],
    spans: &'a mut [abi::Span],
    span_count: &'a mut u32,
    points: &'a [abi::ResumePoint],
    state: &'a mut State,
    checker: Option<&'a mut dyn hooks::Listener>,
}

/// Puts all threads of a new block at point 0.
///
/// # Safety
/// `frame` is the running block's, `schedule` lies in it, and the `point_count` `points` outlive
/// the block.
pub(crate) unsafe extern "C" fn kcc1_schedule_start(
    frame: *mut abi::Frame,
    schedule: *mut abi::Schedule,
    points: *const abi::ResumePoint,
    point_count: u32,
) {
    // SAFETY: the caller's promise.
    let (frame, shape, schedule) = unsafe { (&*frame, (*(*frame).launch).block, &mut *schedule) };
    let threads = shape.iter().product::<u32>() as usize;
    schedule.resume[..threads].fill(0);
    let all = lanes::first(threads.div_ceil(WARP_SIZE));
    let random = settings().seed.map(Random::new);
    let state = State {
        points: std::ptr::slice_from_raw_parts(points, point_count as usize),
        shape,
        warps: Default::default(),
        all,
        runnable: all,
        stale: 0,
        polls_left: FIRST_POLLS,
        fewest_pollers: u32::MAX,
        random: random.map(|random| {
            frame
                .block
                .iter()
                .fold(random, |random, &index| random.split(index.into()))
        }),
    };
    let place = schedule.private.as_mut_ptr().cast::<State>();
    // SAFETY: `private` is large enough, and aligned.
    let state = unsafe {
        place.write(state);
        &mut *place
    };
    let mut index = [0; 3];
    for warp in bits(all) {
        let live = lanes::first(threads - warp * WARP_SIZE);
        state.warps[warp] = Warp {
            live,
            released: live,
            threads: live,
            index,
            ..Warp::default()
        };
        index = advance(index, WARP_SIZE as u32, shape);
    }
    // SAFETY: the runtime set the frame's header.
    if let Some(checker) = unsafe { hooks::listener(frame) } {
        // SAFETY: the caller's promise.
        checker.begin_scheduled(frame, unsafe { &*state.points });
    }
}

/// Returns the point to run for the threads in the schedule's spans, or one of [`next`].
///
/// # Safety
/// The arguments are those of the block's call of [`kcc1_schedule_start`].
pub(crate) unsafe extern "C" fn kcc1_schedule_next(
    frame: *mut abi::Frame,
    schedule: *mut abi::Schedule,
) -> u32 {
    // SAFETY: the caller's promise; `kcc1_schedule_start` has written the state.
    let mut scheduler = unsafe {
        let abi::Schedule {
            resume,
            members,
            value,
            operand,
            result,
            spans,
            span_count,
            private,
        } = &mut *schedule;
        let state = &mut *private.as_mut_ptr().cast::<State>();
        let (result, points, checker) = (
            result.as_chunks_mut().0,
            &*state.points,
            hooks::listener(frame),
        );
        Scheduler {
            frame,
            resume,
            members,
            value,
            operand,
            result,
            spans,
            span_count,
            points,
            state,
            checker,
        }
    };
    let answer = scheduler.next();
    if answer == next::TRAPPED {
        // SAFETY: the caller's promise.
        unsafe { (*frame).trap = abi::trap::DEADLOCK };
    }
    answer
}

impl Scheduler<'_> {
    fn next(&mut self) -> u32 {
        for warp in bits(std::mem::take(&mut self.state.stale)) {
            self.sort_arrivals(warp);
            self.choose(warp);
        }
        if self.state.runnable == 0
            && let Some(stop) = self.unblock()
        {
            return stop;
        }
        let state = &mut *self.state;
        let mut candidates = state.runnable;
        if let Some(random) = &mut state.random {
            let chosen = bits(candidates).nth(random.below(candidates.count_ones() as usize));
            candidates = chosen.map_or(candidates, |warp| 1 << warp);
        }
        let point = bits(candidates)
            .map(|warp| state.warps[warp].point)
            .min()
            .unwrap_or(0);
        *self.span_count = 0;
        for warp in bits(candidates) {
            if self.state.warps[warp].point == point {
                self.dispatch(warp);
            }
        }
        point
    }

    fn kind(&self, point: u32) -> u32 {
        self.points[point as usize].wait
    }

    /// Finds out what the threads that have just run are waiting for.
    fn sort_arrivals(&mut self, index: usize) {
        let resume = of_warp(self.resume, index);
        let warp = &mut self.state.warps[index];
        let mut arrived = warp.threads;
        warp.released &= !arrived;
        while arrived != 0 {
            let point = resume[lowest(arrived)];
            let threads = equal(resume, point) & arrived;
            arrived &= !threads;
            match self.points.get(point as usize).map(|point| point.wait) {
                None => warp.live &= !threads,
                Some(wait::READY | wait::ACTIVE_MASK | wait::COUNT_RUN | wait::COUNT_ACCESS) => {
                    warp.released |= threads
                }
                Some(wait::POLL) => warp.polling |= threads,
                Some(wait::BARRIER | wait::BARRIER_COUNT) => warp.at_barrier |= threads,
                Some(_) => {}
            }
        }
        let waiting = warp.live & !(warp.released | warp.polling | warp.at_barrier);
        if waiting != 0 {
            self.complete_warp_operations(index, waiting);
        }
    }

    fn complete_warp_operations(&mut self, index: usize, mut waiting: u32) {
        let (resume, members) = (of_warp(self.resume, index), of_warp(self.members, index));
        while waiting != 0 {
            let (point, mask) = (resume[lowest(waiting)], members[lowest(waiting)]);
            let kind = self.kind(point);
            let same_mask = equal(members, mask) & waiting;
            let elsewhere = bits(same_mask & !equal(resume, point))
                .filter(|&lane| self.kind(resume[lane]) != kind);
            let group = elsewhere.fold(same_mask, |group, lane| group & !(1 << lane));
            waiting &= !group;
            let warp = &mut self.state.warps[index];
            if mask & warp.live & !group == 0 {
                warp.released |= group;
                let (value, operand) = (of_warp(self.value, index), of_warp(self.operand, index));
                exchange::exchange(kind, group, value, operand, &mut self.result[index]);
                if let Some(checker) = &mut self.checker {
                    checker.warp_operation(index, group, mask, self.points[point as usize].place);
                }
            }
        }
    }

    /// Picks the warp's next point.
    fn choose(&mut self, index: usize) {
        let resume = of_warp(self.resume, index);
        let mut rest = self.state.warps[index].released;
        let (mut first_turn, mut point, mut threads) = (Turn::Never, u32::MAX, 0);
        while rest != 0 {
            let (turn, group) = self.turn_of_lowest(index, rest);
            if turn < first_turn {
                (first_turn, point, threads) = (turn, resume[lowest(group)], group);
            }
            rest &= !group;
        }
        self.state.runnable =
            self.state.runnable & !(1 << index) | u32::from(threads != 0) << index;
        let is_count = matches!(first_turn, Turn::Count { .. });
        let gathers = is_count || threads != 0 && self.kind(point) == wait::ACTIVE_MASK;
        let warp = &mut self.state.warps[index];
        (warp.point, warp.threads) = (point, threads);
        if !gathers {
            return;
        }

        // Code without masks expects a warp to meet again after a loop that retries. But the
        // pollers may also be waiting for these very threads, so they get only so many turns.
        if threads.count_ones() > warp.gathered {
            (warp.gathered, warp.catch_up_polls) = (threads.count_ones(), 0);
        }
        // Only a poller's next count can tell whether it is behind another count.
        let behind = bits(warp.polling)
            .filter(|&lane| is_count || resume[lane] < point)
            .fold(0, |all, lane| all | 1 << lane);
        if behind != 0 && warp.catch_up_polls < CATCH_UP_POLLS {
            warp.catch_up_polls += 1;
            (warp.polling, warp.released) = (warp.polling & !behind, warp.released | behind);
            return self.choose(index);
        }
        // The allowance starts anew only once nobody is held up: the pollers pass such points too,
        // and would otherwise starve the others. Counts come so often that they share one.
        if threads == warp.released && (behind == 0 || !is_count) {
            warp.gathered = 0;
        }
    }

    /// When the lowest of some released `threads` is due, and which of them go with it.
    #[inline(always)]
    fn turn_of_lowest(&self, index: usize, threads: u32) -> (Turn, u32) {
        let (resume, members) = (of_warp(self.resume, index), of_warp(self.members, index));
        let point = resume[lowest(threads)];
        let group = equal(resume, point) & threads;
        if !matches!(self.kind(point), wait::COUNT_RUN | wait::COUNT_ACCESS) {
            return (Turn::Point(point), group);
        }
        let word = members[lowest(threads)];
        let turn = Turn::Count {
            depth: Reverse(word >> DEPTH_SHIFT),
            counter: word % (1 << DEPTH_SHIFT),
        };
        (turn, group & equal(members, word))
    }

    /// Releases some threads when none can run, or says why the block stops.
    fn unblock(&mut self) -> Option<u32> {
        let state = &mut *self.state;
        let warps = &state.warps[..state.all.count_ones() as usize];
        if warps.iter().any(|warp| warp.polling != 0) {
            let pollers = warps.iter().map(|warp| warp.polling.count_ones()).sum();
            if pollers < state.fewest_pollers {
                state.fewest_pollers = pollers;
                state.polls_left = state.polls_left.max(LATER_POLLS);
            }
            if state.polls_left == 0 {
                (state.polls_left, state.fewest_pollers) = (LATER_POLLS, u32::MAX);
                return Some(next::YIELDED);
            }
            state.polls_left -= 1;
            self.release(|warp| &mut warp.polling);
        } else if warps.iter().all(|warp| warp.live == 0) {
            return Some(next::DONE);
        } else if warps.iter().all(|warp| warp.live == warp.at_barrier) {
            self.open_barrier();
        } else {
            self.report_deadlock();
            return Some(next::TRAPPED);
        }
        None
    }

    fn release(&mut self, set: impl Fn(&mut Warp) -> &mut u32) {
        for index in bits(self.state.all) {
            let warp = &mut self.state.warps[index];
            warp.released = std::mem::take(set(warp));
            self.choose(index);
        }
    }

    fn open_barrier(&mut self) {
        if let Some(checker) = &mut self.checker {
            checker.barrier(self.resume, self.points);
        }
        self.release(|warp| &mut warp.at_barrier);
        let warps = &self.state.warps[..self.state.all.count_ones() as usize];
        let plain = |warp: &Warp| {
            warp.live == 0 || warp.threads == warp.live && self.kind(warp.point) == wait::BARRIER
        };
        if !warps.iter().all(plain) {
            let votes =
                |(index, warp): (usize, &Warp)| warp.live & !equal(of_warp(self.value, index), 0);
            let count = warps
                .iter()
                .enumerate()
                .map(votes)
                .map(u32::count_ones)
                .sum();
            self.result[..warps.len()].as_flattened_mut().fill(count);
        }
    }

    fn count(&self, warp: usize, wait: u32, threads: u32) {
        let count = Count {
            wait,
            threads,
            counter: of_warp(self.members, warp)[lowest(threads)] % (1 << DEPTH_SHIFT),
            value: of_warp(self.value, warp),
            operand: of_warp(self.operand, warp),
        };
        if let Some(profiler) = counting::profiler() {
            // SAFETY: only a kernel that has a profile has such points.
            unsafe { (profiler.count)(self.frame, count) };
        }
    }

    /// Adds the warp's chosen threads to the answer.
    fn dispatch(&mut self, index: usize) {
        let Warp {
            point,
            mut threads,
            index: mut first,
            ..
        } = self.state.warps[index];
        self.state.stale |= 1 << index;
        match self.kind(point) {
            wait::ACTIVE_MASK => exchange::broadcast(threads, threads, &mut self.result[index]),
            wait @ (wait::COUNT_RUN | wait::COUNT_ACCESS) => self.count(index, wait, threads),
            _ => {}
        }
        let mut rank = (index * WARP_SIZE) as u32;
        loop {
            let row = self.state.shape[0] - first[0];
            let in_row = threads & lanes::first(row as usize);
            if in_row != 0 {
                self.spans[*self.span_count as usize] = abi::Span {
                    threads: in_row,
                    rank,
                    index: first,
                };
                *self.span_count += 1;
            }
            if in_row == threads {
                return;
            }
            threads >>= row;
            rank += row;
            first = advance(first, row, self.state.shape);
        }
    }
}

/// The `threadIdx` that is `count` ranks after another.
fn advance([x, y, z]: [u32; 3], count: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let x = x + count;
    if x < width {
        return [x, y, z];
    }
    let y = y + x / width;
    if y < height {
        [x % width, y, z]
    } else {
        [x % width, y % height, z + y / height]
    }
}
