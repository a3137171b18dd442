//! What a kernel's parameters stand for.

use super::texture::TextureType;
use crate::{Result, error::bail};

/// A built-in reduction operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Operator {
    pub(crate) const ALL: [(Operator, &str); 7] = [
        (Self::Add, "add"),
        (Self::Mul, "mul"),
        (Self::Min, "min"),
        (Self::Max, "max"),
        (Self::And, "and"),
        (Self::Or, "or"),
        (Self::Xor, "xor"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub(crate) fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }
}

impl std::str::FromStr for Operator {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::ALL.iter().find(|entry| entry.1 == name) {
            Some(entry) => Ok(entry.0),
            None => bail!(Argument, "'{name}' is not an operator; use add, mul, min, max, and, or or xor"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Index,
    Range,
    GroupSize,
    Builtin(&'static str),
    Value,
    Buffer,
    /// A value that is read in place: one that holds an array, or a plain shader's uniform variable.
    Uniform,
    Local,
    /// A texture or a sampler.
    Texture(TextureType),
    /// With no built-in operator, a function of the source combines.
    Reduce {
        operator: Option<Operator>,
    },
}

impl Role {
    /// Whether the body reaches it through accessors, and not as a function's parameter.
    pub fn is_memory(self) -> bool {
        matches!(self, Role::Buffer | Role::Uniform | Role::Local | Role::Texture(_) | Role::Reduce { .. })
    }

    /// Whether its value depends on how items are grouped.
    pub fn sees_groups(self) -> bool {
        self == Role::GroupSize || matches!(self, Role::Builtin(name) if name != "global_invocation_id")
    }

    /// Whether the caller names it among the arguments.
    pub fn is_argument(self) -> bool {
        matches!(self, Role::Value | Role::Buffer | Role::Uniform | Role::Texture(_) | Role::Reduce { .. })
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub role: Role,
    /// Holds elements, and not one value.
    pub indexed: bool,
}
