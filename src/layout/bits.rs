//! Types that move values unchanged. WGSL lets `bitcast` flush a subnormal float, so what only moves is never a float.

use super::{Field, Scalar, Type};

impl Type {
    /// The same layout, with an unsigned integer for each float and no atomics.
    pub(crate) fn bits(&self) -> Type {
        if !self.has_atomics() && !self.contains(Scalar::F32) && !self.contains(Scalar::F16) {
            return self.clone();
        }
        match self {
            Type::Atomic(scalar) => Type::Scalar(*scalar).bits(),
            Type::Scalar(Scalar::F16) => Scalar::U16.into(),
            Type::Scalar(_) => Type::U32,
            Type::Vector(Scalar::F16, width) => Type::Vector(Scalar::U16, *width),
            Type::Vector(_, width) => Type::Vector(Scalar::U32, *width),
            Type::Matrix(scalar, columns, rows) => Type::Vector(*scalar, *rows).bits().array(*columns),
            Type::Array(element, length) => element.bits().array(*length),
            Type::Struct(structure) => {
                let ends = structure.members.iter().skip(1).map(|member| member.offset).chain([self.size()]);
                let fields = structure.members.iter().zip(ends).map(|(member, end)| Field {
                    name: &member.name,
                    ty: member.ty.bits(),
                    align: Some(if member.offset == 0 { self.align() } else { 1 }),
                    size: Some(end - member.offset),
                });
                Type::structure(&structure.name, fields.collect())
            }
        }
    }

    /// The type of a fill's or a copy's view. It stays as it is where it can, so that the command fuses with kernels.
    pub(crate) fn transferred(&self) -> Type {
        if self.has_atomics() || self.contains(Scalar::F16) { self.bits() } else { self.clone() }
    }

    /// Whether a register holds this type as its bits. No fill or copy ever shares a register of `f16`.
    pub(crate) fn is_held_as_bits(&self) -> bool {
        !self.contains(Scalar::F16)
    }

    /// What a register holds for an element of this type.
    pub(crate) fn held(&self) -> Type {
        if self.is_held_as_bits() { self.bits() } else { self.clone() }
    }
}
