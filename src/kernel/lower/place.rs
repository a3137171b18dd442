//! Places in the parameters that are memory, and the sites that reach them.

use super::{Binding, Lowering};
use crate::{
    Result, Scalar, Type,
    error::ensure,
    kernel::{Action, Function, Hole, Indexing, MAX_SITES, Role, Site, Step},
    util::{commas, intern, put},
    wgsl::{Id, Kind, reject},
};

#[derive(Clone)]
pub struct Place {
    pub parameter: usize,
    pub index: Indexing,
    pub path: Vec<Step>,
    /// The element's index, then those along the path.
    pub indices: Vec<String>,
    pub ty: Type,
    /// Still outside the struct that a plain shader put around its array.
    wrapped: bool,
}

impl Place {
    /// Statements that evaluate the indices once, with no closing semicolon.
    pub fn pin(&mut self, at: Id) -> String {
        let mut text = String::new();
        for (position, index) in self.indices.iter_mut().enumerate() {
            let name = format!("kg_index{at}_{position}");
            put!(text, "{}let {name} = {index}", if position == 0 { "" } else { "; " });
            *index = name;
        }
        text
    }

    pub fn is_root(&self) -> bool {
        self.index == Indexing::None && self.path.is_empty()
    }
}

impl Lowering<'_> {
    pub(super) fn root(&self, parameter: usize) -> Place {
        let (declared, ty) = (&self.parameters[parameter], &self.uses[parameter].ty);
        let ty = if declared.indexed { ty.array(0) } else { ty.clone() };
        Place { parameter, index: Indexing::None, path: Vec::new(), indices: Vec::new(), ty, wrapped: declared.wrapped }
    }

    /// Whether a chain of members, indices and pointers starts at memory, and has no swizzle that picks several.
    fn leads_to_memory(&self, mut id: Id) -> Option<Type> {
        let (tree, mut members) = (self.tree, Vec::new());
        while tree[id].kind != Kind::Name {
            match (tree[id].kind, tree.word(id)) {
                (Kind::Index | Kind::Member, word) => members.push(word),
                (Kind::Paren, _) | (Kind::Unary, "&" | "*") => {}
                _ => return None,
            }
            id = tree.child(id, 0);
        }
        let Binding::Place(place) = self.bindings.get(&tree[id].declaration?)? else { return None };
        let mut members = members.iter().rev().skip(usize::from(place.wrapped));
        members.try_fold(place.ty.clone(), |ty, member| match (&ty, member.len()) {
            (Type::Struct(_), 1..) => Some(step(&ty, member)?.1),
            (_, 0 | 1) => Some(ty.element()?.0),
            _ => None,
        })
    }

    pub(super) fn place(&mut self, id: Id) -> Result<Option<Place>> {
        self.leads_to_memory(id).map(|_| self.follow(id)).transpose()
    }

    fn follow(&mut self, id: Id) -> Result<Place> {
        let tree = self.tree;
        if let Some(Binding::Place(place)) =
            tree[id].declaration.and_then(|declaration| self.bindings.get(&declaration))
        {
            return Ok(place.clone());
        }
        let mut place = self.follow(tree.child(id, 0))?;
        match (tree[id].kind, place.ty.element()) {
            (Kind::Member, _) if place.wrapped => place.wrapped = false,
            (Kind::Member, _) => {
                let Some((offset, ty)) = step(&place.ty, tree.word(id)) else {
                    reject!(tree, id, "{} has no member '{}'", place.ty, tree.word(id));
                };
                place.path.push(Step::Member { name: tree.word(id).into(), offset });
                place.ty = ty;
            }
            (Kind::Index, Some((element, length))) => {
                let picks_element = place.is_root() && self.parameters[place.parameter].indexed;
                let (index, width) = self.index(tree.child(id, 1), if picks_element { 3 } else { 1 })?;
                if picks_element {
                    place.index = if width == 1 { Indexing::Linear } else { Indexing::Vector };
                } else {
                    place.path.push(Step::Element { stride: element.stride(), length });
                }
                place.indices.push(index);
                place.ty = element;
            }
            _ => {}
        }
        Ok(place)
    }

    /// An index as a `u32` or a `vec3u`, and the components that it had.
    pub(super) fn index(&mut self, id: Id, widest: u32) -> Result<(String, u32)> {
        let index = self.expression(id)?;
        let ty = index.ty.map_or(Type::U32, |ty| ty.widened());
        let Some((scalar @ (Scalar::U32 | Scalar::I32), width)) = ty.components().filter(|found| found.1 <= widest)
        else {
            reject!(self.tree, id, "an index cannot be {ty}");
        };
        // A negative literal converts to u32 only by way of i32.
        let text = if scalar == Scalar::I32 { format!("{ty}({})", index.text) } else { index.text };
        Ok((
            if width == 2 {
                format!("vec3u(vec2u({text}), 0u)")
            } else {
                format!("{}({text})", Type::of_width(Scalar::U32, width))
            },
            width,
        ))
    }

    /// A call that loads or stores all of a plain shader's array, element by element, if the array has a length.
    fn move_whole(&mut self, place: &Place, action: Action, operands: &[String], at: Id) -> Result<Option<String>> {
        let mut ty = self.evaluator.resolve(self.tree.child(self.parameters[place.parameter].node, 2))?;
        let (mut array, mut member) = (ty.clone(), String::new());
        if let Type::Struct(wrapper) = &ty {
            (array, member) = (wrapper.members[0].ty.clone(), format!(".{}", wrapper.members[0].name));
        }
        if !place.wrapped {
            (ty, member) = (array.clone(), String::new());
        }
        let (Some((element, length @ 1..)), Action::Load | Action::Store) = (array.element(), action) else {
            return Ok(None);
        };
        self.check_constructible(&ty, at)?;
        self.uses[place.parameter].moved_whole = true;
        let one = Place { index: Indexing::Linear, indices: vec!["k".into()], ty: element, ..place.clone() };
        let (ty, part, each) =
            (self.spell(&ty), format!("all{member}[k]"), format!("for (var k = 0u; k < {length}; k++)"));
        let text = if action == Action::Load {
            format!(
                "() -> {ty} {{ var all: {ty}; {each} {{ {part} = {}; }} return all; }}",
                self.access(&one, action, &[], at)?
            )
        } else {
            format!("(all: {ty}) {{ {each} {{ {}; }} }}", self.access(&one, action, &[part], at)?)
        };
        self.functions.push(Function { name: "whole".into(), text });
        Ok(Some(format!("{}({})", Hole::Function(self.functions.len() - 1).char(), operands.concat())))
    }

    /// A call of the accessor that does `action` at `place`.
    pub(super) fn access(&mut self, place: &Place, action: Action, operands: &[String], at: Id) -> Result<String> {
        let (tree, parameter) = (self.tree, &self.parameters[place.parameter]);
        let (name, is_reduction) = (&parameter.name, matches!(parameter.role, Role::Reduce { .. }));
        let measures = matches!(action, Action::Length | Action::Shape | Action::Address);
        let reads = !matches!(action, Action::Store | Action::StoreWord | Action::Atomic("Store"));
        let writes = !matches!(action, Action::Load | Action::LoadWord | Action::UniformLoad | Action::Atomic("Load"));
        if !measures {
            if parameter.indexed && place.index == Indexing::None {
                if let Some(call) = self.move_whole(place, action, operands, at)? {
                    return Ok(call);
                }
                reject!(tree, at, "'{name}' is an array with no fixed size; index it, or pass it to a function");
            }
            if is_reduction != (action == Action::Combine) || (is_reduction && !place.path.is_empty()) {
                reject!(
                    tree,
                    at,
                    "combine(target, value) is for @reduce parameters, and all that they allow; '{name}' is misused"
                );
            }
            let read_only = tree.list(parameter.node, 1).get(1).is_none_or(|mode| tree.word(*mode) == "read");
            if writes && (parameter.role == Role::Uniform || tree[parameter.node].global && read_only) {
                reject!(tree, at, "'{name}' is read-only");
            }
            if matches!(action, Action::Atomic(_)) != matches!(place.ty, Type::Atomic(_))
                || (place.ty.has_atomics() && !matches!(action, Action::Atomic(_)))
            {
                reject!(
                    tree,
                    at,
                    "atomic functions are for atomics, and all that they allow; this part of '{name}' is {}",
                    place.ty
                );
            }
            self.check_constructible(&place.ty, at)?;
            self.spell(&place.ty);
        }
        let usage = &mut self.uses[place.parameter];
        usage.measured |= measures;
        usage.reads |= reads && !measures;
        usage.writes |= writes && !measures;
        usage.plain &= matches!(action, Action::Load | Action::Store | Action::Length | Action::Shape);
        let site = Site {
            parameter: place.parameter,
            action,
            index: place.index,
            path: place.path.clone(),
            ty: place.ty.clone(),
        };
        let site = intern(&mut self.sites, site);
        ensure!(site < MAX_SITES, Limit, "a kernel may touch {MAX_SITES} different parts of its buffers");
        let arguments = [&place.indices[..], operands].concat();
        Ok(format!("{}({})", Hole::Site(site).char(), commas(arguments.len(), &mut |k| arguments[k].clone())))
    }
}

/// The offset and type of a struct's member or a vector's component.
fn step(ty: &Type, name: &str) -> Option<(u32, Type)> {
    if let Type::Struct(structure) = ty {
        return structure
            .members
            .iter()
            .find(|member| member.name == name)
            .map(|member| (member.offset, member.ty.clone()));
    }
    let (component, width) = ty.element().filter(|_| ty.components().is_some())?;
    let position = "xyzwrgba".find(name)? as u32 % 4;
    (position < width).then(|| (position * component.size(), component))
}
