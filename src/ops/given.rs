//! A value that a launch is given: a literal, or a param.

use crate::{Param, Result, Type, Value};

#[derive(Clone)]
pub struct Given {
    /// For a param, its first value.
    pub bytes: Vec<u8>,
    pub param: Option<(Param, Type)>,
}

impl Given {
    pub fn param_id(&self) -> Option<u64> {
        self.param.as_ref().map(|(param, _)| param.0.id)
    }

    pub fn with(&self, value: &Value) -> Result<Vec<u8>> {
        self.param.as_ref().map_or_else(|| Ok(self.bytes.clone()), |(_, ty)| value.encode(ty))
    }
}
