//! What a step on the host works with: a function to call, or a canvas to draw on.

use std::rc::Rc;

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::{
    Buffer, Code, Command, Result,
    device::{
        interop::{js, webgpu_context},
        signal::LocalFuture,
    },
    graph::HostTask,
    ops::Callee,
    resource::{HostKey, SideTable},
};

thread_local!(static CALLEES: SideTable<HostKey, HostCallee> = SideTable::new());

/// A task or a canvas of JavaScript's.
#[derive(Clone)]
pub enum HostObject {
    Strong(JsValue),
    /// A `WeakRef`. JavaScript's functions and canvases may refer to the graph that holds them, and the collector cannot
    /// see a cycle that passes through wasm. So the package's own objects keep them alive, and so does each run.
    #[cfg_attr(not(feature = "bindings"), expect(dead_code))]
    Weak(JsValue),
}

impl HostObject {
    pub fn get(&self) -> JsValue {
        match self {
            HostObject::Strong(object) => object.clone(),
            HostObject::Weak(reference) => js::call(reference, "deref", &[], Code::HostTask).unwrap_or_default(),
        }
    }
}

pub type HostFunction = Box<dyn Fn(Vec<Uint8Array>) -> LocalFuture<Result<Vec<Uint8Array>>>>;

pub struct HostCallee {
    /// With none, the object is a canvas.
    function: Option<HostFunction>,
    /// The same for all host tasks with the same function of the user's.
    id: u64,
    object: HostObject,
}

impl HostCallee {
    fn register(self) -> Rc<HostKey> {
        Rc::new(HostKey(CALLEES.with(|table| table.insert(Rc::new(self)))))
    }

    pub fn of(key: &HostKey) -> Rc<Self> {
        CALLEES.with(|table| table.get(&key.0))
    }

    pub fn task(
        function: HostFunction,
        id: u64,
        object: HostObject,
        reads: &[Buffer],
        writes: &[Buffer],
    ) -> Result<Command> {
        let function = Self { function: Some(function), id, object }.register();
        Command::host(HostTask { function, buffers: [reads, writes].concat(), reads: reads.len(), label: None })
    }

    pub(crate) fn canvas(object: HostObject) -> Result<Callee> {
        webgpu_context(&object.get())?;
        Ok(Callee::Show(Self { function: None, id: 0, object }.register()))
    }

    pub fn function(&self) -> Option<&HostFunction> {
        self.function.as_ref()
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn object(&self) -> JsValue {
        self.object.get()
    }
}
