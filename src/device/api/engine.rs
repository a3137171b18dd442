//! The parts of one runtime, put together.
//!
//! The runtime's `Home` owns them, and buffers own the home. So a part holds a buffer only for as long as work needs it.

use std::{cell::RefCell, rc::Rc};

use crate::{
    Graph,
    device::{
        gpu::Gpu,
        memory::Memory,
        submit::{Batcher, Binder, Eager, HostSync, Journal, Queue},
        tune::Recipes,
    },
    resource::{Home, SideTable},
};

thread_local!(static ENGINES: SideTable<Home, Engine> = SideTable::new());

pub(super) struct Engine {
    pub gpu: Rc<Gpu>,
    pub memory: Rc<Memory>,
    pub binder: Rc<Binder>,
    pub batcher: Rc<Batcher>,
    pub queue: Rc<Queue>,
    pub host_sync: Rc<HostSync>,
    pub eager: Eager,
    pub recipes: Recipes,
    /// The graph that takes submitted commands in the queue's place.
    pub recording: RefCell<Option<Graph>>,
}

impl Engine {
    /// Makes an engine, and gives the home that owns it.
    pub fn start(gpu: Gpu) -> Home {
        let target = gpu.target().clone();
        let gpu = Rc::new(gpu);
        let memory = Rc::new(Memory::new(gpu.clone()));
        let journal = Rc::new(Journal::new(gpu.clone(), memory.clone()));
        let batcher = Rc::new(Batcher::new(gpu.clone(), memory.clone(), journal.clone()));
        let binder = Rc::new(Binder::new(gpu.clone(), memory.clone(), batcher.table_ring().clone()));
        let queue = Queue::new(gpu.clone(), memory.clone(), binder.clone(), batcher.clone(), journal.clone());
        let host_sync = Rc::new(HostSync::new(binder.clone(), batcher.clone(), journal, queue.clone()));
        let eager = Eager::new(binder.clone(), host_sync.clone(), queue.clone());
        let engine = Rc::new(Self {
            gpu,
            memory,
            binder,
            batcher,
            queue,
            host_sync,
            eager,
            recipes: Recipes::new(&target),
            recording: RefCell::default(),
        });
        Home { target, state: Some(ENGINES.with(|table| table.insert(engine))) }
    }

    pub fn all() -> Vec<Rc<Self>> {
        ENGINES.with(SideTable::values)
    }

    pub fn of(home: &Home) -> Rc<Self> {
        let key = home.state.as_ref().expect("only native tests make a runtime with no device");
        ENGINES.with(|table| table.get(key))
    }
}

/// A remembered command keeps its buffers alive, and so must go when JavaScript lets any object go.
#[cfg(feature = "bindings")]
pub fn forget_eager_commands() {
    Engine::all().iter().for_each(|engine| engine.eager.forget_commands());
}
