//! Calls of kernels and of the built-in commands, checked and turned into launches.

mod builtin;
mod kernel_call;
mod launch;
pub(crate) mod transfer;

pub(crate) use builtin::Builtin;
pub(crate) use launch::{Given, Input, Items, Launch};

use crate::{
    Buffer, Kernel, Operator, Param, Result, Shape, Value,
    error::{bail, ensure},
    resource::Owner,
};

/// What a command takes for one of its parameters.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A literal.
    Value(Value),
    /// A value that an executable can change.
    Param(Param),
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
    pub(crate) group_size: Option<Shape>,
    pub(crate) local: Vec<(String, Shape)>,
    pub(crate) constants: Vec<(String, Value)>,
}

fn assign<T>(list: &mut Vec<(String, T)>, name: String, value: T) {
    list.retain(|entry| entry.0 != name);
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
        Self { range: Some(range.into().into()), ..self }
    }

    /// One item for each element, also of a slice that ends at a count on the GPU.
    pub fn range_of(self, buffer: &Buffer) -> Self {
        Self { range: Some(Items { shape: buffer.shape(), end: buffer.end.clone() }), ..self }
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
        self.arguments.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    /// This call, with whatever `changes` names replaced.
    pub(crate) fn with(&self, changes: &Call) -> Call {
        let (mut call, changes) = (self.clone(), changes.clone());
        changes.arguments.into_iter().for_each(|(name, value)| assign(&mut call.arguments, name, value));
        changes.local.into_iter().for_each(|(name, value)| assign(&mut call.local, name, value));
        changes.constants.into_iter().for_each(|(name, value)| assign(&mut call.constants, name, value));
        Call { range: changes.range.or(call.range), group_size: changes.group_size.or(call.group_size), ..call }
    }

    pub(crate) fn has_options(&self) -> bool {
        self.range.is_some() || self.group_size.is_some() || !self.local.is_empty() || !self.constants.is_empty()
    }
}

/// What a call calls.
#[derive(Clone)]
pub(crate) enum Callee {
    Kernel(Kernel),
    Fill,
    Memset,
    Copy,
    Reduce(Operator),
}

impl Callee {
    /// The node's type, and a built-in command's parameters.
    pub fn signature(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Callee::Kernel(kernel) => (if kernel.definition.is_shader { "shader" } else { "kernel" }, &[]),
            Callee::Fill => ("fill", &["buffer", "value"]),
            Callee::Memset => ("memset", &["buffer", "byte"]),
            Callee::Copy => ("copy", &["from", "to"]),
            Callee::Reduce(_) => ("reduce", &["from", "to"]),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Callee::Kernel(kernel) => format!("{} '{}'", self.signature().0, kernel.name()),
            Callee::Reduce(operator) => format!("reduce '{}'", operator.name()),
            _ => self.signature().0.into(),
        }
    }

    /// Whether one may take the other's place in an update.
    pub fn matches(&self, other: &Callee) -> bool {
        match (self, other) {
            (Callee::Kernel(a), Callee::Kernel(b)) => {
                a.definition == b.definition
                    || (a.name() == b.name() && a.definition.tree.code == b.definition.tree.code)
            }
            (Callee::Reduce(a), Callee::Reduce(b)) => a == b,
            _ => self.signature().0 == other.signature().0,
        }
    }

    pub fn launches(&self, call: &Call) -> Result<(Vec<Launch>, Owner)> {
        let mut owner = Owner(if let Callee::Kernel(kernel) = self { Some(kernel.home.clone()) } else { None });
        call.arguments.iter().try_for_each(|entry| entry.1.join(&mut owner))?;
        call.range.iter().flat_map(|items| &items.end).try_for_each(|end| owner.join(&end.0.allocation.owner))?;
        let mut launches = Vec::with_capacity(1);
        if let Callee::Kernel(kernel) = self {
            kernel_call::launch(&mut launches, kernel, call)?;
            return Ok((launches, owner));
        }
        let names = self.signature().1;
        ensure!(!call.has_options(), Argument, "only a kernel has a range, a group size, local memory and constants");
        if let Some((name, _)) = call.arguments.iter().find(|entry| !names.contains(&&entry.0[..])) {
            bail!(
                Argument,
                "there is no argument '{name}'; it has [{}]",
                crate::util::commas(names.len(), &mut |k| names[k].into())
            );
        }
        let argument = |position: usize| match call.find(names[position]) {
            Some(argument) => Ok(argument),
            None => bail!(Argument, "argument '{}' is missing", names[position]),
        };
        let buffer = |position: usize| match argument(position)? {
            Argument::Buffer(buffer) => Ok(buffer),
            _ => bail!(Argument, "argument '{}' must be a buffer", names[position]),
        };
        match self {
            Callee::Fill => transfer::fill(&mut launches, buffer(0)?, argument(1)?),
            Callee::Memset => transfer::memset(&mut launches, buffer(0)?, argument(1)?),
            Callee::Reduce(operator) => transfer::reduce(&mut launches, *operator, buffer(0)?, argument(1)?),
            _ => transfer::copy(&mut launches, buffer(0)?, buffer(1)?),
        }?;
        Ok((launches, owner))
    }
}
