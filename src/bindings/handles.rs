//! Objects cross to JavaScript as numbers that are never used twice.

use std::{any::Any, cell::RefCell, rc::Rc};

use wasm_bindgen::prelude::*;

use crate::{
    Buffer, Executable, Result, Runtime,
    error::error,
    util::{Map, unique_id},
};

pub type Handle = f64;

thread_local!(static OBJECTS: RefCell<Map<u64, Rc<dyn Any>>> = RefCell::default());

fn insert(object: Rc<dyn Any>) -> Handle {
    let id = unique_id();
    OBJECTS.with_borrow_mut(|objects| objects.insert(id, object));
    id as Handle
}

fn find(handle: Handle) -> Option<Rc<dyn Any>> {
    OBJECTS.with_borrow(|objects| objects.get(&(handle as u64)).cloned())
}

pub fn register<T: 'static>(object: T) -> Handle {
    insert(Rc::new(object))
}

pub fn get<T: 'static>(handle: Handle) -> Result<Rc<T>> {
    find(handle).and_then(|object| object.downcast().ok()).ok_or_else(|| error!(Disposed, "the object is gone"))
}

/// For when JavaScript has collected the object's wrapper.
#[wasm_bindgen]
pub fn free(handle: Handle) {
    super::repeats::forget();
    drop(OBJECTS.with_borrow_mut(|objects| objects.remove(&(handle as u64))));
}

#[wasm_bindgen]
pub fn dispose(handle: Handle) {
    if let Some(object) = find(handle) {
        object.downcast_ref().map(Buffer::dispose);
        object.downcast_ref().map(Executable::dispose);
        object.downcast_ref().map(Runtime::dispose);
    }
}
