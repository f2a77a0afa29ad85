//! Keeps work in stream order.
//!
//! Work that nothing holds up runs at once on the thread that submits it: the pool is busy either way, and no thread
//! need be woken. A stream gets a thread of its own only for what cannot run so: the program's host functions, a kernel
//! that has stalled and may be waiting for the submitter, and whatever is queued behind those.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicU32, Ordering};

use super::graph::Capture;
use super::work::Work;
use super::{Code, Status, error, new_handle, per_thread, require};
use crate::launch::{Backlog, Patience};
use crate::sys::{self, fork};

/// `cudaStream_t`
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct StreamHandle(pub(super) usize);

impl StreamHandle {
    pub(super) const DEFAULT: StreamHandle = StreamHandle(0);
    pub(super) const LEGACY: StreamHandle = StreamHandle(1);
    const PER_THREAD: StreamHandle = StreamHandle(2);

    /// Replaces the handles whose meaning depends on the caller. Must not be called with the queues locked.
    pub(super) fn resolve(self) -> StreamHandle {
        match self {
            StreamHandle::DEFAULT if per_thread::is_default() => per_thread::stream(),
            StreamHandle::DEFAULT => StreamHandle::LEGACY,
            StreamHandle::PER_THREAD => per_thread::stream(),
            _ => self,
        }
    }
}

/// `cudaStreamNonBlocking`
pub(super) const NON_BLOCKING: u32 = 1;

/// A place in a stream: it is reached when that many tasks have completed.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    stream: StreamHandle,
    tasks: u64,
}

struct Task {
    number: u64,
    work: Work,
    /// Set if the work has begun.
    backlog: Option<Backlog>,
    after: Vec<Mark>,
}

#[derive(Default)]
pub(super) struct Stream {
    pub(super) flags: u32,
    pub(super) priority: i32,
    pub(super) capture: Option<Capture>,
    submitted: u64,
    completed: u64,
    tasks: VecDeque<Task>,
    has_thread: bool,
    /// It is removed once its work is done.
    destroyed: bool,
}

pub(super) struct Queues {
    streams: BTreeMap<StreamHandle, Stream>,
    /// The tasks that have not completed, in all streams.
    unfinished: usize,
    /// The threads that wait on [`CHANGES`].
    sleepers: usize,
    generation: Option<u32>,
}

static QUEUES: fork::Global<Queues> =
    fork::Global::new(Queues { streams: BTreeMap::new(), unfinished: 0, sleepers: 0, generation: None });
/// Counts the changes that a sleeper may be waiting for.
static CHANGES: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IS_STREAM_THREAD: Cell<bool> = const { Cell::new(false) };
}

type Locked = MutexGuard<'static, Queues>;

pub(super) fn lock() -> Locked {
    let mut queues = QUEUES.lock();
    if queues.generation != Some(fork::generation()) {
        queues.start_afresh();
    }
    queues
}

impl Queues {
    /// In the child of a fork, the parent's unfinished work is dropped with the threads that were doing it.
    #[cold]
    fn start_afresh(&mut self) {
        self.streams.entry(StreamHandle::LEGACY).or_default();
        for stream in self.streams.values_mut() {
            stream.tasks.clear();
            (stream.completed, stream.has_thread) = (stream.submitted, false);
        }
        (self.unfinished, self.sleepers, self.generation) = (0, 0, Some(fork::generation()));
    }

    pub(super) fn create(&mut self, flags: u32, priority: i32) -> StreamHandle {
        let handle = StreamHandle(new_handle());
        self.streams.insert(handle, Stream { flags, priority, ..Stream::default() });
        handle
    }

    pub(super) fn destroy(&mut self, handle: StreamHandle) -> Status {
        require(handle != StreamHandle::LEGACY, Code::InvalidResourceHandle)?;
        self.stream(handle)?.destroyed = true;
        self.changed(handle);
        Ok(())
    }

    pub(super) fn stream(&mut self, handle: StreamHandle) -> Status<&mut Stream> {
        self.streams.get_mut(&handle).filter(|stream| !stream.destroyed).ok_or(Code::InvalidResourceHandle)
    }

    pub(super) fn streams(&mut self) -> impl Iterator<Item = &mut Stream> {
        self.streams.values_mut()
    }

    pub(super) fn is_reached(&self, mark: Mark) -> bool {
        self.streams.get(&mark.stream).is_none_or(|stream| stream.completed >= mark.tasks)
    }

    /// The end of each stream that is busy and passes the test.
    fn ends(&self, test: impl Fn(StreamHandle, &Stream) -> bool) -> Vec<Mark> {
        if self.unfinished == 0 {
            return Vec::new();
        }
        let busy = self.streams.iter().filter(|&(&handle, it)| it.completed < it.submitted && test(handle, it));
        busy.map(|(&stream, it)| Mark { stream, tasks: it.submitted }).collect()
    }

    /// What new work in a stream must wait for. The legacy stream and the blocking streams wait for each other.
    pub(super) fn predecessors(&mut self, handle: StreamHandle) -> Status<Vec<Mark>> {
        let blocking = self.stream(handle)?.flags & NON_BLOCKING == 0;
        Ok(self.ends(|other, stream| {
            let implied = if handle == StreamHandle::LEGACY {
                stream.flags & NON_BLOCKING == 0
            } else {
                blocking && other == StreamHandle::LEGACY
            };
            other == handle || implied
        }))
    }

    fn complete(&mut self, handle: StreamHandle) {
        // A host function that forks comes back here in the child, which has forgotten the task.
        if let Some(stream) = self.streams.get_mut(&handle).filter(|stream| stream.completed < stream.submitted) {
            stream.completed += 1;
            self.unfinished -= 1;
            self.changed(handle);
        }
    }

    fn changed(&mut self, handle: StreamHandle) {
        if self.streams.get(&handle).is_some_and(|stream| stream.destroyed && stream.completed == stream.submitted) {
            self.streams.remove(&handle);
        }
        if self.sleepers != 0 {
            CHANGES.fetch_add(1, Ordering::Relaxed);
            sys::wake(&CHANGES, i32::MAX as u32);
        }
    }

    fn start_thread(&mut self, handle: StreamHandle) -> Status {
        if let Some(stream) = self.streams.get_mut(&handle).filter(|stream| !stream.has_thread) {
            sys::spawn("kcc-stream", move || serve(handle)).map_err(|_| Code::OperatingSystem)?;
            stream.has_thread = true;
        }
        Ok(())
    }

    fn enqueue(&mut self, handle: StreamHandle, task: Task) {
        if let Some(stream) = self.streams.get_mut(&handle) {
            let position = stream.tasks.partition_point(|earlier| earlier.number < task.number);
            stream.tasks.insert(position, task);
        }
        self.changed(handle);
    }
}

fn sleep(mut queues: Locked) -> Locked {
    queues.sleepers += 1;
    let seen = CHANGES.load(Ordering::Relaxed);
    drop(queues);
    sys::wait(&CHANGES, seen);
    let mut queues = lock();
    queues.sleepers = queues.sleepers.saturating_sub(1);
    queues
}

/// What a stream's own thread does.
fn serve(handle: StreamHandle) {
    IS_STREAM_THREAD.set(true);
    let mut queues = lock();
    while let Some(stream) = queues.streams.get(&handle) {
        let is_due =
            |task: &Task| task.number == stream.completed + 1 && task.after.iter().all(|&m| queues.is_reached(m));
        if !stream.tasks.front().is_some_and(is_due) {
            queues = sleep(queues);
            continue;
        }
        let task = queues.streams.get_mut(&handle).and_then(|stream| stream.tasks.pop_front());
        drop(queues);
        match task {
            Some(Task { work, backlog: Some(backlog), .. }) => work.finish(backlog),
            Some(Task { work, .. }) => _ = work.run(Patience::Endless),
            None => {}
        }
        queues = lock();
        queues.complete(handle);
    }
}

/// What became of submitted work.
pub(super) enum Submitted {
    Done,
    Queued(Mark),
    /// It is a node of a graph now.
    Captured,
}

pub(super) fn submit(stream: StreamHandle, work: Work) -> Status {
    submit_with(stream, work, None, |work| work).map(drop)
}

/// The work also waits for `extra`. If it cannot run at once, it goes through `defer`.
pub(super) fn submit_with(
    stream: StreamHandle,
    work: Work,
    extra: Option<Mark>,
    defer: impl FnOnce(Work) -> Work,
) -> Status<Submitted> {
    let handle = stream.resolve();
    let mut queues = lock();
    if let Some(capture) = &mut queues.stream(handle)?.capture {
        return capture.add(work.into()).map(|()| Submitted::Captured);
    }
    let mut after = queues.predecessors(handle)?;
    after.extend(extra.filter(|&mark| !queues.is_reached(mark)));
    let at_once = after.is_empty() && work.suits_caller();
    if !at_once {
        queues.start_thread(handle)?;
    }
    let stream = queues.stream(handle)?;
    stream.submitted += 1;
    let number = stream.submitted;
    queues.unfinished += 1;
    drop(queues);

    let task = if at_once {
        let mut backlog = work.run(Patience::Brief);
        if let Some(backlog) = backlog.take_if(|_| lock().start_thread(handle).is_err()) {
            work.finish(backlog);
        }
        if backlog.is_none() {
            lock().complete(handle);
            return Ok(Submitted::Done);
        }
        Task { number, work, backlog, after }
    } else {
        Task { number, work: defer(work), backlog: None, after }
    };
    lock().enqueue(handle, task);
    Ok(Submitted::Queued(Mark { stream: handle, tasks: number }))
}

/// Waits for the marks that `choose` picks, and then reports any kernel's failure.
pub(super) fn wait(choose: impl FnOnce(&mut Queues) -> Status<Vec<Mark>>) -> Status {
    let mut queues = lock();
    for mark in choose(&mut queues)? {
        while !queues.is_reached(mark) {
            // A host function that waits for the device would wait for itself.
            require(!IS_STREAM_THREAD.get(), Code::NotPermitted)?;
            queues = sleep(queues);
        }
    }
    error::notice_failure()
}

pub(super) fn wait_for_all() -> Status {
    wait(|queues| Ok(queues.ends(|_, _| true)))
}
