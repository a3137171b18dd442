//! The limits that WGSL sets on types and variables, which every browser must reach and Safari does not pass.

use super::Type;

/// Of all `var<private>` in a shader, and of all variables in one function.
pub const MAX_VARIABLE_BYTES: u32 = 8192;
/// The arguments of an array's constructor.
const MAX_CONSTRUCTED: u32 = 2047;
/// Of composite types.
pub const MAX_NESTING: u32 = 15;

impl Type {
    fn inner_types(&self) -> impl Iterator<Item = &Type> {
        let (element, members) = match self {
            Type::Array(element, _) => (Some(&**element), &[][..]),
            Type::Struct(structure) => (None, &structure.members[..]),
            _ => (None, &[][..]),
        };
        element.into_iter().chain(members.iter().map(|member| &member.ty))
    }

    pub(crate) fn has_array(&self) -> bool {
        matches!(self, Type::Array(..)) || self.inner_types().any(Type::has_array)
    }

    /// Whether each array inside fits either a variable or a constructor.
    pub(crate) fn is_constructible(&self) -> bool {
        let is_too_long = matches!(self, Type::Array(_, length) if *length > MAX_CONSTRUCTED);
        self.register_size() <= MAX_VARIABLE_BYTES || (!is_too_long && self.inner_types().all(Type::is_constructible))
    }

    pub(crate) fn nesting(&self) -> u32 {
        match self {
            Type::Scalar(_) | Type::Atomic(_) => 0,
            Type::Matrix(..) => 2,
            _ => 1 + self.inner_types().map(Type::nesting).max().unwrap_or(0),
        }
    }
}
