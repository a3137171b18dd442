//! What a call calls: a kernel, or one of the built-in commands.

use std::rc::Rc;

use super::{Argument, Call, Launch, assembly, kernel_call, picture, primitives, transfer};
use crate::{
    Buffer, Kernel, Operator, Result,
    error::{bail, ensure},
    resource::{HostKey, Owner},
};

#[derive(Clone)]
pub(crate) enum Callee {
    Kernel(Kernel),
    Fill,
    Memset,
    Copy,
    Reduce(Operator),
    /// With whether it is exclusive.
    Scan(Operator, bool),
    Compact,
    Sort,
    Histogram,
    /// The place of the minimum or maximum.
    Best(Operator),
    /// A copy to a canvas.
    Show(Rc<HostKey>),
}

impl Callee {
    pub const SHOW_PARAMETERS: &[&str] = &["from", "min", "max"];

    /// The node's type, and a built-in command's parameters.
    pub fn signature(&self) -> (&'static str, &'static [&'static str]) {
        match self {
            Callee::Kernel(kernel) => (if kernel.definition.is_shader { "shader" } else { "kernel" }, &[]),
            Callee::Fill => ("fill", &["buffer", "value"]),
            Callee::Memset => ("memset", &["buffer", "byte"]),
            Callee::Copy => ("copy", &["from", "to"]),
            Callee::Reduce(_) => ("reduce", &["from", "to"]),
            Callee::Scan(..) => ("scan", &["from", "to"]),
            Callee::Compact => ("compact", &["from", "flags", "to", "count"]),
            Callee::Sort => ("sort", &["keys", "values"]),
            Callee::Histogram => ("histogram", &["from", "bins", "min", "max"]),
            Callee::Best(operator) => {
                (if *operator == Operator::Min { "argmin" } else { "argmax" }, &["from", "index"])
            }
            Callee::Show(_) => ("copy", Self::SHOW_PARAMETERS),
        }
    }

    pub fn parameters(&self) -> &'static [&'static str] {
        self.signature().1
    }

    pub fn name(&self) -> String {
        match self {
            Callee::Kernel(kernel) => format!("{} '{}'", self.signature().0, kernel.name()),
            Callee::Reduce(operator) | Callee::Scan(operator, _) => {
                format!("{} '{}'", self.signature().0, operator.name())
            }
            _ => self.signature().0.into(),
        }
    }

    /// Whether one may take the other's place in an update.
    pub fn matches(&self, other: &Callee) -> bool {
        match (self, other) {
            (Callee::Kernel(a), Callee::Kernel(b)) => a.definition == b.definition,
            (Callee::Reduce(a), Callee::Reduce(b)) => a == b,
            (Callee::Scan(a, a_exclusive), Callee::Scan(b, b_exclusive)) => (a, a_exclusive) == (b, b_exclusive),
            _ => self.signature() == other.signature(),
        }
    }

    pub fn launches(&self, call: &Call) -> Result<(Vec<Launch>, Owner)> {
        let mut owner = Owner(if let Callee::Kernel(kernel) = self { Some(kernel.home.clone()) } else { None });
        call.arguments.iter().try_for_each(|entry| entry.1.join(&mut owner))?;
        if let Some(Buffer { allocation, .. }) = &call.range_source {
            owner.join(&allocation.owner).and(allocation.check())?;
        }
        let mut launches = Vec::with_capacity(1);
        if let Callee::Kernel(kernel) = self {
            kernel_call::launch(&mut launches, kernel, call)?;
            return Ok((launches, owner));
        }
        let names = self.parameters();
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
            Callee::Scan(operator, exclusive) => {
                primitives::scan(&mut launches, *operator, *exclusive, buffer(0)?, buffer(1)?)
            }
            Callee::Compact => primitives::compact(&mut launches, buffer(0)?, buffer(1)?, buffer(2)?, buffer(3)?),
            Callee::Sort => {
                primitives::sort(&mut launches, buffer(0)?, argument(1).ok().map(|_| buffer(1)).transpose()?)
            }
            Callee::Histogram => {
                primitives::histogram(&mut launches, buffer(0)?, argument(1)?, [argument(2)?, argument(3)?])
            }
            Callee::Best(operator) => primitives::place_of_best(&mut launches, *operator, buffer(0)?, buffer(1)?),
            Callee::Show(_) => picture::to_pixels(&mut launches, buffer(0)?, argument(1).ok(), argument(2).ok()),
            Callee::Copy | Callee::Kernel(_) => assembly::copy(&mut launches, buffer(0)?, buffer(1)?),
        }?;
        Ok((launches, owner))
    }
}
