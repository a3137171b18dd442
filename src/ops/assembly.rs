//! Puts launches together, and copies. The two need each other: a launch may first copy an input, and a copy is a launch.

use std::rc::Rc;

use super::launch::{Input, Items, Launch, TextureInput};
use crate::{
    Buffer, Result, Scalar, Type,
    error::{bail, ensure},
    kernel::{Instance, Role},
    layout::{MAX_VARIABLE_BYTES, View},
    resource::{Allocation, SliceEnd, Usage},
    task::{End, Operand, Task, TextureOperand, Transfer},
    util::{Shared, intern},
};

/// Uniforms that are given as buffers are read like any other, and so take storage bindings. If that would pass the
/// limit, this copies them into one scratch buffer, which a dispatch can bind as a uniform. It says whether it did.
pub fn gather_uniforms(
    launches: &mut Vec<Launch>,
    instance: &Instance,
    inputs: &mut [Input],
    limit: u32,
) -> Result<bool> {
    if inputs.len() <= limit as usize {
        return Ok(false);
    }
    let mut allocations = Vec::new();
    let mut uniforms = Vec::new();
    for (input, parameter) in inputs.iter_mut().zip(&*instance.parameters) {
        let (Input::Buffer(buffer) | Input::Target { buffer, .. }) = input else { continue };
        intern(&mut allocations, buffer.allocation.id);
        if parameter.role == Role::Uniform {
            uniforms.push(buffer);
        }
    }
    if uniforms.is_empty() || allocations.len() <= limit as usize {
        return Ok(false);
    }
    let room = |buffer: &Buffer| buffer.stride().next_multiple_of(16);
    let bytes = uniforms.iter().fold(0u32, |bytes, buffer| bytes.saturating_add(room(buffer)));
    let gathered = uniforms[0].scratch(Type::U32, bytes / 4)?;
    let mut offset = 0;
    for buffer in uniforms {
        let place = gathered.with_view(View::dense(0, buffer.ty().clone(), offset, 1.into()));
        copy(launches, buffer, &place)?;
        offset += room(buffer);
        *buffer = place;
    }
    Ok(true)
}

/// Appends the launch, after copies of whatever it must read before it starts to write.
pub fn assemble(
    launches: &mut Vec<Launch>,
    instance: Shared<Instance>,
    inputs: Vec<Input>,
    items: Items,
) -> Result<&mut Task> {
    let writes = |(input, position): (&Input, usize)| match input {
        Input::Buffer(buffer) if instance.uses[position].writes => Some(buffer.clone()),
        _ => None,
    };
    let written = inputs.iter().zip(0..).filter_map(writes).collect();
    let mut assembly = Assembly {
        launches,
        written,
        instance: &instance,
        has_one_item: items.shape.count() == 1,
        allocations: Vec::new(),
    };
    let mut operands = Vec::with_capacity(inputs.len());
    let mut values = Vec::new();
    let mut textures = Vec::new();
    for (position, input) in inputs.into_iter().enumerate() {
        operands.push(match input {
            Input::None => Operand::None,
            Input::Local(shape) => Operand::Local(shape),
            Input::Target { buffer, accumulates } => Operand::Target { view: assembly.number(&buffer)?, accumulates },
            Input::Texture(TextureInput { texture, binding, subresources }) => {
                let operand = TextureOperand { number: textures.len() as u32, binding };
                textures.push(texture);
                Operand::Texture(operand, subresources.map(|subresources| assembly.number_any(&subresources)))
            }
            Input::Value(value) => {
                values.push(value);
                Operand::Value(values.len() as u32 - 1)
            }
            Input::Buffer(buffer) => {
                let view = match instance.parameters[position].role {
                    Role::Value => assembly.as_at_start(&buffer, assembly.has_one_item)?,
                    Role::Uniform => assembly.as_at_start(&buffer, false)?,
                    _ if instance.uses[position].writes => assembly.number(&buffer)?,
                    _ => assembly.read_only(&buffer)?,
                };
                Operand::View(view, assembly.end(&buffer.end)?)
            }
        });
    }
    let end = assembly.end(&items.end)?;
    let allocations = assembly.allocations;
    launches.push(Launch {
        task: Task::new(instance, operands, items.shape, end),
        allocations,
        values,
        textures,
        interval: None,
    });
    let last = launches.len() - 1;
    Ok(&mut launches[last].task)
}

struct Assembly<'a> {
    launches: &'a mut Vec<Launch>,
    instance: &'a Instance,
    written: Vec<Buffer>,
    has_one_item: bool,
    allocations: Vec<Rc<Allocation>>,
}

impl Assembly<'_> {
    fn number(&mut self, buffer: &Buffer) -> Result<View> {
        buffer.check()?;
        buffer.allocation.check_usage(Usage::Storage)?;
        Ok(self.number_any(buffer))
    }

    /// The buffer may stand for a texture.
    fn number_any(&mut self, buffer: &Buffer) -> View {
        let known = self.allocations.iter().position(|known| Rc::ptr_eq(known, &buffer.allocation));
        let allocation = known.unwrap_or(self.allocations.len()) as u32;
        if known.is_none() {
            self.allocations.push(buffer.allocation.clone());
        }
        View { allocation, ..buffer.view.clone() }
    }

    fn copied(&mut self, buffer: &Buffer) -> Result<View> {
        let aside = buffer.scratch(buffer.ty().clone(), buffer.len())?;
        copy(self.launches, &Buffer { end: None, ..buffer.clone() }, &aside)?;
        self.number(&aside.with_view(View::dense(0, buffer.ty().clone(), 0, buffer.shape())))
    }

    /// Loads from an allocation that is written are not uniform, so a barrier could not depend on them.
    fn read_only(&mut self, buffer: &Buffer) -> Result<View> {
        let beside_written = self.written.iter().any(|written| Rc::ptr_eq(&written.allocation, &buffer.allocation));
        let aliased = self.written.iter().any(|written| written.overlaps(buffer));
        if beside_written && !aliased && self.instance.has_guarded_barrier {
            self.copied(buffer)
        } else {
            self.number(buffer)
        }
    }

    /// `read_first` says that nothing can be written before this is read.
    fn as_at_start(&mut self, buffer: &Buffer, read_first: bool) -> Result<View> {
        let aliased = self.written.iter().any(|written| written.overlaps(buffer));
        if aliased && (!read_first || self.instance.cooperates) { self.copied(buffer) } else { self.read_only(buffer) }
    }

    fn end(&mut self, end: &Option<Rc<SliceEnd>>) -> Result<Option<End>> {
        end.as_ref()
            .map(|end| Ok(End { count: self.as_at_start(&end.count.retyped(Type::U32), false)?, start: end.start }))
            .transpose()
    }
}

/// Larger elements move as words, so that the code does not grow with them.
const LARGEST_TYPED_COPY: u32 = 64;

pub fn transfer(launches: &mut Vec<Launch>, kind: Transfer, source: Input, target: Buffer, items: Items) -> Result {
    let instance = kind.instance(target.ty())?;
    assemble(launches, instance, vec![Input::None, source, Input::Buffer(target)], items)?.transfer = Some(kind);
    Ok(())
}

/// The same bytes as unsigned integers, or as arrays of them where there are gaps.
pub fn as_integers(buffer: &Buffer, offset: u32) -> Buffer {
    let unit = Type::from(match (offset | buffer.stride()).trailing_zeros() {
        0 => Scalar::U8,
        1 => Scalar::U16,
        _ => Scalar::U32,
    });
    if buffer.view.is_dense() && buffer.end.is_none() {
        buffer.with_view(View::rounded(&buffer.view, unit))
    } else {
        buffer.retyped(unit.array(buffer.stride() / unit.size()))
    }
}

/// A copy that nothing else can touch.
pub fn set_aside(launches: &mut Vec<Launch>, from: &Buffer) -> Result<Buffer> {
    let aside = Buffer { end: from.end.clone(), ..from.scratch_of_shape(from.ty().clone(), from.shape())? };
    copy(launches, from, &aside)?;
    Ok(aside)
}

/// `from`, or a copy of it if any of `targets` would change it before it has been read.
pub fn safe_from(launches: &mut Vec<Launch>, from: &Buffer, targets: &[&Buffer]) -> Result<Buffer> {
    if targets.iter().any(|target| target.overlaps(from)) { set_aside(launches, from) } else { Ok(from.clone()) }
}

/// The same, for a command that can work in place.
pub fn safe_unless_in_place(launches: &mut Vec<Launch>, from: &Buffer, to: &Buffer) -> Result<Buffer> {
    if from.is_same_as(to) { Ok(from.clone()) } else { safe_from(launches, from, &[to]) }
}

/// The buffer, ending at a copy of its count if one launch would change that before a later one has read it.
pub fn with_own_end(launches: &mut Vec<Launch>, buffer: &Buffer, targets: &[&Buffer]) -> Result<Buffer> {
    let Some(end) = &buffer.end else { return Ok(buffer.clone()) };
    let end = SliceEnd { count: safe_from(launches, &end.count, targets)?, start: end.start };
    Ok(Buffer { end: Some(Rc::new(end)), ..buffer.clone() })
}

pub fn check_same_type(from: &Buffer, to: &Buffer) -> Result {
    if from.ty() != to.ty() {
        let (from, to) = from.ty().told_apart(to.ty());
        bail!(Type, "cannot copy {from} to {to}; convert in a kernel, or use view()");
    }
    Ok(())
}

pub fn copy(launches: &mut Vec<Launch>, from: &Buffer, to: &Buffer) -> Result {
    check_same_type(from, to)?;
    let counted = from.end.is_some() || to.end.is_some();
    ensure!(
        counted || from.len() == to.len(),
        Range,
        "cannot copy {} elements to {}; slice the longer",
        from.len(),
        to.len()
    );
    if from.overlaps(to) {
        let between = set_aside(launches, from)?;
        return copy(launches, &between, to);
    }
    // Words would take the padding along.
    let may_be_typed = from.stride() <= if from.ty().has_padding() { MAX_VARIABLE_BYTES } else { LARGEST_TYPED_COPY };
    let as_words = !may_be_typed && !counted && from.view.is_dense() && to.view.is_dense();
    if as_words && from.allocation.shares_padding.get() {
        to.share_padding();
    }
    let offsets = from.byte_offset() | to.byte_offset();
    let [from, to] =
        [from, to].map(|end| if as_words { as_integers(end, offsets) } else { end.retyped(end.ty().transferred()) });
    // Stores past the target's end are dropped, so only the source must limit the range.
    let items = Items { shape: from.len().min(to.len()).into(), end: from.end.clone().or(to.end.clone()) };
    transfer(launches, Transfer::Copy, Input::Buffer(from), to, items)
}
