//! Whether the items of a launch, between them, are sure to store every element of a buffer.
//!
//! It follows the entry's own stores whose indices are sums of coordinates and of counters with known bounds. One that
//! every item makes, at every pass, reaches a *lattice* of elements. The lattices must leave no gap.

use std::ops::Range;

use super::{
    affine::Interval,
    bounds::Known,
    index_form::{Axis, IndexForm, index_forms},
    loops::{ends_after, first_return, has_jump, last_value, stride},
};
use crate::{
    Shape,
    ir::{
        Action, BinaryOperator, ExpressionId, For, Indexing, Kernel, Operation, Statement, StatementKind, UnaryOperator,
    },
    util::add_range,
};

/// The values `first + step × k` that a coordinate or a counter takes, for each `k` below `count`.
#[derive(Clone, Copy)]
struct Values {
    axis: Axis,
    first: i64,
    step: i64,
    count: i64,
}

/// The numbers `start + Σ stride × k`, for each `k` below its stride's count.
#[derive(Clone, Default, PartialEq)]
struct Lattice {
    start: i64,
    strides: Vec<Stride>,
}

#[derive(Clone, Copy, PartialEq)]
struct Stride {
    axis: Axis,
    length: i64,
    count: i64,
}

impl Lattice {
    /// None if it could overflow.
    fn add(&mut self, other: &Lattice, factor: i64) -> Option<()> {
        let small = |number: i64| i32::try_from(number).ok().map(i64::from);
        self.start = small(self.start + other.start * factor)?;
        for stride in &other.strides {
            let length = small(stride.length * factor)?;
            match self.strides.iter_mut().find(|known| known.axis == stride.axis) {
                Some(known) => known.length = small(known.length + length)?,
                None => self.strides.push(Stride { length, ..*stride }),
            }
        }
        Some(())
    }

    fn bounds(&self) -> Interval {
        let reaches = self.strides.iter().map(|stride| stride.length * (stride.count - 1));
        reaches.fold(Interval(self.start, self.start), |Interval(least, most), reach| {
            Interval(least.saturating_add(reach.min(0)), most.saturating_add(reach.max(0)))
        })
    }

    /// The lengths and counts of its strides, all upward from its least number, the shortest first.
    fn steps(&self) -> Vec<[i64; 2]> {
        let mut steps = Vec::<[i64; 2]>::new();
        for stride in self.strides.iter().filter(|stride| stride.length != 0 && stride.count > 1) {
            let step = [stride.length.abs(), stride.count];
            steps.insert(steps.partition_point(|other| *other < step), step);
        }
        steps
    }
}

pub fn covers(known: &mut Known, parameter: usize, range: Shape, shape: Shape) -> bool {
    let kernel = known.kernel();
    let coordinate =
        |axis: usize| Values { axis: Axis::Coordinate(axis), first: 0, step: 1, count: range.size[axis].into() };
    let axes = (0..3).map(coordinate).collect();
    let mut walk = Walk { kernel, known, parameter, shape, axes, at_returns: None };
    let at_end = walk.block(&kernel[kernel.entry()].body, Vec::new());
    range.count() > 0 && leave_no_gap(&common(at_end, walk.at_returns).unwrap_or_default(), shape.count())
}

fn leave_no_gap(lattices: &[Lattice], length: u32) -> bool {
    let mut covered = Vec::new();
    let mut kinds: Vec<Vec<[i64; 2]>> = lattices.iter().map(Lattice::steps).collect();
    kinds.dedup();
    for steps in kinds {
        // Lattices with the same steps may fill each other's gaps.
        let mut runs = Vec::<Range<u32>>::new();
        for lattice in lattices.iter().filter(|lattice| lattice.steps() == steps) {
            let least = lattice.bounds().0 as u32;
            add_range(&mut runs, least..least + 1);
        }
        for [stride, count] in steps {
            for run in std::mem::take(&mut runs).into_iter().filter(|run| run.len() as i64 >= stride) {
                add_range(&mut runs, run.start..run.end + (stride * (count - 1)) as u32);
            }
        }
        runs.into_iter().for_each(|run| add_range(&mut covered, run));
    }
    covered.first().is_some_and(|run| run.start == 0 && run.end >= length)
}

/// What is stored on every path to a point. It is none if no path leads there.
type Stored = Option<Vec<Lattice>>;

fn common(a: Stored, b: Stored) -> Stored {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.into_iter().filter(|lattice| b.contains(lattice)).collect()),
        (a, b) => a.or(b),
    }
}

struct Walk<'a, 'k> {
    kernel: &'k Kernel,
    known: &'a mut Known<'k>,
    parameter: usize,
    shape: Shape,
    /// The coordinates, and the counters of the loops around the current statement.
    axes: Vec<Values>,
    at_returns: Stored,
}

impl Walk<'_, '_> {
    fn block(&mut self, block: &[Statement], stored: Vec<Lattice>) -> Stored {
        block.iter().try_fold(stored, |stored, statement| self.statement(statement, stored))
    }

    fn statement(&mut self, statement: &Statement, mut stored: Vec<Lattice>) -> Stored {
        match &statement.kind {
            StatementKind::Evaluate(id) => stored.extend(self.store(*id)),
            StatementKind::Block(block) => return self.block(block, stored),
            StatementKind::If { condition, accept, reject } => {
                return match self.outcome(*condition) {
                    Some(holds) => self.block(if holds { accept } else { reject }, stored),
                    None => common(self.block(accept, stored.clone()), self.block(reject, stored)),
                };
            }
            _ if first_return(std::slice::from_ref(statement)).is_some() => {
                self.at_returns = common(self.at_returns.take(), Some(stored.clone()));
                if matches!(statement.kind, StatementKind::Return(_)) {
                    return None;
                }
            }
            StatementKind::For(counted) => {
                let Some(values) = self.counter_values(counted) else { return Some(stored) };
                self.axes.push(values);
                stored = self.block(&counted.body, stored)?;
                self.axes.pop();
            }
            _ => {}
        }
        Some(stored)
    }

    /// If every item makes all of the loop's passes, and it has some.
    fn counter_values(&mut self, counted: &For) -> Option<Values> {
        let step = stride(self.kernel, counted)?;
        let first = self.known.bounds(counted.start, 0)?.point()?;
        let last = last_value(counted.comparison, self.known.bounds(counted.end, 0)?.point()?, step)?;
        let distance = (last - first) * step.signum();
        let is_whole = distance >= 0 && ends_after(self.kernel, counted, last, step) && !has_jump(&counted.body);
        is_whole.then(|| Values { axis: Axis::Counter(counted.counter), first, step, count: distance / step.abs() + 1 })
    }

    /// The numbers of the elements that the expression stores, if it stores whole ones of the parameter.
    fn store(&mut self, id: ExpressionId) -> Option<Lattice> {
        let access = self.kernel[id].access()?;
        let is_whole = access.action == Action::Store && access.path.is_empty() && !access.is_guarded;
        if access.parameter != self.parameter || !is_whole || access.index == Indexing::None {
            return None;
        }
        let forms = index_forms(self.known.uniformity(), self.kernel[id].operands[0])?;
        // Past the end of a line, stores are dropped. Past the end of a row they are too, and do not reach the next.
        let extents = if access.index == Indexing::Linear { [i32::MAX as u32, 1, 1] } else { self.shape.size };
        let mut numbers = Lattice::default();
        let mut pitch = 1;
        for (form, extent) in forms.iter().zip(extents) {
            let component = self.lattice(form)?;
            let Interval(least, most) = component.bounds();
            if least < 0 || most >= extent.into() {
                return None;
            }
            numbers.add(&component, pitch)?;
            pitch *= i64::from(extent);
        }
        Some(numbers)
    }

    fn lattice(&mut self, form: &IndexForm) -> Option<Lattice> {
        let mut sum = Lattice::default();
        for term in form {
            let mut factor = term.factor;
            for (value, component) in &term.values {
                factor = factor.wrapping_mul(self.known.bounds(*value, *component)?.point()? as u32);
            }
            let unit = match term.axis {
                Some(axis) => {
                    let Values { first, step, count, .. } = *self.axes.iter().find(|values| values.axis == axis)?;
                    Lattice { start: first, strides: vec![Stride { axis, length: step, count }] }
                }
                None => Lattice { start: 1, strides: Vec::new() },
            };
            sum.add(&unit, factor.cast_signed().into())?;
        }
        Some(sum)
    }

    /// The value of a condition, if it is the same for all items. A test of the index against the range mostly is.
    fn outcome(&mut self, condition: ExpressionId) -> Option<bool> {
        let kernel = self.kernel;
        match (&kernel[condition].operation, &kernel[condition].operands[..]) {
            (Operation::Unary(UnaryOperator::Not), &[operand]) => self.outcome(operand).map(|holds| !holds),
            (Operation::Binary(operator), &[left, right]) if operator.is_logical() => {
                settled_by(*operator == BinaryOperator::LogicalOr, &[self.outcome(left), self.outcome(right)])
            }
            (Operation::Builtin(builtin), &[vector]) if matches!(builtin.name, "any" | "all") => {
                let components = 0..kernel[vector].ty.width()? as usize;
                let outcomes: Vec<_> = components.map(|component| self.comparison(vector, component)).collect();
                settled_by(builtin.name == "any", &outcomes)
            }
            _ => self.comparison(condition, 0),
        }
    }

    fn comparison(&mut self, id: ExpressionId, component: usize) -> Option<bool> {
        let (&Operation::Binary(operator), &[left, right]) =
            (&self.kernel[id].operation, &self.kernel[id].operands[..])
        else {
            return None;
        };
        let left = self.known.bounds(left, component)?;
        let right = self.known.bounds(right, component)?;
        let is_less = |a: Interval, b: Interval| (a.1 < b.0 || a.0 >= b.1).then_some(a.1 < b.0);
        match operator {
            BinaryOperator::Less => is_less(left, right),
            BinaryOperator::Greater => is_less(right, left),
            BinaryOperator::GreaterOrEqual => is_less(left, right).map(|holds| !holds),
            BinaryOperator::LessOrEqual => is_less(right, left).map(|holds| !holds),
            _ => None,
        }
    }
}

/// The result of an operator that gives `decisive` if any operand is that, as `||` does for true.
fn settled_by(decisive: bool, operands: &[Option<bool>]) -> Option<bool> {
    if operands.contains(&Some(decisive)) { Some(decisive) } else { (!operands.contains(&None)).then_some(!decisive) }
}
