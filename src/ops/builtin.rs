//! The kernels that the runtime brings, written in the kernel language.

use std::cell::RefCell;

use super::sources::{self, Combination, Product};
use crate::{
    Operator, Result, Scalar, Type, Value,
    algebra::Algebra,
    kernel::{Definition, Instance},
    layout::View,
    task::{Operand, Storage, Task, Transfer},
    util::Shared,
};

/// A source. Some are written for one operator, one type of input and one of output.
#[derive(Clone, PartialEq)]
pub enum Library {
    Transfer,
    Control,
    Picture,
    Reduce(Operator),
    Scan(Combination),
    Segments(Combination),
    Axes { combination: Combination, axis: usize },
    Compact { flag: Type },
    Sort { operator: Operator, key: Type },
    ArgReduce { operator: Operator, input: Type },
    Histogram { input: Type },
    Matmul(Product),
    Fft { axis: usize, radix: u32 },
}

/// An entry point of a source.
#[derive(Clone, PartialEq)]
pub struct Builtin {
    library: Library,
    entry: &'static str,
}

pub type Constants<'a> = &'a [(&'a str, u32)];

fn prefix_sums(algebra: Algebra) -> String {
    let partial = algebra.partial();
    let identity = algebra.identity();
    let join = algebra.join();
    format!("alias Partial = {partial}; const IDENTITY = {identity}; fn join{join}\n{}", include_str!("prefix.wgsl"))
}

/// A file, after the declarations that it leaves open.
fn completed(head: &str, input: &Type, file: &str) -> String {
    format!("{head} alias Input = {input};\n{file}")
}

fn combining(combination: &Combination, file: &str) -> String {
    prefix_sums(combination.algebra()) + &combination.declarations() + file
}

impl Library {
    pub fn kernel(&self, entry: &'static str) -> Builtin {
        Builtin { library: self.clone(), entry }
    }

    fn source(&self) -> String {
        let counting = || prefix_sums(Algebra::new(Operator::Add, &Type::U32));
        match self {
            Library::Transfer => include_str!("transfer.wgsl").into(),
            Library::Control => include_str!("control.wgsl").into(),
            Library::Picture => include_str!("picture.wgsl").into(),
            Library::Reduce(operator) => include_str!("reduce.wgsl").replace("OPERATOR", operator.name()),
            Library::Scan(combination) => combining(combination, include_str!("scan.wgsl")),
            Library::Segments(combination) => combining(combination, include_str!("segments.wgsl")),
            Library::Axes { combination, axis } => combining(combination, &sources::along_axis(combination, *axis)),
            Library::Compact { flag } => {
                // By its bits, as a comparison may take NaN or a subnormal for zero.
                let enter = "fn enter(flag: Input) -> u32 { return u32((bitcast<u32>(f32(flag)) << 1) != 0); }";
                completed(&(counting() + enter), flag, include_str!("scan.wgsl"))
            }
            Library::Sort { operator, key } => {
                let enter = Algebra::new(*operator, key).enter(key);
                completed(&format!("{}fn enter{enter}", counting()), key, include_str!("sort.wgsl"))
            }
            Library::ArgReduce { operator, input } => {
                let enter = Algebra::new(*operator, input).enter(input);
                completed(&format!("fn enter{enter}"), input, include_str!("arg_reduce.wgsl"))
            }
            Library::Histogram { input } => {
                let multiply = Algebra::new(Operator::Mul, &Scalar::U64.into()).join();
                completed(&format!("fn join{multiply}"), input, include_str!("histogram.wgsl"))
            }
            Library::Matmul(product) => product.source(),
            Library::Fft { axis, radix } => sources::fft(*axis, *radix),
        }
    }
}

impl Builtin {
    /// `ty` is that of every parameter that has a type parameter.
    pub fn instance(self, ty: &Type, constants: Constants) -> Result<Shared<Instance>> {
        thread_local!(static PARSED: RefCell<Vec<(Builtin, Shared<Definition>)>> = const { RefCell::new(Vec::new()) });
        let constants: Vec<(String, Value)> =
            constants.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
        PARSED.with_borrow_mut(|parsed| {
            let position = parsed.iter().position(|(builtin, _)| *builtin == self).unwrap_or(parsed.len());
            if position == parsed.len() {
                let definition = Definition::parse(&self.library.source(), Some(self.entry), false)?;
                parsed.push((self, definition));
            }
            let (_, definition) = &parsed[position];
            definition.instance(&vec![Some(ty); definition.parameters.len()], &constants)
        })
    }

    pub fn task(self, operands: Vec<Operand>, count: u32, constants: Constants) -> Result<Task> {
        Ok(Task::new(self.instance(&Type::U32, constants)?, operands, count.into(), None))
    }
}

impl Transfer {
    pub fn instance(self, ty: &Type) -> Result<Shared<Instance>> {
        let entry = if self == Transfer::Fill { "fill" } else { "copy_elements" };
        Library::Transfer.kernel(entry).instance(&ty.bits(), &[])
    }

    /// Clears the whole allocation: where it can in the view's type, so that the fill can fuse with the view's user.
    pub fn zero(view: &View, Storage { bytes, shares_padding, .. }: Storage) -> Result<Task> {
        let viewed = view.ty.transferred();
        let tiles_the_allocation = viewed.stride() <= 16 && bytes.is_multiple_of(viewed.stride());
        let would_skip_bytes = shares_padding && viewed.has_padding();
        let ty = if tiles_the_allocation && !would_skip_bytes { viewed } else { Type::U32 };
        let whole = View::dense(view.allocation, ty.clone(), 0, bytes.div_ceil(ty.stride()).into());
        Transfer::Fill.task(Operand::Words([0; 4]), &whole)
    }

    /// For the work that flattening and planning add.
    pub fn task(self, source: Operand, target: &View) -> Result<Task> {
        let operands = vec![Operand::None, source, Operand::View(target.clone(), None)];
        Ok(Task { transfer: Some(self), ..Task::new(self.instance(&target.ty)?, operands, target.len().into(), None) })
    }
}
