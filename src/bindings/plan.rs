//! An executable's plan, as plain objects and as text. `js/plan.ts` turns the lists of numbers in it into nodes.

use wasm_bindgen::prelude::*;

use super::{
    convert::{array, nodes, strings},
    handles::{Handle, get},
};
use crate::{
    Dispatch, Executable, Fault, Location, LoopNote, Node, OutlineEntry, Reason, Result, device::interop::js::object,
};

fn node(node: Option<&Node>) -> JsValue {
    node.map(|node| nodes(std::slice::from_ref(node))).unwrap_or_default()
}

/// An object with the node, the location's fields and these.
fn placed(owner: &Node, Location { file, line, column }: &Location, more: &[(&str, JsValue)]) -> JsValue {
    let place =
        [("node", node(Some(owner))), ("file", file.into()), ("line", (*line).into()), ("column", (*column).into())];
    object(&[&place, more].concat())
}

fn fault(fault: &Option<Fault>) -> JsValue {
    fault
        .as_ref()
        .map(|fault| placed(&fault.node, &fault.location, &[("code", (&fault.code).into())]))
        .unwrap_or_default()
}

fn reason(reason: &Reason) -> JsValue {
    object(&[
        ("kind", reason.kind.into()),
        ("node", node(reason.node.as_ref())),
        ("after", node(reason.after.as_ref())),
        ("buffer", reason.buffer.as_deref().into()),
        ("fault", fault(&reason.fault)),
        ("message", (&reason.message).into()),
        ("advice", reason.advice.as_deref().into()),
    ])
}

fn loop_note(note: &LoopNote) -> JsValue {
    let more =
        [("treatment", note.treatment.into()), ("fault", fault(&note.fault)), ("message", (&note.message).into())];
    placed(&note.node, &note.location, &more)
}

fn outline_entry(entry: &OutlineEntry) -> JsValue {
    let repeat = entry
        .repeat
        .as_ref()
        .map(|repeat| object(&[("node", node(Some(&repeat.node))), ("count", repeat.count.into())]));
    object(&[
        ("dispatches", array(&mut entry.dispatches.iter().map(|position| (*position).into()))),
        ("count", (entry.count as f64).into()),
        ("nodes", nodes(&entry.nodes)),
        ("zeroes", array(&mut entry.zeroes.iter().map(JsValue::from))),
        ("passes", strings(&entry.passes)),
        ("repeat", repeat.unwrap_or_default()),
        ("reasons", array(&mut entry.reasons.iter().map(reason))),
        ("loops", array(&mut entry.loops.iter().map(loop_note))),
    ])
}

fn dispatch(dispatch: &Dispatch) -> JsValue {
    object(&[
        ("nodes", nodes(&dispatch.nodes)),
        ("wgsl", (*dispatch.wgsl).into()),
        ("passes", strings(&dispatch.passes)),
        ("reasons", array(&mut dispatch.reasons.iter().map(reason))),
    ])
}

#[wasm_bindgen]
pub fn plan(executable: Handle) -> Result<JsValue> {
    let plan = get::<Executable>(executable)?.plan()?;
    Ok(object(&[
        ("dispatches", array(&mut plan.dispatches.iter().map(dispatch))),
        ("outline", array(&mut plan.outline.iter().map(outline_entry))),
        ("passes", strings(&plan.passes)),
        ("tuned", plan.tuned.into()),
        ("scratchBytes", (plan.scratch_bytes as f64).into()),
    ]))
}

#[wasm_bindgen]
pub fn explain(executable: Handle) -> Result<String> {
    get::<Executable>(executable)?.explain()
}
