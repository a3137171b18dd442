//! What is known of each kind of expression.

use super::{Components, Evaluator, Known, Visit, cast, concrete};
use crate::{
    kernel::{
        affine::{Affine, Interval},
        types::shorthand,
    },
    wgsl::{Id, Kind},
};

const SLOW_FUNCTIONS: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh exp log pow";

impl Evaluator<'_> {
    pub(super) fn expression(&mut self, id: Id) -> Option<Known> {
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

    pub(super) fn zip(&self, left: &[Option<Affine>], operator: &str, right: &[Option<Affine>]) -> Known {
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
        let (name, mut lists) = (tree.builtin_callee(callee).unwrap_or_default(), Vec::new());
        if name == "copy" {
            self.repeat(None, &[]);
        }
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
}

fn literal(text: &str) -> Option<Affine> {
    let digits = text.trim_end_matches(['i', 'u']);
    let value = match digits.get(..2) {
        Some("0x" | "0X") => u32::from_str_radix(&digits[2..], 16),
        _ => digits.parse(),
    };
    Some(Affine::exactly(value.ok()?.into(), (digits.len() < text.len()).then(|| text.ends_with('i'))))
}
