//! Values that are known without a GPU. A constant has no type of its own: its expression has that.

use std::rc::Rc;

use super::value_type::{Number, ValueType};
use crate::{Scalar, Type};

/// A larger zero value is left to the browser.
const LARGEST_ZERO_BYTES: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// Components, columns, elements or members.
    Composite(Rc<[Constant]>),
}

impl Constant {
    pub fn zero(ty: &Type) -> Option<Constant> {
        match ty.widened() {
            _ if ty.register_size() > LARGEST_ZERO_BYTES => None,
            Type::Scalar(scalar) | Type::Atomic(scalar) => Some(Constant::Integer(0).cast(Number::concrete(scalar))),
            ty => Constant::compose(ty.parts().iter().map(|(part, _)| Constant::zero(part))),
        }
    }

    pub fn compose(parts: impl Iterator<Item = Option<Constant>>) -> Option<Constant> {
        parts.collect::<Option<Vec<_>>>().map(|parts| Constant::Composite(parts.into()))
    }

    /// A scalar is its own only part.
    pub fn parts(&self) -> &[Constant] {
        if let Constant::Composite(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Constant::Integer(integer) = self { Some(*integer) } else { None }
    }

    pub fn float(&self) -> Option<f64> {
        if let Constant::Float(float) = self { Some(*float) } else { None }
    }

    pub fn bool(&self) -> Option<bool> {
        if let Constant::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// Each scalar as WGSL's constructor of `number` makes it. For a result, that wraps or rounds it to its type.
    pub fn cast(&self, number: Number) -> Constant {
        let (integer, float) = match *self {
            Constant::Composite(ref parts) => {
                return Constant::Composite(parts.iter().map(|p| p.cast(number)).collect());
            }
            Constant::Bool(truth) => (truth.into(), f64::from(truth)),
            Constant::Integer(integer) => (integer, integer as f64),
            Constant::Float(float) if number.scalar == Scalar::U32 => ((float as u32).into(), float),
            Constant::Float(float) => ((float as i32).into(), float),
        };
        match number.scalar {
            Scalar::Bool => Constant::Bool(float != 0.0),
            Scalar::F32 if number.is_abstract => Constant::Float(float),
            Scalar::F32 => Constant::Float((float as f32).into()),
            Scalar::F16 => Constant::Float(half::f16::from_f64(float).into()),
            _ if number.is_abstract => Constant::Integer(integer),
            Scalar::I32 => Constant::Integer((integer as i32).into()),
            Scalar::I16 => Constant::Integer((integer as i16).into()),
            Scalar::I8 => Constant::Integer((integer as i8).into()),
            Scalar::U16 => Constant::Integer((integer as u16).into()),
            Scalar::U8 => Constant::Integer((integer as u8).into()),
            _ => Constant::Integer((integer as u32).into()),
        }
    }

    /// This value, which is a `from`, where a `to` is wanted. Only an abstract one changes.
    pub fn converted(&self, from: &ValueType, to: &ValueType) -> Option<Constant> {
        match to.number().filter(|_| from.is_abstract() && from != to) {
            Some(_) if from.value()?.register_size() > LARGEST_ZERO_BYTES => None,
            Some(number) => Some(self.cast(number)),
            None => Some(self.clone()),
        }
    }

    /// Applies `scalar` to the operands' components in step. An operand that is a scalar stands for each.
    pub fn zip(operands: &[Constant], scalar: &dyn Fn(&[Constant]) -> Option<Constant>) -> Option<Constant> {
        let is_composite = |operand: &&Constant| matches!(operand, Constant::Composite(_));
        let Some(first) = operands.iter().find(is_composite) else { return scalar(operands) };
        Constant::compose((0..first.parts().len()).map(|position| {
            let part =
                |operand: &Constant| operand.parts().get(if is_composite(&operand) { position } else { 0 }).cloned();
            Constant::zip(&operands.iter().map(part).collect::<Option<Vec<_>>>()?, scalar)
        }))
    }
}
