//! Builds and inspects graphs node by node.

use std::ffi::{c_int, c_void};

use super::{Action, Graph, GraphHandle, NodeHandle, copy_of, with_graph};
use crate::Dim3;
use crate::cudart::copy::{self, Copy3D, Direction, Transfer};
use crate::cudart::event::{self, EventHandle};
use crate::cudart::kernel::{self, Args};
use crate::cudart::work::{HostFunction, Work};
use crate::cudart::{Code, Out, Status, allocation, call, list, put, require, required};
use crate::launch::Shape;
use crate::memory::{Extent, Kind, Window};

/// `cudaKernelNodeParams`
#[repr(C)]
struct KernelParams {
    stub: usize,
    grid: Dim3,
    block: Dim3,
    shared_bytes: u32,
    args: Args,
    extra: *const c_void,
}

/// `cudaMemsetParams`
#[repr(C)]
struct FillParams {
    to: usize,
    pitch: usize,
    value: u32,
    element_size: u32,
    width: usize,
    height: usize,
}

/// `cudaHostNodeParams`
#[repr(C)]
struct HostParams {
    function: Option<HostFunction>,
    data: usize,
}

/// `cudaMemAllocNodeParams`
#[repr(C)]
struct AllocationParams {
    pool_and_access: [usize; 13],
    size: usize,
    start: usize,
}

fn launch(params: Option<&KernelParams>) -> Status<Action> {
    let &KernelParams { stub, grid, block, shared_bytes, args, extra } = required(params)?;
    require(extra.is_null(), Code::NotSupported)?;
    // SAFETY: CUDA's contract for the structure.
    let grid = unsafe { kernel::prepare(stub, Shape { grid, block, shared_bytes: shared_bytes as usize }, args) }?;
    Ok(Work::Launch(grid).into())
}

fn fill(params: Option<&FillParams>) -> Status<Action> {
    let &FillParams { to, pitch, value, element_size, width, height } = required(params)?;
    require(matches!(element_size, 1 | 2 | 4), Code::InvalidValue)?;
    let pattern = std::array::from_fn(|byte| value.to_le_bytes()[byte % element_size as usize]);
    let extent = Extent::flat(width.saturating_mul(element_size as usize), height);
    copy::fill_work(Window::flat(to, pitch), pattern, extent).map(Action::Work)
}

/// Defines the functions that add a node. Each body gives the node's action.
macro_rules! adders {
    ($($adder:ident($($name:ident: $type:ty),*) $action:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $adder(
            node: Out<NodeHandle>,
            graph: GraphHandle,
            after: *const NodeHandle,
            after_count: usize,
            $($name: $type),*
        ) -> Code {
            // SAFETY: CUDA's contract.
            call(|| add(node, graph, unsafe { list(after, after_count) }?, $action))
        }
    )*};
}

fn add(node: Out<NodeHandle>, handle: GraphHandle, after: &[NodeHandle], action: Action) -> Status {
    with_graph(handle, |graph| {
        let after = after.iter().map(|node| node.index_in(handle, graph.nodes.len())).collect::<Status<_>>()?;
        put(Some(required(node)?), NodeHandle::new(handle, graph.add(action, after)?))
    })
}

adders! {
    cudaGraphAddEmptyNode() { Work::Nothing.into() }
    cudaGraphAddKernelNode(params: Option<&KernelParams>) { launch(params)? }
    cudaGraphAddMemsetNode(params: Option<&FillParams>) { fill(params)? }
    cudaGraphAddMemcpyNode(copy: Option<&Copy3D>) { Transfer::cubic(required(copy)?)?.work.into() }
    cudaGraphAddMemcpyNode1D(to: usize, from: usize, size: usize, direction: Direction) {
        Transfer::linear(to, from, size, direction)?.work.into()
    }
    cudaGraphAddHostNode(params: Option<&HostParams>) {
        let &HostParams { function, data } = required(params)?;
        Work::Call(required(function)?, data).into()
    }
    cudaGraphAddChildGraphNode(child: GraphHandle) { Action::Child(copy_of(child)?.in_order()?) }
    cudaGraphAddEventRecordNode(event: EventHandle) { event::check(event).map(|()| Action::Record(event))? }
    cudaGraphAddEventWaitNode(event: EventHandle) { event::check(event).map(|()| Action::Wait(event))? }
    cudaGraphAddMemAllocNode(params: Option<&mut AllocationParams>) {
        let params = required(params)?;
        params.start = allocation::allocate(params.size, Kind::Graph, 0)?;
        Action::Allocate
    }
    cudaGraphAddMemFreeNode(start: usize) {
        require(allocation::starts(start, &[Kind::Graph]), Code::InvalidValue)?;
        Work::Free(start).into()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphAddDependencies(
    handle: GraphHandle,
    from: *const NodeHandle,
    to: *const NodeHandle,
    count: usize,
) -> Code {
    call(|| {
        // SAFETY: CUDA's contract.
        let (from, to) = unsafe { (list(from, count)?, list(to, count)?) };
        with_graph(handle, |graph| {
            from.iter().zip(to).try_for_each(|(from, to)| {
                let (from, to) = (from.index_in(handle, graph.nodes.len())?, to.index_in(handle, graph.nodes.len())?);
                require(from != to && graph.nodes[to].after.insert(from), Code::InvalidValue)
            })
        })
    })
}

/// Answers a query for lists of nodes in CUDA's way: without arrays, only the count is wanted; with them, `count` says
/// how much room there is, and the unused entries are cleared.
unsafe fn answer<const N: usize>(
    handle: GraphHandle,
    arrays: [*mut NodeHandle; N],
    count: Option<&mut usize>,
    rows: impl FnOnce(&Graph) -> Vec<[usize; N]>,
) -> Status {
    let (count, rows) = (required(count)?, with_graph(handle, |graph| Ok(rows(graph)))?);
    let room = if arrays.iter().any(|array| array.is_null()) { None } else { Some(*count) };
    for position in 0..room.unwrap_or(0) {
        for (column, array) in arrays.iter().enumerate() {
            let node = rows.get(position).map_or(NodeHandle(0), |row| NodeHandle::new(handle, row[column]));
            // SAFETY: the caller promises room for `count` handles.
            unsafe { array.add(position).write(node) };
        }
    }
    *count = rows.len().min(room.unwrap_or(usize::MAX));
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphGetNodes(graph: GraphHandle, nodes: *mut NodeHandle, count: Option<&mut usize>) -> Code {
    // SAFETY: CUDA's contract.
    call(|| unsafe { answer(graph, [nodes], count, |graph| (0..graph.nodes.len()).map(|index| [index]).collect()) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphGetRootNodes(
    graph: GraphHandle,
    out: *mut NodeHandle,
    count: Option<&mut usize>,
) -> Code {
    let roots = |graph: &Graph| {
        (0..graph.nodes.len()).filter(|&index| graph.nodes[index].after.is_empty()).map(|index| [index]).collect()
    };
    // SAFETY: CUDA's contract.
    call(|| unsafe { answer(graph, [out], count, roots) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudaGraphGetEdges(
    graph: GraphHandle,
    from: *mut NodeHandle,
    to: *mut NodeHandle,
    count: Option<&mut usize>,
) -> Code {
    // SAFETY: CUDA's contract.
    call(|| unsafe { answer(graph, [from, to], count, |graph| graph.edges().map(Into::into).collect()) })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphNodeGetType(node: NodeHandle, out: Out<c_int>) -> Code {
    call(|| {
        with_graph(node.graph(), |graph| {
            put(out, graph.nodes[node.index_in(node.graph(), graph.nodes.len())?].action.node_type())
        })
    })
}

/// Gives a node of `graph`, or of the graph that it is an instance of, a new action of the same type.
fn replace(handle: GraphHandle, node: NodeHandle, action: Action) -> Status {
    with_graph(handle, |graph| {
        let source = graph.instance.as_ref().map(|&(source, _)| source);
        let index = node.index_in(source.unwrap_or(handle), graph.nodes.len())?;
        require(graph.nodes[index].action.node_type() == action.node_type(), Code::InvalidValue)?;
        graph.nodes[index].action = action;
        source.map_or(Ok(()), |source| graph.instantiate(source))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphKernelNodeSetParams(node: NodeHandle, params: Option<&KernelParams>) -> Code {
    call(|| replace(node.graph(), node, launch(params)?))
}

#[unsafe(no_mangle)]
extern "C" fn cudaGraphExecKernelNodeSetParams(
    exec: GraphHandle,
    node: NodeHandle,
    params: Option<&KernelParams>,
) -> Code {
    call(|| replace(exec, node, launch(params)?))
}
