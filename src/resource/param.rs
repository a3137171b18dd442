//! Values and resources that change between the runs of an executable.

use std::rc::Rc;

use super::{Buffer, Owner, Sampler, Texture};
use crate::{Result, Value, error::ensure, util::unique_id};

/// What a param stands for.
#[derive(Clone, Debug)]
pub enum Setting {
    /// It takes its type from each use.
    Value(Value),
    /// Any other buffer of the same type may take its place.
    Buffer(Buffer),
    /// A texture or a sampler.
    Texture(Texture),
}

impl<T: Into<Value>> From<T> for Setting {
    fn from(value: T) -> Self {
        Setting::Value(value.into())
    }
}

impl From<&Buffer> for Setting {
    fn from(buffer: &Buffer) -> Self {
        Setting::Buffer(buffer.clone())
    }
}

impl From<&Texture> for Setting {
    fn from(texture: &Texture) -> Self {
        Setting::Texture(texture.clone())
    }
}

impl From<&Sampler> for Setting {
    fn from(sampler: &Sampler) -> Self {
        (&sampler.0).into()
    }
}

impl Setting {
    pub(crate) fn value(&self) -> Option<&Value> {
        if let Setting::Value(value) = self { Some(value) } else { None }
    }

    /// Settings of one kind may take each other's place.
    fn kind(&self) -> String {
        match self {
            Setting::Value(_) => "a value".into(),
            Setting::Buffer(buffer) => format!("a buffer of {}", buffer.ty()),
            Setting::Texture(texture) if texture.texels().is_some() => "a texture".into(),
            Setting::Texture(other) => other.name(),
        }
    }
}

pub(crate) struct ParamData {
    pub id: u64,
    pub owner: Owner,
    pub initial: Setting,
}

/// A value, a buffer or a texture that an executable can change between runs with `set`.
#[derive(Clone)]
pub struct Param(pub(crate) Rc<ParamData>);

impl Param {
    pub(crate) fn new(owner: &Owner, initial: impl Into<Setting>) -> Self {
        Self(Rc::new(ParamData { id: unique_id(), owner: owner.clone(), initial: initial.into() }))
    }

    pub(crate) fn is_resource(&self) -> bool {
        self.0.initial.value().is_none()
    }

    /// Checks what can be told of a setting without its uses.
    pub(crate) fn check(&self, setting: &Setting) -> Result {
        if self.is_resource() || setting.value().is_none() {
            let wanted = self.0.initial.kind();
            let given = setting.kind();
            ensure!(wanted == given, Type, "the param stands for {wanted}, and cannot be set to {given}");
        }
        match setting {
            Setting::Value(_) => Ok(()),
            Setting::Buffer(buffer) => self.0.owner.clone().join(&buffer.allocation.owner).and(buffer.check()),
            Setting::Texture(texture) => texture.texels().map_or(Ok(()), |texels| texels.allocation.check()),
        }
    }
}
