//! What the built-in commands ask of their buffers' shapes, and the parts that they take of them.

use std::rc::Rc;

use crate::{Buffer, Result, Shape, Type, error::ensure, layout::View, resource::SliceEnd, tuning};

/// Checks that `to` has this shape, but for axes of one element.
pub fn check_fits(to: &Buffer, wanted: Shape, role: &str) -> Result {
    let long_axes = |shape: Shape| shape.size.into_iter().filter(|extent| *extent != 1);
    let fits = long_axes(to.shape()).eq(long_axes(wanted));
    ensure!(fits, Range, "{role} has the shape {wanted}, and 'to' has {}", to.shape());
    Ok(())
}

/// The same, for a command that keeps each element's place.
pub fn check_same_shape(from: &Buffer, to: &Buffer) -> Result {
    let is_counted = from.end.is_some() || to.end.is_some();
    let fits = from.shape().size == to.shape().size || is_counted && from.shape().is_line() && to.shape().is_line();
    ensure!(fits, Range, "'from' and 'to' must have the same shape, not {} and {}", from.shape(), to.shape());
    Ok(())
}

pub fn check_lengths(a: &Buffer, b: &Buffer, roles: &str) -> Result {
    let counted = a.end.is_some() || b.end.is_some();
    ensure!(counted || a.len() == b.len(), Range, "{roles} must be as long, not {} and {}", a.len(), b.len());
    Ok(())
}

pub fn checked_axis(buffer: &Buffer, axis: u32) -> Result<usize> {
    let shape = buffer.shape();
    ensure!(axis < shape.rank, Range, "there is no axis {axis} in the shape {shape}; axis 0 is x");
    Ok(axis as usize)
}

/// `buffer`, ended where `other` ends if that is sooner. `roles` names the two.
pub fn ending_with(buffer: &Buffer, other: &Buffer, roles: &str) -> Result<Buffer> {
    check_lengths(buffer, other, roles)?;
    let agree = buffer.end.is_none() || other.end.is_none() || buffer.ends_with(other);
    ensure!(agree, Range, "{roles} must start alike and end at the same count");
    let Some(end) = buffer.end.clone().or(other.end.clone()) else { return Ok(buffer.clone()) };
    Ok(Buffer { end: Some(end), ..buffer.with_view(buffer.view.slice(0, buffer.len().min(other.len()))?) })
}

/// The most elements that one item may take in turn. A software adapter may end a longer loop silently.
pub fn longest_loop(buffer: &Buffer) -> u32 {
    let is_software = buffer.allocation.owner.0.as_ref().is_some_and(|home| home.target.info.software);
    if is_software { tuning::GPU.watchdog.loop_iterations / 2 } else { u32::MAX }
}

impl Shape {
    /// With three axes, of which this one has another extent.
    pub(crate) fn with_extent(mut self, axis: usize, extent: u32) -> Self {
        self.size[axis] = extent;
        self.size.into()
    }
}

impl Buffer {
    /// So many elements from `start` on along one axis, which must lie inside.
    pub(super) fn part_along(&self, axis: usize, start: u32, length: u32) -> Buffer {
        let mut view = self.view.clone();
        view.shape.size[axis] = length;
        if view.len() > 0 {
            view.offset += start * [1, view.pitch[0], view.pitch[1]][axis] * self.stride();
        }
        let later = |end: &Rc<SliceEnd>| Rc::new(SliceEnd { count: end.count.clone(), start: end.start + start });
        Buffer { view, end: self.end.as_ref().map(later), ..self.clone() }
    }

    pub(super) fn scratch_of_shape(&self, ty: Type, shape: Shape) -> Result<Buffer> {
        Ok(self.scratch(ty.clone(), shape.count())?.with_view(View::dense(0, ty, 0, shape)))
    }

    /// Whether the two are the same elements in the same order.
    pub(super) fn is_same_as(&self, other: &Buffer) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation) && self.view.canonical() == other.view.canonical()
    }
}
