//! `copy(from, fromStart, to, toStart, count)` inside a kernel.

use super::{Lowering, place::Place};
use crate::{
    Result, Type,
    kernel::{Action, Indexing, Role},
    util::commas,
    wgsl::{Id, reject},
};

/// One end of the copy.
enum End {
    Memory(Place),
    /// A function's own array or a value, and its length.
    Array(String, u32),
}

impl Lowering<'_> {
    fn end(&mut self, id: Id) -> Result<(End, Type)> {
        let (end, ty) = match self.place(id)?.filter(|place| self.parameters[place.parameter].role != Role::Uniform) {
            Some(place) if place.is_root() => (End::Memory(place.clone()), Some(place.ty)),
            Some(_) => reject!(self.tree, id, "copy takes a whole buffer, and a place to start"),
            None => {
                let array = self.expression(id)?;
                let text = if self.tree[id].is_pointer { format!("(*{})", array.text) } else { array.text };
                (End::Array(text, array.ty.as_ref().and_then(Type::element).map_or(0, |element| element.1)), array.ty)
            }
        };
        match ty {
            Some(Type::Array(element, _)) => Ok((end, (*element).clone())),
            _ => reject!(self.tree, id, "copy moves elements between buffers, local memory and arrays; this is none"),
        }
    }

    fn at(&mut self, memory: &Place, index: &str, action: Action, operands: &[String], id: Id) -> Result<String> {
        let mut place = memory.clone();
        (place.index, place.ty) = (Indexing::Linear, self.uses[place.parameter].ty.clone());
        place.indices.push(index.into());
        self.access(&place, action, operands, id)
    }

    /// A loop that goes backward when the target lies after the source, so that the two may overlap.
    pub(super) fn block_copy(&mut self, id: Id, arguments: &[Id]) -> Result<String> {
        let &[from, from_start, to, to_start, count] = arguments else {
            reject!(self.tree, id, "write copy(from, fromStart, to, toStart, count)");
        };
        let ((from, ty), (to, to_type)) = (self.end(from)?, self.end(to)?);
        if ty != to_type {
            reject!(self.tree, id, "copy needs one element type, not {ty} and {to_type}");
        }
        let (from_start, to_start, count) =
            (self.index(from_start, 1)?.0, self.index(to_start, 1)?.0, self.index(count, 1)?.0);
        let backward = match (&from, &to) {
            (End::Memory(from), End::Memory(to)) => {
                format!(
                    "{} > {}",
                    self.at(to, "kg_to", Action::Address, &[], id)?,
                    self.at(from, "kg_from", Action::Address, &[], id)?
                )
            }
            (End::Array(..), End::Array(..)) => "kg_to > kg_from".into(),
            _ => "false".into(),
        };
        let spelled = self.spell(&ty);
        let mut step = |count: u32| -> Result<String> {
            let (load, store) =
                if count == 1 { (Action::Load, Action::Store) } else { (Action::LoadWord, Action::StoreWord) };
            let part = |k: usize| if count == 1 { "kg_value".into() } else { format!("kg_value[{k}]") };
            let each = |line: &dyn Fn(usize) -> String| (0..count as usize).map(line).collect::<String>();
            let read = match &from {
                End::Memory(place) => format!("let kg_value = {};", self.at(place, "kg_from + kg_k", load, &[], id)?),
                End::Array(array, length) => {
                    let zero = commas(count as usize, &mut |_| format!("{spelled}()"));
                    let guarded = |k| {
                        format!(
                            " if (kg_from + kg_k + {k} < {length}) {{ {} = {array}[kg_from + kg_k + {k}]; }}",
                            part(k)
                        )
                    };
                    format!("var kg_value = {}({zero});{}", if count == 1 { "" } else { "array" }, each(&guarded))
                }
            };
            let write = match &to {
                End::Memory(place) => self.at(place, "kg_to + kg_k", store, &["kg_value".into()], id)? + ";",
                End::Array(array, length) => each(&|k| {
                    format!(" if (kg_to + kg_k + {k} < {length}) {{ {array}[kg_to + kg_k + {k}] = {}; }}", part(k))
                }),
            };
            Ok(format!(
                "let kg_k = select(kg_done, kg_left - {count}, kg_backward); {read} {write} kg_done += {count};"
            ))
        };
        let per_word = if matches!(ty.stride(), 1 | 2) { 4 / ty.stride() } else { 1 };
        let mut body = step(1)?;
        if per_word > 1 {
            let aligned = format!("(kg_to + select(kg_done, kg_left, kg_backward)) % {per_word} == 0");
            body = format!("if (kg_left >= {per_word} && {aligned}) {{ {} }} else {{ {body} }}", step(per_word)?);
        }
        Ok(format!(
            "{{ let kg_from = {from_start}; let kg_to = {to_start}; let kg_count = {count}; let kg_backward = {backward}; \
             for (var kg_done = 0u; kg_done < kg_count;) {{ let kg_left = kg_count - kg_done; {body} }} }}"
        ))
    }
}
