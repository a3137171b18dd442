//! Element types: their size, alignment and packing, on the GPU and on the host.
//!
//! GPU memory follows WGSL's layout rules, extended to 8-, 16- and 64-bit integers. In a kernel's registers the narrow
//! integers are widened to 32 bits, and the 64-bit ones are `vec2u`.

mod bits;
mod limits;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod value;
mod view;

use std::{fmt, hash::Hash, rc::Rc};

use crate::util::{commas, put};
pub(crate) use limits::{MAX_NESTING, MAX_VARIABLE_BYTES};
pub use value::Value;
pub use view::Shape;
pub(crate) use view::View;

/// A number's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    F32,
    I32,
    U32,
    F16,
    U8,
    I8,
    U16,
    I16,
    U64,
    I64,
}

use Scalar::*;

const SCALARS: [Scalar; 11] = [Bool, F32, I32, U32, F16, U8, I8, U16, I16, U64, I64];

impl Scalar {
    pub(crate) fn named(name: &str) -> Option<Self> {
        SCALARS.into_iter().find(|scalar| scalar.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            F32 => "f32",
            I32 => "i32",
            U32 => "u32",
            F16 => "f16",
            U8 => "u8",
            I8 => "i8",
            U16 => "u16",
            I16 => "i16",
            U64 => "u64",
            I64 => "i64",
        }
    }

    pub(crate) fn size(self) -> u32 {
        match self {
            U8 | I8 => 1,
            F16 | U16 | I16 => 2,
            Bool | F32 | I32 | U32 => 4,
            U64 | I64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, F32 | F16)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// An integer that WGSL lacks and that is widened to 32 bits.
    pub(crate) fn is_narrow(self) -> bool {
        self.widened() != self
    }

    pub(crate) fn widened(self) -> Self {
        match self {
            U8 | U16 => U32,
            I8 | I16 => I32,
            other => other,
        }
    }
}

/// The type of a buffer's elements or of a kernel's value. Parse one from WGSL with `"vec3f".parse()`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One number.
    Scalar(Scalar),
    /// A 32-bit number that items update atomically.
    Atomic(Scalar),
    /// Two to four numbers.
    Vector(Scalar, u32),
    /// Columns, then rows.
    Matrix(Scalar, u32, u32),
    /// A length of zero stands for one that is not known when the kernel is compiled.
    Array(Rc<Type>, u32),
    /// A struct from a kernel's source.
    Struct(Rc<Struct>),
}

/// A struct type. Two are the same when their names, members and offsets are.
#[derive(Debug)]
pub struct Struct {
    pub(crate) name: String,
    pub(crate) members: Vec<Member>,
    size: u32,
    align: u32,
    register_size: u32,
    /// One bit for each scalar inside, and those for atomics.
    contents: u32,
    has_padding: bool,
    fingerprint: u64,
}

const ATOMIC_BIT: u32 = 1 << 31;
const ATOMIC_FLOAT_BIT: u32 = 1 << 30;

#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

/// A member as it is declared, with its `@align` and `@size`.
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub align: Option<u32>,
    pub size: Option<u32>,
}

impl Struct {
    /// Its members, with what sets them apart from those of another struct of the same name.
    fn members_against(&self, other: &Struct) -> String {
        let member = &mut |k: usize| {
            let Member { name, ty, offset } = &self.members[k];
            match other.members.get(k).filter(|theirs| theirs.name == *name) {
                Some(theirs) if theirs.ty != *ty => format!("{name}: {}", ty.told_apart(&theirs.ty).0),
                Some(theirs) if theirs.offset != *offset => format!("{name}: {ty} at byte {offset}"),
                _ => format!("{name}: {ty}"),
            }
        };
        format!("{} {{ {:.300} }} ({} bytes)", self.name, commas(self.members.len(), member), self.size)
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for Struct {}

impl Hash for Struct {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

fn round_up(size: u32, align: u32) -> u32 {
    size.div_ceil(align).saturating_mul(align)
}

fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Type::Scalar(scalar)
    }
}

impl Type {
    pub(crate) const U32: Type = Type::Scalar(U32);
    pub(crate) const VEC3U: Type = Type::Vector(U32, 3);

    /// A vector, or a scalar when `width` is one.
    pub(crate) fn of_width(scalar: Scalar, width: u32) -> Self {
        if width == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, width) }
    }

    pub(crate) fn array(&self, length: u32) -> Self {
        Type::Array(Rc::new(self.clone()), length)
    }

    pub(crate) fn structure(name: &str, fields: Vec<Field>) -> Self {
        let mut end = 0;
        let mut align = 1;
        let mut register_end = 0;
        let mut contents = 0;
        let mut members = Vec::new();
        let mut identity = name.to_owned();
        for field in fields {
            let field_align = field.align.unwrap_or(field.ty.align());
            let offset = round_up(end, field_align);
            end = offset.saturating_add(field.size.unwrap_or(field.ty.size()));
            align = align.max(field_align);
            let register_size = field.ty.register_size();
            let register_align = register_size.clamp(4, 16).next_power_of_two();
            register_end = round_up(register_end, register_align).saturating_add(register_size);
            contents |= field.ty.contents();
            put!(identity, ",{}:{}/{}@{offset}-{end}/{field_align}", field.name, field.ty, field.ty.wgsl());
            members.push(Member { name: field.name.into(), ty: field.ty, offset });
        }
        // The name in generated code must be the same in every kernel that declares the struct.
        let fingerprint = fnv1a(&identity);
        let register_size = round_up(register_end, register_end.clamp(4, 16).next_power_of_two());
        let size = round_up(end, align);
        let member_bytes: u64 = members.iter().map(|member| u64::from(member.ty.size())).sum();
        let has_padding = member_bytes < size.into() || members.iter().any(|member| member.ty.has_inner_padding());
        let name = name.into();
        Type::Struct(Rc::new(Struct { name, members, size, align, register_size, contents, has_padding, fingerprint }))
    }

    /// The bytes that one value takes, without the padding that follows it in an array.
    pub fn size(&self) -> u32 {
        match self {
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar.size(),
            Type::Vector(scalar, width) => scalar.size() * width,
            Type::Matrix(scalar, columns, rows) => Type::Vector(*scalar, *rows).stride() * columns,
            Type::Array(element, length) => element.stride().saturating_mul(*length),
            Type::Struct(structure) => structure.size,
        }
    }

    pub(crate) fn align(&self) -> u32 {
        match self {
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar.size(),
            Type::Vector(scalar, width) | Type::Matrix(scalar, _, width) => scalar.size() * width.next_power_of_two(),
            Type::Array(element, _) => element.align(),
            Type::Struct(structure) => structure.align,
        }
    }

    /// The bytes from one element of a buffer to the next.
    pub fn stride(&self) -> u32 {
        round_up(self.size(), self.align())
    }

    /// Whether some bytes of an element's stride belong to none of its numbers.
    pub(crate) fn has_padding(&self) -> bool {
        self.size() < self.stride() || self.has_inner_padding()
    }

    fn has_inner_padding(&self) -> bool {
        match self {
            Type::Matrix(_, _, rows) => *rows == 3,
            Type::Array(element, _) => element.has_padding(),
            Type::Struct(structure) => structure.has_padding,
            _ => false,
        }
    }

    /// At least the stride of the widened type.
    pub(crate) fn register_size(&self) -> u32 {
        match self {
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar.widened().size(),
            Type::Vector(scalar, width) => Type::Vector(scalar.widened(), *width).stride(),
            Type::Matrix(..) => self.size(),
            Type::Array(element, length) => element.register_size().saturating_mul(*length),
            Type::Struct(structure) => structure.register_size,
        }
    }

    /// The scalar and width of a scalar or vector.
    pub(crate) fn components(&self) -> Option<(Scalar, u32)> {
        match *self {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Vector(scalar, width) => Some((scalar, width)),
            _ => None,
        }
    }

    /// What indexing gives, and how many there are.
    pub(crate) fn element(&self) -> Option<(Type, u32)> {
        match self {
            Type::Scalar(U64 | I64) => Some((Type::U32, 2)),
            Type::Vector(scalar, width) => Some((Type::Scalar(*scalar), *width)),
            Type::Matrix(scalar, columns, rows) => Some((Type::Vector(*scalar, *rows), *columns)),
            Type::Array(element, length) => Some(((**element).clone(), *length)),
            _ => None,
        }
    }

    /// The members, columns or elements, each with its offset. A 64-bit integer has two.
    pub(crate) fn parts(&self) -> Vec<(Type, u32)> {
        match (self, self.element()) {
            (Type::Struct(structure), _) => structure.members.iter().map(|m| (m.ty.clone(), m.offset)).collect(),
            (_, Some((element, count))) => (0..count).map(|k| (element.clone(), k * element.stride())).collect(),
            _ => Vec::new(),
        }
    }

    fn contents(&self) -> u32 {
        match self {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => 1 << *scalar as u32,
            Type::Atomic(F32) => 1 << F32 as u32 | ATOMIC_BIT | ATOMIC_FLOAT_BIT,
            Type::Atomic(scalar) => 1 << *scalar as u32 | ATOMIC_BIT,
            Type::Array(element, _) => element.contents(),
            Type::Struct(structure) => structure.contents,
        }
    }

    pub(crate) fn contains(&self, scalar: Scalar) -> bool {
        self.contents() & (1 << scalar as u32) != 0
    }

    pub(crate) fn has_floats(&self) -> bool {
        self.contains(F32) || self.contains(F16)
    }

    pub(crate) fn has_atomic_floats(&self) -> bool {
        self.contents() & ATOMIC_FLOAT_BIT != 0
    }

    pub(crate) fn has_atomics(&self) -> bool {
        self.contents() & ATOMIC_BIT != 0
    }

    /// Whether every length inside is known.
    pub(crate) fn is_sized(&self) -> bool {
        match self {
            Type::Array(element, length) => *length > 0 && element.is_sized(),
            Type::Struct(structure) => structure.members.last().is_some_and(|member| member.ty.is_sized()),
            _ => true,
        }
    }

    /// The type of an expression that reads a place of this type.
    pub(crate) fn widened(&self) -> Type {
        match (self, self.components()) {
            (Type::Scalar(U64 | I64), _) => Type::Vector(U32, 2),
            (_, Some((scalar, width))) => Type::of_width(scalar.widened(), width),
            _ => self.clone(),
        }
    }

    /// An atomic's scalar, and any other type as it is.
    pub(crate) fn plain(&self) -> Type {
        if let Type::Atomic(scalar) = self { Type::Scalar(*scalar) } else { self.clone() }
    }

    /// Whether a buffer of `given` may stand for a parameter of this type.
    pub(crate) fn accepts(&self, given: &Type) -> bool {
        self.plain() == given.plain() || (*self == Type::Vector(U32, 2) && matches!(given, Type::Scalar(U64 | I64)))
    }

    /// The two as a message names them. Structs that only share their name show their members.
    pub(crate) fn told_apart(&self, other: &Type) -> (String, String) {
        let ours = self.to_string();
        let theirs = other.to_string();
        match (self, other) {
            _ if ours != theirs => (ours, theirs),
            (Type::Array(a, length), Type::Array(b, _)) => {
                let within = |element: String| format!("array<{element}, {length}>").replace(", 0>", ">");
                let (a, b) = a.told_apart(b);
                (within(a), within(b))
            }
            (Type::Struct(a), Type::Struct(b)) => (a.members_against(b), b.members_against(a)),
            _ => (ours, theirs),
        }
    }

    /// The widened type as generated code spells it.
    pub(crate) fn wgsl(&self) -> String {
        match self {
            Type::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Type::Struct(structure) => format!("kg_{:016x}_{}", structure.fingerprint, structure.name),
            other => other.widened().to_string(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = |scalar: &Scalar| match scalar {
            F32 | I32 | U32 => scalar.name()[..1].to_owned(),
            F16 => "h".into(),
            _ => format!("<{}>", scalar.name()),
        };
        match self {
            Type::Scalar(scalar) => f.write_str(scalar.name()),
            Type::Atomic(scalar) => write!(f, "atomic<{}>", scalar.name()),
            Type::Vector(scalar, width) => write!(f, "vec{width}{}", suffix(scalar)),
            Type::Matrix(scalar, columns, rows) => write!(f, "mat{columns}x{rows}{}", suffix(scalar)),
            Type::Array(element, 0) => write!(f, "array<{element}>"),
            Type::Array(element, length) => write!(f, "array<{element}, {length}>"),
            Type::Struct(structure) => f.write_str(&structure.name),
        }
    }
}
