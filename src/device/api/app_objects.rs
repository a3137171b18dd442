//! The one allocation of each buffer, texture and canvas that the runtime shares with the app.
//!
//! All wrappers of an object find that here, and so share their hazards. A buffer has one for each runtime. A texture
//! belongs to none, since commands take it as it is.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use wasm_bindgen::JsValue;

use super::engine::Engine;
use crate::{
    Result,
    device::{
        interop::{Destruction, Identity, Watcher},
        submit::Item,
    },
    resource::{Allocation, Owner},
    util::Map,
};

thread_local! {
    static WATCHER: Watcher = Watcher::new(destroy_in_turn);
    /// By the id of the object.
    static ALLOCATIONS: RefCell<Map<u64, Vec<Weak<Allocation>>>> = RefCell::default();
}

fn allocations_of(id: u64) -> Vec<Rc<Allocation>> {
    ALLOCATIONS.with_borrow(|all| all.get(&id).into_iter().flatten().filter_map(Weak::upgrade).collect())
}

/// Later work is refused, and work that was submitted reaches the GPU first.
fn destroy_in_turn(id: u64, destruction: Destruction) {
    let destruction = Rc::new(destruction);
    for allocation in allocations_of(id) {
        if allocation.destroyed.replace(true) || allocation.disposed.get() {
            continue;
        }
        let engines = allocation.owner.0.as_ref().map_or_else(Engine::all, |home| vec![Engine::of(home)]);
        for engine in engines {
            engine.queue.enqueue(vec![Item::Release(destruction.clone())], Vec::new());
        }
    }
}

/// The object's allocation with this owner. `make` is called if it has none.
pub(super) fn allocation_of(
    object: &JsValue,
    owner: &Owner,
    make: &dyn Fn(Identity) -> Result<Rc<Allocation>>,
) -> Result<Rc<Allocation>> {
    let identity = WATCHER.with(|watcher| watcher.identify(object));
    if let Some(known) = allocations_of(identity.id).into_iter().find(|known| known.owner.0 == owner.0) {
        return known.check().and(Ok(known));
    }
    let allocation = make(identity)?;
    ALLOCATIONS.with_borrow_mut(|all| {
        let is_alive = |allocation: &Weak<Allocation>| allocation.strong_count() > 0;
        if all.len() == all.capacity() {
            all.retain(|_, allocations| allocations.iter().any(is_alive));
        }
        let allocations = all.entry(identity.id).or_default();
        allocations.retain(is_alive);
        allocations.push(Rc::downgrade(&allocation));
    });
    Ok(allocation)
}
