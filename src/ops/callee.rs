//! What a call calls: a kernel, or one of the built-in commands.

use super::{Argument, Call, Launch, TextureCopy, assembly, kernel_call, picture, primitives, transfer};
use crate::{
    Kernel, Operator, Result, Texture,
    error::{bail, ensure},
    resource::Owner,
};

#[derive(Clone)]
pub(crate) enum Callee {
    Kernel(Kernel),
    Fill,
    Memset,
    Copy,
    Reduce(Operator),
    Scan {
        operator: Operator,
        is_exclusive: bool,
    },
    Compact,
    Sort,
    Histogram,
    /// The place of the minimum or maximum.
    ArgReduce(Operator),
    /// A copy to a canvas.
    Show(Texture),
}

/// The work of one call.
pub(crate) struct Expansion {
    pub launches: Vec<Launch>,
    pub texture_copy: Option<Box<TextureCopy>>,
}

impl Callee {
    pub const SHOW_PARAMETERS: &[&str] = &["from", "min", "max"];

    pub fn node_type(&self) -> &'static str {
        match self {
            Callee::Kernel(kernel) if kernel.definition.is_shader => "shader",
            Callee::Kernel(_) => "kernel",
            Callee::Fill => "fill",
            Callee::Memset => "memset",
            Callee::Copy | Callee::Show(_) => "copy",
            Callee::Reduce(_) => "reduce",
            Callee::Scan { .. } => "scan",
            Callee::Compact => "compact",
            Callee::Sort => "sort",
            Callee::Histogram => "histogram",
            Callee::ArgReduce(Operator::Min) => "argmin",
            Callee::ArgReduce(_) => "argmax",
        }
    }

    /// Those of a built-in command, in order.
    pub fn parameters(&self) -> &'static [&'static str] {
        match self {
            Callee::Kernel(_) => &[],
            Callee::Fill => &["buffer", "value"],
            Callee::Memset => &["buffer", "byte"],
            Callee::Copy | Callee::Reduce(_) | Callee::Scan { .. } => &["from", "to"],
            Callee::Compact => &["from", "flags", "to", "count"],
            Callee::Sort => &["keys", "values"],
            Callee::Histogram => &["from", "bins", "min", "max"],
            Callee::ArgReduce(_) => &["from", "index"],
            Callee::Show(_) => Self::SHOW_PARAMETERS,
        }
    }

    pub fn name(&self) -> String {
        let node_type = self.node_type();
        match self {
            Callee::Kernel(kernel) => format!("{node_type} '{}'", kernel.name()),
            Callee::Reduce(operator) | Callee::Scan { operator, .. } => format!("{node_type} '{}'", operator.name()),
            _ => node_type.into(),
        }
    }

    /// Whether one may take the other's place in an update.
    pub fn matches(&self, other: &Callee) -> bool {
        match (self, other) {
            (Callee::Kernel(a), Callee::Kernel(b)) => a.definition == b.definition,
            (Callee::Reduce(a), Callee::Reduce(b)) => a == b,
            (
                Callee::Scan { operator: a, is_exclusive: a_excludes },
                Callee::Scan { operator: b, is_exclusive: b_excludes },
            ) => a == b && a_excludes == b_excludes,
            _ => self.node_type() == other.node_type() && self.parameters() == other.parameters(),
        }
    }

    /// The call must have no params of resources left.
    pub fn expand(&self, call: &Call) -> Result<(Expansion, Owner)> {
        self.check_and_expand(call).map_err(|error| error.within(format_args!("{}", self.name())))
    }

    fn check_and_expand(&self, call: &Call) -> Result<(Expansion, Owner)> {
        let mut owner = Owner(if let Callee::Kernel(kernel) = self { Some(kernel.home.clone()) } else { None });
        call.arguments.iter().try_for_each(|(_, argument)| argument.join(&mut owner))?;
        call.range_source.iter().try_for_each(|source| source.join(&mut owner))?;
        let mut launches = Vec::with_capacity(1);
        if let Callee::Kernel(kernel) = self {
            kernel_call::launch(&mut launches, kernel, call)?;
            return Ok((Expansion { launches, texture_copy: None }, owner));
        }
        let names = self.parameters();
        ensure!(!call.has_options(), Argument, "only a kernel has a range, a group size, local memory and constants");
        if let Some((name, _)) = call.arguments.iter().find(|(name, _)| !names.contains(&&name[..])) {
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
        let mut texture_copy = None;
        match self {
            Callee::Fill => transfer::fill(&mut launches, buffer(0)?, argument(1)?),
            Callee::Memset => transfer::memset(&mut launches, buffer(0)?, argument(1)?),
            Callee::Reduce(operator) => transfer::reduce(&mut launches, *operator, buffer(0)?, argument(1)?),
            Callee::Scan { operator, is_exclusive } => {
                primitives::scan(&mut launches, *operator, *is_exclusive, buffer(0)?, buffer(1)?)
            }
            Callee::Compact => primitives::compact(&mut launches, buffer(0)?, buffer(1)?, buffer(2)?, buffer(3)?),
            Callee::Sort => {
                let keys = buffer(0)?;
                let values = if argument(1).is_ok() { Some(buffer(1)?) } else { None };
                primitives::sort(&mut launches, keys, values)
            }
            Callee::Histogram => {
                primitives::histogram(&mut launches, buffer(0)?, argument(1)?, [argument(2)?, argument(3)?])
            }
            Callee::ArgReduce(operator) => primitives::arg_reduce(&mut launches, *operator, buffer(0)?, buffer(1)?),
            Callee::Show(canvas) => {
                let scale = [argument(1).ok(), argument(2).ok()];
                picture::show(&mut launches, buffer(0)?, canvas, scale).map(|copy| texture_copy = copy)
            }
            Callee::Copy | Callee::Kernel(_) => match (argument(0)?, argument(1)?) {
                (_, Argument::Texture(to)) => {
                    TextureCopy::new(&mut launches, buffer(0)?, to, true).map(|copy| texture_copy = Some(copy))
                }
                (Argument::Texture(from), _) => {
                    TextureCopy::new(&mut launches, buffer(1)?, from, false).map(|copy| texture_copy = Some(copy))
                }
                _ => assembly::copy(&mut launches, buffer(0)?, buffer(1)?),
            },
        }?;
        Ok((Expansion { launches, texture_copy: texture_copy.map(Box::new) }, owner))
    }
}
