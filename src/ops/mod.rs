//! Calls of kernels and of the built-in commands, checked and turned into launches.
//!
//! A [`Callee`] and a [`Call`] give a list of [`Launch`]es, each of one kernel. Built-in commands are written in the
//! kernel language, so from here on nothing tells them from a user's kernels. Misuse is refused here, before any work.

mod assembly;
mod builtin;
mod callee;
mod composite;
mod given;
mod interval;
mod kernel_call;
mod launch;
pub(crate) mod picture;
mod primitives;
pub(crate) mod transfer;

pub(crate) use builtin::Library;
pub(crate) use callee::Callee;
pub use composite::Composite;
pub(crate) use given::{Given, Slot};
pub(crate) use interval::{Interval, check_intervals};
pub(crate) use launch::{Input, Items, Launch};

use crate::{Buffer, Param, Result, Shape, Value, resource::Owner};

/// What a command takes for one of its parameters.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A literal.
    Value(Value),
    /// A value that an executable can change.
    Param(Param),
    /// A struct or a list with params among its parts.
    Composite(Composite),
    /// Elements, a value held on the GPU, or a reduction's target.
    Buffer(Buffer),
    /// A reduction's target whose old contents take part.
    Accumulate(Buffer),
}

impl Argument {
    pub(crate) fn buffer(&self) -> Option<&Buffer> {
        if let Argument::Buffer(buffer) | Argument::Accumulate(buffer) = self { Some(buffer) } else { None }
    }

    pub(crate) fn join(&self, owner: &mut Owner) -> Result {
        match self {
            Argument::Value(_) => Ok(()),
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
    /// The buffer that gave the range, if one did.
    pub(crate) range_source: Option<Buffer>,
    /// The range is a buffer's shape, which a kernel with a one-dimensional index takes as a length.
    pub(crate) range_may_flatten: bool,
    pub(crate) group_size: Option<Shape>,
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

    /// One item for each element, also of a slice that ends at a count on the GPU. The range is the buffer's shape, or
    /// its length if the kernel's index has one dimension. A plain shader refuses this.
    pub fn range_of(self, buffer: &Buffer) -> Self {
        Self {
            range: Some(Items { shape: buffer.shape(), end: buffer.end.clone() }),
            range_source: Some(buffer.clone()),
            range_may_flatten: true,
            ..self
        }
    }

    /// The items in a group. The range must be a multiple of it.
    pub fn group_size(self, size: impl Into<Shape>) -> Self {
        Self { group_size: Some(size.into()), ..self }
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
        let range_may_flatten =
            if changes.range.is_some() { changes.range_may_flatten } else { call.range_may_flatten };
        let range = changes.range.or(call.range);
        let group_size = changes.group_size.or(call.group_size);
        Call { range, range_source: changes.range_source, range_may_flatten, group_size, ..call }
    }

    pub(crate) fn has_options(&self) -> bool {
        self.range.is_some() || self.group_size.is_some() || !self.local.is_empty() || !self.constants.is_empty()
    }
}
