//! Records a value with a NaN or an infinity in it, on its way into a buffer.

use super::{
    checker::Checker,
    site::{Check, Subject, Touch},
};
use crate::{
    Result, Scalar, Type,
    ir::{Block, ExpressionId, Indexing, Role, Statement},
};

impl Checker<'_> {
    /// `value` is what the access `id` moves.
    pub fn check_finite(&mut self, id: ExpressionId, value: ExpressionId, block: &mut Block) -> Result {
        let span = self.kernel[id].span;
        let access = self.access_of(id);
        let Some(ty) = self.kernel[value].ty.value().cloned().filter(Type::has_floats) else { return Ok(()) };
        if self.kernel.parameters[access.parameter].role != Role::Buffer {
            return Ok(());
        }
        let mut body = Block::new();
        let value = self.kernel.bind_let("value", value, &mut body)?;
        let zero = self.kernel.zero(Type::U32, span)?;
        let magnitude = self.kernel.bind_var("magnitude", zero, &mut body)?;
        self.find_magnitude(value, &ty, magnitude, &mut body)?;

        let touch = Touch { subject: Subject::Parameter(access.parameter), indexing: access.index, stores: true };
        let site = self.site(Check::Finite(touch), span)?;
        let index = self.kernel[id].operands.first().copied().filter(|_| access.index != Indexing::None);
        let index = self.as_point(index, span)?;
        body.push(self.run("check_finite", vec![site, index, magnitude], span)?);
        block.push(Statement::when(self.is_inside(id)?, body, span));
        Ok(())
    }

    /// Raises the variable `largest` to the magnitude of each float in the value.
    fn find_magnitude(&mut self, value: ExpressionId, ty: &Type, largest: ExpressionId, block: &mut Block) -> Result {
        let span = self.kernel[value].span;
        match ty {
            _ if !ty.has_floats() => {}
            Type::Scalar(_) => {
                let number = self.kernel.convert(value, Scalar::F32.into())?;
                let larger = self.call("larger_magnitude", vec![largest, number], span)?;
                block.push(self.kernel.assign(largest, None, larger));
            }
            Type::Array(element, length) => {
                let (counter, index) = self.kernel.counter("k", span)?;
                let part = self.kernel.element(value, index)?;
                let mut body = Block::new();
                self.find_magnitude(part, element, largest, &mut body)?;
                let end = self.kernel.integer(*length, span)?;
                block.push(self.kernel.count_up(counter, end, body, span)?);
            }
            _ => {
                for (part, ty) in self.parts(value, ty)? {
                    self.find_magnitude(part, &ty, largest, block)?;
                }
            }
        }
        Ok(())
    }
}
