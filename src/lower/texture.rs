//! Calls of the texture functions. A texture or a sampler is a place that nothing can be loaded from.

use std::rc::Rc;

use super::lowering::{Lowering, Operand};
use crate::{
    Result,
    ir::{ExpressionId, Operation, Role, TextureCall, TextureType},
    syntax::{NodeId, reject},
};

pub fn is_texture_function(name: &str) -> bool {
    name.starts_with("texture") && name != "textureBarrier"
}

impl Lowering<'_> {
    /// The parameter that the operand is, and its type, if that is a texture or a sampler.
    pub fn as_texture(&self, operand: &Operand) -> Option<(usize, TextureType)> {
        let Operand::Place(place) = operand else { return None };
        match self.role(place) {
            Role::Texture(ty) if place.is_root() => Some((place.access.parameter, ty)),
            _ => None,
        }
    }

    pub fn call_on_texture(&mut self, id: NodeId, function: &str, arguments: &[NodeId]) -> Result<ExpressionId> {
        let mut call: Option<TextureCall> = None;
        let mut operands = Vec::new();
        for &argument in arguments {
            let operand = self.operand(argument)?;
            match (self.as_texture(&operand), &mut call) {
                (None, _) => operands.push(self.loaded(operand, argument)?),
                (Some((texture, ty)), None) if !ty.is_sampler() => {
                    let position = operands.len();
                    call = Some(TextureCall { function: function.into(), texture, ty, sampler: None, position });
                }
                (Some((sampler, ty)), Some(call @ TextureCall { sampler: None, .. }))
                    if ty.is_sampler() && operands.len() == call.position =>
                {
                    call.sampler = Some(sampler);
                }
                (Some((_, ty)), _) => reject!(self.tree, argument, "{function} takes no {ty} here"),
            }
        }
        match call {
            Some(call) => self.add(Operation::Texture(Rc::new(call)), operands, id),
            None => reject!(self.tree, id, "{function} needs a parameter that is a texture"),
        }
    }
}
