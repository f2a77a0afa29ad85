//! Events.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::graph::{self, Capture};
use super::queue::{self, Mark, StreamHandle, Submitted};
use super::work::Work;
use super::{Code, Out, Status, call, error, new_handle, put, require, stream};
use crate::sys::fork::Global;

const DISABLE_TIMING: u32 = 2;
const ALL_FLAGS: u32 = 7;
/// `cudaEventRecordExternal` and `cudaEventWaitExternal`: in a capture, make a node rather than a dependency.
const EXTERNAL: u32 = 1;

/// `cudaEvent_t`
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct EventHandle(usize);

#[derive(Clone)]
struct Event {
    flags: u32,
    latest: Record,
}

#[derive(Clone)]
enum Record {
    Never,
    /// `mark` is `None` if the stream was idle.
    InStream {
        mark: Option<Mark>,
        time: Arc<OnceLock<Instant>>,
    },
    InCapture(Capture),
}

static EVENTS: Global<BTreeMap<EventHandle, Event>> = Global::new(BTreeMap::new());

fn get(event: EventHandle) -> Status<Event> {
    EVENTS.lock().get(&event).cloned().ok_or(Code::InvalidResourceHandle)
}

pub(super) fn check(event: EventHandle) -> Status {
    get(event).map(drop)
}

/// The place that the event stands for, unless that is known to be reached.
fn mark(event: EventHandle) -> Status<Option<Mark>> {
    match get(event)?.latest {
        Record::Never => Ok(None),
        Record::InStream { mark, .. } => Ok(mark),
        Record::InCapture(_) => Err(Code::CapturedEvent),
    }
}

pub(super) fn record(event: EventHandle, stream: StreamHandle, flags: u32) -> Status {
    check(event)?;
    let latest = match stream::inspect(stream, |stream| stream.capture.clone())? {
        Some(_) if flags & EXTERNAL != 0 => return graph::capture(stream, graph::Action::Record(event)).map(drop),
        Some(capture) => Record::InCapture(capture),
        None => {
            let time = Arc::new(OnceLock::new());
            match queue::submit_with(stream, Work::Stamp(Arc::clone(&time)), None, |work| work)? {
                Submitted::Queued(mark) => Record::InStream { mark: Some(mark), time },
                _ => Record::InStream { mark: None, time },
            }
        }
    };
    EVENTS.lock().entry(event).and_modify(|event| event.latest = latest);
    Ok(())
}

pub(super) fn wait(stream: StreamHandle, event: EventHandle, flags: u32) -> Status {
    let latest = get(event)?.latest;
    if flags & EXTERNAL != 0 && graph::capture(stream, graph::Action::Wait(event))? {
        return Ok(());
    }
    match (latest, stream::inspect(stream, |stream| stream.capture.clone())?) {
        (Record::Never, _) => Ok(()),
        (Record::InCapture(source), _) => graph::join_capture(stream, source),
        (Record::InStream { .. }, Some(capture)) => Err(capture.invalidate(Code::StreamCaptureIsolation)),
        (Record::InStream { mark, .. }, None) => queue::submit_with(stream, Work::Nothing, mark, |work| work).map(drop),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventCreate(event: Out<EventHandle>) -> Code {
    cudaEventCreateWithFlags(event, 0)
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventCreateWithFlags(event: Out<EventHandle>, flags: u32) -> Code {
    call(|| {
        require(flags & !ALL_FLAGS == 0, Code::InvalidValue)?;
        let handle = EventHandle(new_handle());
        put(event, handle)?;
        EVENTS.lock().insert(handle, Event { flags, latest: Record::Never });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventDestroy(event: EventHandle) -> Code {
    call(|| require(EVENTS.lock().remove(&event).is_some(), Code::InvalidResourceHandle))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaEventRecord(event: EventHandle, stream: StreamHandle) -> Code {
    call(|| record(event, stream, 0))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaEventRecordWithFlags(event: EventHandle, stream: StreamHandle, flags: u32) -> Code {
    call(|| record(event, stream, flags))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaStreamWaitEvent(stream: StreamHandle, event: EventHandle, flags: u32) -> Code {
    call(|| wait(stream, event, flags))
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventQuery(event: EventHandle) -> Code {
    call(|| {
        require(mark(event)?.is_none_or(|mark| queue::lock().is_reached(mark)), Code::NotReady)?;
        error::notice_failure()
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventSynchronize(event: EventHandle) -> Code {
    call(|| mark(event).and_then(|mark| queue::wait(|_| Ok(Vec::from_iter(mark)))))
}

#[unsafe(no_mangle)]
extern "C" fn cudaEventElapsedTime(milliseconds: Out<f32>, start: EventHandle, end: EventHandle) -> Code {
    let time = |event| match get(event)? {
        Event { flags, latest: Record::InStream { time, .. } } if flags & DISABLE_TIMING == 0 => {
            Ok(time.get().copied())
        }
        _ => Err(Code::InvalidResourceHandle),
    };
    call(|| {
        let (start, end) = time(start)?.zip(time(end)?).ok_or(Code::NotReady)?;
        // One of the two differences saturates to zero.
        put(milliseconds, (((end - start).as_secs_f64() - (start - end).as_secs_f64()) * 1e3) as f32)
    })
}
