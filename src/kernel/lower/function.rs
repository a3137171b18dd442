//! Functions: the kernel, and each helper for the buffers and types that it is called with.

use super::{Binding, Lowering, Specialization};
use crate::{
    Result, Type,
    error::ensure,
    kernel::{Function, MAX_FUNCTIONS, signature::gathered_builtins, types::unify},
    util::{Map, put},
    wgsl::{Id, reject},
};

impl Lowering<'_> {
    /// Lowers a helper once for each set of buffers and types. An operand is a parameter that is memory, or a value.
    pub(super) fn specialize(
        &mut self,
        function: Id,
        at: Id,
        operands: &[(Option<usize>, Option<Type>)],
    ) -> Result<(usize, Option<Type>)> {
        let tree = self.tree;
        let (name, parameters) = (tree.word(function), tree.list(function, 2));
        if parameters.len() != operands.len() {
            reject!(tree, at, "'{name}' takes {} arguments, not {}", parameters.len(), operands.len());
        }
        if self.stack.iter().any(|frame| frame.0 == function) {
            reject!(tree, at, "'{name}' calls itself, which WGSL does not allow");
        }
        let (mut settled, mut types) = (Map::default(), Vec::new());
        for for_memory in [true, false] {
            for (parameter, (memory, ty)) in parameters.iter().zip(operands) {
                if let Some(ty) = ty.as_ref().filter(|_| memory.is_some() == for_memory) {
                    unify(tree, tree.child(*parameter, 2), ty, &mut settled);
                }
            }
        }
        for parameter in tree.list(function, 1) {
            let Some(ty) = settled.remove(parameter) else {
                reject!(tree, at, "no argument settles '{}' of '{name}'", tree.word(*parameter));
            };
            self.evaluator.types.insert(*parameter, ty.clone());
            types.push(ty);
        }
        let key = Specialization { function, memory: operands.iter().map(|operand| operand.0).collect(), types };
        if let Some((_, lowered, result)) = self.specializations.iter().find(|entry| entry.0 == key) {
            return Ok((*lowered, result.clone()));
        }
        for (&parameter, (memory, given)) in parameters.iter().zip(operands) {
            let ty = self.evaluator.resolve(tree.child(parameter, 2))?;
            let binding = match (memory, given) {
                (Some(memory), Some(given)) if ty == *given || ty == self.uses[*memory].ty.widened().array(0) => {
                    Binding::Place(self.root(*memory))
                }
                (None, _) if ty.is_sized() => Binding::Value(Some(ty)),
                _ => reject!(tree, at, "'{name}' wants {ty} for '{}'", tree.word(parameter)),
            };
            self.bindings.insert(parameter, binding);
        }
        let (lowered, result) = self.function(function, false)?;
        self.specializations.push((key, lowered, result.clone()));
        Ok((lowered, result))
    }

    /// Lowers a function whose parameters are bound.
    pub(super) fn function(&mut self, function: Id, is_entry: bool) -> Result<(usize, Option<Type>)> {
        let tree = self.tree;
        ensure!(self.functions.len() < MAX_FUNCTIONS, Limit, "a kernel may use {MAX_FUNCTIONS} functions");
        let (mut head, mut gathering) = (format!("({}", self.mark(function)), String::new());
        for &parameter in tree.list(function, 2) {
            if let Some(fields) = gathered_builtins(tree, parameter).filter(|_| is_entry) {
                let ty = self.evaluator.resolve(tree.child(parameter, 2))?;
                put!(gathering, " let {} = {}(", tree.word(parameter), self.spell(&ty));
                for field in fields {
                    put!(head, "kg_field{field}: {}, ", self.expression(tree.child(*field, 2))?.text);
                    put!(gathering, "kg_field{field}, ");
                }
                gathering.push_str(");");
                self.bindings.insert(parameter, Binding::Value(Some(ty)));
            } else if let Some(Binding::Value(_)) = self.bindings.get(&parameter) {
                let ty = self.expression(tree.child(parameter, 2))?.text;
                put!(head, "{}{}: {ty}, ", self.mark(parameter), tree.word(parameter));
            }
        }
        head.truncate(head.trim_end_matches(", ").len());
        let result = tree.optional(function, 3).map(|ty| self.evaluator.resolve(ty)).transpose()?;
        let arrow = result.as_ref().map(|ty| format!(" -> {}", self.spell(ty))).unwrap_or_default();
        self.stack.push((function, result.clone()));
        let body = self.statement(tree.child(function, 4))?;
        self.stack.pop();
        let resets = if is_entry { &self.resets[..] } else { "" };
        let text = format!("{head}){arrow} {{{gathering}{resets}{}", &body[1..]);
        self.functions.push(Function { name: tree.word(function).into(), text });
        Ok((self.functions.len() - 1, result))
    }
}
