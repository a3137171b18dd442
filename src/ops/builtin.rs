//! The kernels that the runtime brings, written in the kernel language.

use std::cell::RefCell;

use crate::{
    Operator, Result, Type, Value,
    algebra::Algebra,
    kernel::{Definition, Instance},
    layout::View,
    task::{Operand, Storage, Task, Transfer},
    util::{Shared, put},
};

/// A source. Some are written for one operator, one type of input and one of output.
#[derive(Clone, PartialEq)]
pub enum Library {
    Transfer,
    Control,
    Picture,
    Reduce(Operator),
    Scan(Operator, Type, Type),
    Compact(Type),
    Sort(Type),
    Select(Operator, Type),
    Histogram(Type),
}

/// An entry point of a source.
#[derive(Clone, PartialEq)]
pub struct Builtin(pub Library, pub &'static str);

pub type Constants<'a> = &'a [(&'a str, u32)];

fn prefix_sums(algebra: Algebra) -> String {
    let (partial, identity, join) = (algebra.partial(), algebra.identity(), algebra.join());
    format!("alias Partial = {partial}; const IDENTITY = {identity}; fn join{join}\n{}", include_str!("prefix.wgsl"))
}

impl Library {
    fn source(&self) -> String {
        let counting = || prefix_sums(Algebra::new(Operator::Add, &Type::U32));
        let (input, mut head, file) = match self {
            Library::Transfer => return include_str!("transfer.wgsl").into(),
            Library::Control => return include_str!("control.wgsl").into(),
            Library::Picture => return include_str!("picture.wgsl").into(),
            Library::Reduce(operator) => return include_str!("reduce.wgsl").replace("OPERATOR", operator.name()),
            Library::Scan(operator, input, output) => {
                let algebra = Algebra::new(*operator, output);
                let (sums, enter, leave) = (prefix_sums(algebra), algebra.enter(input), algebra.leave());
                let head = format!(
                    "{sums}alias Output = {output}; fn enter{enter} fn leave(total: Partial) -> Output {{ return {leave}; }}"
                );
                (input, head, include_str!("scan.wgsl"))
            }
            Library::Compact(flag) => (
                flag,
                // By its bits, as a comparison may take NaN or a subnormal for zero.
                counting() + "fn enter(flag: Input) -> u32 { return u32((bitcast<u32>(f32(flag)) << 1) != 0); }",
                include_str!("scan.wgsl"),
            ),
            Library::Sort(key) => (
                key,
                format!("{}fn enter{}", counting(), Algebra::new(Operator::Max, key).enter(key)),
                include_str!("sort.wgsl"),
            ),
            Library::Select(operator, input) => {
                (input, format!("fn enter{}", Algebra::new(*operator, input).enter(input)), include_str!("select.wgsl"))
            }
            Library::Histogram(input) => (
                input,
                format!("fn join{}", Algebra::new(Operator::Mul, &crate::Scalar::U64.into()).join()),
                include_str!("histogram.wgsl"),
            ),
        };
        put!(head, " alias Input = {input};\n{file}");
        head
    }
}

impl Builtin {
    /// `ty` is that of every parameter that has a type parameter.
    pub fn instance(self, ty: &Type, constants: Constants) -> Result<Shared<Instance>> {
        thread_local!(static PARSED: RefCell<Vec<(Builtin, Shared<Definition>)>> = const { RefCell::new(Vec::new()) });
        let constants: Vec<(String, Value)> =
            constants.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect();
        PARSED.with_borrow_mut(|parsed| {
            let position = parsed.iter().position(|entry| entry.0 == self).unwrap_or(parsed.len());
            if position == parsed.len() {
                let definition = Definition::parse(&self.0.source(), Some(self.1), false)?;
                parsed.push((self, definition));
            }
            let definition = &parsed[position].1;
            definition.instance(&vec![Some(ty); definition.parameters.len()], &constants)
        })
    }

    pub fn task(self, operands: Vec<Operand>, count: u32, constants: Constants) -> Result<Task> {
        Ok(Task::new(self.instance(&Type::U32, constants)?, operands, count.into(), None))
    }
}

impl Transfer {
    pub fn instance(self, ty: &Type) -> Result<Shared<Instance>> {
        Builtin(Library::Transfer, if self == Transfer::Fill { "fill" } else { "copy_elements" })
            .instance(&ty.bits(), &[])
    }

    /// Clears the whole allocation: where it can in the view's type, so that the fill can fuse with the view's user.
    pub fn zero(view: &View, Storage { bytes, shares_padding, .. }: Storage) -> Result<Task> {
        let ty = Some(view.ty.transferred())
            .filter(|ty| ty.stride() <= 16 && bytes.is_multiple_of(ty.stride()))
            .filter(|ty| !(shares_padding && ty.has_padding()))
            .unwrap_or(Type::U32);
        let whole = View::dense(view.allocation, ty.clone(), 0, bytes.div_ceil(ty.stride()).into());
        Transfer::Fill.task(Operand::Words([0; 4]), &whole)
    }

    /// For the work that flattening and planning add.
    pub fn task(self, source: Operand, target: &View) -> Result<Task> {
        let operands = vec![Operand::None, source, Operand::View(target.clone(), None)];
        Ok(Task { transfer: Some(self), ..Task::new(self.instance(&target.ty)?, operands, target.len().into(), None) })
    }
}
