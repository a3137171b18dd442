//! A task together with the buffers and values that its numbers stand for.

use std::rc::Rc;

use crate::{
    Buffer, Result, Shape, Texture, Type,
    error::{bail, ensure},
    ops::{Argument, Given, Interval, Slot},
    resource::{Allocation, SliceEnd},
    task::{Task, TextureBinding},
};

#[derive(Clone)]
pub struct Launch {
    pub task: Task,
    pub allocations: Vec<Rc<Allocation>>,
    pub values: Vec<Given>,
    pub textures: Vec<Texture>,
    /// Two of the values, if it is a histogram.
    pub interval: Option<Box<Interval>>,
}

/// What stands for one parameter.
#[derive(Clone)]
pub enum Input {
    None,
    Value(Given),
    Buffer(Buffer),
    Local(Shape),
    /// Of a reduction.
    Target {
        buffer: Buffer,
        accumulates: bool,
    },
    Texture(TextureInput),
}

#[derive(Clone)]
pub struct TextureInput {
    pub texture: Texture,
    pub binding: TextureBinding,
    /// The elements that stand for its mip levels and layers. A sampler and an external texture have none.
    pub subresources: Option<Buffer>,
}

impl Input {
    pub fn of(buffer: &Buffer) -> Self {
        Input::Buffer(buffer.clone())
    }

    /// A literal, a param or a one-element buffer, as a `ty`.
    pub fn value(argument: &Argument, ty: &Type) -> Result<Self> {
        Ok(match argument {
            Argument::Value(value) => Input::Value(Given::literal(value.encode(ty)?)),
            Argument::Param(param) => {
                let Some(initial) = param.0.initial.value() else {
                    return Input::value(&Argument::of(&param.0.initial), ty);
                };
                let slots = vec![Slot { param: param.clone(), ty: ty.clone(), offset: 0 }];
                Input::Value(Given { bytes: initial.encode(ty)?.into(), slots })
            }
            Argument::Composite(composite) => {
                let bytes = composite.initial.encode(ty)?;
                Input::Value(Given { bytes: bytes.into(), slots: composite.slots(ty) })
            }
            Argument::Texture(texture) => bail!(Argument, "a value of {ty} is wanted, and this is {}", texture.name()),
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
    pub end: Option<Rc<SliceEnd>>,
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
