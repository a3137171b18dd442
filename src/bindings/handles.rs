//! Objects cross to JavaScript as numbers that are never used twice.

use std::{cell::RefCell, rc::Rc};

use wasm_bindgen::prelude::*;

use crate::{
    Buffer, Executable, Graph, Kernel, Module, Param, Result, Runtime, Texture, Type,
    device::forget_eager_commands,
    error::error,
    util::{Map, unique_id},
};

pub type Handle = f64;

thread_local!(static OBJECTS: RefCell<Map<u64, Object>> = RefCell::default());

/// A type that has handles.
pub trait Handled: Sized {
    fn into_object(self) -> Object;
    fn from_object(object: &Object) -> Option<Rc<Self>>;
}

macro_rules! objects {
    ($($ty:ident),+) => {
        #[derive(Clone)]
        pub enum Object { $($ty(Rc<$ty>),)+ }

        $(impl Handled for $ty {
            fn into_object(self) -> Object {
                Object::$ty(Rc::new(self))
            }

            fn from_object(object: &Object) -> Option<Rc<Self>> {
                if let Object::$ty(found) = object { Some(found.clone()) } else { None }
            }
        })+
    };
}
objects!(Buffer, Executable, Graph, Kernel, Module, Param, Runtime, Texture, Type);

fn insert(object: Object) -> Handle {
    let id = unique_id();
    OBJECTS.with_borrow_mut(|objects| objects.insert(id, object));
    id as Handle
}

pub fn register(object: impl Handled) -> Handle {
    insert(object.into_object())
}

pub fn get<T: Handled>(handle: Handle) -> Result<Rc<T>> {
    let found = OBJECTS.with_borrow(|objects| objects.get(&(handle as u64)).and_then(T::from_object));
    found.ok_or_else(|| error!(Disposed, "the object is gone"))
}

/// For when JavaScript has collected the object's wrapper.
#[wasm_bindgen]
pub fn free(handle: Handle) {
    forget_eager_commands();
    drop(OBJECTS.with_borrow_mut(|objects| objects.remove(&(handle as u64))));
}

#[wasm_bindgen]
pub fn dispose(handle: Handle) {
    match OBJECTS.with_borrow(|objects| objects.get(&(handle as u64)).cloned()) {
        Some(Object::Buffer(buffer)) => {
            // A remembered command checks only its allocations.
            if buffer.wrapper.is_some() {
                forget_eager_commands();
            }
            buffer.dispose();
        }
        Some(Object::Executable(executable)) => executable.dispose(),
        Some(Object::Runtime(runtime)) => runtime.dispose(),
        _ => {}
    }
}
