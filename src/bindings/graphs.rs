//! Graphs, nodes and executables. A node crosses as its graph's handle and its index.

use js_sys::{Array, Promise, Set};
use wasm_bindgen::prelude::*;

use super::{
    convert::{array, nodes, promise},
    handles::{Handle, get, register},
    tags::Listing,
    wire::Wire,
};
use crate::{
    Executable, Graph, Node, Optimize, Param, Result, Runtime, Timing,
    device::{HostCallee, TextureSource, interop::js::object},
    graph::{HostAction, HostTask, Operation, Snapshot, Snapshotter},
    ops::Callee,
};

fn node(graph: Handle, index: u32) -> Result<Node> {
    Ok(get::<Graph>(graph)?.node(index))
}

/// A new graph of the runtime, or a copy of a graph, as its id and its handle.
#[wasm_bindgen]
pub fn graph(source: Handle) -> Result<Vec<f64>> {
    let graph = match get::<Graph>(source) {
        Ok(graph) => graph.duplicate(),
        Err(_) => get::<Runtime>(source).and_then(|runtime| runtime.check().map(|()| runtime.graph()))?,
    };
    Ok(vec![graph.0.id as f64, register(graph)])
}

#[wasm_bindgen]
pub fn add(graph: Handle, command: &[f64], attachments: Option<Array>, after: Option<Vec<f64>>) -> Result<u32> {
    let after = after
        .unwrap_or_default()
        .chunks_exact(2)
        .map(|pair| node(pair[0], pair[1] as u32))
        .collect::<Result<Vec<_>>>()?;
    Ok(get::<Graph>(graph)?.add_after(Wire::new(command, attachments.as_ref()).command()?, &after)?.index)
}

#[wasm_bindgen]
pub fn add_edge(graph: Handle, from_graph: Handle, from: u32, to_graph: Handle, to: u32) -> Result {
    get::<Graph>(graph)?.add_edge(&node(from_graph, from)?, &node(to_graph, to)?)
}

#[wasm_bindgen]
pub fn set_recording(graph: Handle, begins: bool) -> Result {
    let graph = get::<Graph>(graph)?;
    if begins { graph.begin_recording() } else { graph.end_recording() }
}

/// `index` is that of the node whose predecessors or successors are asked for.
#[wasm_bindgen]
pub fn list_nodes(graph: Handle, which: Listing, index: u32) -> Result<JsValue> {
    let graph = get::<Graph>(graph)?;
    Ok(nodes(&match which {
        Listing::Nodes => graph.nodes(),
        Listing::Roots => graph.roots(),
        Listing::Leaves => graph.leaves(),
        Listing::Predecessors => graph.node(index).predecessors(),
        Listing::Successors => graph.node(index).successors(),
    }))
}

#[wasm_bindgen]
pub fn describe_node(graph: Handle, index: u32) -> Result<JsValue> {
    let node = node(graph, index)?;
    Ok(object(&[("type", node.kind().into()), ("label", node.label().into())]))
}

#[wasm_bindgen]
pub fn to_dot(graph: Handle) -> Result<String> {
    Ok(get::<Graph>(graph)?.to_dot())
}

#[wasm_bindgen]
pub fn finalize(graph: Handle, level: usize) -> Result<Promise> {
    let executable = get::<Graph>(graph)?.finalize([Optimize::Off, Optimize::On, Optimize::Always][level]);
    Ok(promise(Box::pin(async { Ok(register(executable.await?).into()) })))
}

#[wasm_bindgen]
pub fn finalize_tuned(graph: Handle, milliseconds: u32) -> Result<Promise> {
    let executable = get::<Graph>(graph)?.finalize_tuned(std::time::Duration::from_millis(milliseconds.into()));
    Ok(promise(Box::pin(async { Ok(register(executable.await?).into()) })))
}

#[wasm_bindgen]
pub fn tuning(runtime: Handle) -> Result<String> {
    Ok(get::<crate::Runtime>(runtime)?.tuning())
}

#[wasm_bindgen]
pub fn add_tuning(runtime: Handle, json: &str) -> Result {
    get::<crate::Runtime>(runtime).map(|runtime| runtime.add_tuning(json))
}

fn add_attached(snapshot: &Snapshot, found: &Set) {
    for entry in &snapshot.entries {
        let attached = match &*entry.command.operation {
            Operation::Host(HostTask { action: HostAction::Call(function), .. })
            | Operation::Encode { function, .. } => Some(HostCallee::of(function).object()),
            Operation::Call { callee: Callee::Show(canvas), .. } => TextureSource::of(canvas).canvas(),
            _ => None,
        };
        attached.iter().for_each(|object| drop(found.add(object)));
        entry.bodies.iter().for_each(|body| add_attached(body, found));
    }
}

/// The functions and canvases that a graph or an executable needs, which JavaScript must keep alive.
#[wasm_bindgen]
pub fn attached(holder: Handle) -> Result<Set> {
    let snapshots = match get::<Graph>(holder) {
        Ok(graph) => vec![Snapshotter::default().graph(&graph)?],
        Err(_) => get::<Executable>(holder)?.replay().snapshots()?,
    };
    let found = Set::new(&JsValue::UNDEFINED);
    snapshots.iter().for_each(|snapshot| add_attached(snapshot, &found));
    Ok(found)
}

#[wasm_bindgen]
pub fn update(executable: Handle, graph: Handle) -> Result {
    get::<Executable>(executable)?.update(&*get(graph)?)
}

#[wasm_bindgen]
pub fn update_node(executable: Handle, graph: Handle, index: u32, changes: &[f64], enabled: Option<bool>) -> Result {
    get::<Executable>(executable)?.update_node(&node(graph, index)?, &Wire::plain(changes).changes()?, enabled)
}

#[wasm_bindgen]
pub fn set(executable: Handle, param: Handle, setting: &[f64]) -> Result {
    get::<Executable>(executable)?.set(&*get::<Param>(param)?, Wire::plain(setting).setting()?)
}

#[wasm_bindgen]
pub fn schedule(executable: Handle) -> Result<JsValue> {
    Ok(nodes(&get::<Executable>(executable)?.schedule()?))
}

#[wasm_bindgen]
pub fn profile(executable: Handle) -> Result<Promise> {
    let profile = get::<Executable>(executable)?.profile();
    Ok(promise(Box::pin(async {
        let profile = profile.await?;
        let timing = |timing: &Timing| {
            object(&[
                ("nodes", nodes(&timing.nodes)),
                ("milliseconds", timing.milliseconds.into()),
                ("passes", timing.passes.into()),
            ])
        };
        let dispatches = array(&mut profile.dispatches.iter().map(timing));
        Ok(object(&[
            ("dispatches", dispatches),
            ("timestamps", profile.timestamps.into()),
            ("resolution", profile.resolution.into()),
        ]))
    })))
}
