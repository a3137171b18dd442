//! Places in the parameters that are memory, and the accesses that reach them.

use super::lowering::{Lowering, Place};
use crate::{
    Result, Scalar, Type,
    ir::{
        Access, Action, Block, Constructor, ExpressionId, Indexing, Operation, PathStep, Role, ValueType, no_member,
        swizzle,
    },
    syntax::{NodeId, reject},
};

/// The largest value that is loaded, stored or passed whole.
const MAX_VALUE_BYTES: u32 = 16 << 10;

impl Place {
    pub fn is_root(&self) -> bool {
        self.access.index == Indexing::None && self.access.path.is_empty()
    }

    pub fn ty(&self) -> &Type {
        &self.access.ty
    }

    fn stepped(mut self, step: PathStep, ty: Type) -> Self {
        self.access.path.push(step);
        self.access.ty = ty;
        self
    }
}

impl Lowering<'_> {
    pub fn root(&self, parameter: usize) -> Place {
        let ty = &self.kernel.parameter_types[parameter];
        let indexed = self.kernel.parameters[parameter].indexed;
        let ty = if indexed { ty.array(0) } else { ty.clone() };
        let access = Access { index: Indexing::None, ..Access::of_element(parameter, Action::Load, ty) };
        let is_wrapped = indexed && matches!(self.stated_types[parameter], Type::Struct(_));
        Place { access, indices: Vec::new(), is_wrapped }
    }

    pub fn role(&self, place: &Place) -> Role {
        self.kernel.parameters[place.access.parameter].role
    }

    /// Whether the place is all of a parameter's elements.
    pub fn is_all_elements(&self, place: &Place) -> bool {
        place.is_root() && self.kernel.parameters[place.access.parameter].indexed
    }

    /// The place's type as the source sees it. A plain shader's array may have a length, or a struct around it.
    pub fn stated_type(&self, place: &Place) -> Type {
        match &self.stated_types[place.access.parameter] {
            _ if !self.is_all_elements(place) => place.ty().clone(),
            Type::Struct(wrapper) if !place.is_wrapped => wrapper.members[0].ty.clone(),
            stated => stated.clone(),
        }
    }

    /// It gives none for a swizzle of several components, which is no one place.
    pub fn member_of_place(&self, place: &Place, name: &str, at: NodeId) -> Result<Option<Place>> {
        let ty = self.stated_type(place);
        let found = match (&ty, ty.element()) {
            (Type::Struct(structure), _) => structure
                .members
                .iter()
                .find(|member| member.name == name)
                .map(|member| (member.offset, member.ty.clone())),
            (Type::Scalar(_) | Type::Vector(..), Some((component, width))) => match swizzle(name, width).as_deref() {
                Some([position]) => Some((*position as u32 * component.size(), component)),
                Some(_) => return Ok(None),
                None => None,
            },
            _ => None,
        };
        let Some((offset, member)) = found else { reject!(self.tree, at, "{}", no_member(&ty, name)) };
        if place.is_wrapped {
            return Ok(Some(Place { is_wrapped: false, ..place.clone() }));
        }
        Ok(Some(place.clone().stepped(PathStep::Member { name: name.into(), offset }, member)))
    }

    pub fn element_of_place(&mut self, mut place: Place, index: ExpressionId, at: NodeId) -> Result<Place> {
        let Some((element, length)) = place.ty().element().filter(|_| !place.is_wrapped) else {
            reject!(self.tree, at, "{} cannot be indexed", self.stated_type(&place));
        };
        let picks_element = self.is_all_elements(&place);
        let index = self.unsigned_index(index, if picks_element { 3 } else { 1 })?;
        place.indices.push(index);
        if !picks_element {
            return Ok(place.stepped(PathStep::Element { stride: element.stride(), length }, element));
        }
        let is_linear = self.kernel[index].ty.width() == Some(1);
        place.access.index = if is_linear { Indexing::Linear } else { Indexing::Vector };
        place.access.ty = element;
        Ok(place)
    }

    /// An index of up to `widest` components, as a `u32` or a `vec3u`.
    pub fn unsigned_index(&mut self, mut index: ExpressionId, widest: u32) -> Result<ExpressionId> {
        let ty = self.kernel[index].ty.clone();
        let span = self.kernel[index].span;
        let width = if ty == ValueType::Unknown { Some(1) } else { ty.width().filter(|_| ty.is_integer()) };
        let Some(width) = width.filter(|width| *width <= widest) else {
            return Err(self.tree.source.error(span, format_args!("an index cannot be {ty}")));
        };
        // A negative literal converts to u32 only by way of i32.
        let is_natural = self.kernel[index].integer().is_some_and(|integer| integer >= 0);
        if ty.is_abstract() && !is_natural {
            index = self.kernel.convert(index, Type::of_width(Scalar::I32, width))?;
        }
        index = self.kernel.convert(index, Type::of_width(Scalar::U32, width))?;
        if width == 2 {
            let zero = self.kernel.integer(0, span)?;
            let vector = Constructor::Of(Type::VEC3U);
            index = self.kernel.add(Operation::Construct(vector), vec![index, zero], span)?;
        }
        Ok(index)
    }

    /// Evaluates the place's indices once, by statements that are appended to the block.
    pub fn pin(&mut self, place: &mut Place, block: &mut Block) -> Result {
        for index in &mut place.indices {
            if !self.kernel[*index].is_constant {
                *index = self.kernel.bind_let("index", *index, block)?;
            }
        }
        Ok(())
    }

    pub fn check_whole(&self, ty: &Type, at: NodeId) -> Result {
        if ty.size() > MAX_VALUE_BYTES || !ty.is_sized() {
            reject!(
                self.tree,
                at,
                "{ty} is too large to move whole (the limit is {MAX_VALUE_BYTES} bytes); index a buffer"
            );
        }
        Ok(())
    }

    /// Checks that generated code can make a value of this type.
    pub fn check_constructible(&self, ty: &Type, at: NodeId) -> Result {
        self.check_whole(ty, at)?;
        if !ty.is_constructible() {
            reject!(self.tree, at, "{ty} has an array that is too long for WGSL to move whole; index it");
        }
        Ok(())
    }

    pub fn check_action(&self, place: &Place, action: Action, at: NodeId) -> Result {
        let tree = self.tree;
        let name = &self.kernel.parameters[place.access.parameter].name;
        if let Role::Texture(ty) = self.role(place) {
            reject!(tree, at, "'{name}' is a {ty}, which can only be given to a texture function or to a helper");
        }
        let is_reduction = matches!(self.role(place), Role::Reduce { .. });
        if is_reduction != (action == Action::Combine) || (is_reduction && !place.access.path.is_empty()) {
            reject!(
                tree,
                at,
                "combine(target, value) is for @reduce parameters, and all that they allow; '{name}' is misused"
            );
        }
        let declaration = self.signature.map_or(at, |signature| signature.nodes[place.access.parameter]);
        let is_read_only = self.role(place) == Role::Uniform
            || (tree[declaration].is_global && tree.access_mode(declaration) == "read");
        if action.writes() && is_read_only {
            reject!(tree, at, "'{name}' is read-only");
        }
        let ty = place.ty();
        let suits_atomics =
            if matches!(action, Action::Atomic(_)) { matches!(ty, Type::Atomic(_)) } else { !ty.has_atomics() };
        if !suits_atomics {
            reject!(
                tree,
                at,
                "atomic functions are for atomics, and all that they allow; this part of '{name}' is {ty}"
            );
        }
        if let Action::Atomic(name @ ("And" | "Or" | "Xor" | "CompareExchangeWeak")) = action
            && *ty == Type::Atomic(Scalar::F32)
        {
            reject!(tree, at, "atomic{name} is for integers, and not for {ty}");
        }
        self.check_constructible(ty, at)
    }

    /// Does `action` at `place`.
    pub fn access(
        &mut self,
        place: &Place,
        action: Action,
        arguments: Vec<ExpressionId>,
        at: NodeId,
    ) -> Result<ExpressionId> {
        if !action.measures() {
            if self.is_all_elements(place) {
                return self.move_all_elements(place, action, arguments, at);
            }
            self.check_action(place, action, at)?;
        }
        let mut operands = place.indices.clone();
        for argument in arguments {
            operands.push(self.kernel.wrapped(argument, place.ty())?);
        }
        self.kernel.access(Access { action, ..place.access.clone() }, operands, self.tree[at].span)
    }
}
