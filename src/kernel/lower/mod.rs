//! Rewrites a kernel's source as plain WGSL, with a hole wherever it touches a parameter that is memory.
//!
//! Only what the kernel reaches is lowered. Types are inferred as far as the rewriting needs them; the browser checks
//! the rest.

mod block_copy;
mod call;
mod expression;
mod function;
mod global;
mod parameter;
mod place;
mod predicate;
mod statement;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod unroll;

use std::cell::RefCell;

use super::{
    Choices, Definition, Function, Hole, Instance, MAX_FUNCTIONS, Parameter, Site, Use, Variant, evaluate::Evaluator,
};
use crate::{
    Result, Type, Value,
    util::{Cache, Map, intern, put},
    wgsl::{Id, Kind, Tree, reject},
};
use place::Place;

/// The largest value that is loaded, stored or passed whole.
pub const MAX_VALUE_BYTES: u32 = 16 << 10;
const ANALYSES_KEPT: usize = 64;

/// An expression, and the type of what it names: not yet widened, and with pointers looked through.
#[derive(Clone)]
struct Typed {
    text: String,
    ty: Option<Type>,
}

#[derive(Clone)]
enum Binding {
    Value(Option<Type>),
    Place(Place),
}

/// A helper for certain buffers and types.
#[derive(PartialEq)]
struct Specialization {
    function: Id,
    memory: Vec<Option<usize>>,
    types: Vec<Type>,
}

struct Lowering<'a> {
    tree: &'a Tree,
    evaluator: Evaluator<'a>,
    constants: &'a [(Id, Value)],
    parameters: &'a [Parameter],
    uses: Vec<Use>,
    bindings: Map<Id, Binding>,
    sites: Vec<Site>,
    functions: Vec<Function>,
    specializations: Vec<(Specialization, usize, Option<Type>)>,
    /// The functions being lowered, each with its result type.
    stack: Vec<(Id, Option<Type>)>,
    globals: String,
    /// Makes the private variables fresh.
    resets: String,
    types: Vec<Type>,
    workgroup_variables: Vec<(String, Type)>,
    cooperates: bool,
    has_guarded_barrier: bool,
    uses_subgroups: bool,
    /// How many blocks are open, plus one for each `return` met.
    guards: u32,
    private_bytes: u32,
    variant: Variant,
    /// The tuned variant would differ from what is written.
    can_tune: bool,
    /// While branches become a flag: where the innermost such `if` starts, or zero.
    predicating: Option<usize>,
}

pub fn lower(definition: &Definition, choices: Choices) -> Result<Instance> {
    let (tree, entry) = (&*definition.tree, definition.entry);
    let mut lowering = Lowering {
        tree,
        evaluator: Evaluator::new(tree, &choices),
        constants: &choices.constants,
        parameters: &definition.parameters,
        uses: Vec::new(),
        bindings: Map::default(),
        sites: Vec::new(),
        functions: Vec::new(),
        specializations: Vec::new(),
        stack: Vec::new(),
        globals: String::new(),
        resets: String::new(),
        types: Vec::new(),
        workgroup_variables: Vec::new(),
        cooperates: false,
        has_guarded_barrier: false,
        uses_subgroups: false,
        guards: 0,
        private_bytes: 0,
        variant: Variant::AsWritten,
        can_tune: false,
        predicating: None,
    };
    for position in 0..definition.parameters.len() {
        lowering.parameter(position)?;
    }
    let mut directives = Vec::new();
    for &declaration in &tree.declarations {
        if tree[declaration].kind == Kind::Directive {
            directives.push(tree.text(declaration).to_owned());
        } else if tree[declaration].kind == Kind::Assertion {
            let text = lowering.splice(declaration)?;
            lowering.declare(declaration, &text);
        }
    }
    let mut fixed_group = None;
    if let Some(attribute) = tree.attribute(entry, "workgroup_size") {
        let mut size = |axis| tree.optional(attribute, axis).map_or(Ok(1), |id| lowering.evaluator.size(id));
        fixed_group = Some([size(0)?, size(1)?, size(2)?]);
    }
    let mut bodies = vec![lowering.variant(entry, Variant::AsWritten)?];
    // Each helper is lowered again.
    if lowering.can_tune && lowering.functions.len() <= MAX_FUNCTIONS / 4 {
        lowering.specializations.clear();
        bodies.push(lowering.variant(entry, Variant::Tuned)?);
    }
    if lowering.can_predicate(entry) {
        lowering.predicating = Some(0);
        bodies.push(lowering.variant(entry, Variant::Predicated)?);
    }

    let Lowering {
        uses,
        sites,
        functions,
        globals,
        types,
        workgroup_variables,
        cooperates,
        has_guarded_barrier,
        uses_subgroups,
        private_bytes,
        ..
    } = lowering;
    Ok(Instance {
        tree: definition.tree.clone(),
        entry,
        parameters: definition.parameters.clone(),
        uses,
        sites,
        functions,
        bodies,
        private_bytes,
        globals,
        types,
        workgroup_variables,
        directives,
        cooperates,
        has_guarded_barrier,
        uses_subgroups,
        fixed_group,
        analyses: RefCell::new(Cache::new(ANALYSES_KEPT)),
        choices,
    })
}

impl Lowering<'_> {
    fn variant(&mut self, entry: Id, variant: Variant) -> Result<(Variant, usize)> {
        self.variant = variant;
        Ok((variant, self.function(entry, true)?.0))
    }

    /// Asked where the tuned variant differs.
    fn tunes(&mut self) -> bool {
        self.can_tune = true;
        self.variant != Variant::AsWritten
    }

    fn mark(&self, id: Id) -> char {
        Hole::Line(self.tree.source.line_of(self.tree[id].span.start)).char()
    }

    fn declare(&mut self, declaration: Id, text: &str) {
        let mark = self.mark(declaration);
        put!(self.globals, "{mark}{text};\n");
    }

    /// Spells a type, and notes that the module must declare it.
    fn spell(&mut self, ty: &Type) -> String {
        intern(&mut self.types, ty.clone());
        ty.wgsl()
    }

    fn check_whole(&self, ty: &Type, at: Id) -> Result {
        if ty.size() > MAX_VALUE_BYTES || !ty.is_sized() {
            reject!(
                self.tree,
                at,
                "{ty} is too large to move whole (the limit is {MAX_VALUE_BYTES} bytes); index a buffer"
            );
        }
        Ok(())
    }

    /// Checks that generated code can make a value of this type.
    fn check_constructible(&self, ty: &Type, at: Id) -> Result {
        self.check_whole(ty, at)?;
        if !ty.is_constructible() {
            reject!(self.tree, at, "{ty} has an array that is too long for WGSL to move whole; index it");
        }
        Ok(())
    }
}
