//! Each index passes through a function that records it if it lies outside, and gives it back unchanged.

use super::{
    checker::Checker,
    site::{Check, Subject, Touch},
};
use crate::{
    Result, Type,
    ir::{Access, Action, BinaryOperator, ExpressionId, Indexing, PathStep},
    syntax::Span,
};

/// What one index of an access must stay within.
struct Extent {
    subject: Subject,
    indexing: Indexing,
    /// A `vec3u`.
    shape: ExpressionId,
}

impl Checker<'_> {
    pub fn access_of(&self, id: ExpressionId) -> Access {
        self.kernel[id].access().expect("the expression is an access").clone()
    }

    pub fn shape_of(&mut self, parameter: usize, span: Span) -> Result<ExpressionId> {
        let ty = self.kernel.parameter_types[parameter].array(0);
        let access = Access { index: Indexing::None, ..Access::of_element(parameter, Action::Shape, ty) };
        self.kernel.access(access, Vec::new(), span)
    }

    fn line_of(&mut self, length: ExpressionId, span: Span) -> Result<ExpressionId> {
        let one = self.kernel.integer(1, span)?;
        self.point(vec![length, one, one], span)
    }

    /// One for each of the access's indices.
    fn extents(&mut self, access: &Access, span: Span) -> Result<Vec<Extent>> {
        let parameter = access.parameter;
        let mut extents = Vec::new();
        if access.index != Indexing::None {
            let shape = self.shape_of(parameter, span)?;
            extents.push(Extent { subject: Subject::Parameter(parameter), indexing: access.index, shape });
        }
        let mut ty = self.kernel.parameter_types[parameter].clone();
        for (position, step) in access.path.iter().enumerate() {
            let length = match *step {
                PathStep::Member { offset, .. } => {
                    ty = ty.parts().into_iter().find(|(_, at)| *at == offset).map_or(ty, |(member, _)| member);
                    continue;
                }
                PathStep::Element { length: 0, .. } => {
                    let path = access.path[..position].into();
                    let measure = Access { action: Action::Length, path, ty: ty.clone(), ..access.clone() };
                    self.kernel.access(measure, Vec::new(), span)?
                }
                PathStep::Element { length, .. } => self.kernel.integer(length, span)?,
            };
            ty = ty.element().map_or(ty, |(element, _)| element);
            let shape = self.line_of(length, span)?;
            extents.push(Extent { subject: Subject::Within(parameter), indexing: Indexing::Linear, shape });
        }
        Ok(extents)
    }

    fn checked_index(
        &mut self,
        touch: Touch,
        index: ExpressionId,
        shape: ExpressionId,
        more: u32,
        span: Span,
    ) -> Result<ExpressionId> {
        let is_point = touch.indexing == Indexing::Vector;
        let site = self.site(Check::Bounds(touch), span)?;
        if is_point {
            return self.call("checked_point", vec![site, index, shape], span);
        }
        let more = self.kernel.integer(more, span)?;
        self.call("checked_index", vec![site, index, shape, more], span)
    }

    pub fn check_indices(&mut self, access: &Access, operands: &mut [ExpressionId], span: Span) -> Result {
        if access.action.measures() {
            return Ok(());
        }
        let more = if access.action.moves_word() { 4 / access.ty.stride() - 1 } else { 0 };
        for (Extent { subject, indexing, shape }, index) in self.extents(access, span)?.into_iter().zip(operands) {
            if !self.is_surely_inside(*index, shape) {
                let touch = Touch { subject, indexing, stores: access.action.writes() };
                *index = self.checked_index(touch, *index, shape, more, span)?;
            }
        }
        Ok(())
    }

    fn is_surely_inside(&self, index: ExpressionId, shape: ExpressionId) -> bool {
        let length = self.kernel[shape].operands.first().and_then(|length| self.kernel[*length].integer());
        self.kernel[index].integer().zip(length).is_some_and(|(index, length)| index < length)
    }

    /// Into one of the kernel's own arrays, vectors or matrices. The browser refuses a constant one that lies outside.
    pub fn checked_own_index(
        &mut self,
        base: ExpressionId,
        index: ExpressionId,
        stores: bool,
        span: Span,
    ) -> Result<ExpressionId> {
        let length = self.kernel[base].ty.value().and_then(Type::element).map(|(_, length)| length);
        let Some(length) = length.filter(|_| !self.kernel[index].is_constant) else { return Ok(index) };
        let touch = Touch { subject: Subject::Own(self.kernel[base].span), indexing: Indexing::Linear, stores };
        let shape = self.constant_point([length, 1, 1], span)?;
        let index = self.kernel.convert(index, Type::U32)?;
        self.checked_index(touch, index, shape, 0, span)
    }

    /// Whether what an access touches exists. Its indices must have no effects.
    pub fn is_inside(&mut self, id: ExpressionId) -> Result<ExpressionId> {
        let span = self.kernel[id].span;
        let extents = self.extents(&self.access_of(id), span)?;
        let mut inside = self.kernel.truth(true, span)?;
        for (extent, index) in extents.into_iter().zip(self.kernel[id].operands.clone()) {
            let is_point = extent.indexing == Indexing::Vector;
            let limit = if is_point { extent.shape } else { self.call("count_of", vec![extent.shape], span)? };
            let below = self.kernel.binary(index, BinaryOperator::Less, limit)?;
            let below = self.kernel.builtin("all", vec![below])?;
            inside = self.kernel.binary(inside, BinaryOperator::And, below)?;
        }
        Ok(inside)
    }
}
