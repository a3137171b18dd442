//! What is known of each kind of expression.

use super::statements::{Components, Run, Visit, exactly, typed};
use crate::{
    Scalar,
    analysis::{
        affine::{Affine, Interval},
        digits,
    },
    ir::{
        Access, Action, BinaryOperator, Constant, Constructor, ExpressionId, Indexing, Operation, Role, UnaryOperator,
        ValueType, swizzle,
    },
};

/// Of a texture's load, sample or store, in simple operations.
const TEXEL_COST: u32 = 4;

/// Applies `component` to the two in step. A side with one component stands for each.
fn zip(
    left: &[Option<Affine>],
    right: &[Option<Affine>],
    component: &dyn Fn(Affine, Affine) -> Option<Affine>,
) -> Components {
    let at = |side: &[Option<Affine>], position: usize| *side.get(if side.len() == 1 { 0 } else { position })?;
    (0..left.len().max(right.len())).map(|position| component(at(left, position)?, at(right, position)?)).collect()
}

/// All that a component of this type can be.
fn anything_of(ty: &ValueType) -> Option<Affine> {
    match ty.number()?.scalar {
        Scalar::U32 => Some(Affine::within(Interval(0, u32::MAX.into()), Some(false))),
        Scalar::I32 => Some(Affine::within(Interval(i32::MIN.into(), i32::MAX.into()), Some(true))),
        _ => None,
    }
}

fn is_arbitrary(number: Affine) -> bool {
    number.bounds.point().is_none() && number.terms.iter().all(|term| term.scale == 0)
}

impl Run<'_> {
    pub fn evaluate(&mut self, id: ExpressionId) -> Components {
        let expression = &self.kernel[id];
        // Constants cost nothing while the kernel runs.
        let value = if expression.is_constant {
            let parts =
                expression.constant.iter().filter(|_| expression.ty.is_integer()).flat_map(|constant| constant.parts());
            parts.map(|part| Affine::exactly(part.integer()?, None).if_small()).collect()
        } else {
            self.step(|run| run.operate(id)).unwrap_or_default()
        };
        typed(value, &expression.ty)
    }

    pub fn either(&self, a: &[Option<Affine>], b: &[Option<Affine>]) -> Components {
        zip(a, b, &|a, b| Some(a.either(b, self.extents)))
    }

    fn operate(&mut self, id: ExpressionId) -> Option<Components> {
        let kernel = self.kernel;
        let expression = &kernel[id];
        let operands = &expression.operands[..];
        if let Operation::Binary(operator) = expression.operation
            && operator.is_logical()
        {
            self.spend(1);
            self.evaluate(operands[0]);
            self.maybe(|run| drop(run.evaluate(operands[1])));
            return None;
        }
        let mut values: Vec<Components> = operands.iter().map(|operand| self.evaluate(*operand)).collect();
        self.spend(self.cost(id));
        let extents = self.extents;
        match (&expression.operation, &mut values[..]) {
            (Operation::Variable(variable), _) => self.values.get(variable).cloned(),
            (Operation::Unary(UnaryOperator::Negate), [operand]) => {
                Some(zip(&exactly(&[0]), operand, &|zero, value| zero.apply(BinaryOperator::Subtract, value, extents)))
            }
            (Operation::Unary(UnaryOperator::Complement), [operand]) => {
                let ones = exactly(&[u32::MAX]);
                let ones = if expression.ty.number()?.scalar == Scalar::U32 {
                    ones
                } else {
                    vec![Some(Affine::exactly(-1, None))]
                };
                Some(zip(&ones, operand, &|ones, value| ones.apply(BinaryOperator::Subtract, value, extents)))
            }
            (Operation::Binary(operator), [left, right]) => {
                // These give a small result whatever is on their left.
                if matches!(operator, BinaryOperator::Remainder | BinaryOperator::And) {
                    left.iter_mut().for_each(|known| *known = known.or(anything_of(&kernel[operands[0]].ty)));
                }
                if let ([Some(left)], [Some(right)]) = (&left[..], &right[..]) {
                    self.found.moduli.extend(digits::modulus(*operator, *right).filter(|_| left.terms[0].scale != 0));
                    if let Some(rounded) = self.less_own_remainder(*left, *operator, operands[1]) {
                        return Some(vec![Some(rounded)]);
                    }
                }
                let apply = |a, b| digits::apply(a, *operator, b, extents).or_else(|| a.apply(*operator, b, extents));
                Some(zip(left, right, &apply))
            }
            (Operation::Construct(Constructor::Of(_) | Constructor::Shaped(_)) | Operation::Bitcast(_), _) => {
                let is_of_integers = operands.iter().all(|operand| kernel[*operand].ty.is_integer());
                let widened = |(value, operand): (Components, &ExpressionId)| {
                    let width = kernel[*operand].ty.width().unwrap_or(0) as usize;
                    if value.is_empty() { vec![None; width] } else { value }
                };
                is_of_integers.then(|| values.into_iter().zip(operands).flat_map(widened).collect())
            }
            (Operation::Index, [_, index]) if kernel[operands[0]].is_constant && expression.ty.is_integer() => {
                self.any_element(kernel[operands[0]].constant.as_ref()?, (*index.first()?)?)
            }
            (Operation::Index, [vector, index]) => Some(vec![*vector.get((*index.first()?)?.point()? as usize)?]),
            (Operation::Member(name), [vector]) => {
                Some(swizzle(name, vector.len() as u32)?.iter().map(|position| vector[*position]).collect())
            }
            (Operation::Builtin(builtin), _) => self.builtin(builtin.name, id, values),
            (Operation::Call(function), _) => {
                kernel[*function]
                    .parameters
                    .iter()
                    .zip(values)
                    .for_each(|(parameter, value)| self.bind(*parameter, value));
                Some(self.call(*function))
            }
            (Operation::Access(access), _) => self.access(access, operands.first().copied(), values.into_iter().next()),
            _ => None,
        }
    }

    /// What an index may pick from a constant, such as a table of offsets.
    fn any_element(&self, table: &Constant, index: Affine) -> Option<Components> {
        let Interval(first, last) = Some(index.bounds).filter(|_| index.is_faithful())?;
        let elements = table.parts().get(usize::try_from(first).ok()?..=usize::try_from(last).ok()?)?;
        let hull = |component: usize| {
            let numbers = elements.iter().map(|element| element.parts()[component].integer().map(|n| Interval(n, n)));
            Affine::within(numbers.reduce(|a, b| Some(a?.hull(b?)))??, None).if_small()
        };
        Some((0..elements.first()?.parts().len()).map(hull).collect())
    }

    /// `i - i % m`, which is not negative though the bounds of its operands would allow that.
    fn less_own_remainder(&mut self, left: Affine, operator: BinaryOperator, right: ExpressionId) -> Option<Affine> {
        let named = self.kernel[right].variable().and_then(|variable| self.uniformity.value_of(variable));
        let remainder = &self.kernel[named.unwrap_or(right)];
        let (&Operation::Binary(inner), &[dividend, divisor]) = (&remainder.operation, &remainder.operands[..]) else {
            return None;
        };
        let is_remainder = matches!(inner, BinaryOperator::Remainder | BinaryOperator::And) && !remainder.has_effects;
        // Two numbers of which this much is known are the same.
        let is_exact = left.constant.point().is_some() && left.terms.iter().all(|term| term.is_unshifted());
        if operator != BinaryOperator::Subtract || !is_remainder || !is_exact || self.peek(dividend) != [Some(left)] {
            return None;
        }
        let [Some(divisor)] = self.peek(divisor)[..] else { return None };
        digits::less_its_remainder(left, inner, divisor, self.extents)
    }

    /// In simple operations.
    fn cost(&self, id: ExpressionId) -> u32 {
        let expression = &self.kernel[id];
        match &expression.operation {
            Operation::Builtin(builtin) => builtin.cost,
            Operation::Texture(call) if !call.measures() => TEXEL_COST,
            Operation::Access(access) => access.index_count() as u32 + u32::from(access.action != Action::Load),
            // Integers of another sign or width are the same bits.
            Operation::Construct(_) => {
                u32::from(!expression.ty.is_integer() || !self.kernel[expression.operands[0]].ty.is_integer())
            }
            Operation::Binary(_)
            | Operation::Index
            | Operation::Call(_)
            | Operation::Foreign(..)
            | Operation::Bitcast(_) => 1,
            _ => 0,
        }
    }

    fn builtin(&mut self, name: &str, call: ExpressionId, values: Vec<Components>) -> Option<Components> {
        let extents = self.extents;
        let ty = &self.kernel[call].ty;
        let mut values: Vec<Components> = values.into_iter().map(|value| typed(value, ty)).collect();
        let limited = |value: &Components, limit: &Components, is_upper| {
            zip(value, limit, &|a, b| a.limited_by(b, is_upper, extents))
        };
        match (name, &mut values[..]) {
            ("min" | "max", [a, b]) => Some(limited(a, b, name == "min")),
            ("clamp", [value, low, high]) => {
                // With the limits crossed, WGSL allows two results.
                let is_ordered =
                    |(low, high): (&Option<Affine>, &Option<Affine>)| Some((*low)?.point()? <= (*high)?.point()?);
                let are_ordered = low.iter().zip(&*high).all(|limits| is_ordered(limits) == Some(true));
                are_ordered.then(|| limited(&limited(value, low, false), high, true))
            }
            ("select", [otherwise, chosen, _]) => {
                self.refine(self.kernel[call].operands[2], otherwise, chosen);
                Some(self.either(otherwise, chosen))
            }
            _ => None,
        }
    }

    /// Uses a condition like `x == 0` to restate the constant side of a `select` as an offset from `x`, and to
    /// narrow the other side.
    fn refine(&mut self, condition: ExpressionId, otherwise: &mut Components, chosen: &mut Components) -> Option<()> {
        let condition = &self.kernel[condition];
        let (&Operation::Binary(comparison), &[left, right]) = (&condition.operation, &condition.operands[..]) else {
            return None;
        };
        let ([Some(probe)], [Some(value)]) = (&self.peek(left)[..], &self.peek(right)[..]) else { return None };
        let value = value.point()?;
        let Interval(least, most) = probe.bounds;
        let (is_chosen, value) = match comparison {
            BinaryOperator::Equal => (true, value),
            BinaryOperator::NotEqual => (false, value),
            BinaryOperator::Greater if value == least => (false, least),
            BinaryOperator::Less if value == most => (false, most),
            BinaryOperator::Less if value == least + 1 => (true, least),
            BinaryOperator::Greater if value == most - 1 => (true, most),
            BinaryOperator::GreaterOrEqual if value == most => (true, most),
            BinaryOperator::GreaterOrEqual if value == least + 1 => (false, least),
            _ => return None,
        };
        let sides =
            if is_chosen { (&mut chosen[..], &mut otherwise[..]) } else { (&mut otherwise[..], &mut chosen[..]) };
        let ([Some(if_equal)], [Some(unless_equal)]) = sides else { return None };
        *if_equal = if_equal.given(*probe, value, self.extents);
        *unless_equal = unless_equal.given_other(*probe, value, self.extents);
        Some(())
    }

    /// `index` is the first operand, and `known` its value.
    fn access(
        &mut self,
        access: &Access,
        index: Option<ExpressionId>,
        known: Option<Components>,
    ) -> Option<Components> {
        let parameter = access.parameter;
        let shape =
            self.shapes[parameter].filter(|_| access.path.is_empty() && self.kernel.parameters[parameter].indexed);
        match access.action {
            Action::Length => return Some(exactly(&[shape?.count()])),
            Action::Shape => return Some(exactly(&shape?.size)),
            Action::Address => return None,
            _ => {}
        }
        let index =
            index.filter(|_| access.index != Indexing::None && self.kernel.parameters[parameter].role == Role::Buffer);
        let is_one_element = index.is_some() && !access.action.moves_word();
        let known = known.filter(|_| is_one_element).unwrap_or_default();
        let arbitrary = (0..known.len()).filter(|k| known[*k].is_none_or(is_arbitrary)).map(|k| 1 << k).sum();
        self.found.visits.push(Visit {
            parameter,
            index: known,
            index_expression: index,
            writes: access.action.writes(),
            site: access.site,
            items: self.items,
            is_certain: self.is_certain,
            passes: self.passes,
            arbitrary,
        });
        if index.is_some() {
            self.found.lookups = self.found.lookups.saturating_add(self.passes);
        }
        if access.action.reads() {
            self.found.loaded |= (1 << parameter) & !self.found.stored;
        } else if access.action == Action::Store && access.path.is_empty() && !access.is_guarded {
            self.found.stored |= 1 << parameter;
        }
        None
    }
}
