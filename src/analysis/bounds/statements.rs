//! The run itself: its state, and what statements do to that.

use super::items::{Items, either_items};
use crate::{
    Scalar, Shape,
    analysis::{
        affine::{Affine, Interval},
        loops::{ends_after, last_value, stride},
        uniformity::Uniformity,
    },
    ir::{
        BinaryOperator, ExpressionId, For, FunctionId, Kernel, Loop, Role, Statement, StatementKind, ValueType,
        VariableId,
    },
    syntax::{MAX_DEPTH, Span},
    util::{Map, intern},
};

const MAX_STEPS: u32 = 200_000;
/// The passes assumed of a loop with no constant bounds.
const UNKNOWN_PASSES: u32 = 64;

/// What is known of each component of an integer or a vector of them. It is empty for any other value.
pub type Components = Vec<Option<Affine>>;

/// One bit for each parameter.
pub type Parameters = u128;

/// An access to a parameter's contents. With no components, it may reach any element.
pub struct Visit {
    pub parameter: usize,
    pub index: Components,
    /// Set if it indexes a buffer.
    pub index_expression: Option<ExpressionId>,
    pub writes: bool,
    /// See `ir::Access`.
    pub site: Option<u32>,
    /// Those that get here.
    pub items: Items,
    /// Every item gets here.
    pub is_certain: bool,
    /// How often an item gets here, at most.
    pub passes: u32,
    /// A bit for each component of its index that does not follow the item's coordinates.
    pub arbitrary: u32,
}

/// What one item does, at most.
#[derive(Default)]
pub struct Findings {
    pub visits: Vec<Visit>,
    /// Stored whole on every path.
    pub stored: Parameters,
    /// Loaded on some path before such a store.
    pub loaded: Parameters,
    pub cost: u32,
    pub lookups: u32,
    pub loop_passes: u32,
    /// For each time that a `For` is met: where its source starts, and the most passes that it makes.
    pub loop_bounds: Vec<(u32, Option<u32>)>,
    pub has_unbounded_loop: bool,
    pub has_branch: bool,
    /// Those at which it cuts a multiple of the item's x into digits.
    pub moduli: Vec<u32>,
    /// The kernel was too long to follow, so the rest says too little.
    pub is_incomplete: bool,
}

/// `shapes` has each parameter's shape where it is known. With no range, the GPU counts the items.
pub fn run(kernel: &Kernel, shapes: &[Option<Shape>], range: Option<Shape>) -> Findings {
    run_and_keep(kernel, shapes, range).0
}

/// What a run has found of the values in the entry function.
pub struct Known<'a>(Run<'a>);

impl<'a> Known<'a> {
    pub fn kernel(&self) -> &'a Kernel {
        self.0.kernel
    }

    pub fn uniformity(&self) -> &Uniformity<'a> {
        &self.0.uniformity
    }

    /// Of one component of an integer expression, for all items at all times.
    pub fn bounds(&mut self, id: ExpressionId, component: usize) -> Option<Interval> {
        let value = self.0.component(id, component)?;
        (!self.0.found.is_incomplete).then_some(value.bounds)
    }
}

pub fn run_and_keep<'a>(
    kernel: &'a Kernel,
    shapes: &'a [Option<Shape>],
    range: Option<Shape>,
) -> (Findings, Known<'a>) {
    // A range that the GPU counts is taken as the longest there can be.
    let extents = range.map_or([i32::MAX as u32, 1, 1], |range| range.size);
    let coordinates = (0..3).map(|axis| Some(Affine::coordinate(axis, extents[axis]))).collect();
    run_with_index(kernel, shapes, range, extents, coordinates)
}

/// For a range that is a line. Its items get the coordinates that they would have in `blocks`.
pub fn run_in_blocks(kernel: &Kernel, shapes: &[Option<Shape>], blocks: Shape) -> Findings {
    let extents = blocks.size;
    let size = Affine::exactly(extents[0].into(), None);
    let start = Affine::coordinate(1, extents[1]).apply(BinaryOperator::Multiply, size, extents);
    let number = start.and_then(|start| start.apply(BinaryOperator::Add, Affine::coordinate(0, extents[0]), extents));
    let index = [vec![number], exactly(&[0, 0])].concat();
    run_with_index(kernel, shapes, Some(blocks.count().into()), extents, index).0
}

fn run_with_index<'a>(
    kernel: &'a Kernel,
    shapes: &'a [Option<Shape>],
    range: Option<Shape>,
    extents: [u32; 3],
    index: Components,
) -> (Findings, Known<'a>) {
    let mut run = Run {
        kernel,
        uniformity: Uniformity::of(kernel),
        shapes,
        extents,
        values: Map::default(),
        found: Findings::default(),
        returns: Vec::new(),
        is_certain: true,
        items: Some(extents.map(Interval::below)),
        passes: 1,
        steps: 0,
        depth: 0,
    };
    for (role, variable) in kernel.entry_parameters() {
        let value = match role {
            Role::Index | Role::Builtin("global_invocation_id") => index.clone(),
            Role::Range => range.map(|range| exactly(&range.size)).unwrap_or_default(),
            _ => Components::new(),
        };
        let width = kernel[variable].ty.width().unwrap_or(0) as usize;
        run.bind(variable, value.into_iter().take(width).collect());
    }
    for (position, variable) in kernel.value_parameters() {
        if let Some(size) = shapes[position] {
            run.bind(variable, exactly(size.extents()));
        }
    }
    run.call(kernel.entry());
    (std::mem::take(&mut run.found), Known(run))
}

pub(super) fn exactly(numbers: &[u32]) -> Components {
    numbers.iter().map(|number| Some(Affine::exactly((*number).into(), None))).collect()
}

/// The components as those of a `ty`. One stands for all.
pub(super) fn typed(components: Components, ty: &ValueType) -> Components {
    let Some((scalar @ (Scalar::I32 | Scalar::U32), width)) = ty.value().and_then(|ty| ty.components()) else {
        return Components::new();
    };
    let signed = (!ty.is_abstract()).then_some(scalar == Scalar::I32);
    let is_whole = components.len() == 1 || components.len() == width as usize;
    let component =
        |position: usize| components.get(position % components.len().max(1)).copied().flatten().filter(|_| is_whole);
    (0..width as usize).map(|position| component(position).map(|known| Affine { signed, ..known })).collect()
}

pub(super) struct Run<'a> {
    pub kernel: &'a Kernel,
    pub uniformity: Uniformity<'a>,
    pub shapes: &'a [Option<Shape>],
    pub extents: [u32; 3],
    pub values: Map<VariableId, Components>,
    pub found: Findings,
    /// For each `return` met in the current function, what was stored by then and what it gives.
    returns: Vec<(Parameters, Components)>,
    /// Every item gets here.
    pub is_certain: bool,
    /// Those that get here.
    pub items: Items,
    /// How often an item gets here.
    pub passes: u32,
    steps: u32,
    depth: u32,
}

impl Run<'_> {
    /// Guards against kernels whose calls multiply.
    pub fn step<T: Default>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth >= 2 * MAX_DEPTH {
            self.found.is_incomplete = true;
            return T::default();
        }
        self.depth += 1;
        let result = action(self);
        self.depth -= 1;
        result
    }

    pub fn spend(&mut self, operations: u32) {
        self.found.cost = self.found.cost.saturating_add(self.passes.saturating_mul(operations));
    }

    pub fn bind(&mut self, variable: VariableId, value: Components) {
        let value = if self.uniformity.is_changed(variable) { Components::new() } else { value };
        self.values.insert(variable, typed(value, &self.kernel[variable].ty));
    }

    /// Runs a function whose parameters are bound.
    pub fn call(&mut self, function: FunctionId) -> Components {
        let outer = std::mem::take(&mut self.returns);
        let is_certain = self.is_certain;
        let items = self.items;
        self.block(&self.kernel[function].body);
        let mut result: Option<Components> = None;
        for (stored, value) in std::mem::replace(&mut self.returns, outer) {
            self.found.stored &= stored;
            let value = typed(value, &self.kernel[function].result);
            result = Some(result.map_or(value.clone(), |earlier| self.either(&earlier, &value)));
        }
        self.is_certain = is_certain;
        self.items = items;
        result.unwrap_or_default()
    }

    /// Runs what only some items may run, and gives what is stored if they do.
    pub fn maybe(&mut self, action: impl FnOnce(&mut Self)) -> Parameters {
        let stored = self.found.stored;
        let is_certain = std::mem::replace(&mut self.is_certain, false);
        let returns = self.returns.len();
        let items = self.items;
        action(self);
        self.items = items;
        self.is_certain = is_certain && self.returns.len() == returns;
        std::mem::replace(&mut self.found.stored, stored)
    }

    fn branch(&mut self, condition: ExpressionId, accept: &[Statement], reject: &[Statement]) {
        let entering = [true, false].map(|holds| self.items_where(condition, holds, self.items));
        let mut going_on = None;
        let mut stored = Parameters::MAX;
        for (side, items) in [accept, reject].into_iter().zip(entering) {
            stored &= self.maybe(|run| {
                run.items = items;
                run.block(side);
                going_on = either_items(going_on, run.items);
            });
        }
        self.found.stored = stored;
        self.items = going_on;
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.step(|run| run.statement(statement)));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare { variable, value } => {
                let value = self.evaluate(*value);
                self.bind(*variable, value);
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { condition, accept, reject } => {
                self.found.has_branch = true;
                self.evaluate(*condition);
                self.branch(*condition, accept, reject);
            }
            StatementKind::Switch { selector, cases } => {
                self.evaluate(*selector);
                cases.iter().for_each(|case| _ = self.maybe(|run| run.block(&case.body)));
            }
            StatementKind::For(counted) => self.counted_loop(counted, statement.span),
            StatementKind::Loop(general) => self.general_loop(general),
            StatementKind::Return(value) => {
                let value = value.map(|value| self.evaluate(value)).unwrap_or_default();
                self.returns.push((self.found.stored, value));
                // Nothing after it runs, so what follows the enclosing branch depends on the other side alone.
                self.found.stored = Parameters::MAX;
                self.is_certain = false;
                self.items = None;
            }
            kind => {
                self.spend(matches!(kind, StatementKind::Assign { .. }).into());
                statement.expressions().into_iter().for_each(|id| drop(self.evaluate(*id)));
            }
        }
    }

    /// Each part runs apart: `break` and `continue` may skip the stores of one and still reach the next.
    fn repeat(&mut self, passes: Option<u32>, tests: &[ExpressionId], blocks: &[&[Statement]]) {
        let outer = self.passes;
        self.found.has_unbounded_loop |= passes.is_none();
        self.passes = outer.saturating_mul(passes.unwrap_or(UNKNOWN_PASSES));
        // The test that ends a loop counts as a pass.
        self.found.loop_passes = self.found.loop_passes.saturating_add(self.passes).saturating_add(outer);
        blocks.iter().for_each(|block| _ = self.maybe(|run| run.block(block)));
        tests.iter().for_each(|test| _ = self.maybe(|run| drop(run.evaluate(*test))));
        self.passes = outer;
    }

    fn general_loop(&mut self, general: &Loop) {
        let tests: Vec<ExpressionId> = general.condition.into_iter().chain(general.break_if).collect();
        self.repeat(None, &tests, &[&general.body, &general.continuing]);
    }

    fn counted_loop(&mut self, counted: &For, span: Span) {
        let first = self.evaluate(counted.start);
        // The end may name the counter, whose range is not known yet.
        self.bind(counted.counter, Components::new());
        let end = self.peek(counted.end);
        let ty = &self.kernel[counted.counter].ty;
        let passes = match (&typed(first, ty)[..], &typed(end, ty)[..]) {
            ([Some(first)], [Some(end)]) => self.bind_counter(counted, *first, *end),
            _ => None,
        };
        intern(&mut self.found.loop_bounds, (span.start, passes));
        // The comparison and the step.
        self.spend(passes.unwrap_or(UNKNOWN_PASSES).saturating_mul(2));
        self.repeat(passes, &[], &[&counted.body]);
        // The head also sees the value that ends the loop.
        self.bind(counted.counter, Components::new());
        let outer = self.passes;
        self.passes = outer.saturating_mul(passes.unwrap_or(UNKNOWN_PASSES));
        self.maybe(|run| [counted.end, counted.step].into_iter().for_each(|id| drop(run.evaluate(id))));
        self.passes = outer;
    }

    /// Gives the counter its interval, and the most passes that the loop makes, if it is sure to end.
    fn bind_counter(&mut self, counted: &For, first: Affine, end: Affine) -> Option<u32> {
        let stride = stride(self.kernel, counted)?;
        let Interval(lowest, highest) = first.bounds;
        let last = last_value(counted.comparison, if stride > 0 { end.bounds.1 } else { end.bounds.0 }, stride)?;
        if !first.is_faithful() || !end.is_faithful() || !ends_after(self.kernel, counted, last, stride) {
            return None;
        }
        let values = if stride > 0 { Interval(lowest, last.max(lowest)) } else { Interval(last.min(highest), highest) };
        self.bind(counted.counter, vec![Some(Affine::within(values, None))]);
        u32::try_from((values.1 - values.0) / stride.abs() + 1).ok()
    }

    /// An expression's value, with no record of what evaluating it does.
    pub fn peek(&mut self, id: ExpressionId) -> Components {
        let found = std::mem::take(&mut self.found);
        let value = self.evaluate(id);
        self.found = Findings { is_incomplete: found.is_incomplete || self.found.is_incomplete, ..found };
        value
    }
}
