//! Graphs. Launching one submits its nodes to the stream one after another, in an order that respects their edges.

mod capture;
mod nodes;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::sync::Arc;

use super::event::{self, EventHandle};
use super::queue::{self, StreamHandle};
use super::work::Work;
use super::{Code, Out, Status, call, new_handle, put, put_if_asked, require, required, stream};
use crate::sys::fork::Global;
pub(super) use capture::{
    Capture, capture, cudaStreamBeginCapture, cudaStreamEndCapture, cudaStreamIsCapturing, join_capture,
};

/// `cudaGraph_t`, and also `cudaGraphExec_t`: an executable graph is a copy that has been put in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct GraphHandle(usize);

/// `cudaGraphNode_t`: the graph's handle above the node's index.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct NodeHandle(usize);

const INDEX_BITS: u32 = 28;

impl NodeHandle {
    fn new(graph: GraphHandle, index: usize) -> NodeHandle {
        NodeHandle(graph.0 << INDEX_BITS | index)
    }

    fn graph(self) -> GraphHandle {
        GraphHandle(self.0 >> INDEX_BITS)
    }

    /// Fails unless the node belongs to `graph`, which has `count` nodes.
    fn index_in(self, graph: GraphHandle, count: usize) -> Status<usize> {
        required(Some(self.0 % (1 << INDEX_BITS)).filter(|&index| self.graph() == graph && index < count))
    }
}

#[derive(Clone)]
pub(super) enum Action {
    Work(Work),
    Record(EventHandle),
    Wait(EventHandle),
    /// The memory was allocated when the node was made, and stays allocated.
    Allocate,
    /// The actions of a child graph, in order.
    Child(Arc<[Action]>),
}

impl From<Work> for Action {
    fn from(work: Work) -> Action {
        Action::Work(work)
    }
}

impl Action {
    fn submit(&self, stream: StreamHandle) -> Status {
        match self {
            Action::Work(work) => queue::submit(stream, work.clone()),
            Action::Record(event) => event::record(*event, stream, 0),
            Action::Wait(event) => event::wait(stream, *event, 0),
            Action::Allocate => Ok(()),
            Action::Child(actions) => actions.iter().try_for_each(|action| action.submit(stream)),
        }
    }

    /// The `cudaGraphNodeType`.
    fn node_type(&self) -> c_int {
        match self {
            Action::Work(Work::Launch(_)) => 0,
            Action::Work(Work::Copy { .. } | Work::Upload { .. }) => 1,
            Action::Work(Work::Fill { .. }) => 2,
            Action::Work(Work::Call(..) | Work::Callback(..)) => 3,
            Action::Child(_) => 4,
            Action::Work(Work::Nothing | Work::Stamp(_)) => 5,
            Action::Wait(_) => 6,
            Action::Record(_) => 7,
            Action::Allocate => 10,
            Action::Work(Work::Free(_)) => 11,
        }
    }
}

#[derive(Clone)]
struct Node {
    action: Action,
    after: BTreeSet<usize>,
}

#[derive(Clone, Default)]
struct Graph {
    nodes: Vec<Node>,
    /// For an executable graph, the one that it was made from, and its actions in order.
    instance: Option<(GraphHandle, Arc<[Action]>)>,
    /// Set when something goes wrong while it is being captured.
    spoiled: bool,
}

static GRAPHS: Global<BTreeMap<GraphHandle, Graph>> = Global::new(BTreeMap::new());

fn insert(graph: Graph) -> GraphHandle {
    let handle = GraphHandle(new_handle());
    GRAPHS.lock().insert(handle, graph);
    handle
}

fn with_graph<T>(handle: GraphHandle, visit: impl FnOnce(&mut Graph) -> Status<T>) -> Status<T> {
    visit(required(GRAPHS.lock().get_mut(&handle))?)
}

impl Graph {
    fn add(&mut self, action: Action, after: BTreeSet<usize>) -> Status<usize> {
        require(self.nodes.len() < 1 << INDEX_BITS, Code::MemoryAllocation)?;
        self.nodes.push(Node { action, after });
        Ok(self.nodes.len() - 1)
    }

    /// Each edge, as the indices of the earlier and the later node.
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.nodes.iter().enumerate().flat_map(|(to, node)| node.after.iter().map(move |&from| (from, to)))
    }

    /// Fails if the edges form a cycle.
    fn in_order(&self) -> Status<Arc<[Action]>> {
        let mut successors = vec![Vec::new(); self.nodes.len()];
        self.edges().for_each(|(from, to)| successors[from].push(to));
        let mut waits: Vec<_> = self.nodes.iter().map(|node| node.after.len()).collect();
        let mut ready: BTreeSet<_> = (0..waits.len()).filter(|&index| waits[index] == 0).collect();
        let mut actions = Vec::new();
        while let Some(index) = ready.pop_first() {
            actions.push(self.nodes[index].action.clone());
            for &next in &successors[index] {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then_some(next));
            }
        }
        require(actions.len() == self.nodes.len(), Code::InvalidValue).map(|()| actions.into())
    }

    /// Makes this an executable graph, or brings one up to date with its nodes.
    fn instantiate(&mut self, source: GraphHandle) -> Status {
        self.in_order().map(|actions| self.instance = Some((source, actions)))
    }
}

fn copy_of(handle: GraphHandle) -> Status<Graph> {
    with_graph(handle, |graph| Ok(graph.clone()))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphCreate(graph: Out<GraphHandle>, flags: u32) -> Code {
    call(|| put(Some(required(graph.filter(|_| flags == 0))?), insert(Graph::default())))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphClone(clone: Out<GraphHandle>, graph: GraphHandle) -> Code {
    call(|| put(Some(required(clone)?), insert(copy_of(graph)?)))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphDestroy(graph: GraphHandle) -> Code {
    call(|| required(GRAPHS.lock().remove(&graph)).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecDestroy(exec: GraphHandle) -> Code {
    cudaGraphDestroy(exec)
}

/// Before CUDA 12 this had three more parameters, for errors. They go unread, as the flags do.
#[unsafe(no_mangle)]
extern "C" fn cudaGraphInstantiate(exec: Out<GraphHandle>, source: GraphHandle, _flags: u64) -> Code {
    call(|| {
        let mut graph = copy_of(source)?;
        graph.instantiate(source)?;
        put(Some(required(exec)?), insert(graph))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphInstantiateWithFlags(exec: Out<GraphHandle>, source: GraphHandle, flags: u64) -> Code {
    cudaGraphInstantiate(exec, source, flags)
}

/// `cudaGraphExecUpdateResultInfo`
#[repr(C)]
struct UpdateResult {
    result: c_int,
    nodes: [usize; 2],
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecUpdate(exec: GraphHandle, source: GraphHandle, info: Out<UpdateResult>) -> Code {
    const TOPOLOGY_CHANGED: c_int = 2;
    const NODE_TYPE_CHANGED: c_int = 3;
    call(|| {
        let new = copy_of(source)?;
        with_graph(exec, |old| {
            let (origin, _) = *required(old.instance.as_ref())?;
            let result = if old.nodes.len() != new.nodes.len() || !old.edges().eq(new.edges()) {
                TOPOLOGY_CHANGED
            } else if old.nodes.iter().zip(&new.nodes).any(|(a, b)| a.action.node_type() != b.action.node_type()) {
                NODE_TYPE_CHANGED
            } else {
                0
            };
            put_if_asked(info, UpdateResult { result, nodes: [0; 2] });
            require(result == 0, Code::GraphExecUpdateFailure)?;
            old.nodes = new.nodes;
            old.instantiate(origin)
        })
    })
}

fn actions_of(exec: GraphHandle) -> Status<Arc<[Action]>> {
    with_graph(exec, |graph| required(graph.instance.clone())).map(|(_, actions)| actions)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaGraphUpload(exec: GraphHandle, stream: StreamHandle) -> Code {
    call(|| actions_of(exec).and_then(|_| stream::inspect(stream, |_| ())))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn cudaGraphLaunch(exec: GraphHandle, stream: StreamHandle) -> Code {
    call(|| Action::Child(actions_of(exec)?).submit(stream))
}

/// The memory of graphs is kept until the device is reset.
#[unsafe(no_mangle)]
extern "C" fn cudaDeviceGraphMemTrim(device: c_int) -> Code {
    call(|| super::device::check_device(device))
}
