//! What a call calls: a kernel, or one of the built-in commands.

use super::{
    Argument, Call, FftOptions, Launch, MatmulOptions, SortOptions, TextureCopy, assembly, axes, fft, kernel_call,
    matmul, picture, primitives, segments, sort, transfer,
};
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
    Reduce {
        operator: Operator,
        axis: Option<u32>,
    },
    Scan {
        operator: Operator,
        axis: Option<u32>,
        is_exclusive: bool,
    },
    /// Of so many arrays.
    Compact(u32),
    Sort(SortOptions),
    Matmul(MatmulOptions),
    Fft(FftOptions),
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
            Callee::Reduce { .. } => "reduce",
            Callee::Scan { .. } => "scan",
            Callee::Compact(_) => "compact",
            Callee::Sort(_) => "sort",
            Callee::Matmul(_) => "matmul",
            Callee::Fft(_) => "fft",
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
            Callee::Copy | Callee::Fft(_) => &["from", "to"],
            Callee::Reduce { .. } | Callee::Scan { .. } => &["from", "to", "offsets"],
            Callee::Compact(_) => &["from", "flags", "to", "count"],
            Callee::Sort(_) => &["keys", "values"],
            Callee::Matmul(_) => &["a", "b", "to"],
            Callee::Histogram => &["from", "bins", "min", "max"],
            Callee::ArgReduce(_) => &["from", "index"],
            Callee::Show(_) => Self::SHOW_PARAMETERS,
        }
    }

    /// Those, and then the further arrays of a compaction: `from1`, `to1`, `from2` and so on.
    pub fn argument_names(&self) -> Vec<String> {
        let arrays = if let Callee::Compact(arrays) = self { *arrays } else { 1 };
        let further = (1..arrays).flat_map(|array| [format!("from{array}"), format!("to{array}")]);
        self.parameters().iter().map(|name| (*name).into()).chain(further).collect()
    }

    pub fn name(&self) -> String {
        let node_type = self.node_type();
        match self {
            Callee::Kernel(kernel) => format!("{node_type} '{}'", kernel.name()),
            Callee::Reduce { operator, .. } | Callee::Scan { operator, .. } => {
                format!("{node_type} '{}'", operator.name())
            }
            _ => node_type.into(),
        }
    }

    /// Whether one may take the other's place in an update.
    pub fn matches(&self, other: &Callee) -> bool {
        match (self, other) {
            (Callee::Kernel(a), Callee::Kernel(b)) => a.definition == b.definition,
            (Callee::Reduce { operator: a, axis: a_axis }, Callee::Reduce { operator: b, axis: b_axis }) => {
                a == b && a_axis == b_axis
            }
            (
                Callee::Scan { operator: a, axis: a_axis, is_exclusive: a_excludes },
                Callee::Scan { operator: b, axis: b_axis, is_exclusive: b_excludes },
            ) => a == b && a_axis == b_axis && a_excludes == b_excludes,
            (Callee::Compact(a), Callee::Compact(b)) => a == b,
            (Callee::Sort(a), Callee::Sort(b)) => a == b,
            (Callee::Matmul(a), Callee::Matmul(b)) => a == b,
            (Callee::Fft(a), Callee::Fft(b)) => a == b,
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
        let names = self.argument_names();
        ensure!(!call.has_options(), Argument, "only a kernel has a range, a group size, local memory and constants");
        if let Some((name, _)) = call.arguments.iter().find(|(name, _)| !names.contains(name)) {
            bail!(
                Argument,
                "there is no argument '{name}'; it has [{}]",
                crate::util::commas(names.len(), &mut |k| names[k].clone())
            );
        }
        let argument = |position: usize| match call.find(&names[position]) {
            Some(argument) => Ok(argument),
            None => bail!(Argument, "argument '{}' is missing", names[position]),
        };
        let buffer = |position: usize| match argument(position)? {
            Argument::Buffer(buffer) => Ok(buffer),
            _ => bail!(Argument, "argument '{}' must be a buffer", names[position]),
        };
        let optional = |position: usize| argument(position).is_ok().then(|| buffer(position)).transpose();
        if let Callee::Reduce { axis: Some(_), .. } | Callee::Scan { axis: Some(_), .. } = self {
            ensure!(argument(2).is_err(), Argument, "give an axis or offsets, and not both");
        }
        let mut texture_copy = None;
        match self {
            Callee::Fill => transfer::fill(&mut launches, buffer(0)?, argument(1)?),
            Callee::Memset => transfer::memset(&mut launches, buffer(0)?, argument(1)?),
            &Callee::Reduce { operator, axis } => match (axis, optional(2)?) {
                (Some(axis), _) => axes::reduce(&mut launches, operator, axis, buffer(0)?, argument(1)?),
                (_, Some(offsets)) => segments::reduce(&mut launches, operator, buffer(0)?, argument(1)?, offsets),
                _ => transfer::reduce(&mut launches, operator, buffer(0)?, argument(1)?),
            },
            &Callee::Scan { operator, axis, is_exclusive } => {
                let from = buffer(0)?;
                let to = buffer(1)?;
                match (axis, optional(2)?) {
                    (Some(axis), _) => axes::scan(&mut launches, operator, is_exclusive, axis, from, to),
                    (_, Some(offsets)) => segments::scan(&mut launches, operator, is_exclusive, [from, to, offsets]),
                    _ => primitives::scan(&mut launches, operator, is_exclusive, from, to),
                }
            }
            Callee::Compact(_) => {
                let mut arrays = vec![[buffer(0)?, buffer(2)?]];
                for from in (self.parameters().len()..names.len()).step_by(2) {
                    arrays.push([buffer(from)?, buffer(from + 1)?]);
                }
                primitives::compact(&mut launches, &arrays, buffer(1)?, buffer(3)?)
            }
            Callee::Sort(options) => sort::sort(&mut launches, *options, buffer(0)?, optional(1)?),
            Callee::Matmul(options) => matmul::matmul(&mut launches, *options, buffer(0)?, buffer(1)?, argument(2)?),
            Callee::Fft(options) => fft::fft(&mut launches, options, buffer(0)?, buffer(1)?),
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
