//! The runtime that an object belongs to. One command never mixes the objects of two.

use super::{Key, Target};
use crate::{Result, Scalar, Type, error::ensure, util::Shared};

/// A runtime, as the layers above the device see it.
pub(crate) struct Home {
    pub target: Target,
    /// The device layer's side of it. The runtimes of native tests have none.
    pub state: Option<Key<Home>>,
}

/// The runtime that something belongs to, if any.
#[derive(Clone, Default)]
pub(crate) struct Owner(pub Option<Shared<Home>>);

impl Owner {
    /// Takes on the other's runtime, unless this already has a different one.
    pub fn join(&mut self, other: &Owner) -> Result {
        if let Some(other) = &other.0 {
            ensure!(
                self.0.get_or_insert_with(|| other.clone()) == other,
                Foreign,
                "this mixes resources of two runtimes"
            );
        }
        Ok(())
    }

    pub fn check_type(&self, ty: &Type) -> Result {
        ensure!(ty.is_sized() && !ty.contains(Scalar::Bool), Type, "a buffer cannot hold {ty}");
        let has_f16 = self.0.as_ref().is_none_or(|home| home.target.info.f16);
        ensure!(has_f16 || !ty.contains(Scalar::F16), Feature, "{ty} needs f16 (shader-f16), which this device lacks");
        Ok(())
    }
}
