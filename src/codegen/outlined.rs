//! Calls of the functions that `transform::outline` has made of a nest.

use super::{geometry::narrowed, module::Module, stage::Arguments};
use crate::{
    Type,
    analysis::{
        fixed_passes,
        reuse::{Reuse, Variety},
    },
    ir::{FunctionId, Role},
    plan::program::{Blocks, StageCode},
    util::{commas, put},
};

/// One of the entry's parameters.
enum Passed {
    Index(Type),
    /// The name of a value that is the same for all items.
    Common(String),
}

pub struct Outlined<'a> {
    pub blocks: &'a Blocks,
    pub reuse: &'a Reuse,
    /// Declares the values that all calls take.
    pub setup: String,
    /// For each level whose bounds are constants.
    pub fixed_passes: Vec<Option<u32>>,
    passed: Vec<Passed>,
    arrives: String,
    first: String,
    step: String,
    operands: Vec<String>,
    /// For each level.
    passes: Vec<String>,
    counters: Vec<String>,
}

/// The name of a coordinate of the thread's items, by their position along its axis.
pub fn coordinate(axis: usize, position: u32) -> String {
    format!("{}{position}", ["x", "y", "z"][axis])
}

/// The name of what a lane carries.
pub fn carried(lane: u32) -> String {
    format!("carried{lane}")
}

impl<'a> Outlined<'a> {
    pub fn new(module: &mut Module, stage: &'a StageCode, blocks: &'a Blocks) -> Self {
        let loops = stage.instance.loops();
        let blockable = &loops.blockable[blocks.blockable];
        let (kernel, outline) = loops.outlined(blockable);
        let Arguments { mut setup, values } = module.arguments(stage);
        let mut passed = Vec::new();
        for (position, ((role, parameter), value)) in kernel.entry_parameters().zip(values).enumerate() {
            passed.push(match (role, kernel[parameter].ty.value()) {
                (Role::Index | Role::Builtin("global_invocation_id"), Some(ty)) => Passed::Index(ty.clone()),
                _ => {
                    put!(setup, "let value{position} = {value}; ");
                    Passed::Common(format!("value{position}"))
                }
            });
        }
        let mut name = |function: FunctionId| module.function_of(stage, kernel, function);
        Self {
            blocks,
            reuse: &blockable.reuse,
            setup,
            fixed_passes: loops.nests[blockable.nest]
                .levels
                .iter()
                .map(|level| fixed_passes(kernel, &level.counted))
                .collect(),
            passed,
            arrives: name(outline.arrives),
            first: name(outline.first),
            step: name(outline.step),
            operands: outline.operands.iter().map(|operand| name(*operand)).collect(),
            passes: outline.levels.iter().map(|level| name(level.passes)).collect(),
            counters: outline.levels.iter().map(|level| name(level.counter)).collect(),
        }
    }

    pub fn lanes(&self) -> std::ops::Range<u32> {
        0..self.blocks.items_per_thread()
    }

    /// A lane's position along each axis of the block.
    pub fn position(&self, lane: u32) -> [u32; 3] {
        let [width, height, _] = self.blocks.items;
        [lane % width, lane / width % height, lane / (width * height)]
    }

    pub fn item(&self, lane: u32) -> String {
        format!("vec3u({})", commas(3, &mut |axis| coordinate(axis, self.position(lane)[axis])))
    }

    pub fn operands_of(&self, variety: Variety) -> impl Iterator<Item = usize> {
        (0..self.operands.len()).filter(move |number| self.reuse.operands[*number].variety == variety)
    }

    pub fn levels(&self) -> std::ops::Range<usize> {
        0..self.passes.len()
    }

    fn call(&self, function: &str, item: &str, more: &[&str]) -> String {
        let own = self.passed.iter().map(|passed| match passed {
            Passed::Index(ty) => narrowed(item, ty),
            Passed::Common(name) => name.clone(),
        });
        let all: Vec<String> =
            own.chain(more.iter().filter(|more| !more.is_empty()).map(|more| (*more).into())).collect();
        format!("{function}({})", all.join(", "))
    }

    /// Whether the item gets to the nest.
    pub fn arrives(&self, item: &str) -> String {
        self.call(&self.arrives, item, &[])
    }

    pub fn first(&self, item: &str) -> String {
        self.call(&self.first, item, &[])
    }

    pub fn passes(&self, level: usize, item: &str) -> String {
        self.call(&self.passes[level], item, &[])
    }

    /// Declares the level's counter for this pass. The level has `passes{level}` in all.
    pub fn counter(&self, level: usize, pass: &str) -> String {
        format!(
            "let counter{level} = {}; ",
            self.call(&self.counters[level], &self.item(0), &[pass, &format!("passes{level}")])
        )
    }

    fn all_counters(&self) -> String {
        commas(self.counters.len(), &mut |level| format!("counter{level}"))
    }

    /// For an operand that is the same in every pass.
    pub fn fixed_operand(&self, number: usize, item: &str) -> String {
        self.call(&self.operands[number], item, &[])
    }

    /// For any other, in the pass whose counters are declared.
    pub fn operand(&self, number: usize, item: &str) -> String {
        self.call(&self.operands[number], item, &[&self.all_counters()])
    }

    /// One pass for all the thread's items. `operand` gives each operand's value for a lane.
    pub fn steps(&self, operand: &dyn Fn(usize, u32) -> String) -> String {
        let counters = self.all_counters();
        let step = |lane| {
            let operands = commas(self.operands.len(), &mut |number| operand(number, lane));
            let next = self.call(&self.step, &self.item(lane), &[&carried(lane), &counters, &operands]);
            format!("\n      {} = {next};", carried(lane))
        };
        self.lanes().map(step).collect()
    }
}

/// The name of the value that a lane has of an operand that is the same in every pass.
pub fn fixed(number: usize, lane: u32) -> String {
    format!("fixed{number}_{lane}")
}
