//! Values that change between the runs of an executable.

use std::rc::Rc;

use super::Owner;
use crate::{Value, util::unique_id};

pub(crate) struct ParamData {
    pub id: u64,
    pub owner: Owner,
    pub initial: Value,
}

/// A value that an executable can change between runs with `set`. It takes its type from each use.
#[derive(Clone)]
pub struct Param(pub(crate) Rc<ParamData>);

impl Param {
    pub(crate) fn new(owner: &Owner, initial: Value) -> Self {
        Self(Rc::new(ParamData { id: unique_id(), owner: owner.clone(), initial }))
    }
}
