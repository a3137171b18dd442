//! The function that a step on the host calls.

use std::rc::Rc;

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::{
    Argument, Buffer, Command, Result,
    device::{interop::HostObject, signal::LocalFuture},
    graph::{HostAction, HostTask},
    resource::{HostKey, SideTable},
};

thread_local!(static CALLEES: SideTable<HostKey, HostCallee> = SideTable::new());

pub type TaskFunction = Box<dyn Fn(Vec<Uint8Array>) -> LocalFuture<Result<Vec<Uint8Array>>>>;
/// It is given one command encoder, both as wgpu has it and as WebGPU does.
pub type EncodeFunction = Box<dyn Fn(&mut wgpu::CommandEncoder, &JsValue) -> Result>;

pub enum HostFunction {
    Task(TaskFunction),
    Encode(EncodeFunction),
}

pub struct HostCallee {
    function: HostFunction,
    /// The same for all commands with the same function of the user's.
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
        function: TaskFunction,
        id: u64,
        object: HostObject,
        reads: &[Buffer],
        writes: &[Buffer],
    ) -> Result<Command> {
        let action = HostAction::Call(Self { function: HostFunction::Task(function), id, object }.register());
        Command::host(HostTask { action, buffers: [reads, writes].concat(), reads: reads.len(), label: None })
    }

    pub fn encode(
        function: EncodeFunction,
        id: u64,
        object: HostObject,
        reads: &[Argument],
        writes: &[Argument],
    ) -> Result<Command> {
        let function = Self { function: HostFunction::Encode(function), id, object }.register();
        Command::encode(function, [reads, writes].concat(), reads.len())
    }

    pub fn function(&self) -> &HostFunction {
        &self.function
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn object(&self) -> JsValue {
        self.object.get()
    }
}
