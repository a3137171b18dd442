//! `copy(from, fromStart, to, toStart, count)` inside a kernel.

use super::lowering::{Lowering, Operand};
use crate::{
    Result, Type,
    ir::{Action, Block, BlockCopy, CopyEnd, ExpressionId, Role, StatementKind},
    syntax::{NodeId, reject},
};

impl Lowering<'_> {
    /// The arguments are evaluated once and in order, by statements before the copy.
    pub fn block_copy(&mut self, id: NodeId, block: &mut Block) -> Result {
        let &[_, from, from_start, to, to_start, count] = &self.tree[id].children[..] else {
            reject!(self.tree, id, "write copy(from, fromStart, to, toStart, count)");
        };
        let (from, element) = self.copy_end(from, Action::Load, block)?;
        let from_start = self.copy_number(from_start, block)?;
        let (to, to_element) = self.copy_end(to, Action::Store, block)?;
        let to_start = self.copy_number(to_start, block)?;
        let count = self.copy_number(count, block)?;
        if element != to_element {
            let (element, to_element) = element.told_apart(&to_element);
            reject!(self.tree, id, "copy needs one element type, not {element} and {to_element}");
        }
        block.push(
            StatementKind::Copy(BlockCopy { from, from_start, to, to_start, count, element }).at(self.tree[id].span),
        );
        Ok(())
    }

    fn copy_number(&mut self, id: NodeId, block: &mut Block) -> Result<ExpressionId> {
        let number = self.value(id)?;
        let number = self.unsigned_index(number, 1)?;
        self.kernel.bind_let("number", number, block)
    }

    /// One end, and the type of its elements.
    fn copy_end(&mut self, id: NodeId, action: Action, block: &mut Block) -> Result<(CopyEnd, Type)> {
        let operand = self.operand(id)?;
        let array = match self.through_pointer(operand, id)? {
            Operand::Place(mut place) if self.is_all_elements(&place) => {
                place.access.ty = self.kernel.parameter_types[place.access.parameter].clone();
                self.check_action(&place, action, id)?;
                return Ok((CopyEnd::Parameter(place.access.parameter), place.access.ty));
            }
            Operand::Place(place) if !matches!(self.role(&place), Role::Uniform | Role::Texture(_)) => {
                reject!(self.tree, id, "copy takes a whole buffer, and a place to start")
            }
            operand => self.loaded(operand, id)?,
        };
        let Some(Type::Array(element, _)) = self.kernel[array].ty.value().cloned() else {
            reject!(self.tree, id, "copy moves elements between buffers, local memory and arrays; this is none");
        };
        let array = match self.kernel.reference_space(array) {
            Some(_) => self.kernel.pin_indices(array, block)?,
            None if action == Action::Load => self.kernel.bind_let("source", array, block)?,
            None => reject!(self.tree, id, "this cannot be changed; declare it with 'var'"),
        };
        Ok((CopyEnd::Array(array), (*element).clone()))
    }
}
