//! Finds the entry point, and what each of its parameters stands for.

use crate::{
    Result,
    error::{bail, ensure},
    util::commas,
    wgsl::{Id, Kind, MAX_DEPTH, Tree, reject},
};

pub const MAX_PARAMETERS: usize = 128;
const BUILTINS: &str = "global_invocation_id local_invocation_id local_invocation_index workgroup_id num_workgroups \
    subgroup_invocation_id subgroup_size subgroup_id num_subgroups global_invocation_index workgroup_index";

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
    /// With no built-in operator, a function of the source combines.
    Reduce {
        operator: Option<Operator>,
    },
}

impl Role {
    /// Whether the body reaches it through accessors, and not as a function's parameter.
    pub fn is_memory(self) -> bool {
        matches!(self, Role::Buffer | Role::Uniform | Role::Local | Role::Reduce { .. })
    }

    /// Whether the caller names it among the arguments.
    pub fn is_argument(self) -> bool {
        matches!(self, Role::Value | Role::Buffer | Role::Uniform | Role::Reduce { .. })
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub role: Role,
    /// Holds elements, and not one value.
    pub indexed: bool,
    /// A struct of one member stands around the elements.
    pub(super) wrapped: bool,
    pub(super) node: Id,
}

pub fn find_entry(tree: &Tree, wanted: Option<&str>, is_shader: bool) -> Result<Id> {
    let marker = if is_shader { "compute" } else { "kernel" };
    let is_entry = |id: &Id| tree[*id].kind == Kind::Function && tree.attribute(*id, marker).is_some();
    let entries: Vec<Id> = tree.declarations.iter().copied().filter(is_entry).collect();
    let names = commas(entries.len(), &mut |k| tree.word(entries[k]).into());
    ensure!(!entries.is_empty(), Compile, "the source has no function marked @{marker}");
    let entry = match wanted {
        None if entries.len() == 1 => entries[0],
        None => bail!(Argument, "the source has several entry points; set 'entry' to one of {names}"),
        Some(wanted) => match entries.iter().find(|id| tree.word(**id) == wanted) {
            Some(entry) => *entry,
            None => bail!(Argument, "there is no entry point '{wanted}'; the source has {names}"),
        },
    };
    if let Some(result) = tree.optional(entry, 3) {
        reject!(tree, result, "a kernel returns nothing; write its result to a buffer");
    }
    match tree.attribute(entry, "workgroup_size") {
        Some(size) if !is_shader => reject!(tree, size, "a kernel takes its group size from 'groupSize' at the launch"),
        None if is_shader => reject!(tree, entry, "a compute shader needs @workgroup_size"),
        _ => Ok(entry),
    }
}

/// The element type of an array, looking through aliases and pointers, and whether the array has a length.
pub fn array_element(tree: &Tree, mut ty: Id) -> Option<(Id, bool)> {
    for _ in 0..16 {
        ty = match (tree.builtin(ty), tree.refers_to(ty, Kind::Alias)) {
            (Some("array"), _) => return Some((tree.optional(ty, 0)?, tree.optional(ty, 1).is_some())),
            (Some("ptr"), _) => tree.optional(ty, 1)?,
            (_, alias) => tree.declared_value(alias?)?,
        };
    }
    None
}

/// Whether an array stands anywhere in a type. `seen` has the declarations that were searched already.
fn holds_array(tree: &Tree, ty: Id, seen: &mut Vec<Id>) -> bool {
    let Some(declaration) = tree[ty].declaration.filter(|id| !seen.contains(id) && seen.len() < MAX_DEPTH as usize)
    else {
        return tree.builtin(ty) == Some("array");
    };
    seen.push(declaration);
    match tree[declaration].kind {
        Kind::Alias => holds_array(tree, tree.child(declaration, 3), seen),
        Kind::Struct => tree[declaration].children.iter().any(|field| holds_array(tree, tree.child(*field, 2), seen)),
        _ => false,
    }
}

/// The type of the one member of a struct.
pub fn only_member(tree: &Tree, ty: Id) -> Option<Id> {
    match tree[tree.refers_to(ty, Kind::Struct)?].children[..] {
        [field] => tree.declared_type(field),
        _ => None,
    }
}

/// The fields of a parameter that gathers a plain shader's built-ins in a struct.
pub fn gathered_builtins(tree: &Tree, parameter: Id) -> Option<&[Id]> {
    let fields = &tree[tree.refers_to(tree.child(parameter, 2), Kind::Struct)?].children;
    fields.iter().all(|field| tree.attribute(*field, "builtin").is_some()).then_some(fields)
}

pub fn parameters(tree: &Tree, entry: Id, is_shader: bool) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    let declared = tree.list(entry, 2).iter();
    for &node in declared.flat_map(|node| gathered_builtins(tree, *node).unwrap_or(std::slice::from_ref(node))) {
        let ty = tree.child(node, 2);
        let indexed = array_element(tree, ty).is_some_and(|(_, sized)| !sized);
        let role = match tree.list(node, 0) {
            [] if is_shader => reject!(tree, node, "a compute shader's parameters are built-ins, marked @builtin"),
            [] if indexed => Role::Buffer,
            [] if holds_array(tree, ty, &mut Vec::new()) => Role::Uniform,
            [] => Role::Value,
            [attribute] => role(tree, *attribute)?,
            [_, second, ..] => reject!(tree, *second, "a parameter takes one attribute"),
        };
        if role == Role::Local && !indexed {
            reject!(tree, node, "@local needs a type like array<f32>; its size is given at the launch");
        }
        parameters.push(Parameter { name: tree.word(node).into(), role, indexed, wrapped: false, node });
    }
    for &node in tree.declarations.iter().filter(|id| tree[**id].kind == Kind::Var) {
        let (role, ty) = match (tree.address_space(node), tree.declared_type(node)) {
            ("private" | "workgroup", _) => continue,
            _ if !is_shader => {
                reject!(tree, node, "a kernel declares no bindings; make '{}' a parameter", tree.word(node))
            }
            ("storage", Some(ty)) => (Role::Buffer, ty),
            ("uniform", Some(ty)) => (Role::Uniform, ty),
            _ => continue,
        };
        let is_array = |ty: Id| role == Role::Buffer && array_element(tree, ty).is_some();
        let wrapped = only_member(tree, ty).is_some_and(is_array);
        parameters.push(Parameter {
            name: tree.word(node).into(),
            role,
            indexed: wrapped || is_array(ty),
            wrapped,
            node,
        });
    }
    ensure!(parameters.len() <= MAX_PARAMETERS, Limit, "a kernel may have {MAX_PARAMETERS} parameters; use a struct");
    Ok(parameters)
}

fn role(tree: &Tree, attribute: Id) -> Result<Role> {
    Ok(match (tree.word(attribute), &tree[attribute].children[..]) {
        ("index", []) => Role::Index,
        ("range", []) => Role::Range,
        ("group_size", []) => Role::GroupSize,
        ("local", []) => Role::Local,
        ("builtin", [name]) => match BUILTINS.split(' ').find(|builtin| *builtin == tree.text(*name)) {
            Some(builtin) => Role::Builtin(builtin),
            None => reject!(tree, attribute, "'{}' is not a built-in of compute shaders", tree.text(*name)),
        },
        ("reduce", [name] | [name, _]) => match (tree.refers_to(*name, Kind::Function), tree.text(*name).parse()) {
            (Some(_), _) => Role::Reduce { operator: None },
            (None, Ok(operator)) => Role::Reduce { operator: Some(operator) },
            (None, Err(error)) => reject!(tree, attribute, "{error}, or a function of the source"),
        },
        _ => reject!(
            tree,
            attribute,
            "'{}' is none of @index, @range, @group_size, @local, @builtin(name) and @reduce(operator)",
            tree.text(attribute)
        ),
    })
}
