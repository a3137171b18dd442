//! The recipes that tuning has found, by graph, and their form as JSON.
//!
//! Nothing that is read back is trusted. What does not parse is skipped, and the planner grants only what is legal.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, JSON};
use wasm_bindgen::prelude::*;

use crate::{
    device::interop::js::{get, object},
    kernel::Instance,
    plan::{Passes, Recipe, Request, Topic},
    resource::Target,
    task::{Script, Step},
    tuning::Preset,
    util::{Map, hash_of},
};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const GRAPHS_KEPT: usize = 1024;
const MOST_REQUESTS: usize = 1024;

const PRESET_NAMES: [(Preset, &str); 4] = [
    (Preset::LargeGpu, "large-gpu"),
    (Preset::SmallGpu, "small-gpu"),
    (Preset::Software, "software"),
    (Preset::AsWritten, "as-written"),
];

struct Entry {
    graph: u32,
    recipe: Rc<Recipe>,
}

pub struct Recipes {
    device: String,
    /// The oldest first.
    entries: RefCell<Vec<Entry>>,
}

impl Recipes {
    pub fn new(Target { info, limits, .. }: &Target) -> Self {
        let traits = hash_of(&(info.software, info.subgroups, limits.group_size, limits.local_memory_bytes)) as u32;
        let device = format!("{}/{}/{}/{traits}", info.vendor, info.architecture, info.description);
        Self { device, entries: RefCell::default() }
    }

    pub fn find(&self, script: &Script) -> Option<Rc<Recipe>> {
        let entries = self.entries.borrow();
        if entries.is_empty() {
            return None;
        }
        let graph = fingerprint(script);
        entries.iter().find(|entry| entry.graph == graph).map(|entry| entry.recipe.clone())
    }

    pub fn keep(&self, script: &Script, recipe: Rc<Recipe>) {
        self.add(Entry { graph: fingerprint(script), recipe });
    }

    fn add(&self, entry: Entry) {
        let mut entries = self.entries.borrow_mut();
        entries.retain(|known| known.graph != entry.graph);
        if entries.len() == GRAPHS_KEPT {
            entries.remove(0);
        }
        entries.push(entry);
    }

    pub fn to_json(&self) -> String {
        let graphs: Array = self.entries.borrow().iter().map(Entry::write).collect();
        let all = object(&[("release", RELEASE.into()), ("device", (&self.device).into()), ("graphs", graphs.into())]);
        JSON::stringify(&all).map(String::from).unwrap_or_default()
    }

    pub fn add_json(&self, json: &str) {
        let all = JSON::parse(json.trim_start_matches('\u{feff}')).unwrap_or_default();
        if get(&all, "release") == RELEASE && get(&all, "device") == *self.device {
            list(&all, "graphs").iter().filter_map(|graph| Entry::read(&graph)).for_each(|entry| self.add(entry));
        }
    }
}

impl Entry {
    fn write(&self) -> JsValue {
        let Recipe { preset, without, requests } = &*self.recipe;
        let preset = PRESET_NAMES.iter().find(|(known, _)| Some(*known) == *preset).map(|(_, name)| *name);
        let choice = |Request { topic, candidate }: &Request| {
            object(&[
                ("step", topic.step.into()),
                ("operand", topic.operand.into()),
                ("decision", (&topic.kind).into()),
                ("candidate", (*candidate).into()),
            ])
        };
        object(&[
            ("graph", self.graph.into()),
            ("preset", preset.into()),
            ("without", without.names().into_iter().map(JsValue::from).collect::<Array>().into()),
            ("choices", requests.iter().map(choice).collect::<Array>().into()),
        ])
    }

    fn read(stored: &JsValue) -> Option<Self> {
        let request = |choice: JsValue| {
            let operand = number(&choice, "operand").map(|operand| operand as usize);
            let topic = Topic { step: number(&choice, "step")?, operand, kind: get(&choice, "decision").as_string()? };
            Some(Request { topic, candidate: number(&choice, "candidate")? as usize })
        };
        let recipe = Recipe {
            preset: PRESET_NAMES.iter().find(|(_, name)| get(stored, "preset") == *name).map(|(preset, _)| *preset),
            without: Passes::named(&|name| list(stored, "without").includes(&name.into(), 0)),
            requests: list(stored, "choices").iter().take(MOST_REQUESTS).filter_map(request).collect(),
        };
        Some(Self { graph: number(stored, "graph")?, recipe: Rc::new(recipe) })
    }
}

fn list(from: &JsValue, name: &str) -> Array {
    get(from, name).dyn_into().unwrap_or_default()
}

fn number(from: &JsValue, name: &str) -> Option<u32> {
    get(from, name).as_f64().map(|number| number as u32)
}

/// The same in every page for the same kernels, ranges and sizes of buffers. A script's own hash goes by addresses.
fn fingerprint(script: &Script) -> u32 {
    let mut kernels = Map::<*const Instance, u64>::default();
    let of_step = |step: &Step| match step {
        Step::Task(task) => {
            let kernel = kernels.entry(Rc::as_ptr(&task.instance.0)).or_insert_with(|| task.instance.fingerprint());
            hash_of(&(*kernel, task.range, &task.analysis.shapes))
        }
        other => hash_of(other),
    };
    hash_of(&script.steps.iter().map(of_step).collect::<Vec<u64>>()) as u32
}
