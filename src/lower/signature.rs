//! Finds the entry point, and what each of its parameters stands for. No type needs to be resolved for that.

use std::rc::Rc;

use crate::{
    Result, Type,
    error::{bail, ensure},
    ir::{Parameter, Role, TextureType},
    syntax::{Kind, MAX_DEPTH, NodeId, Tree, reject},
    util::{Map, commas},
};

pub const MAX_PARAMETERS: usize = 128;
const BUILTINS: &str = "global_invocation_id global_invocation_index local_invocation_id local_invocation_index \
    workgroup_id workgroup_index num_workgroups subgroup_invocation_id subgroup_size subgroup_id num_subgroups";

pub struct Signature {
    pub entry: NodeId,
    pub parameters: Rc<[Parameter]>,
    /// The declaration of each parameter.
    pub nodes: Vec<NodeId>,
}

impl Signature {
    pub fn find(tree: &Tree, wanted: Option<&str>, is_shader: bool) -> Result<Self> {
        let entry = find_entry(tree, wanted, is_shader)?;
        let mut found = Vec::new();
        for declared in tree.parameters(entry) {
            for &node in gathered_builtins(tree, *declared).unwrap_or(std::slice::from_ref(declared)) {
                found.push((declared_parameter(tree, node, is_shader)?, node));
            }
        }
        for node in tree.globals(Kind::Var) {
            found.extend(bound_variable(tree, node, is_shader)?.map(|parameter| (parameter, node)));
        }
        ensure!(found.len() <= MAX_PARAMETERS, Limit, "a kernel may have {MAX_PARAMETERS} parameters; use a struct");
        let (parameters, nodes): (Vec<_>, _) = found.into_iter().unzip();
        Ok(Self { entry, parameters: parameters.into(), nodes })
    }

    /// The entry's type parameters, for arguments of these types, listed by parameter.
    pub fn settle(&self, tree: &Tree, given: &[Option<&Type>]) -> Result<Vec<(NodeId, Type)>> {
        let wanted = tree.type_parameters(self.entry);
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let mut settled = Map::default();
        // A reduction's target may be wider than its input, so it has the last word.
        for targets in [false, true] {
            for ((parameter, node), ty) in self.parameters.iter().zip(&self.nodes).zip(given) {
                if let Some(ty) = ty.filter(|_| matches!(parameter.role, Role::Reduce { .. }) == targets) {
                    let ty = if parameter.indexed { ty.array(0) } else { ty.clone() };
                    unify(tree, tree.stated_type(*node), &ty, &mut settled);
                }
            }
        }
        let settle = |id: &NodeId| match settled.remove(id) {
            Some(ty) => Ok((*id, ty)),
            None => bail!(Argument, "no buffer settles the type parameter '{}'", tree.word(*id)),
        };
        wanted.iter().map(settle).collect()
    }
}

/// Settles the type parameters in `pattern` that are still open, so that it matches `ty`.
pub fn unify(tree: &Tree, pattern: NodeId, ty: &Type, settled: &mut Map<NodeId, Type>) {
    if let Some(parameter) = tree.refers_to(pattern, Kind::TypeParameter) {
        settled.entry(parameter).or_insert_with(|| ty.clone());
    } else if let Some(name) = tree.builtin(pattern)
        && let Some(inner) = tree.optional(pattern, usize::from(name == "ptr"))
    {
        match ty {
            _ if name == "ptr" => unify(tree, inner, ty, settled),
            Type::Array(element, _) => unify(tree, inner, element, settled),
            Type::Scalar(scalar) | Type::Atomic(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => {
                unify(tree, inner, &Type::Scalar(*scalar), settled);
            }
            Type::Struct(_) => {}
        }
    }
}

fn find_entry(tree: &Tree, wanted: Option<&str>, is_shader: bool) -> Result<NodeId> {
    let marker = if is_shader { "compute" } else { "kernel" };
    let entries = tree.entry_points(marker);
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
    if let Some(result) = tree.result_type(entry) {
        reject!(tree, result, "a kernel returns nothing; write its result to a buffer");
    }
    match tree.attribute(entry, "workgroup_size") {
        Some(size) if !is_shader => reject!(tree, size, "a kernel takes its group size from 'groupSize' at the launch"),
        None if is_shader => reject!(tree, entry, "a compute shader needs @workgroup_size"),
        _ => Ok(entry),
    }
}

/// The type that a name stands for or points to.
fn pointee(tree: &Tree, ty: NodeId) -> NodeId {
    let ty = tree.unaliased(ty);
    tree.optional(ty, 1).filter(|_| tree.builtin(ty) == Some("ptr")).map_or(ty, |pointee| tree.unaliased(pointee))
}

fn is_array(tree: &Tree, ty: NodeId) -> bool {
    tree.builtin(pointee(tree, ty)) == Some("array")
}

/// Whether an array stands anywhere in a type. `seen` has the structs that were searched already.
fn holds_array(tree: &Tree, ty: NodeId, seen: &mut Vec<NodeId>) -> bool {
    let structure = tree.refers_to(tree.unaliased(ty), Kind::Struct);
    let Some(structure) = structure.filter(|id| !seen.contains(id) && seen.len() < MAX_DEPTH as usize) else {
        return is_array(tree, ty);
    };
    seen.push(structure);
    tree[structure].children.iter().any(|field| holds_array(tree, tree.stated_type(*field), seen))
}

fn fields(tree: &Tree, ty: NodeId) -> Option<&[NodeId]> {
    Some(&tree[tree.refers_to(tree.unaliased(ty), Kind::Struct)?].children)
}

/// The fields of a parameter that gathers a plain shader's built-ins in a struct.
pub fn gathered_builtins(tree: &Tree, parameter: NodeId) -> Option<&[NodeId]> {
    let is_builtin = |field: &NodeId| tree.attribute(*field, "builtin").is_some();
    fields(tree, tree.stated_type(parameter)).filter(|fields| fields.iter().all(is_builtin))
}

/// The texture or sampler type that a type expression stands for, if any.
pub fn texture_type(tree: &Tree, ty: NodeId) -> Option<TextureType> {
    let ty = tree.unaliased(ty);
    let template = tree[ty].children.iter().map(|argument| tree.builtin(tree.unaliased(*argument)));
    TextureType::parse(tree.builtin(ty)?, &template.collect::<Option<Vec<_>>>()?)
}

fn declared_parameter(tree: &Tree, node: NodeId, is_shader: bool) -> Result<Parameter> {
    let ty = tree.stated_type(node);
    let indexed = is_array(tree, ty) && tree.optional(pointee(tree, ty), 1).is_none();
    let role = match (tree.attributes(node), tree.attribute(node, "builtin")) {
        // A field may have attributes of layout too.
        (_, Some(builtin)) if tree[node].kind == Kind::Field => role(tree, builtin)?,
        ([], _) if is_shader => reject!(tree, node, "a compute shader's parameters are built-ins, marked @builtin"),
        ([], _) if indexed => Role::Buffer,
        ([], _) if holds_array(tree, ty, &mut Vec::new()) => Role::Uniform,
        ([], _) => texture_type(tree, ty).map_or(Role::Value, Role::Texture),
        ([attribute], _) => role(tree, *attribute)?,
        ([_, second, ..], _) => reject!(tree, *second, "a parameter takes one attribute"),
    };
    if role == Role::Local && !indexed {
        reject!(tree, node, "@local needs a type like array<f32>; its size is given at the launch");
    }
    Ok(Parameter { name: tree.word(node).into(), role, indexed })
}

/// The parameter that a plain shader's variable is, if it takes a buffer, a value or a texture.
fn bound_variable(tree: &Tree, node: NodeId, is_shader: bool) -> Result<Option<Parameter>> {
    let (role, ty) = match (tree.address_space(node), tree.declared_type(node)) {
        ("private" | "workgroup", _) => return Ok(None),
        _ if !is_shader => reject!(tree, node, "a kernel declares no bindings; make '{}' a parameter", tree.word(node)),
        ("storage", Some(ty)) => (Role::Buffer, ty),
        ("uniform" | "immediate", Some(ty)) => (Role::Uniform, ty),
        (_, Some(ty)) => match texture_type(tree, ty) {
            Some(texture) => (Role::Texture(texture), ty),
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    // A struct of one member may stand around the elements.
    let is_wrapped = matches!(fields(tree, ty), Some([field]) if is_array(tree, tree.stated_type(*field)));
    let indexed = role == Role::Buffer && (is_wrapped || is_array(tree, ty));
    Ok(Some(Parameter { name: tree.word(node).into(), role, indexed }))
}

fn role(tree: &Tree, attribute: NodeId) -> Result<Role> {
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
