//! A value that a launch is given: a literal, a param, or a literal with params among its parts.

use std::rc::Rc;

use crate::{Param, Result, Type, Value};

#[derive(Clone)]
pub struct Given {
    /// With each param at its first value.
    pub bytes: Rc<[u8]>,
    pub slots: Vec<Slot>,
}

/// The bytes of a value that a param gives.
#[derive(Clone)]
pub struct Slot {
    pub param: Param,
    pub ty: Type,
    pub offset: usize,
}

impl Slot {
    pub fn param_id(&self) -> u64 {
        self.param.0.id
    }

    /// Without the padding at the end, where another member may lie.
    pub fn encode(&self, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = value.encode(&self.ty)?;
        bytes.truncate(self.ty.size() as usize);
        Ok(bytes)
    }
}

impl Given {
    pub fn literal(bytes: Vec<u8>) -> Self {
        Self { bytes: bytes.into(), slots: Vec::new() }
    }

    pub fn is_literal(&self) -> bool {
        self.slots.is_empty()
    }

    /// The same, with the value that `value_of` has for the id of each param.
    pub fn with<'a>(&self, value_of: &dyn Fn(u64) -> Option<&'a Value>) -> Result<Self> {
        let mut changed = self.clone();
        for slot in &self.slots {
            if let Some(value) = value_of(slot.param_id()) {
                let bytes = slot.encode(value)?;
                Rc::make_mut(&mut changed.bytes)[slot.offset..][..bytes.len()].copy_from_slice(&bytes);
            }
        }
        Ok(changed)
    }
}
