//! What commands refer to, as plain data. The device layer adds the calls that need a GPU.

use std::{
    any::Any,
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
};

use crate::{
    Error, Result, Scalar, Shape, Type, Value,
    error::ensure,
    kernel::Definition,
    layout::View,
    util::{Shared, unique_id},
};

/// What a device allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of the largest buffer.
    pub buffer_bytes: u32,
    /// How many separate buffers one kernel may use. Slices of one buffer count once.
    pub buffers_per_kernel: u32,
    /// The most items in a group.
    pub group_size: u32,
    /// The workgroup memory that a group may use.
    pub local_memory_bytes: u32,
}

/// What a device is, and what it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// As the browser reports it; may be empty.
    pub vendor: String,
    /// As the browser reports it; may be empty.
    pub architecture: String,
    /// As the browser reports it; may be empty.
    pub description: String,
    /// The adapter runs on the CPU.
    pub software: bool,
    /// Kernels may use subgroup operations.
    pub subgroups: bool,
    /// Kernels and buffers may use `f16`.
    pub f16: bool,
}

/// The device that code is made for.
pub(crate) struct Target {
    pub limits: Limits,
    pub info: Info,
    /// The language has `subgroup_id`, without which subgroups cannot be ordered.
    pub subgroup_ids: bool,
    /// Canvases have blue in the lowest byte.
    pub blue_first: bool,
}

/// A runtime, as the layers above the device see it.
pub(crate) struct Home {
    pub target: Target,
    pub engine: Box<dyn Any>,
}

/// The runtime that something belongs to, if any.
#[derive(Clone, Default)]
pub(crate) struct Owner(pub Option<Shared<Home>>);

impl Owner {
    /// Takes on the other's runtime, unless this already has a different one.
    pub fn join(&mut self, other: &Owner) -> Result {
        if let Some(other) = &other.0 {
            ensure!(
                self.0.get_or_insert_with(|| other.clone()) == other,
                Foreign,
                "this mixes resources of two runtimes"
            );
        }
        Ok(())
    }

    pub fn check_type(&self, ty: &Type) -> Result {
        ensure!(ty.is_sized() && !ty.contains(Scalar::Bool), Type, "a buffer cannot hold {ty}");
        let has_f16 = self.0.as_ref().is_none_or(|home| home.target.info.f16);
        ensure!(has_f16 || !ty.contains(Scalar::F16), Feature, "{ty} needs f16 (shader-f16), which this device lacks");
        Ok(())
    }
}

/// How long an allocation's contents matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Life {
    Lasting,
    /// Zero at the start of each run, and nothing outside one.
    Temp,
    /// Like a temp, but always written before it is read.
    Scratch,
}

thread_local! {
    /// Counts the allocations whose padding has come to be shared, which outdates the plans that use them.
    pub(crate) static PADDING_EPOCH: Cell<u64> = const { Cell::new(0) };
}

/// Bytes that cannot be read until they are written again.
#[derive(Clone)]
pub(crate) struct Mark {
    pub bytes: Range<u32>,
    pub cause: Rc<Cause>,
}

pub(crate) struct Cause {
    pub error: Error,
    /// What should have been written.
    pub view: View,
    /// The run that should have written it, if that can be tried again.
    pub attempt: Option<Attempt>,
}

/// One run of an executable, or of an eager command with host tasks.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    /// The same for all its runs.
    pub work: u64,
    pub ticket: u64,
}

pub(crate) struct Allocation {
    pub id: u64,
    pub owner: Owner,
    pub bytes: u32,
    pub life: Life,
    pub label: Option<String>,
    pub disposed: Cell<bool>,
    /// An array on the host may be newer than the GPU's contents.
    pub is_lent: Cell<bool>,
    /// Another view or a renderer can see the padding of its elements, so stores must spare it. Until then it is zero.
    pub shares_padding: Cell<bool>,
    /// The parts that failed work should have written. They ascend, and do not overlap.
    pub marks: RefCell<Vec<Mark>>,
    /// The device's memory, for an allocation that lasts.
    pub backing: RefCell<Option<Rc<dyn Any>>>,
}

impl Allocation {
    pub fn name(&self) -> String {
        match (&self.label, self.life) {
            (Some(label), _) => format!("buffer '{label}'"),
            (None, Life::Lasting) => format!("a buffer of {} bytes", self.bytes),
            (None, _) => format!("a temp of {} bytes", self.bytes),
        }
    }

    pub fn check(&self) -> Result {
        ensure!(!self.disposed.get(), Disposed, "{} was disposed", self.name());
        Ok(())
    }
}

/// Elements on the GPU: a whole allocation, or a slice, region or view of one. Clones share the memory.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) allocation: Rc<Allocation>,
    pub(crate) view: View,
    /// The buffer that holds where the slice ends, and where the slice started.
    pub(crate) end: Option<Rc<(Buffer, u32)>>,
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
        let allocation = Rc::new(Allocation {
            id: unique_id(),
            owner: owner.clone(),
            bytes: bytes as u32,
            life,
            label,
            disposed: Cell::new(false),
            is_lent: Cell::new(false),
            shares_padding: Cell::new(false),
            marks: RefCell::default(),
            backing: RefCell::default(),
        });
        Ok(Self { allocation, view: View::dense(0, ty, 0, shape), end: None })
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
        if self.ty().has_padding() && !self.allocation.shares_padding.replace(true) {
            PADDING_EPOCH.set(PADDING_EPOCH.get() + 1);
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
            .is_some_and(|(ours, theirs)| ours.0.overlaps(&theirs.0) && ours.1 == theirs.1)
    }

    /// Checks that this can be a flag, a selector or a count.
    pub(crate) fn check_word(&self, role: &str) -> Result {
        ensure!(Type::U32.accepts(self.ty()), Type, "{role} must be a buffer of u32, not of {}", self.ty());
        ensure!(self.len() == 1 && self.end.is_none(), Range, "{role} must have one element, not {}", self.len());
        self.allocation.check()
    }

    pub(crate) fn check_fixed(&self) -> Result {
        ensure!(self.end.is_none(), Range, "a slice that ends at a count on the GPU cannot be used here");
        self.allocation.check()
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
        Ok(Self { end: Some(Rc::new((end.clone(), start))), ..self.slice(start, self.len())? })
    }

    /// A box of elements, with as many dimensions as the buffer has.
    pub fn region(&self, origin: impl Into<Shape>, size: impl Into<Shape>) -> Result<Self> {
        self.check_fixed()?;
        Ok(self.with_view(self.view.region(origin.into(), size.into())?))
    }

    /// The same bytes as another type or shape.
    pub fn view(&self, ty: impl Into<Type>, shape: Option<Shape>) -> Result<Self> {
        let (ty, bytes, offset) = (ty.into(), self.view.span().len() as u32, self.view.offset);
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

pub(crate) struct ParamData {
    pub id: u64,
    pub owner: Owner,
    pub initial: Value,
}

/// A value that an executable can change between runs with `set`. It takes its type from each use.
#[derive(Clone)]
pub struct Param(pub(crate) Rc<ParamData>);

impl Param {
    pub(crate) fn new(owner: &Owner, initial: Value) -> Self {
        Self(Rc::new(ParamData { id: unique_id(), owner: owner.clone(), initial }))
    }
}

/// A compiled kernel or plain shader. [`Kernel::call`] makes a command of it.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) definition: Shared<Definition>,
    pub(crate) home: Shared<Home>,
}

impl Kernel {
    /// The name of the entry point.
    pub fn name(&self) -> &str {
        self.definition.name()
    }

    /// The structs of the source, for use as element types.
    pub fn types(&self) -> Vec<Type> {
        self.definition.structs()
    }
}
