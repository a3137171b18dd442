//! Values on the host, and their bytes.

use std::borrow::Cow;

use super::{Scalar, Type};
use crate::{
    Result,
    error::{bail, ensure},
};

/// A type is cheap to name, and its bytes are laid out before a value is known to fit it.
const MAX_ELEMENT_BYTES: u32 = 16 << 20;

/// A value with no type yet: it takes the type of the parameter or buffer that it meets.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Fits a float, and an integer if it is whole and in range.
    Number(f64),
    /// Holds any 64-bit integer exactly.
    Integer(i128),
    /// A vector, an array, or a matrix by columns (nested or flat).
    List(Vec<Value>),
    /// A struct.
    Record(Vec<(String, Value)>),
}

macro_rules! convert {
    ($variant:ident: $($from:ty),+) => {$(
        impl From<$from> for Value {
            fn from(number: $from) -> Self {
                Value::$variant(number.into())
            }
        }
    )+};
}
convert!(Number: f32, f64);
convert!(Integer: bool, u8, i8, u16, i16, u32, i32, u64, i64);

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Value::List(items.into_iter().map(Into::into).collect())
    }
}

impl Value {
    /// A struct with these members.
    pub fn record<'a, T: Into<Value>>(members: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Value::Record(members.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }

    pub(crate) fn whole(&self) -> Option<i128> {
        match *self {
            Value::Integer(integer) => Some(integer),
            Value::Number(number) if number.fract() == 0.0 && number.abs() <= 2f64.powi(53) => {
                Some(number as i64 as i128)
            }
            _ => None,
        }
    }

    fn describe(&self) -> String {
        match (self, self.whole().and_then(|integer| i64::try_from(integer).ok())) {
            (_, Some(integer)) => integer.to_string(),
            (Value::Number(number), _) if !number.is_finite() => "NaN or infinity".into(),
            (Value::Number(number), _) if number.fract() != 0.0 => "a fraction".into(),
            (Value::List(items), _) => format!("a list of {}", items.len()),
            (Value::Record(_), _) => "an object".into(),
            _ => "so large a number".into(),
        }
    }

    fn scalar_bits(&self, scalar: Scalar) -> Option<u64> {
        if scalar.is_float() {
            let number = match *self {
                Value::Number(number) => number,
                Value::Integer(integer) => i64::try_from(integer).ok()? as f64,
                _ => return None,
            };
            let (bits, is_finite) = match scalar {
                Scalar::F32 => ((number as f32).to_bits().into(), (number as f32).is_finite()),
                _ => (half::f16::from_f64(number).to_bits().into(), half::f16::from_f64(number).is_finite()),
            };
            let overflows = number.is_finite() && !is_finite;
            return if overflows { None } else { Some(bits) };
        }
        let span = 1i128 << (scalar.size() * 8);
        let range = match scalar {
            Scalar::Bool => 0..2,
            Scalar::I32 | Scalar::U32 => -span / 2..span,
            _ if scalar.is_signed() => -span / 2..span / 2,
            _ => 0..span,
        };
        self.whole().filter(|integer| range.contains(integer)).map(|integer| integer as u64)
    }

    /// The value's bytes as a `ty` on the GPU.
    pub(crate) fn encode(&self, ty: &Type) -> Result<Vec<u8>> {
        let mut bytes = ty.zeroed(1)?;
        self.encode_into(ty, &mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn encode_into(&self, ty: &Type, bytes: &mut [u8]) -> Result {
        match (ty, self) {
            (Type::Scalar(scalar) | Type::Atomic(scalar), _) => {
                let Some(bits) = self.scalar_bits(*scalar) else {
                    bail!(Argument, "{} does not fit {ty}", self.describe())
                };
                let size = scalar.size() as usize;
                bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
            }
            (Type::Vector(Scalar::U32, 2), Value::Integer(_)) => self.encode_into(&Scalar::U64.into(), bytes)?,
            (Type::Struct(structure), Value::Record(given)) => {
                for (name, _) in given {
                    ensure!(structure.members.iter().any(|m| m.name == *name), Argument, "{ty} has no member '{name}'");
                }
                for member in &structure.members {
                    let name = &member.name;
                    let Some((_, value)) = given.iter().find(|(given_name, _)| given_name == name) else {
                        bail!(Argument, "member '{name}' of {ty} is missing");
                    };
                    let bytes = &mut bytes[member.offset as usize..];
                    value.encode_into(&member.ty, bytes).map_err(|e| e.within(format_args!("member '{name}'")))?;
                }
            }
            (Type::Matrix(_, columns, rows), Value::List(items)) if items.len() as u32 == columns * rows => {
                let columns = items.chunks(*rows as usize).map(|column| Value::List(column.into()));
                Value::List(columns.collect()).encode_into(ty, bytes)?;
            }
            (_, Value::List(items)) if ty.element().is_some_and(|(_, count)| count as usize == items.len()) => {
                for (item, (part, offset)) in items.iter().zip(ty.parts()) {
                    item.encode_into(&part, &mut bytes[offset as usize..])?;
                }
            }
            _ => bail!(Argument, "{} does not fit {ty}", self.describe()),
        }
        Ok(())
    }

    /// The member or item at this position, with its type and offset in a `ty`.
    pub(crate) fn part(&self, ty: &Type, position: usize) -> Option<(&Value, Type, u32)> {
        let number = position as u32;
        match (ty, self) {
            (Type::Struct(structure), Value::Record(given)) => {
                let (name, value) = given.get(position)?;
                let member = structure.members.iter().find(|member| member.name == *name)?;
                Some((value, member.ty.clone(), member.offset))
            }
            (Type::Matrix(scalar, columns, rows), Value::List(items)) if items.len() as u32 == columns * rows => {
                let offset = number / rows * ty.align() + number % rows * scalar.size();
                Some((items.get(position)?, Type::Scalar(*scalar), offset))
            }
            (_, Value::List(items)) => {
                let (element, _) = ty.element()?;
                let offset = number * element.stride();
                Some((items.get(position)?, element, offset))
            }
            _ => None,
        }
    }

    /// Reads a `ty` from its bytes on the GPU. A matrix comes as one flat list.
    pub(crate) fn decode(ty: &Type, bytes: &[u8]) -> Value {
        let at = |ty: &Type, offset: u32| Value::decode(ty, &bytes[offset as usize..]);
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                let size = scalar.size() as usize;
                let mut wide = [0; 8];
                wide[..size].copy_from_slice(&bytes[..size]);
                let bits = u64::from_le_bytes(wide);
                let unused_bits = 64 - size * 8;
                let signed = (bits as i64) << unused_bits >> unused_bits;
                match scalar {
                    Scalar::F32 => f32::from_bits(bits as u32).into(),
                    Scalar::F16 => half::f16::from_bits(bits as u16).to_f64().into(),
                    Scalar::U64 => bits.into(),
                    Scalar::I64 => signed.into(),
                    _ => Value::Number(if scalar.is_signed() { signed as f64 } else { bits as f64 }),
                }
            }
            Type::Struct(structure) => {
                Value::Record(structure.members.iter().map(|m| (m.name.clone(), at(&m.ty, m.offset))).collect())
            }
            Type::Matrix(scalar, columns, rows) => {
                let offset = |k: u32| k / rows * ty.align() + k % rows * scalar.size();
                Value::List((0..columns * rows).map(|k| at(&Type::Scalar(*scalar), offset(k))).collect())
            }
            _ => Value::List(ty.parts().iter().map(|(part, offset)| at(part, *offset)).collect()),
        }
    }
}

impl Type {
    fn zeroed(&self, count: usize) -> Result<Vec<u8>> {
        let bytes = (self.stride() as usize).checked_mul(count).filter(|bytes| *bytes <= i32::MAX as usize);
        match bytes.filter(|_| self.stride() <= MAX_ELEMENT_BYTES) {
            Some(bytes) => Ok(vec![0; bytes]),
            None => bail!(Limit, "{self} is too large to give as values; write a view of its numbers"),
        }
    }

    /// Elements in the host's layout.
    pub(crate) fn pack(&self, values: &[Value]) -> Result<Vec<u8>> {
        let mut bytes = self.zeroed(values.len())?;
        for (value, element) in values.iter().zip(bytes.chunks_mut(self.stride() as usize)) {
            value.encode_into(self, element)?;
        }
        Ok(self.to_host(&bytes).into())
    }

    /// Where an element's numbers lie on the host, in the order in which `Value::decode` lists them.
    #[cfg(feature = "bindings")]
    pub(crate) fn host_layout(&self) -> Result<String> {
        self.zeroed(0).map(|_| self.layout(Type::host_stride))
    }

    #[cfg(feature = "bindings")]
    fn layout(&self, stride: fn(&Type) -> u32) -> String {
        match (self, self.element()) {
            (Type::Struct(structure), _) => {
                let member = &mut |k: usize| {
                    let super::Member { name, ty, offset } = &structure.members[k];
                    format!(r#"["{name}",{offset},{}]"#, ty.layout(Type::stride))
                };
                format!(r#"{{"members":[{}]}}"#, crate::util::commas(structure.members.len(), member))
            }
            (Type::Array(..) | Type::Matrix(..) | Type::Vector(..), Some((element, count))) => {
                let is_flat = matches!(self, Type::Matrix(..));
                format!(
                    r#"{{"element":{},"count":{count},"stride":{},"isFlat":{is_flat}}}"#,
                    element.layout(stride),
                    stride(&element)
                )
            }
            _ => format!(r#""{}""#, self.host_scalar().map_or("", Scalar::name)),
        }
    }

    pub(crate) fn unpack(&self, bytes: &[u8]) -> Vec<Value> {
        self.to_gpu(bytes).chunks(self.stride() as usize).map(|element| Value::decode(self, element)).collect()
    }

    /// The scalar of the typed array that holds these elements on the host. Structs have none.
    pub(crate) fn host_scalar(&self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => {
                Some(*scalar)
            }
            Type::Array(element, _) => element.host_scalar(),
            Type::Struct(_) => None,
        }
    }

    /// Vectors of three are tight on the host: the bytes of one there, if this type is made of them.
    fn tight_run(&self) -> Option<usize> {
        match self {
            Type::Vector(scalar, 3) | Type::Matrix(scalar, _, 3) => Some(scalar.size() as usize * 3),
            Type::Array(element, _) => element.tight_run(),
            _ => None,
        }
    }

    /// The bytes of one element on the host.
    pub(crate) fn host_stride(&self) -> u32 {
        if self.tight_run().is_some() { self.stride() / 4 * 3 } else { self.stride() }
    }

    /// Elements as the GPU holds them, from elements as the host does.
    pub(crate) fn to_gpu<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.tight_run().map_or(bytes.into(), |run| restride(bytes, run, run / 3 * 4).into())
    }

    /// The reverse of `to_gpu`.
    pub(crate) fn to_host<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        self.tight_run().map_or(bytes.into(), |run| restride(bytes, run / 3 * 4, run).into())
    }
}

/// Spreads or packs elements that are `from` bytes apart, so that they are `to` bytes apart.
fn restride(bytes: &[u8], from: usize, to: usize) -> Vec<u8> {
    let mut result = vec![0; bytes.len() / from * to];
    let run = from.min(to);
    for (target, source) in result.chunks_exact_mut(to).zip(bytes.chunks_exact(from)) {
        target[..run].copy_from_slice(&source[..run]);
    }
    result
}
