//! A nest of loops that can run apart from the rest of its item, and so for several items at once.
//!
//! Its bounds, the conditions on the way to it and all that it takes from outside are closed (see `dependence`), and it
//! changes nothing but the variables that it carries.

use super::{
    accumulators::{Accumulator, accumulators, carried_variables, is_plain},
    dependence::Dependences,
    facts::Facts,
    loops::{counts_by_one, early_exit, first_return, fixed_passes, outer_loops},
};
use crate::{
    ir::{
        Block, ExpressionId, For, Operator, Statement, StatementKind, VariableId, any_statement, each_declared,
        each_statement,
    },
    syntax::Span,
    util::Set,
};

const MOST_LEVELS: usize = 4;
const MOST_CARRIED: usize = 8;

pub struct Nest {
    /// From the outside in. Their bodies still hold the levels within.
    pub levels: Vec<Level>,
    /// Conditions that stand between the levels. A pass runs only where each has this value.
    pub guards: Vec<(ExpressionId, bool)>,
    /// Of the innermost level.
    pub body: Block,
    pub carried: Vec<Carried>,
    /// The passes may run in any order, but for rounding.
    pub is_unordered: bool,
    /// How an item gets to the nest.
    pub way: Vec<Fork>,
}

pub struct Level {
    pub counted: For,
    pub span: Span,
    /// One bit for each axis of the range that the bound depends on.
    pub start_axes: u32,
    pub end_axes: u32,
}

impl Level {
    pub fn axes(&self) -> u32 {
        self.start_axes | self.end_axes
    }
}

pub struct Carried {
    pub variable: VariableId,
    pub start: Start,
}

#[derive(Clone, Copy)]
pub enum Start {
    /// Its closed value before the nest.
    Value(ExpressionId),
    /// The nest starts from this operator's identity, and its result is joined with the variable afterward.
    Identity(Operator),
}

/// What is left of a statement that bears on whether an item gets to the nest.
pub enum Fork {
    Arrives,
    Returns,
    Branch { condition: ExpressionId, accept: Vec<Fork>, reject: Vec<Fork> },
}

impl Nest {
    pub fn counters(&self) -> Vec<VariableId> {
        self.levels.iter().map(|level| level.counted.counter).collect()
    }
}

/// Those of the entry, in the order of the source.
pub fn nests(facts: &Facts) -> Vec<Nest> {
    let body = &facts.kernel[facts.kernel.entry()].body;
    outer_loops(body).into_iter().filter_map(|statement| nest(facts, statement)).collect()
}

fn nest(facts: &Facts, statement: &Statement) -> Option<Nest> {
    let kernel = facts.kernel;
    let outermost = level(&Dependences::new(facts, Vec::new()), statement)?;
    let mut nest = Nest {
        body: outermost.counted.body.clone(),
        levels: vec![outermost],
        guards: Vec::new(),
        carried: Vec::new(),
        is_unordered: false,
        way: Vec::new(),
    };
    while nest.levels.len() < MOST_LEVELS && descend(facts, &mut nest).is_some() {}

    let dependences = Dependences::new(facts, nest.counters());
    let variables = carried_variables(kernel, &nest.body);
    if !(1..=MOST_CARRIED).contains(&variables.len()) || !can_run_apart(&dependences, &nest.body, &variables) {
        return None;
    }
    let mut approach = Approach {
        dependences: &dependences,
        counter: nest.levels[0].counted.counter,
        earlier: Vec::new(),
        has_arrived: false,
    };
    nest.way = approach.block(&kernel[kernel.entry()].body).filter(|_| approach.has_arrived)?;

    let totals = accumulators(facts, &nest.body).unwrap_or_default();
    nest.is_unordered = !totals.is_empty() && totals.iter().all(|total| matches!(total, Accumulator::Total(..)));
    for variable in variables.into_iter() {
        let identity = totals.iter().find_map(|total| match *total {
            Accumulator::Total(ours, operator) if ours == variable && total.has_identity() => Some(operator),
            _ => None,
        });
        let start = approach.first_value(variable).map(Start::Value).or(identity.map(Start::Identity));
        nest.carried.push(Carried { variable, start: start.filter(|_| is_plain(kernel, variable))? });
    }
    Some(nest)
}

fn level(dependences: &Dependences, statement: &Statement) -> Option<Level> {
    let StatementKind::For(counted) = &statement.kind else { return None };
    let axes = |bound| dependences.of(bound).filter(|bound| bound.counters == 0).map(|bound| bound.axes);
    let level = Level {
        counted: counted.clone(),
        span: statement.span,
        start_axes: axes(counted.start)?,
        end_axes: axes(counted.end)?,
    };
    (counts_by_one(dependences.facts.kernel, counted) && early_exit(&counted.body).is_none()).then_some(level)
}

/// Adds the next level, if the body is no more than that with some closed values and conditions before it.
fn descend(facts: &Facts, nest: &mut Nest) -> Option<()> {
    let dependences = Dependences::new(facts, nest.counters());
    let is_closed = |id: &ExpressionId| dependences.of(*id).is_some();
    let mut guards = Vec::new();
    let mut rest = &nest.body[..];
    let inner = loop {
        let (first, others) = rest.split_first()?;
        rest = match &first.kind {
            StatementKind::Declare { variable, .. } if dependences.closed_value(*variable).is_some() => others,
            StatementKind::If { condition, accept, reject } if reject.is_empty() && is_closed(condition) => {
                let skips = matches!(&accept[..], [Statement { kind: StatementKind::Continue, .. }]);
                guards.push((*condition, !skips));
                if skips { others } else { others.is_empty().then_some(&accept[..])? }
            }
            _ if others.is_empty() => break level(&dependences, first)?,
            _ => return None,
        };
    };
    // A condition may be what keeps the inner bounds sane.
    let is_guarded = !guards.is_empty() || !nest.guards.is_empty();
    if is_guarded && fixed_passes(facts.kernel, &inner.counted).is_none() {
        return None;
    }
    nest.guards.append(&mut guards);
    nest.body = inner.counted.body.clone();
    nest.levels.push(inner);
    Some(())
}

/// Whether the body is harmless for items and passes that would not have run it, and takes only closed values.
fn can_run_apart(dependences: &Dependences, body: &[Statement], carried: &[VariableId]) -> bool {
    let facts = dependences.facts;
    let kernel = facts.kernel;
    let mut own = Set::from_iter(carried.iter().copied());
    each_declared(body, &mut |variable| _ = own.insert(variable));
    let may_be_long = |statement: &Statement| match &statement.kind {
        StatementKind::For(counted) => fixed_passes(kernel, counted).is_none(),
        _ => statement.is_loop(),
    };
    let mut takes_closed_values = true;
    each_statement(body, &mut |statement| {
        for id in statement.expressions() {
            takes_closed_values &= names_only(dependences, *id, &own);
        }
    });
    takes_closed_values
        && facts.effects.is_repeatable(facts.effects_in(body))
        && !any_statement(body, &may_be_long)
        && !kernel.any_expression(body, &|call| facts.effects.of_operation(kernel, call).has_loop)
}

fn names_only(dependences: &Dependences, id: ExpressionId, own: &Set<VariableId>) -> bool {
    let expression = &dependences.facts.kernel[id];
    match expression.variable() {
        Some(variable) => own.contains(&variable) || dependences.of(id).is_some(),
        None => expression.operands.iter().all(|operand| names_only(dependences, *operand, own)),
    }
}

/// Follows the entry up to the nest.
struct Approach<'a> {
    dependences: &'a Dependences<'a>,
    /// Of the outermost level.
    counter: VariableId,
    /// The statements that it has passed.
    earlier: Vec<&'a Statement>,
    has_arrived: bool,
}

impl<'a> Approach<'a> {
    fn block(&mut self, block: &'a [Statement]) -> Option<Vec<Fork>> {
        let counter = self.counter;
        let is_nest = |statement: &Statement| statement.is_loop_over(counter);
        let mut forks = Vec::new();
        for statement in block {
            let alone = std::slice::from_ref(statement);
            match &statement.kind {
                _ if self.has_arrived => break,
                _ if is_nest(statement) => {
                    self.has_arrived = true;
                    forks.push(Fork::Arrives);
                }
                _ if first_return(alone).is_none() && !any_statement(alone, &is_nest) => self.earlier.push(statement),
                StatementKind::Return(_) => forks.push(Fork::Returns),
                StatementKind::Block(inner) => forks.append(&mut self.block(inner)?),
                StatementKind::If { condition, accept, reject } => {
                    self.dependences.of(*condition)?;
                    forks.push(Fork::Branch {
                        condition: *condition,
                        accept: self.block(accept)?,
                        reject: self.block(reject)?,
                    });
                }
                _ => return None,
            }
        }
        Some(forks)
    }

    /// What a variable holds when the nest begins, if that is closed.
    fn first_value(&self, wanted: VariableId) -> Option<ExpressionId> {
        let kernel = self.dependences.facts.kernel;
        let mut first = None;
        for statement in &self.earlier {
            match statement.kind {
                StatementKind::Declare { variable, value } if variable == wanted => first = Some(value),
                _ => kernel.each_changed_variable(std::slice::from_ref(statement), &mut |variable| {
                    first = first.filter(|_| variable != wanted);
                }),
            }
        }
        first.filter(|value| self.dependences.of(*value).is_some())
    }
}
