//! A buffer is a view of an allocation. Slices, regions and views make new buffers, and never new memory.

use std::{cell::Cell, rc::Rc};

use super::{Allocation, Life, Owner, Usage};
use crate::{Result, Shape, Type, error::ensure, layout::View};

/// Elements on the GPU: a whole allocation, or a slice, region or view of one. Clones share the memory.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) allocation: Rc<Allocation>,
    pub(crate) view: View,
    pub(crate) end: Option<Rc<SliceEnd>>,
    /// For a wrapper of a `GPUBuffer`, and for its parts: whether it was disposed. Other wrappers are not.
    pub(crate) wrapper: Option<Rc<Cell<bool>>>,
}

/// The end of a slice that ends at a count on the GPU. Its length is what `count` holds, less `start`.
#[derive(Debug)]
pub(crate) struct SliceEnd {
    pub count: Buffer,
    pub start: u32,
}

impl Buffer {
    pub(crate) fn allocate(owner: &Owner, ty: Type, shape: Shape, life: Life, label: Option<String>) -> Result<Self> {
        owner.check_type(&ty)?;
        let bytes =
            shape.size.iter().fold(u64::from(ty.stride()), |bytes, extent| bytes.saturating_mul((*extent).into()));
        let limit = owner.0.as_ref().map_or(u32::MAX, |home| home.target.limits.buffer_bytes);
        ensure!(
            bytes <= limit.into(),
            Limit,
            "{shape} of {ty} need {bytes} bytes, and this adapter's limit is {limit}"
        );
        let allocation = Rc::new(Allocation::new(owner.clone(), bytes as u32, life, label));
        Ok(Self::of(&allocation, View::dense(0, ty, 0, shape)))
    }

    pub(crate) fn of(allocation: &Rc<Allocation>, view: View) -> Self {
        Self { allocation: allocation.clone(), view, end: None, wrapper: None }
    }

    /// Checks that it can still be used.
    pub(crate) fn check(&self) -> Result {
        let is_disposed = self.wrapper.as_ref().is_some_and(|is_disposed| is_disposed.get());
        ensure!(!is_disposed, Disposed, "this wrapper of {} was disposed", self.allocation.name());
        self.allocation.check()
    }

    /// Memory for one command's own use.
    pub(crate) fn scratch(&self, ty: Type, length: u32) -> Result<Self> {
        Self::allocate(&self.allocation.owner, ty, length.into(), Life::Scratch, None)
    }

    pub(crate) fn with_view(&self, view: View) -> Self {
        Self { view, ..self.clone() }
    }

    /// The same bytes, as a type of the same stride.
    pub(crate) fn retyped(&self, ty: Type) -> Self {
        self.with_view(View { ty, ..self.view.clone() })
    }

    /// Notes that the padding of these elements, if they have any, may hold data from now on.
    pub(crate) fn share_padding(&self) {
        if self.ty().has_padding() {
            self.allocation.share_padding();
        }
    }

    pub(crate) fn overlaps(&self, other: &Buffer) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation) && self.view.overlaps(&other.view)
    }

    /// Whether the two start alike and end at the same count on the GPU.
    pub(crate) fn ends_with(&self, other: &Buffer) -> bool {
        self.end
            .as_ref()
            .zip(other.end.as_ref())
            .is_some_and(|(ours, theirs)| ours.count.overlaps(&theirs.count) && ours.start == theirs.start)
    }

    /// Checks that this can be a flag, a selector or a count.
    pub(crate) fn check_word(&self, role: &str) -> Result {
        ensure!(Type::U32.accepts(self.ty()), Type, "{role} must be a buffer of u32, not of {}", self.ty());
        ensure!(self.len() == 1 && self.end.is_none(), Range, "{role} must have one element, not {}", self.len());
        self.check().and(self.allocation.check_usage(Usage::Storage))
    }

    pub(crate) fn check_fixed(&self) -> Result {
        ensure!(self.end.is_none(), Range, "a slice that ends at a count on the GPU cannot be used here");
        self.check()
    }

    /// The type of the elements.
    pub fn ty(&self) -> &Type {
        &self.view.ty
    }

    /// For a slice that ends at a count on the GPU, the most that it can be.
    pub fn shape(&self) -> Shape {
        self.view.shape
    }

    /// The number of elements.
    pub fn len(&self) -> u32 {
        self.view.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the first element lies in the `GPUBuffer`.
    pub fn byte_offset(&self) -> u32 {
        self.view.offset
    }

    /// The bytes from one element to the next.
    pub fn stride(&self) -> u32 {
        self.ty().stride()
    }

    /// The elements from `start` up to `end`, in one dimension.
    pub fn slice(&self, start: u32, end: u32) -> Result<Self> {
        self.check_fixed()?;
        Ok(self.with_view(self.view.slice(start, end)?))
    }

    /// The elements from `start` up to the number that `end` holds when a command starts.
    pub fn slice_until(&self, start: u32, end: &Buffer) -> Result<Self> {
        end.check_word("the end of a slice")?;
        self.allocation.owner.clone().join(&end.allocation.owner)?;
        Ok(Self { end: Some(Rc::new(SliceEnd { count: end.clone(), start })), ..self.slice(start, self.len())? })
    }

    /// A box of elements, with as many dimensions as the buffer has.
    pub fn region(&self, origin: impl Into<Shape>, size: impl Into<Shape>) -> Result<Self> {
        self.check_fixed()?;
        Ok(self.with_view(self.view.region(origin.into(), size.into())?))
    }

    /// The same bytes as another type or shape.
    pub fn view(&self, ty: impl Into<Type>, shape: Option<Shape>) -> Result<Self> {
        let ty = ty.into();
        let bytes = self.view.span().len() as u32;
        let offset = self.view.offset;
        self.check_fixed()?;
        self.allocation.owner.check_type(&ty)?;
        ensure!(self.view.is_dense(), Range, "a region with gaps has no view; take the region of a view");
        let shape =
            shape.unwrap_or(if ty.stride() == self.stride() { self.shape() } else { (bytes / ty.stride()).into() });
        ensure!(shape.count().checked_mul(ty.stride()) == Some(bytes), Range, "{bytes} bytes are not {shape} of {ty}");
        ensure!(offset.is_multiple_of(ty.align().min(4)), Range, "{ty} cannot start at byte {offset}");
        let viewed = self.with_view(View::dense(0, ty, offset, shape));
        if viewed.ty() != self.ty() {
            self.share_padding();
            viewed.share_padding();
        }
        Ok(viewed)
    }
}
