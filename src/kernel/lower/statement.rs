//! Statements: assignments become stores, and what is narrow wraps.

use super::{Binding, Hole, Lowering, Typed};
use crate::{
    Result, Type,
    kernel::Action,
    util::put,
    wgsl::{Id, Kind, Tree, reject},
};

impl Lowering<'_> {
    /// Copies a node's text, with `lowered` in place of its children.
    pub(super) fn splice_with(&self, id: Id, lowered: &[String]) -> String {
        let (tree, mut text) = (self.tree, String::new());
        let mut at = tree[id].span.start;
        let mut copy = |text: &mut String, until: usize, resume: usize| {
            let gap = &tree.code[at..until];
            match gap.rsplit_once('\n') {
                Some((before, after)) => {
                    put!(*text, "{}\n{}{after}", before.trim_end(), Hole::Line(tree.source.line_of(until)).char());
                }
                None => text.push_str(gap),
            }
            at = resume;
        };
        for (child, lowered) in tree[id].children.iter().zip(lowered).filter(|pair| !tree[*pair.0].span.is_empty()) {
            copy(&mut text, tree[*child].span.start, tree[*child].span.end);
            text.push_str(lowered);
        }
        copy(&mut text, tree[id].span.end, 0);
        text
    }

    pub(super) fn splice(&mut self, id: Id) -> Result<String> {
        let lowered: Result<Vec<String>> = self.tree[id].children.iter().map(|child| self.statement(*child)).collect();
        Ok(self.splice_with(id, &lowered?))
    }

    /// Counts depth across helpers too, as they are lowered where they are first called.
    pub(super) fn nested<T>(&mut self, id: Id, lower: fn(&mut Self, Id) -> Result<T>) -> Result<T> {
        if !self.evaluator.enter() {
            reject!(self.tree, id, "calls and constants nest too deeply here");
        }
        let result = lower(self, id);
        self.evaluator.leave();
        result
    }

    pub(super) fn statement(&mut self, id: Id) -> Result<String> {
        self.nested(id, Self::lower_statement)
    }

    fn lower_statement(&mut self, id: Id) -> Result<String> {
        let tree = self.tree;
        if let Some(text) = self.predicated(id)? {
            return Ok(text);
        }
        match tree[id].kind {
            Kind::Empty => Ok(String::new()),
            Kind::Let | Kind::Var | Kind::Const => self.declaration(id),
            Kind::Assign => self.assignment(id),
            Kind::Return => {
                let value = tree.optional(id, 0).map(|value| self.expression(value)).transpose()?;
                let result = self.stack.last().and_then(|frame| frame.1.clone());
                self.guards += 1;
                Ok(self.splice_with(id, &[value.map(|value| wrapped(&result, value)).unwrap_or_default()]))
            }
            Kind::Block => {
                self.guards += 1;
                let text = self.splice(id);
                self.guards -= 1;
                text
            }
            Kind::For => self.for_loop(id),
            Kind::If | Kind::Loop | Kind::Statement => self.splice(id),
            _ => Ok(self.expression(id)?.text),
        }
    }

    /// What follows the name in a declaration, and the type that it has.
    pub(super) fn type_and_value(&mut self, id: Id) -> Result<(String, Option<Type>)> {
        let (tree, mut text, mut ty) = (self.tree, String::new(), None);
        if let Some(declared) = tree.declared_type(id) {
            put!(text, ": {}", self.expression(declared)?.text);
            ty = self.evaluator.resolve(declared).ok();
        }
        if let Some(node) = tree.declared_value(id) {
            let value = self.expression(node)?;
            let is_pointer = tree[id].kind == Kind::Let && tree[node].is_pointer;
            let inferred = if is_pointer { value.ty.clone() } else { value.ty.as_ref().map(Type::widened) };
            put!(text, " = {}{}", self.mark(node), if is_pointer { value.text } else { wrapped(&ty, value) });
            ty = ty.or(inferred);
        }
        Ok((text, ty))
    }

    fn declaration(&mut self, id: Id) -> Result<String> {
        let tree = self.tree;
        if let Some(value) = tree.declared_value(id).filter(|value| tree[*value].is_pointer)
            && let Some(mut place) = self.place(value)?
        {
            let text = place.pin(id);
            self.bindings.insert(id, Binding::Place(place));
            return Ok(text);
        }
        let (mut rest, ty) = self.type_and_value(id)?;
        // In a loop, browsers fail to zero a variable again unless it has an initializer.
        if let (None, Some(declared)) = (tree.declared_value(id), tree.declared_type(id)) {
            put!(rest, " = {}()", self.expression(declared)?.text);
        }
        self.bindings.insert(id, Binding::Value(ty));
        Ok(format!("{}{rest}", &tree.code[tree[id].span.start..tree[id].word.end]))
    }

    fn assignment(&mut self, id: Id) -> Result<String> {
        let (tree, target) = (self.tree, self.tree.child(id, 0));
        // `+=` and `++` name the target twice, so an index with effects is evaluated ahead.
        let operator = match tree.word(id) {
            "++" | "--" => &tree.word(id)[1..],
            word => &word[..word.len() - 1],
        };
        let once = !operator.is_empty() && has_effects(tree, target);
        let combined = |this: &mut Self, old: &str| -> Result<String> {
            let value =
                tree.optional(id, 1).map_or(Ok("1".into()), |value| this.expression(value).map(|value| value.text))?;
            Ok(if operator.is_empty() { value } else { format!("{old} {operator} ({value})") })
        };
        if let Some(mut place) = self.place(target)? {
            let ahead = if once { place.pin(id) + "; " } else { String::new() };
            let old = if operator.is_empty() { String::new() } else { self.access(&place, Action::Load, &[], id)? };
            let value = place.ty.wrap(&combined(self, &old)?);
            return Ok(ahead + &self.access(&place, Action::Store, &[value], id)?);
        }
        if tree[target].kind == Kind::Member && self.place(tree.child(target, 0))?.is_some() {
            reject!(tree, id, "store one component of a buffer's element at a time, or the whole element");
        }
        let mut lowered = self.expression(target)?;
        let is_narrow = lowered.ty.as_ref().and_then(Type::components).is_some_and(|(scalar, _)| scalar.is_narrow());
        if !is_narrow && self.predicated_assignment(target, &lowered, "").is_none() {
            let value = tree.optional(id, 1).map(|value| self.expression(value)).transpose()?;
            return Ok(self.splice_with(id, &[lowered.text, value.map(|value| value.text).unwrap_or_default()]));
        }
        let mut ahead = String::new();
        if has_effects(tree, target) {
            put!(ahead, "let kg_at{id} = &{}; ", lowered.text);
            lowered.text = format!("(*kg_at{id})");
        }
        let value = wrapped(&lowered.ty, Typed { text: combined(self, &lowered.text)?, ty: None });
        Ok(ahead
            + &self
                .predicated_assignment(target, &lowered, &value)
                .unwrap_or_else(|| format!("{} = {value}", lowered.text)))
    }
}

/// The value as a `ty` holds it.
pub(super) fn wrapped(ty: &Option<Type>, value: Typed) -> String {
    ty.as_ref().map(|ty| ty.wrap(&value.text)).unwrap_or(value.text)
}

pub(super) fn has_effects(tree: &Tree, id: Id) -> bool {
    tree.refers_to(id, Kind::Function).is_some()
        || tree.builtin(id).is_some_and(|name| name.starts_with("atomic"))
        || tree[id].children.iter().any(|child| has_effects(tree, *child))
}
