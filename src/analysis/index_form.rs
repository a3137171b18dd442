//! An index as a sum of multiples of the item's coordinates, of loop counters, and of values that all items share.
//!
//! `a[p.y * K + k]` is `K × p.y + 1 × k`, whatever `K` is. An index with no such form is a gather. Like the integers of
//! WGSL, a form holds modulo 2³².

use super::uniformity::Uniformity;
use crate::{
    ir::{
        BinaryOperator, Constructor, ExpressionId, Indexing, Kernel, Operation, Role, Storage, UnaryOperator,
        VariableId, swizzle,
    },
    util::Map,
};

/// Longer forms are of no use, and variables that are made of each other could make them very long.
const MOST_STEPS: u32 = 256;
const MOST_TERMS: usize = 16;

/// What an index may step with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    /// Of the item's place in the range.
    Coordinate(usize),
    Counter(VariableId),
    /// A component of a helper's parameter, or of a built-in.
    Argument(VariableId, usize),
    /// A component of an expression that has no form. Only `partial_form` gives these.
    Rest(ExpressionId, usize),
}

/// `factor × values × axis`.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub factor: u32,
    /// Uniform expressions, each with the component that is meant.
    pub values: Vec<(ExpressionId, usize)>,
    pub axis: Option<Axis>,
}

pub type IndexForm = Vec<Term>;

/// One form for each component of an index.
pub fn index_forms(uniformity: &Uniformity, index: ExpressionId) -> Option<Vec<IndexForm>> {
    let mut finder = Finder { uniformity, steps: 0, keeps_rest: false };
    (0..uniformity.kernel[index].ty.width()? as usize).map(|component| finder.form(index, component)).collect()
}

/// The indices of the kernel's accesses that have no form, each with a bit for each component that has none.
pub fn gather_indices(kernel: &Kernel) -> Map<ExpressionId, u32> {
    let uniformity = Uniformity::of(kernel);
    let mut gathers = Map::default();
    for function in kernel.functions.iter() {
        kernel.each_expression(&function.body, &mut |expression| {
            let is_indexed = expression.access().is_some_and(|access| access.index != Indexing::None);
            if is_indexed && index_forms(&uniformity, expression.operands[0]).is_none() {
                gathers.insert(expression.operands[0], formless_components(&uniformity, expression.operands[0]));
            }
        });
    }
    gathers
}

fn formless_components(uniformity: &Uniformity, index: ExpressionId) -> u32 {
    let is_formless =
        |component: &u32| Finder { uniformity, steps: 0, keeps_rest: false }.form(index, *component as usize).is_none();
    (0..uniformity.kernel[index].ty.width().unwrap_or(1)).filter(is_formless).map(|component| 1 << component).sum()
}

/// The form of one component, with a term for each part that has none.
pub fn partial_form(uniformity: &Uniformity, index: ExpressionId, component: usize) -> IndexForm {
    let mut finder = Finder { uniformity, steps: 0, keeps_rest: true };
    finder.form(index, component).unwrap_or_else(|| along(Axis::Rest(index, component)))
}

struct Finder<'a> {
    uniformity: &'a Uniformity<'a>,
    steps: u32,
    keeps_rest: bool,
}

fn number(factor: u32) -> Term {
    Term { factor, values: Vec::new(), axis: None }
}

fn along(axis: Axis) -> IndexForm {
    vec![Term { axis: Some(axis), ..number(1) }]
}

/// It gives none for a product of two axes.
fn product(left: &[Term], right: &[Term]) -> Option<IndexForm> {
    let times = |a: &Term, b: &Term| {
        let term = Term {
            factor: a.factor.wrapping_mul(b.factor),
            values: [&a.values[..], &b.values].concat(),
            axis: a.axis.or(b.axis),
        };
        (a.axis.is_none() || b.axis.is_none()).then_some(term)
    };
    left.iter().flat_map(|a| right.iter().map(move |b| times(a, b))).collect()
}

impl Finder<'_> {
    fn form(&mut self, id: ExpressionId, component: usize) -> Option<IndexForm> {
        let expression = &self.uniformity.kernel[id];
        self.steps += 1;
        if self.steps > MOST_STEPS || !expression.ty.is_integer() {
            return None;
        }
        // A scalar beside a vector stands for each component.
        let component = if expression.ty.width() == Some(1) { 0 } else { component };
        let mut form = if let Some(constant) = &expression.constant {
            vec![number(constant.parts().get(component)?.integer()? as u32)]
        } else if self.uniformity.variation(id).is_uniform() {
            vec![Term { values: vec![(id, component)], ..number(1) }]
        } else {
            self.varying(id, component).or_else(|| self.keeps_rest.then(|| along(Axis::Rest(id, component))))?
        };
        form.retain(|term| term.factor != 0);
        (form.len() <= MOST_TERMS).then_some(form)
    }

    fn varying(&mut self, id: ExpressionId, component: usize) -> Option<IndexForm> {
        let kernel = self.uniformity.kernel;
        let minus_one = [number(u32::MAX)];
        match (&kernel[id].operation, &kernel[id].operands[..]) {
            (Operation::Variable(variable), _) => self.variable(*variable, component),
            (Operation::Member(name), &[vector]) => {
                self.form(vector, swizzle(name, kernel[vector].ty.width()?)?[component])
            }
            (Operation::Unary(UnaryOperator::Negate), &[operand]) => {
                product(&minus_one, &self.form(operand, component)?)
            }
            (Operation::Construct(Constructor::Of(_) | Constructor::Shaped(_)) | Operation::Bitcast(_), &[only]) => {
                self.form(only, component)
            }
            (Operation::Construct(Constructor::Of(_) | Constructor::Shaped(_)), parts) => {
                let components = |part: &ExpressionId| {
                    (0..kernel[*part].ty.width().unwrap_or(4) as usize).zip(std::iter::repeat(*part))
                };
                let (within, part) = parts.iter().flat_map(components).nth(component)?;
                self.form(part, within)
            }
            (Operation::Binary(operator), &[left, right]) => {
                let left = self.form(left, component)?;
                match operator {
                    BinaryOperator::Add => Some([left, self.form(right, component)?].concat()),
                    BinaryOperator::Subtract => {
                        Some([left, product(&minus_one, &self.form(right, component)?)?].concat())
                    }
                    BinaryOperator::Multiply => product(&left, &self.form(right, component)?),
                    BinaryOperator::ShiftLeft => {
                        product(&left, &[number(1u32.checked_shl(kernel[right].integer()? as u32)?)])
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn variable(&mut self, variable: VariableId, component: usize) -> Option<IndexForm> {
        let kernel = self.uniformity.kernel;
        if self.uniformity.is_changed(variable) {
            return None;
        } else if let Some(value) = self.uniformity.value_of(variable) {
            return self.form(value, component);
        }
        let is_index = |(role, parameter)| {
            parameter == variable && matches!(role, Role::Index | Role::Builtin("global_invocation_id"))
        };
        Some(along(match kernel[variable].storage {
            Storage::Var(_) => Axis::Counter(variable),
            _ if kernel.entry_parameters().any(is_index) => Axis::Coordinate(component),
            _ => Axis::Argument(variable, component),
        }))
    }
}
