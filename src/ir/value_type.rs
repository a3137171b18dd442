//! The types of expressions, and WGSL's automatic conversions between them.

use std::fmt;

use crate::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    /// It comes from a function that we do not know, or from a call that the browser will refuse.
    Unknown,
    /// The result of a function that has none.
    Nothing,
    /// A constant that takes its scalar from its use. Within it, `i32` stands for any integer and `f32` for any float.
    Abstract(Type),
    /// A narrow integer keeps its type until an operation widens it.
    Concrete(Type),
    Pointer(AddressSpace, Type),
}

/// Where a kernel's own variable lives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AddressSpace {
    Function,
    Private,
    Workgroup,
}

impl AddressSpace {
    pub fn name(self) -> &'static str {
        match self {
            AddressSpace::Function => "function",
            AddressSpace::Private => "private",
            AddressSpace::Workgroup => "workgroup",
        }
    }
}

/// The scalar within a type, widened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub scalar: Scalar,
    pub is_abstract: bool,
}

impl Number {
    pub const ABSTRACT_FLOAT: Number = Number { scalar: Scalar::F32, is_abstract: true };

    pub fn concrete(scalar: Scalar) -> Self {
        Self { scalar, is_abstract: false }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::I32 | Scalar::U32)
    }

    pub fn converts_to(self, other: Number) -> bool {
        let fits = if self.scalar.is_float() { other.scalar.is_float() } else { other.scalar != Scalar::Bool };
        self == other || (self.is_abstract && fits)
    }

    /// The one of the two that both convert to.
    pub fn unify(self, other: Number) -> Option<Number> {
        if self.converts_to(other) { Some(other) } else { other.converts_to(self).then_some(self) }
    }

    /// A type of the same shape, made of this number.
    pub fn in_shape_of(self, shape: &Type) -> ValueType {
        let ty = with_scalar(shape, self.scalar);
        if self.is_abstract { ValueType::Abstract(ty) } else { ValueType::Concrete(ty) }
    }
}

fn scalar_within(ty: &Type) -> Option<Scalar> {
    match ty.widened() {
        Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => Some(scalar),
        Type::Array(element, _) => scalar_within(&element),
        Type::Atomic(_) | Type::Struct(_) => None,
    }
}

fn with_scalar(shape: &Type, scalar: Scalar) -> Type {
    match shape.widened() {
        Type::Scalar(_) => Type::Scalar(scalar),
        Type::Vector(_, width) => Type::Vector(scalar, width),
        Type::Matrix(_, columns, rows) => Type::Matrix(scalar, columns, rows),
        Type::Array(element, length) => with_scalar(&element, scalar).array(length),
        other => other,
    }
}

/// Whether the two are one type once narrow integers are widened.
pub fn are_alike(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a, a_length), Type::Array(b, b_length)) => a_length == b_length && are_alike(a, b),
        _ => a.widened() == b.widened(),
    }
}

impl ValueType {
    pub const BOOL: ValueType = ValueType::Concrete(Type::Scalar(Scalar::Bool));
    pub const U32: ValueType = ValueType::Concrete(Type::U32);

    /// The type of a value; if it is abstract, what it becomes by default.
    pub fn value(&self) -> Option<&Type> {
        if let ValueType::Abstract(ty) | ValueType::Concrete(ty) = self { Some(ty) } else { None }
    }

    pub fn is_abstract(&self) -> bool {
        matches!(self, ValueType::Abstract(_))
    }

    pub fn number(&self) -> Option<Number> {
        Some(Number { scalar: scalar_within(self.value()?)?, is_abstract: self.is_abstract() })
    }

    /// The components of a scalar or a vector.
    pub fn width(&self) -> Option<u32> {
        self.value()?.widened().components().map(|(_, width)| width)
    }

    /// Whether it is a scalar or a vector of integers.
    pub fn is_integer(&self) -> bool {
        self.width().is_some() && self.number().is_some_and(Number::is_integer)
    }

    /// Another type, as abstract as this one.
    pub fn like(&self, ty: Type) -> ValueType {
        if self.is_abstract() { ValueType::Abstract(ty) } else { ValueType::Concrete(ty) }
    }

    pub fn concretized(self) -> ValueType {
        if let ValueType::Abstract(ty) = self { ValueType::Concrete(ty) } else { self }
    }

    pub fn widened(&self) -> ValueType {
        if let ValueType::Concrete(ty) = self { ValueType::Concrete(ty.widened()) } else { self.clone() }
    }

    /// Whether a value of this type may stand where a `wanted` is.
    pub fn converts_to(&self, wanted: &ValueType) -> bool {
        match (self, wanted) {
            (ValueType::Unknown, _) | (_, ValueType::Unknown) => true,
            (ValueType::Pointer(space, ty), ValueType::Pointer(wanted_space, wanted)) => {
                space == wanted_space && are_alike(ty, wanted)
            }
            (ValueType::Abstract(ty) | ValueType::Concrete(ty), ValueType::Abstract(to) | ValueType::Concrete(to)) => {
                match self.number().zip(wanted.number()) {
                    Some((ours, theirs)) => ours.converts_to(theirs) && are_alike(&with_scalar(ty, theirs.scalar), to),
                    // The struct of `modf` or `frexp` may be abstract.
                    None => {
                        are_alike(ty, to)
                            || (self.is_abstract() && matches!((ty, to), (Type::Struct(_), Type::Struct(_))))
                    }
                }
            }
            _ => false,
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ValueType::Unknown => f.write_str("a value"),
            ValueType::Nothing => f.write_str("no value"),
            ValueType::Abstract(Type::Scalar(Scalar::I32)) => f.write_str("an integer"),
            ValueType::Abstract(Type::Scalar(_)) => f.write_str("a float"),
            ValueType::Abstract(ty) | ValueType::Concrete(ty) => ty.fmt(f),
            ValueType::Pointer(space, ty) => write!(f, "ptr<{}, {ty}>", space.name()),
        }
    }
}

/// A predeclared name like `vec3f` or `mat2x4`.
pub struct Shorthand {
    /// None for a vector.
    pub columns: Option<u32>,
    pub rows: u32,
    /// What its suffix stands for.
    pub scalar: Option<Scalar>,
}

impl Shorthand {
    pub fn of(&self, scalar: Scalar) -> Type {
        self.columns.map_or(Type::Vector(scalar, self.rows), |columns| Type::Matrix(scalar, columns, self.rows))
    }
}

pub fn shorthand(name: &str) -> Option<Shorthand> {
    let digit = |byte: u8| u32::from(byte - b'0');
    let (columns, rows, suffix) = match name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (None, *rows, suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', suffix @ ..] => {
            (Some(digit(*columns)), *rows, suffix)
        }
        _ => return None,
    };
    let scalar = match suffix {
        b"" => None,
        b"f" => Some(Scalar::F32),
        b"h" => Some(Scalar::F16),
        b"i" => Some(Scalar::I32),
        b"u" => Some(Scalar::U32),
        _ => return None,
    };
    Some(Shorthand { columns, rows: digit(rows), scalar })
}
