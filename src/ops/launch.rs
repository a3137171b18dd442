//! A task together with the buffers and values that its numbers stand for.

use std::rc::Rc;

use crate::{
    Buffer, Param, Result, Shape, Type, Value,
    error::{bail, ensure},
    kernel::{Instance, Role},
    layout::View,
    ops::{Argument, Interval, transfer},
    resource::Allocation,
    task::{End, Operand, Task},
    util::{Shared, intern},
};

#[derive(Clone)]
pub struct Given {
    /// For a param, its first value.
    pub bytes: Vec<u8>,
    pub param: Option<(Param, Type)>,
}

#[derive(Clone)]
pub struct Launch {
    pub task: Task,
    pub allocations: Vec<Rc<Allocation>>,
    pub values: Vec<Given>,
    /// Two of those values, if it is a histogram.
    pub interval: Option<Box<Interval>>,
}

impl Launch {
    pub fn last_buffer(&self) -> Option<Buffer> {
        let Some(Operand::View(view, _)) = self.task.operands.last() else { return None };
        Some(Buffer { allocation: self.allocations[view.allocation as usize].clone(), view: view.clone(), end: None })
    }
}

/// What stands for one parameter.
#[derive(Clone)]
pub enum Input {
    None,
    Value(Given),
    Buffer(Buffer),
    Local(Shape),
    Target(Buffer, bool),
}

impl Input {
    /// A literal, a param or a one-element buffer, as a `ty`.
    pub fn value(argument: &Argument, ty: &Type) -> Result<Self> {
        Ok(match argument {
            Argument::Value(value) => Input::Value(Given { bytes: value.encode(ty)?, param: None }),
            Argument::Param(param) => {
                Input::Value(Given { bytes: param.0.initial.encode(ty)?, param: Some((param.clone(), ty.clone())) })
            }
            Argument::Buffer(buffer) | Argument::Accumulate(buffer) => {
                ensure!(matches!(argument, Argument::Buffer(_)), Argument, "only a reduction's target can accumulate");
                ensure!(
                    buffer.len() == 1,
                    Argument,
                    "a value of {ty} is wanted, and this buffer has {} elements",
                    buffer.len()
                );
                buffer.check_fixed()?;
                Input::elements(buffer, ty)?
            }
        })
    }

    pub fn elements(buffer: &Buffer, ty: &Type) -> Result<Self> {
        if !ty.accepts(buffer.ty()) {
            let (wanted, held) = ty.told_apart(buffer.ty());
            bail!(Type, "a buffer of {wanted} is wanted, and this one holds {held}");
        }
        Ok(Input::Buffer(buffer.retyped(ty.clone())))
    }
}

/// The items of a launch.
#[derive(Clone, Debug)]
pub struct Items {
    pub shape: Shape,
    pub end: Option<Rc<(Buffer, u32)>>,
}

impl<T: Into<Shape>> From<T> for Items {
    fn from(shape: T) -> Self {
        Self { shape: shape.into(), end: None }
    }
}

impl Items {
    /// One for each element, in a line.
    pub fn of(buffer: &Buffer) -> Self {
        Self { shape: buffer.len().into(), end: buffer.end.clone() }
    }
}

impl Given {
    pub fn param_id(&self) -> Option<u64> {
        self.param.as_ref().map(|(param, _)| param.0.id)
    }

    pub fn with(&self, value: &Value) -> Result<Vec<u8>> {
        self.param.as_ref().map_or_else(|| Ok(self.bytes.clone()), |(_, ty)| value.encode(ty))
    }
}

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
        let (Input::Buffer(buffer) | Input::Target(buffer, _)) = input else { continue };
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
        let copy = gathered.with_view(View::dense(0, buffer.ty().clone(), offset, 1.into()));
        transfer::copy(launches, buffer, &copy)?;
        offset += room(buffer);
        *buffer = copy;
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
    let mut assembly =
        Assembly { launches, written, instance: &instance, alone: items.shape.count() == 1, allocations: Vec::new() };
    let mut operands = Vec::with_capacity(inputs.len());
    let mut values = Vec::new();
    for (position, input) in inputs.into_iter().enumerate() {
        operands.push(match input {
            Input::None => Operand::None,
            Input::Local(shape) => Operand::Local(shape),
            Input::Target(buffer, accumulates) => Operand::Target { view: assembly.number(&buffer)?, accumulates },
            Input::Value(value) => {
                values.push(value);
                Operand::Value(values.len() as u32 - 1)
            }
            Input::Buffer(buffer) => {
                let view = match instance.parameters[position].role {
                    Role::Value => assembly.as_at_start(&buffer, assembly.alone)?,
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
        interval: None,
    });
    let last = launches.len() - 1;
    Ok(&mut launches[last].task)
}

struct Assembly<'a> {
    launches: &'a mut Vec<Launch>,
    instance: &'a Instance,
    written: Vec<Buffer>,
    alone: bool,
    allocations: Vec<Rc<Allocation>>,
}

impl Assembly<'_> {
    fn number(&mut self, buffer: &Buffer) -> Result<View> {
        buffer.allocation.check()?;
        let known = self.allocations.iter().position(|known| Rc::ptr_eq(known, &buffer.allocation));
        let allocation = known.unwrap_or(self.allocations.len()) as u32;
        self.allocations.extend(known.is_none().then(|| buffer.allocation.clone()));
        Ok(View { allocation, ..buffer.view.clone() })
    }

    fn copied(&mut self, buffer: &Buffer) -> Result<View> {
        let copy = buffer.scratch(buffer.ty().clone(), buffer.len())?;
        transfer::copy(self.launches, &Buffer { end: None, ..buffer.clone() }, &copy)?;
        self.number(&copy.with_view(View::dense(0, buffer.ty().clone(), 0, buffer.shape())))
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

    fn end(&mut self, end: &Option<Rc<(Buffer, u32)>>) -> Result<Option<End>> {
        end.as_ref()
            .map(|end| Ok(End { count: self.as_at_start(&end.0.retyped(Type::U32), false)?, start: end.1 }))
            .transpose()
    }
}
