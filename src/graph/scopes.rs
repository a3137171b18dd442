//! What params are set to, at one place within nested executables.

use std::borrow::Cow;

use crate::{Call, Setting, util::Map};

/// The params set on each snapshot that is open, outermost first.
#[derive(Clone, Default)]
pub struct Scopes<'a>(pub Vec<&'a Map<u64, Setting>>);

impl<'a> Scopes<'a> {
    /// The outermost setting wins.
    pub fn setting(&self, param_id: u64) -> Option<&'a Setting> {
        self.0.iter().find_map(|scope| scope.get(&param_id))
    }

    /// The call, with a resource in the place of each param that stands for one.
    pub fn resolve<'c>(&self, call: &'c Call) -> Cow<'c, Call> {
        call.resolved(&|param| self.setting(param.0.id).unwrap_or(&param.0.initial).clone())
    }
}
