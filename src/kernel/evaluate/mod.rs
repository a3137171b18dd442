//! Runs a kernel on what is known before it starts: constants, the range and shapes.
//!
//! This gives the values of constant expressions, and for a launch the index of every access, which stores are sure
//! to happen, and a rough cost. Helpers are followed at each call. Anything else is unknown, which is always safe.

mod expression;
mod statement;

use super::{Choices, affine::Affine};
use crate::{
    Scalar, Shape, Type,
    util::Map,
    wgsl::{Id, MAX_DEPTH, Tree},
};

const MAX_STEPS: u32 = 200_000;
/// The passes assumed of a loop with no constant bounds.
const UNKNOWN_PASSES: u32 = 64;

pub type Components = Vec<Option<Affine>>;

#[derive(Clone)]
pub enum Known {
    Nothing,
    Integers(Components),
    /// A parameter that is memory, and its shape.
    Memory(usize, Option<Shape>),
    /// An element of such a parameter: whole, or a part.
    Element(usize, bool),
}

/// An access by index. With no components, it may reach any element.
pub struct Visit {
    pub parameter: usize,
    pub index: Components,
    /// Every item gets here.
    pub certain: bool,
}

/// One bit for each parameter.
pub type Parameters = u128;

pub struct Evaluator<'a> {
    pub tree: &'a Tree,
    choices: &'a Choices,
    pub types: Map<Id, Type>,
    pub values: Map<Id, Known>,
    pub extents: [u32; 3],
    pub visits: Vec<Visit>,
    /// Stored whole on every path to here.
    pub stored: Parameters,
    /// Loaded on some path before such a store.
    pub loaded: Parameters,
    pub cost: u32,
    /// How often an item indexes a buffer.
    pub lookups: u32,
    /// Every loop has constant bounds.
    pub bounded: bool,
    /// The passes that an item makes of all its loops together.
    pub loop_passes: u32,
    pub branches: bool,
    pub exhausted: bool,
    /// For each `return` met in the current function, what was stored by then and what it gives.
    returns: Vec<(Parameters, Known)>,
    certain: bool,
    passes: u32,
    steps: u32,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(tree: &'a Tree, choices: &'a Choices) -> Self {
        Self {
            tree,
            choices,
            types: choices.types.iter().cloned().collect(),
            values: Map::default(),
            extents: [1; 3],
            visits: Vec::new(),
            stored: 0,
            loaded: 0,
            cost: 0,
            lookups: 0,
            bounded: true,
            loop_passes: 0,
            branches: false,
            exhausted: false,
            returns: Vec::new(),
            certain: true,
            passes: 1,
            steps: 0,
            depth: 0,
        }
    }

    /// Guards recursion through declarations. If it gives true, `leave` must follow.
    pub fn enter(&mut self) -> bool {
        let allowed = self.depth < 2 * MAX_DEPTH;
        self.depth += u32::from(allowed);
        allowed
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn constant(&mut self, id: Id) -> Option<i64> {
        self.steps = 0;
        self.scalar(id)?.point()
    }

    fn scalar(&mut self, id: Id) -> Option<Affine> {
        if let [value] = self.integers(id)[..] { value } else { None }
    }

    fn integers(&mut self, id: Id) -> Components {
        if let Known::Integers(components) = self.value(id) { components } else { Vec::new() }
    }

    /// Evaluates, and loads if that names an element.
    fn value(&mut self, id: Id) -> Known {
        match self.evaluate(id) {
            Known::Element(parameter, _) => {
                self.loaded |= 1 << parameter & !self.stored;
                Known::Nothing
            }
            other => other,
        }
    }

    /// Runs a function whose parameters are bound.
    pub fn run(&mut self, function: Id) -> Known {
        let (outer, certain) = (std::mem::take(&mut self.returns), self.certain);
        self.evaluate(self.tree.child(function, 4));
        let mut result = None;
        for (stored, value) in std::mem::replace(&mut self.returns, outer) {
            self.stored &= stored;
            result = Some(match (result, value) {
                (None, value) => value,
                (Some(Known::Integers(a)), Known::Integers(b)) => self.zip(&a, "either", &b),
                _ => Known::Nothing,
            });
        }
        self.certain = certain;
        self.convert(result.unwrap_or(Known::Nothing), self.tree.optional(function, 3))
    }

    pub fn bind(&mut self, declaration: Id, value: Known) {
        let value = self.convert(value, self.tree.declared_type(declaration));
        self.values.insert(declaration, value);
    }

    fn convert(&mut self, value: Known, ty: Option<Id>) -> Known {
        let (Known::Integers(components), Some(ty)) = (&value, ty) else { return value };
        // A helper's type parameters differ from call to call, and are not followed.
        match self.resolve(ty).ok().and_then(|ty| ty.components()) {
            Some((scalar @ (Scalar::I32 | Scalar::U32), width)) => cast(components, Some(scalar == Scalar::I32), width),
            _ => Known::Nothing,
        }
    }

    /// Runs code that only some items may run, and gives what is stored if they do.
    fn maybe(&mut self, ids: &[Id]) -> Parameters {
        let (stored, certain, returns) = (self.stored, self.certain, self.returns.len());
        self.certain = false;
        for id in ids {
            self.value(*id);
        }
        self.certain = certain && self.returns.len() == returns;
        std::mem::replace(&mut self.stored, stored)
    }

    fn repeat(&mut self, passes: Option<u32>, ids: &[Id]) {
        let outer = self.passes;
        self.bounded &= passes.is_some();
        self.passes = outer.saturating_mul(passes.unwrap_or(UNKNOWN_PASSES));
        // The test that ends a loop counts as a pass.
        self.loop_passes = self.loop_passes.saturating_add(self.passes).saturating_add(outer);
        // Each part apart: `break` and `continue` may skip the stores of one and still reach the next.
        for id in ids {
            self.maybe(&[*id]);
        }
        self.passes = outer;
    }

    fn evaluate(&mut self, id: Id) -> Known {
        self.steps += 1;
        if self.steps > MAX_STEPS || !self.enter() {
            self.exhausted = true;
            return Known::Nothing;
        }
        let value = self.expression(id).unwrap_or(Known::Nothing);
        self.leave();
        value
    }
}

/// Outside a constant, a literal with no suffix and no stated type is an `i32`.
fn concrete(value: Known, declared: Option<Id>) -> Known {
    let settle = |c: Option<Affine>| c.map(|c| Affine { signed: c.signed.or(Some(true)), ..c });
    match value {
        Known::Integers(components) if declared.is_none() => {
            Known::Integers(components.into_iter().map(settle).collect())
        }
        other => other,
    }
}

fn cast(components: &[Option<Affine>], signed: Option<bool>, width: u32) -> Known {
    let cast = |k: usize| components[k % components.len()].map(|component| Affine { signed, ..component });
    if components.len() != 1 && components.len() != width as usize {
        return Known::Nothing;
    }
    Known::Integers((0..width as usize).map(cast).collect())
}
