//! Turns what is submitted to streams into the nodes of a graph.

use std::collections::BTreeSet;
use std::ffi::c_int;

use super::{Action, GRAPHS, Graph, GraphHandle, insert, with_graph};
use crate::cudart::queue::{self, StreamHandle};
use crate::cudart::{Code, Out, Status, call, put, require, required, stream};

/// A stream's part in a capture.
#[derive(Clone)]
pub(in crate::cudart) struct Capture {
    graph: GraphHandle,
    /// The stream in which the capture began.
    origin: StreamHandle,
    /// The nodes that the stream's next node comes after.
    latest: BTreeSet<usize>,
}

impl Capture {
    pub(in crate::cudart) fn add(&mut self, action: Action) -> Status {
        with_graph(self.graph, |graph| {
            require(!graph.spoiled, Code::StreamCaptureInvalidated)?;
            self.latest = [graph.add(action, std::mem::take(&mut self.latest))?].into();
            Ok(())
        })
    }

    /// Makes the capture fail, and passes on the reason.
    pub(in crate::cudart) fn invalidate(&self, reason: Code) -> Code {
        GRAPHS.lock().entry(self.graph).and_modify(|graph| graph.spoiled = true);
        reason
    }
}

/// Adds a node if the stream is capturing, and says whether it is.
pub(in crate::cudart) fn capture(stream: StreamHandle, action: Action) -> Status<bool> {
    stream::inspect(stream, |stream| stream.capture.as_mut().map_or(Ok(false), |it| it.add(action).map(|()| true)))?
}

/// Makes a stream wait for an event that was recorded in a capture, which draws the stream into that capture.
pub(in crate::cudart) fn join_capture(stream: StreamHandle, source: Capture) -> Status {
    let stream = stream.resolve();
    let mut queues = queue::lock();
    let ongoing =
        queues.stream(source.origin).is_ok_and(|it| it.capture.as_ref().is_some_and(|it| it.graph == source.graph));
    require(ongoing, Code::CapturedEvent)?;
    match &mut queues.stream(stream)?.capture {
        _ if stream == StreamHandle::LEGACY => return Err(source.invalidate(Code::StreamCaptureImplicit)),
        Some(own) if own.graph != source.graph => return Err(own.invalidate(Code::StreamCaptureMerge)),
        Some(own) => own.latest.extend(source.latest),
        idle => *idle = Some(source),
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub(in crate::cudart) extern "C" fn cudaStreamBeginCapture(stream: StreamHandle, _mode: c_int) -> Code {
    call(|| {
        let origin = stream.resolve();
        require(origin != StreamHandle::LEGACY, Code::StreamCaptureUnsupported)?;
        stream::inspect(origin, |stream| {
            require(stream.capture.is_none(), Code::IllegalState)?;
            stream.capture = Some(Capture { graph: insert(Graph::default()), origin, latest: BTreeSet::new() });
            Ok(())
        })?
    })
}

#[unsafe(no_mangle)]
pub(in crate::cudart) extern "C" fn cudaStreamEndCapture(stream: StreamHandle, out: Out<GraphHandle>) -> Code {
    call(|| {
        let (stream, out) = (stream.resolve(), required(out)?.write(GraphHandle(0)));
        let mut queues = queue::lock();
        let Capture { graph: handle, origin, latest } =
            queues.stream(stream)?.capture.clone().ok_or(Code::IllegalState)?;
        require(origin == stream, Code::StreamCaptureUnmatched)?;
        for stream in queues.streams() {
            stream.capture.take_if(|capture| capture.graph == handle);
        }
        let outcome = with_graph(handle, |graph| {
            require(!graph.spoiled, Code::StreamCaptureInvalidated)?;
            // Every node must lead to the end of the origin stream.
            let joined: BTreeSet<_> = graph.edges().map(|(from, _)| from).chain(latest).collect();
            require(joined.len() == graph.nodes.len(), Code::StreamCaptureUnjoined)
        });
        outcome.map(|()| *out = handle).inspect_err(|_| _ = GRAPHS.lock().remove(&handle))
    })
}

#[unsafe(no_mangle)]
pub(in crate::cudart) extern "C" fn cudaStreamIsCapturing(stream: StreamHandle, status: Out<c_int>) -> Code {
    call(|| match stream::inspect(stream, |stream| stream.capture.as_ref().map(|capture| capture.graph))? {
        Some(graph) => put(status, with_graph(graph, |graph| Ok(1 + c_int::from(graph.spoiled)))?),
        None => put(status, 0),
    })
}

/// The mode is remembered, but every capture is as lenient as a relaxed one.
#[unsafe(no_mangle)]
extern "C" fn cudaThreadExchangeStreamCaptureMode(mode: Option<&mut c_int>) -> Code {
    thread_local! {
        static MODE: std::cell::Cell<c_int> = const { std::cell::Cell::new(0) };
    }
    call(|| required(mode).map(|mode| *mode = MODE.replace(*mode)))
}
