//! WGSL's built-in functions, as a table. One that is missing here still runs, as `Operation::Foreign`.

use crate::{Scalar, Type};

pub struct Builtin {
    pub name: &'static str,
    pub result: Rule,
    pub effect: Effect,
    /// In simple operations.
    pub cost: u32,
}

/// How the result's type follows from those of the arguments.
#[derive(Clone, Copy)]
pub enum Rule {
    /// The first argument's shape, with the scalar that so many arguments share.
    Shared(usize),
    /// The same, where that is a float.
    Float(usize),
    /// The scalar that all arguments share.
    Scalar,
    FloatScalar,
    Fixed(Scalar, u32),
    Transposed,
    /// A struct of `fract`, and of `whole` or `exp`.
    Modf,
    Frexp,
    /// What the first argument points to, as a plain value.
    Pointee,
    Exchange,
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Pure,
    Atomic,
    /// All items of a workgroup must reach it.
    Barrier,
    Subgroup,
}

const ALL: usize = 4;

macro_rules! builtins {
    ($($result:expr, $effect:ident, $cost:literal: $($name:ident)+;)+) => {
        &[$($(Builtin { name: stringify!($name), result: $result, effect: Effect::$effect, cost: $cost },)+)+]
    };
}

const BUILTINS: &[Builtin] = builtins! {
    Rule::Shared(ALL), Pure, 1: abs clamp max min sign;
    Rule::Shared(2), Pure, 1: select insertBits;
    Rule::Shared(1), Pure, 1: countLeadingZeros countOneBits countTrailingZeros extractBits firstLeadingBit
        firstTrailingBit reverseBits;
    Rule::Float(ALL), Pure, 1: acosh asinh atanh ceil cross degrees exp2 faceForward floor fma fract inverseSqrt log2 mix
        normalize quantizeToF16 radians reflect refract round saturate smoothstep sqrt step trunc;
    Rule::Float(ALL), Pure, 4: acos asin atan atan2 cos cosh exp log pow sin sinh tan tanh;
    Rule::Float(1), Pure, 1: ldexp;
    Rule::Scalar, Pure, 1: dot;
    Rule::FloatScalar, Pure, 1: determinant distance length;
    Rule::Transposed, Pure, 1: transpose;
    Rule::Modf, Pure, 1: modf;
    Rule::Frexp, Pure, 1: frexp;
    Rule::Fixed(Scalar::Bool, 1), Pure, 1: all any;
    Rule::Fixed(Scalar::I32, 1), Pure, 1: dot4I8Packed;
    Rule::Fixed(Scalar::U32, 1), Pure, 1: dot4U8Packed pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm
        pack4x8unorm pack4xI8 pack4xI8Clamp pack4xU8 pack4xU8Clamp;
    Rule::Fixed(Scalar::F32, 2), Pure, 1: unpack2x16float unpack2x16snorm unpack2x16unorm;
    Rule::Fixed(Scalar::F32, 4), Pure, 1: unpack4x8snorm unpack4x8unorm;
    Rule::Fixed(Scalar::I32, 4), Pure, 1: unpack4xI8;
    Rule::Fixed(Scalar::U32, 4), Pure, 1: unpack4xU8;
    Rule::Pointee, Atomic, 1: atomicAdd atomicAnd atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicSub
        atomicXor;
    Rule::Exchange, Atomic, 1: atomicCompareExchangeWeak;
    Rule::Nothing, Atomic, 1: atomicStore;
    Rule::Nothing, Barrier, 1: storageBarrier textureBarrier workgroupBarrier;
    Rule::Pointee, Barrier, 1: workgroupUniformLoad;
    Rule::Shared(1), Subgroup, 1: quadBroadcast quadSwapDiagonal quadSwapX quadSwapY subgroupAdd subgroupAnd
        subgroupBroadcast subgroupBroadcastFirst subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd
        subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupShuffleDown
        subgroupShuffleUp subgroupShuffleXor subgroupXor;
    Rule::Fixed(Scalar::Bool, 1), Subgroup, 1: subgroupAll subgroupAny subgroupElect;
    Rule::Fixed(Scalar::U32, 4), Subgroup, 1: subgroupBallot;
};

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }
}

/// One of the structs that built-in functions give, which a source cannot name.
pub fn result_struct(name: &str, members: [(&'static str, Type); 2]) -> Type {
    let fields = members.map(|(name, ty)| crate::layout::Field { name, ty, align: None, size: None });
    Type::structure(name, fields.into())
}
