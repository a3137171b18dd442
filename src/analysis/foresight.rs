//! The loads of a loop whose indices are known before their pass.

use super::{
    bounds::Parameters,
    facts::Facts,
    index_form::{Axis, partial_form},
    invariance::Invariance,
    loops::{counts_by_one, early_exit, fixed_passes, has_jump, is_short, outer_loops},
};
use crate::{
    ir::{
        Action, Block, ExpressionId, For, Indexing, Kernel, Role, Statement, StatementKind, VariableId, any_statement,
        each_statement,
    },
    syntax::Span,
};

/// With fewer, a check before an inner loop costs as much as those within it.
const LEAST_INNER_PASSES: u32 = 12;

/// A long loop that holds no other, and runs each pass to its end.
pub struct PlainLoop {
    pub counted: For,
    pub span: Span,
    /// Those from buffers that it does not store to, whose indices are functions of the counter.
    pub loads: Vec<Load>,
}

pub struct Load {
    pub expression: ExpressionId,
    /// Those of the body's declarations that it needs, in order.
    pub declarations: Block,
    /// The element's index moves by the same amount at each pass.
    pub is_affine: bool,
}

/// A loop of constant passes, within a long loop that has it make the same loads at each pass.
pub struct RepeatedLoop {
    /// The counter of the long loop.
    pub outer: VariableId,
    pub counted: For,
    pub passes: u32,
    /// Those that differ from item to item. What all items load alike is cheap.
    pub loads: Vec<Load>,
}

impl RepeatedLoop {
    /// Of what it loads in all passes.
    pub fn bytes(&self, kernel: &Kernel) -> u32 {
        let types = self.loads.iter().filter_map(|load| kernel[load.expression].ty.value());
        types.map(|ty| ty.widened().register_size()).sum::<u32>().saturating_mul(self.passes)
    }
}

pub fn repeated_loops(facts: &Facts) -> Vec<RepeatedLoop> {
    let mut repeated = Vec::new();
    for statement in long_loops(facts.kernel) {
        if let StatementKind::For(outer) = &statement.kind {
            repeated
                .extend(outer_loops(&outer.body).into_iter().filter_map(|inner| repeated_loop(facts, outer, inner)));
        }
    }
    repeated
}

fn repeated_loop(facts: &Facts, outer: &For, inner: &Statement) -> Option<RepeatedLoop> {
    let StatementKind::For(counted) = &inner.kind else { return None };
    let kernel = facts.kernel;
    let passes = fixed_passes(kernel, counted).filter(|passes| *passes > 0 && counts_by_one(kernel, counted))?;
    let effects = facts.effects_in(&outer.body);
    let names_outer = |bound: &ExpressionId| kernel.mentions(*bound, &|variable| !kernel[variable].is_global);
    if effects.is_opaque || [counted.start, counted.end].iter().any(names_outer) {
        return None;
    }
    let mut loads = foreseen_loads(facts, Invariance::of(facts, outer), counted, effects.stores);
    loads.retain(|load| facts.uniformity.variation(kernel[load.expression].operands[0]).with_item);
    (!loads.is_empty()).then(|| RepeatedLoop { outer: outer.counter, counted: counted.clone(), passes, loads })
}

fn long_loops(kernel: &Kernel) -> Vec<&Statement> {
    let mut loops = outer_loops(&kernel[kernel.entry()].body);
    loops.retain(|statement| !is_short(kernel, statement));
    loops
}

/// The loop's loads that move with its counter alone. All else in them is invariant, and reads nothing `stored`.
fn foreseen_loads<'a>(facts: &'a Facts, invariance: Invariance<'a>, counted: &'a For, stored: Parameters) -> Vec<Load> {
    let mut finder = Finder { facts, invariance, counted, stored, loads: Vec::new() };
    each_statement(&counted.body, &mut |statement| {
        statement.expressions().into_iter().for_each(|id| finder.search(*id))
    });
    finder.loads
}

/// Those within the entry's long loops that have constant bounds.
pub fn inner_plain_loops(facts: &Facts) -> Vec<PlainLoop> {
    let kernel = facts.kernel;
    let is_long =
        |plain: &PlainLoop| fixed_passes(kernel, &plain.counted).is_some_and(|passes| passes >= LEAST_INNER_PASSES);
    let inner = long_loops(kernel).into_iter().flat_map(|outer| outer.blocks()).flat_map(|body| outer_loops(body));
    inner.filter_map(|statement| plain_loop(facts, statement)).filter(is_long).collect()
}

/// Those that no other loop holds.
pub fn plain_loops(facts: &Facts) -> Vec<PlainLoop> {
    long_loops(facts.kernel).into_iter().filter_map(|statement| plain_loop(facts, statement)).collect()
}

fn plain_loop(facts: &Facts, statement: &Statement) -> Option<PlainLoop> {
    let StatementKind::For(counted) = &statement.kind else { return None };
    let kernel = facts.kernel;
    let invariance = Invariance::of(facts, counted);
    let effects = facts.effects_in(&counted.body);
    let is_plain = counts_by_one(kernel, counted)
        && [counted.start, counted.end].iter().all(|bound| invariance.holds_for(*bound))
        && !effects.is_opaque
        && !any_statement(&counted.body, &Statement::is_loop)
        && !has_jump(&counted.body)
        && early_exit(&counted.body).is_none();
    if !is_plain {
        return None;
    }
    let loads = foreseen_loads(facts, invariance, counted, effects.stores);
    (!loads.is_empty()).then(|| PlainLoop { counted: counted.clone(), span: statement.span, loads })
}

struct Finder<'a> {
    facts: &'a Facts<'a>,
    invariance: Invariance<'a>,
    counted: &'a For,
    stored: Parameters,
    loads: Vec<Load>,
}

impl Finder<'_> {
    fn search(&mut self, id: ExpressionId) {
        let kernel = self.facts.kernel;
        kernel[id].operands.iter().for_each(|operand| self.search(*operand));
        let is_load = kernel[id].access().is_some_and(|access| {
            access.action == Action::Load
                && access.index != Indexing::None
                && access.ty.components().is_some()
                && kernel.parameters[access.parameter].role == Role::Buffer
        });
        let mut declarations = Block::new();
        if is_load
            && self.loads.iter().all(|known| known.expression != id)
            && self.foresee(id, &mut declarations) == Some(true)
        {
            self.loads.push(Load { expression: id, declarations, is_affine: self.is_affine(kernel[id].operands[0]) });
        }
    }

    /// Whether it moves with the counter, or none if it cannot be worked out ahead.
    fn foresee(&self, id: ExpressionId, declarations: &mut Block) -> Option<bool> {
        let Facts { kernel, effects, .. } = self.facts;
        let own = effects.of_operation(kernel, &kernel[id]);
        if !own.only_loads() || own.has_loop || own.loads & self.stored != 0 {
            return None;
        }
        let mut moves =
            kernel[id].variable().map_or(Some(false), |variable| self.foresee_variable(id, variable, declarations))?;
        for operand in &kernel[id].operands {
            moves |= self.foresee(*operand, declarations)?;
        }
        Some(moves)
    }

    fn foresee_variable(&self, id: ExpressionId, variable: VariableId, declarations: &mut Block) -> Option<bool> {
        let is_ours = |known: &Statement| matches!(known.kind, StatementKind::Declare { variable: theirs, .. } if theirs == variable);
        if variable == self.counted.counter {
            return Some(true);
        } else if !self.invariance.declares(variable) {
            return self.invariance.holds_for(id).then_some(false);
        } else if !declarations.iter().any(is_ours) {
            let value = self.facts.uniformity.value_of(variable)?;
            self.foresee(value, declarations)?;
            declarations.push(StatementKind::Declare { variable, value }.at(self.facts.kernel[value].span));
        }
        Some(!self.invariance.holds_for(id))
    }

    fn is_affine(&self, index: ExpressionId) -> bool {
        let width = self.facts.kernel[index].ty.width().unwrap_or(1) as usize;
        let mut terms = (0..width).flat_map(|component| partial_form(&self.facts.uniformity, index, component));
        terms.all(|term| !matches!(term.axis, Some(Axis::Rest(rest, _)) if !self.invariance.holds_for(rest)))
    }
}
