//! Splits a dispatch into its program, which is compiled, and its table and bindings, which are not.

use std::rc::Rc;

use super::{
    Dispatch, Pass, Passes, Plan, Planner, body, cost,
    part::Part,
    placement::Placement,
    program::{Grid, Guard, Program},
    sequence::Block,
};
use crate::{
    Result,
    error::ensure,
    task::Test,
    util::{Map, intern},
};

/// Every device allows this many groups along an axis.
const MAX_GROUPS: u32 = 65_535;
/// Tables start at multiples of 256 bytes, as every device allows.
pub const TABLE_ALIGN_WORDS: usize = 64;

/// Where the plan has each of its programs and tables.
#[derive(Default)]
pub struct Known {
    programs: Map<Rc<Program>, usize>,
    tables: Map<Vec<u32>, u32>,
}

impl Known {
    /// The program's number in the plan.
    fn program(&mut self, program: Rc<Program>, plan: &mut Plan) -> usize {
        *self.programs.entry(program).or_insert_with_key(|program| {
            plan.programs.push(program.clone());
            plan.programs.len() - 1
        })
    }

    /// The table's first word in the plan. Dispatches that share a table find it in the GPU's cache.
    fn table(&mut self, table: Block, plan: &mut Plan) -> u32 {
        let patches: Vec<[u32; 2]> = table.patches.iter().map(|patch| [patch.0, patch.1]).collect();
        let (fresh, key) =
            (plan.table.len() as u32, [&table.words[..], &[table.rows()], patches.as_flattened()].concat());
        let start = *self.tables.entry(key).or_insert(fresh);
        if start == fresh {
            plan.patches.extend(table.patches.iter().map(|(value, word)| (*value, start + word)));
            plan.table.extend(table.words);
            plan.table.resize(plan.table.len().next_multiple_of(TABLE_ALIGN_WORDS), 0);
        }
        start
    }
}

/// No pass goes past a limit, so only one kernel alone can.
fn check_limits(planner: &Planner, part: &Part, bound: u32, table: &Block) -> Result {
    let (name, limit) = (part.phases[0].stages[0].task.instance.name(), planner.target.limits.buffers_per_kernel);
    ensure!(
        bound <= limit,
        Limit,
        "kernel '{name}' needs {bound} buffers with its flag and partial results, and this device's limit is {limit}"
    );
    ensure!(
        table.rows() <= 4096,
        Limit,
        "the values of kernel '{name}' take more than 64 KiB; pass large ones as buffers"
    );
    Ok(())
}

pub(super) fn lay_out(
    planner: &Planner,
    parts: &[Part],
    placement: &mut Placement,
    known: &mut Known,
    plan: &mut Plan,
) -> Result {
    let (threads, count) = (cost::threads(&parts[0], planner.target, planner.optimize), parts.len());
    let (mut table, mut bindings, mut bodies) = (Block::default(), Vec::new(), Vec::new());
    table.words.resize(4 * (1 + count), 0);
    let (mut total, mut grid, mut passes, mut origins) = (0, None, Passes::default(), Vec::new());
    for (position, part) in parts.iter().enumerate() {
        let first_row = table.rows();
        let laid = body::lay_out(planner, placement, part, threads, &mut bindings, &mut table);
        let body::Laid { body, groups, .. } = laid;
        (grid, passes) = (laid.grid, passes.with(laid.passes));
        table.words[4 * (1 + position)..][..4].copy_from_slice(&[
            total,
            groups,
            intern(&mut bodies, body) as u32,
            first_row,
        ]);
        total += groups;
        origins.extend(part.stages().map(|stage| stage.origin));
    }
    let gate = parts[0].gate.as_ref().map(|gate| {
        let (home, flag) = placement.locate(&gate.flag, &planner.memories);
        let Test { value, differs } = gate.test;
        table.words[..2].copy_from_slice(&[flag.offset, value]);
        let binding = intern(&mut bindings, home) as u32;
        Guard { binding, is_first: flag.offset == 0, value: (value < 4).then_some(value), differs }
    });
    placement.release(&planner.memories);
    let bound = bindings.len() as u32;
    check_limits(planner, &parts[0], bound, &table)?;

    let grid = grid.filter(|grid| count == 1 && grid.iter().all(|groups| *groups <= MAX_GROUPS));
    let rows = total.div_ceil(MAX_GROUPS);
    let program = Rc::new(Program {
        threads,
        rows: table.rows(),
        parts: count as u32,
        bodies,
        gate,
        bindings: bound,
        uniform: None,
        grid: if grid.is_some() {
            Grid::Shaped
        } else if count == 1 && rows == 1 {
            Grid::Line
        } else {
            Grid::Folded
        },
    });
    let (program, start) = (known.program(program, plan), known.table(table, plan));
    crate::util::sort_unique(&mut origins);
    passes.add_if(count > 1, Pass::Merge);
    let (groups, reason) = (grid.unwrap_or([total.div_ceil(rows), rows, 1]), parts.iter().find_map(|part| part.reason));
    plan.dispatches.push(Dispatch { program, bindings, workgroups: groups, table: start, origins, passes, reason });
    Ok(())
}
