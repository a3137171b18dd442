//! Runs a kernel on what is known before it starts: constants, the range and shapes.
//!
//! This gives the values of constant expressions, and for a launch the index of every access, which stores are sure
//! to happen, and a rough cost. Helpers are followed at each call. Anything else is unknown, which is always safe.

use super::{
    Choices,
    affine::{Affine, Interval},
    types::shorthand,
};
use crate::{
    Scalar, Shape, Type,
    util::Map,
    wgsl::{Id, Kind, MAX_DEPTH, Tree},
};

const MAX_STEPS: u32 = 200_000;
/// The passes assumed of a loop with no constant bounds.
const UNKNOWN_PASSES: u32 = 64;

const SLOW_FUNCTIONS: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh exp log pow";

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

    fn expression(&mut self, id: Id) -> Option<Known> {
        let tree = self.tree;
        let (kind, word, children) = (tree[id].kind, tree.word(id), &tree[id].children[..]);
        if matches!(kind, Kind::Binary | Kind::Call | Kind::Index | Kind::Assign) {
            let is_slow = kind == Kind::Call && SLOW_FUNCTIONS.split(' ').any(|name| name == tree.word(children[0]));
            self.cost = self.cost.saturating_add(self.passes.saturating_mul(if is_slow { 4 } else { 1 }));
        }
        Some(match kind {
            Kind::Literal => Known::Integers(vec![Some(literal(word)?)]),
            Kind::Name => self.name(tree[id].declaration?)?,
            Kind::Paren => self.evaluate(children[0]),
            Kind::Unary if matches!(word, "&" | "*") => self.evaluate(children[0]),
            Kind::Unary => {
                let operand = self.integers(children[0]);
                self.zip(&[Some(Affine::exactly(0, None))], word, &operand)
            }
            Kind::Binary if matches!(word, "&&" | "||") => {
                self.value(children[0]);
                self.maybe(&children[1..]);
                return None;
            }
            Kind::Binary => {
                let (left, right) = (self.integers(children[0]), self.integers(children[1]));
                self.zip(&left, word, &right)
            }
            Kind::Index => match (self.evaluate(children[0]), self.integers(children[1])) {
                (Known::Memory(parameter, _), index) => {
                    self.lookups = self.lookups.saturating_add(self.passes);
                    self.visits.push(Visit { parameter, index, certain: self.certain });
                    Known::Element(parameter, true)
                }
                (Known::Element(parameter, _), _) => Known::Element(parameter, false),
                (Known::Integers(vector), index) => {
                    Known::Integers(vec![*vector.get((*index.first()?)?.point()? as usize)?])
                }
                _ => return None,
            },
            Kind::Member => match self.evaluate(children[0]) {
                Known::Element(parameter, _) => Known::Element(parameter, false),
                Known::Integers(vector) => {
                    let component = |letter| *vector.get("xyzwrgba".find(letter)? % 4)?;
                    Known::Integers(word.chars().map(component).collect())
                }
                other => other,
            },
            Kind::Call => self.call(children[0], &children[1..])?,
            _ => {
                self.statement(id);
                return None;
            }
        })
    }

    fn name(&mut self, declaration: Id) -> Option<Known> {
        let node = &self.tree[declaration];
        if !self.values.contains_key(&declaration) && matches!(node.kind, Kind::Const | Kind::Override) {
            // Constants cost nothing at run time. The entry ends a cycle.
            let cost = self.cost;
            self.values.insert(declaration, Known::Nothing);
            let mut value = self.tree.declared_value(declaration).map(|value| self.value(value));
            if let Some((_, given)) = self.choices.constants.iter().find(|entry| entry.0 == declaration) {
                let signed = match (self.tree.declared_type(declaration), value) {
                    (Some(_), _) => None,
                    (None, Some(Known::Integers(default))) => (*default.first()?)?.signed.or(Some(true)),
                    _ => return None,
                };
                value = Some(Known::Integers(vec![Some(Affine::exactly(given.whole()?.try_into().ok()?, signed))]));
            }
            self.bind(declaration, value?);
            self.cost = cost;
        }
        self.values.get(&declaration).cloned()
    }

    fn zip(&self, left: &[Option<Affine>], operator: &str, right: &[Option<Affine>]) -> Known {
        let at = |side: &[Option<Affine>], k: usize| *side.get(if side.len() == 1 { 0 } else { k })?;
        let component = |k| match operator {
            "either" => Some(at(left, k)?.either(at(right, k)?, self.extents)),
            _ => at(left, k)?.apply(operator, at(right, k)?, self.extents),
        };
        if left.is_empty() || right.is_empty() {
            return Known::Nothing;
        }
        Known::Integers((0..left.len().max(right.len())).map(component).collect())
    }

    fn call(&mut self, callee: Id, arguments: &[Id]) -> Option<Known> {
        let tree = self.tree;
        if let Some(function) = tree.refers_to(callee, Kind::Function) {
            let values: Vec<Known> = arguments.iter().map(|argument| self.value(*argument)).collect();
            for (parameter, value) in tree.list(function, 2).iter().zip(values) {
                self.bind(*parameter, concrete(value, tree.declared_type(*parameter)));
            }
            return Some(self.run(function));
        }
        let (name, mut lists) = (tree.builtin(callee).unwrap_or_default(), Vec::new());
        for argument in arguments {
            lists.push(match self.value(*argument) {
                Known::Integers(components) => components,
                Known::Memory(_, shape) if matches!(name, "arrayLength" | "shape") => {
                    let sizes = if name == "shape" { &shape?.size[..] } else { &[shape?.count()] };
                    return Some(Known::Integers(
                        sizes.iter().map(|n| Some(Affine::exactly((*n).into(), Some(false)))).collect(),
                    ));
                }
                Known::Memory(parameter, _) => {
                    self.visits.push(Visit { parameter, index: Vec::new(), certain: false });
                    self.loaded |= 1 << parameter;
                    self.bounded &= name != "copy";
                    Vec::new()
                }
                _ => Vec::new(),
            });
        }
        match (name, &mut lists[..]) {
            ("min" | "max", [a, b]) => Some(self.zip(a, name, b)),
            ("clamp", [value, low, high]) => {
                let Known::Integers(raised) = self.zip(value, "max", low) else { return None };
                // With the limits crossed, WGSL allows two results.
                let ordered = |k: usize| Some((*low.get(k)?)?.point()? <= (*high.get(k)?)?.point()?);
                (0..low.len()).all(|k| ordered(k) == Some(true)).then(|| self.zip(&raised, "min", high))
            }
            ("select", [otherwise, chosen, _]) => {
                self.refine(arguments[2], otherwise, chosen);
                Some(self.zip(otherwise, "either", chosen))
            }
            _ => {
                // An unknown argument of a constructor has an unknown width, unless each must be one component.
                let width = shorthand(name).map_or(0, |(_, rows, _)| rows);
                let known = |list: &Components| if list.is_empty() { vec![None] } else { list.clone() };
                let components: Components = lists.iter().flat_map(known).collect();
                match shorthand(name) {
                    Some((0, _, None)) if tree[callee].children.is_empty() => {
                        let signed = components.iter().try_fold(None, |signed, c| Some(signed.or((*c)?.signed)))?;
                        Some(cast(&components, signed, width))
                    }
                    _ if name == "bitcast" => Some(self.convert(Known::Integers(components), tree.optional(callee, 0))),
                    _ => Some(self.convert(Known::Integers(components), Some(callee))),
                }
            }
        }
    }

    /// Uses a condition like `x == 0` to restate the constant side of a `select` as an offset from `x`.
    fn refine(&mut self, condition: Id, otherwise: &mut Components, chosen: &mut Components) -> Option<()> {
        let (tree, cost) = (self.tree, self.cost);
        let [left, right] = tree[condition].children[..] else { return None };
        (tree[condition].kind == Kind::Binary).then_some(())?;
        // The condition ran already: what running it again learns about stores is no news.
        let (probe, value) = (self.scalar(left)?, self.scalar(right)?.point()?);
        self.cost = cost;
        let Interval(least, most) = probe.bounds;
        let (side, value) = match tree.word(condition) {
            "==" => (chosen, value),
            "!=" => (otherwise, value),
            ">" if value == least => (otherwise, least),
            "<" if value == most => (otherwise, most),
            "<" if value == least + 1 => (chosen, least),
            ">=" if value == most => (chosen, most),
            _ => return None,
        };
        if let [Some(constant)] = &mut side[..] {
            *constant = constant.given(probe, value, self.extents);
        }
        Some(())
    }

    fn statement(&mut self, id: Id) {
        let tree = self.tree;
        let (node, children) = (&tree[id], &tree[id].children[..]);
        match node.kind {
            Kind::Let | Kind::Const | Kind::Var => {
                let value = match tree.declared_value(id) {
                    Some(value) if tree[value].is_pointer => self.evaluate(value),
                    Some(value) => self.value(value),
                    None => Known::Nothing,
                };
                let value = match (node.kind, value) {
                    (Kind::Const, value) => value,
                    (Kind::Var, _) if node.mutations > 0 => Known::Nothing,
                    (_, value) => concrete(value, tree.declared_type(id)),
                };
                self.bind(id, value);
            }
            Kind::Assign => {
                let target = self.evaluate(children[0]);
                if let (Known::Element(parameter, _), true) = (&target, tree.word(id) != "=") {
                    self.loaded |= 1 << parameter & !self.stored;
                }
                children[1..].iter().for_each(|value| drop(self.value(*value)));
                if let Known::Element(parameter, true) = target {
                    self.stored |= 1 << parameter;
                }
            }
            Kind::If => {
                self.branches = true;
                self.value(children[0]);
                self.stored = self.maybe(&children[1..2]) & self.maybe(&children[2..]);
            }
            Kind::For => {
                self.value(children[0]);
                let passes = self.count_loop(children);
                self.repeat(passes, &children[1..]);
            }
            Kind::Loop => {
                // A `continuing` block is such a node too, and `continue` skips the stores before it.
                let stored = std::mem::take(&mut self.stored);
                self.repeat(None, children);
                self.stored = stored;
            }
            Kind::Return => {
                let value = self.value(children[0]);
                self.returns.push((self.stored, value));
                (self.stored, self.certain) = (Parameters::MAX, false);
            }
            Kind::Block => children.iter().for_each(|statement| drop(self.value(*statement))),
            _ => children.iter().for_each(|child| _ = self.maybe(&[*child])),
        }
    }

    /// The passes of such a loop, if its bounds are constants and it runs at all.
    pub fn fixed_passes(&mut self, parts: &[Id]) -> Option<u32> {
        self.steps = 0;
        let passes = self.count_loop(parts)?;
        let (first, end) =
            (self.constant(self.tree.declared_value(parts[0])?)?, self.constant(self.tree.child(parts[1], 1))?);
        (first < end).then_some(passes)
    }

    /// For `for (var k = a; k < b; k++)`, binds the counter to its interval and gives the passes.
    fn count_loop(&mut self, parts: &[Id]) -> Option<u32> {
        let (tree, counter, test, step) = (self.tree, parts[0], parts[1], parts[2]);
        tree.counts(parts).then_some(())?;
        let stride = match tree.word(step) {
            "++" => 1,
            "+=" => self.scalar(tree.child(step, 1))?.point().filter(|stride| *stride > 0)?,
            _ => return None,
        };
        let first = self.scalar(tree.declared_value(counter)?)?;
        let end = self.scalar(tree.child(test, 1))?;
        let last = match tree.word(test) {
            "<" => end.bounds.1 - 1,
            "<=" => end.bounds.1,
            _ => return None,
        };
        let signed = first.signed.or(end.signed).or(Some(true));
        (first.is_faithful() && end.is_faithful() && last + stride <= i32::MAX.into()).then_some(())?;
        let values = Interval(first.bounds.0, last.max(first.bounds.0));
        self.bind(counter, Known::Integers(vec![Some(Affine::within(values, signed))]));
        u32::try_from((values.1 - values.0) / stride + 1).ok()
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

fn literal(text: &str) -> Option<Affine> {
    let digits = text.trim_end_matches(['i', 'u']);
    let value = match digits.get(..2) {
        Some("0x" | "0X") => u32::from_str_radix(&digits[2..], 16),
        _ => digits.parse(),
    };
    Some(Affine::exactly(value.ok()?.into(), (digits.len() < text.len()).then(|| text.ends_with('i'))))
}
