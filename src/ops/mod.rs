//! Calls of kernels and of the built-in commands, checked and turned into launches.
//!
//! A [`Callee`] and a [`Call`] give a list of [`Launch`]es, each of one kernel. Built-in commands are written in the
//! kernel language, so from here on nothing tells them from a user's kernels. Misuse is refused here, before any work.

mod assembly;
mod axes;
mod builtin;
mod callee;
mod composite;
mod fft;
mod given;
mod grid;
mod interval;
mod kernel_call;
mod launch;
mod matmul;
pub(crate) mod picture;
mod primitives;
mod segments;
mod shapes;
mod sort;
mod sources;
mod textures;
pub(crate) mod transfer;

pub(crate) use builtin::Library;
pub(crate) use callee::{Callee, Expansion};
pub use composite::Composite;
pub use fft::FftOptions;
pub(crate) use given::{Given, Slot};
pub(crate) use grid::items_of;
pub(crate) use interval::{Interval, check_intervals};
pub(crate) use launch::{Input, Items, Launch};
pub use matmul::MatmulOptions;
pub use sort::SortOptions;
pub(crate) use textures::TextureCopy;

use std::borrow::Cow;

use crate::{Buffer, Param, Result, Sampler, Setting, Shape, Texture, Value, resource::Owner, tuning};

const TUNED: tuning::Primitives = tuning::GPU.primitives;

/// What a command takes for one of its parameters.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A literal.
    Value(Value),
    /// A value or a resource that an executable can change.
    Param(Param),
    /// A struct or a list with params among its parts.
    Composite(Composite),
    /// Elements, a value held on the GPU, or a reduction's target.
    Buffer(Buffer),
    /// A reduction's target whose old contents take part.
    Accumulate(Buffer),
    /// A texture or a sampler.
    Texture(Texture),
}

impl Argument {
    pub(crate) fn of(setting: &Setting) -> Self {
        match setting.clone() {
            Setting::Value(value) => Argument::Value(value),
            Setting::Buffer(buffer) => Argument::Buffer(buffer),
            Setting::Texture(texture) => Argument::Texture(texture),
        }
    }

    fn resource_param(&self) -> Option<&Param> {
        if let Argument::Param(param) = self { Some(param).filter(|param| param.is_resource()) } else { None }
    }

    pub(crate) fn buffer(&self) -> Option<&Buffer> {
        if let Argument::Buffer(buffer) | Argument::Accumulate(buffer) = self { Some(buffer) } else { None }
    }

    pub(crate) fn join(&self, owner: &mut Owner) -> Result {
        match self {
            // Nobody can ask a texture for its device.
            Argument::Value(_) | Argument::Texture(_) => Ok(()),
            Argument::Param(param) => owner.join(&param.0.owner),
            Argument::Composite(composite) => {
                composite.params.iter().try_for_each(|inner| owner.join(&inner.param.0.owner))
            }
            Argument::Buffer(buffer) | Argument::Accumulate(buffer) => owner.join(&buffer.allocation.owner),
        }
    }
}

impl<T: Into<Value>> From<T> for Argument {
    fn from(value: T) -> Self {
        Argument::Value(value.into())
    }
}

impl From<&Param> for Argument {
    fn from(param: &Param) -> Self {
        Argument::Param(param.clone())
    }
}

impl From<&Buffer> for Argument {
    fn from(buffer: &Buffer) -> Self {
        Argument::Buffer(buffer.clone())
    }
}

impl From<&Texture> for Argument {
    fn from(texture: &Texture) -> Self {
        Argument::Texture(texture.clone())
    }
}

impl From<&Sampler> for Argument {
    fn from(sampler: &Sampler) -> Self {
        (&sampler.0).into()
    }
}

/// Makes a reduction's target keep its old contents as one of the values combined.
pub fn accumulate(target: &Buffer) -> Argument {
    Argument::Accumulate(target.clone())
}

/// Arguments and launch options: for a kernel's `call`, or the changes for an executable's `update_node`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Call {
    pub(crate) arguments: Vec<(String, Argument)>,
    pub(crate) range: Option<Items>,
    /// What gives the range in its place.
    pub(crate) range_source: Option<Argument>,
    /// The range is the shape of a buffer or a texture, which a kernel with a one-dimensional index takes as a length.
    pub(crate) range_may_flatten: bool,
    pub(crate) group_size: Option<Shape>,
    /// As a change, it takes the group size away.
    pub(crate) frees_groups: bool,
    pub(crate) local: Vec<(String, Shape)>,
    pub(crate) constants: Vec<(String, Value)>,
}

fn assign<T>(list: &mut Vec<(String, T)>, name: String, value: T) {
    list.retain(|(known, _)| *known != name);
    list.push((name, value));
}

impl Call {
    /// No arguments and no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes an argument by its parameter's name.
    pub fn arg(mut self, name: impl Into<String>, argument: impl Into<Argument>) -> Self {
        assign(&mut self.arguments, name.into(), argument.into());
        self
    }

    /// The items to run. For a plain shader, its groups.
    pub fn range(self, range: impl Into<Shape>) -> Self {
        Self { range: Some(range.into().into()), range_source: None, range_may_flatten: false, ..self }
    }

    /// One item for each element of a buffer or each texel of a texture, either of which may be a param's. A slice may
    /// end at a count on the GPU. The range is its shape, or its length if the kernel's index has one dimension.
    ///
    /// A plain shader takes a buffer of three `u32` that count its groups, or such a slice, for one group to each element.
    pub fn range_of(self, source: impl Into<Argument>) -> Self {
        Self { range: None, range_may_flatten: true, range_source: Some(source.into()), ..self }
    }

    /// The items in a group. The range must be a multiple of it.
    pub fn group_size(self, size: impl Into<Shape>) -> Self {
        Self { group_size: Some(size.into()), frees_groups: false, ..self }
    }

    /// For `update_node`: lets the runtime pick the groups again.
    pub fn any_group_size(self) -> Self {
        Self { group_size: None, frees_groups: true, ..self }
    }

    /// Sizes a `@local` parameter, in elements.
    pub fn local(mut self, name: impl Into<String>, size: impl Into<Shape>) -> Self {
        assign(&mut self.local, name.into(), size.into());
        self
    }

    /// Sets an `override`.
    pub fn constant(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        assign(&mut self.constants, name.into(), value.into());
        self
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|(given, _)| given == name).map(|(_, argument)| argument)
    }

    /// This call, with whatever `changes` names replaced.
    pub(crate) fn with(&self, changes: &Call) -> Call {
        let mut call = self.clone();
        let changes = changes.clone();
        changes.arguments.into_iter().for_each(|(name, value)| assign(&mut call.arguments, name, value));
        changes.local.into_iter().for_each(|(name, value)| assign(&mut call.local, name, value));
        changes.constants.into_iter().for_each(|(name, value)| assign(&mut call.constants, name, value));
        if changes.range.is_some() || changes.range_source.is_some() {
            call.range = changes.range;
            call.range_source = changes.range_source;
            call.range_may_flatten = changes.range_may_flatten;
        }
        if changes.group_size.is_some() || changes.frees_groups {
            call.group_size = changes.group_size;
        }
        call
    }

    pub(crate) fn resource_params(&self) -> impl Iterator<Item = &Param> {
        let given = self.arguments.iter().map(|(_, argument)| argument).chain(&self.range_source);
        given.filter_map(Argument::resource_param)
    }

    pub(crate) fn join_params(&self, owner: &mut Owner) -> Result {
        self.resource_params().try_for_each(|param| owner.join(&param.0.owner))
    }

    /// This call, with a resource in the place of each param that stands for one.
    pub(crate) fn resolved(&self, setting_of: &dyn Fn(&Param) -> Setting) -> Cow<'_, Call> {
        if self.resource_params().next().is_none() {
            return Cow::Borrowed(self);
        }
        let mut call = self.clone();
        for argument in call.arguments.iter_mut().map(|(_, argument)| argument).chain(&mut call.range_source) {
            if let Some(param) = argument.resource_param() {
                *argument = Argument::of(&setting_of(param));
            }
        }
        Cow::Owned(call)
    }

    pub(crate) fn has_options(&self) -> bool {
        let has_range = self.range.is_some() || self.range_source.is_some();
        has_range
            || self.group_size.is_some()
            || self.frees_groups
            || !self.local.is_empty()
            || !self.constants.is_empty()
    }
}
