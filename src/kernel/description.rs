//! A kernel's signature as data, for programs that make forms or types from it.

use super::definition::Definition;
use crate::{
    ir::{Role, TextureType},
    lower,
    syntax::{Kind, NodeId},
};

/// What a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The launch supplies it: `@index`.
    Index,
    /// The launch supplies it: `@range`.
    Range,
    /// The launch supplies it: `@group_size`.
    GroupSize,
    /// The launch supplies it: `@builtin`.
    Builtin,
    /// An argument: a literal, a param or a one-element buffer.
    Value,
    /// An argument: a buffer.
    Buffer,
    /// An argument: the target of a `@reduce`.
    Reduce,
    /// Workgroup memory, which [`Call::local`](crate::Call::local) sizes.
    Local,
    /// An `override`, which [`Call::constant`](crate::Call::constant) sets.
    Constant,
    /// An argument: a texture.
    Texture,
    /// An argument: a sampler.
    Sampler,
}

impl ParameterKind {
    /// The kind as JavaScript sees it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Index => "index",
            Self::Range => "range",
            Self::GroupSize => "groupSize",
            Self::Builtin => "builtin",
            Self::Value => "value",
            Self::Buffer => "buffer",
            Self::Reduce => "reduce",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Texture => "texture",
            Self::Sampler => "sampler",
        }
    }

    fn of(role: Role) -> Self {
        match role {
            Role::Index => Self::Index,
            Role::Range => Self::Range,
            Role::GroupSize => Self::GroupSize,
            Role::Builtin(_) => Self::Builtin,
            Role::Value | Role::Uniform => Self::Value,
            Role::Buffer => Self::Buffer,
            Role::Reduce { .. } => Self::Reduce,
            Role::Local => Self::Local,
            Role::Texture(TextureType::Sampler { .. }) => Self::Sampler,
            Role::Texture(_) => Self::Texture,
        }
    }
}

/// A parameter of a kernel, a variable of a plain shader, or an `override` of either.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// As the source declares it.
    pub name: String,
    /// What it stands for.
    pub kind: ParameterKind,
    /// Its type in WGSL, with aliases and constants resolved: `array<vec3f>`. One that a call settles is as written.
    pub ty: String,
}

impl Definition {
    /// The parameters in order, and then the overrides.
    pub fn describe(&self) -> Vec<ParameterInfo> {
        let tree = &*self.tree;
        let describe = |(declaration, kind): (NodeId, ParameterKind)| {
            let as_written = || tree.declared_type(declaration).map_or("", |ty| tree.text(tree.unaliased(ty))).into();
            let ty = lower::stated_type(tree, declaration).map_or_else(as_written, |ty| ty.to_string());
            ParameterInfo { name: tree.word(declaration).into(), kind, ty }
        };
        let kinds = self.parameters.iter().map(|parameter| ParameterKind::of(parameter.role));
        let overrides = tree.globals(Kind::Override).map(|declaration| (declaration, ParameterKind::Constant));
        self.signature.nodes.iter().copied().zip(kinds).chain(overrides).map(describe).collect()
    }
}
