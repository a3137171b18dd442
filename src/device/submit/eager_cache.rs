//! The cache of eager commands: the bound plan of each, for when it comes again with other values.
//!
//! An entry keeps its buffers alive, and they their runtime. So one made for a launch goes at the end of the microtask,
//! since nothing tells when Rust drops a buffer. One that JavaScript spelled stays until JavaScript lets any object go.

use std::{
    cell::{Cell, RefCell},
    hash::{Hash, Hasher},
    rc::Rc,
};

use rustc_hash::FxHasher;

use super::bound_plan::BoundPlan;
#[cfg(feature = "bindings")]
use super::spelled::SpelledCommand;
use crate::{device::signal::spawn, ops::Launch, task::Operand, util::Cache};

const COMMANDS_KEPT: usize = 256;

enum Entry {
    Launch {
        launch: Box<Launch>,
        bound: Rc<BoundPlan>,
    },
    #[cfg(feature = "bindings")]
    Spelled(Rc<SpelledCommand>),
}

pub struct EagerCache {
    /// By a hash, so a hit must be compared with what was asked for.
    entries: RefCell<Cache<u64, Rc<Entry>>>,
    has_launches: Cell<bool>,
}

/// It takes in only what most often tells launches apart, as it is on the path of every eager command.
fn hash_launch(launch: &Launch) -> u64 {
    let mut hasher = FxHasher::default();
    launch.task.instance.hash(&mut hasher);
    launch.task.range.count().hash(&mut hasher);
    for operand in &launch.task.operands {
        if let Operand::View(view, _) | Operand::Target { view, .. } = operand {
            launch.allocations[view.allocation as usize].id.hash(&mut hasher);
            view.offset.hash(&mut hasher);
        }
    }
    launch.textures.iter().for_each(|texture| texture.id().hash(&mut hasher));
    hasher.finish()
}

fn is_same_but_for_values(a: &Launch, b: &Launch) -> bool {
    a.task == b.task
        && a.textures.iter().zip(&b.textures).all(|(a, b)| a.id() == b.id())
        && a.allocations.iter().zip(&b.allocations).all(|(a, b)| a.id == b.id)
}

impl EagerCache {
    pub fn new() -> Self {
        Self { entries: Cache::new(COMMANDS_KEPT).into(), has_launches: Cell::new(false) }
    }

    pub fn find_launch(&self, wanted: &Launch) -> Option<Rc<BoundPlan>> {
        match &*self.entries.borrow_mut().get(&hash_launch(wanted))? {
            Entry::Launch { launch, bound } if is_same_but_for_values(launch, wanted) && !bound.is_outdated() => {
                Some(bound.clone())
            }
            _ => None,
        }
    }

    pub fn add_launch(self: &Rc<Self>, launch: &Launch, bound: Rc<BoundPlan>) {
        self.entries
            .borrow_mut()
            .insert(hash_launch(launch), Rc::new(Entry::Launch { launch: Box::new(launch.clone()), bound }));
        if !self.has_launches.replace(true) {
            let cache = self.clone();
            spawn(Box::pin(async move {
                cache.has_launches.set(false);
                cache.entries.borrow_mut().retain(&|entry| !matches!(**entry, Entry::Launch { .. }));
            }));
        }
    }
}

#[cfg(feature = "bindings")]
impl EagerCache {
    /// The caller must compare the numbers.
    pub fn find_spelled(&self, hash: u64) -> Option<Rc<SpelledCommand>> {
        match &*self.entries.borrow_mut().get(&hash)? {
            Entry::Spelled(command) => Some(command.clone()),
            Entry::Launch { .. } => None,
        }
    }

    pub fn add_spelled(&self, hash: u64, command: SpelledCommand) {
        self.entries.borrow_mut().insert(hash, Rc::new(Entry::Spelled(Rc::new(command))));
    }

    pub fn clear(&self) {
        self.entries.replace(Cache::new(COMMANDS_KEPT));
    }
}
