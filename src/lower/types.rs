//! Type expressions to types.

use super::lowering::{Choices, Lowering};
use crate::{
    Result, Scalar, Type,
    ir::{AddressSpace, ValueType, shorthand},
    layout::Field,
    syntax::{Kind, NodeId, Tree, reject},
};

/// The types of a source's structs or aliases, but for those that depend on what is not settled.
pub fn declared_types(tree: &Tree, kind: Kind) -> Vec<Type> {
    let choices = Choices::default();
    let mut lowering = Lowering::new(tree, None, &choices);
    tree.globals(kind).filter_map(|declaration| lowering.declared_type(declaration).ok()).collect()
}

/// Each `override`, with the number that its `@id` gives it.
pub fn overrides(tree: &Tree) -> Vec<(NodeId, Option<i64>)> {
    let choices = Choices::default();
    let mut lowering = Lowering::new(tree, None, &choices);
    let mut number =
        |declaration| lowering.constant_integer(tree.optional(tree.attribute(declaration, "id")?, 0)?).ok()?;
    tree.globals(Kind::Override).map(|declaration| (declaration, number(declaration))).collect()
}

impl Lowering<'_> {
    /// A pointer counts as what it points to.
    pub fn resolve(&mut self, id: NodeId) -> Result<Type> {
        match self.tree[id].declaration {
            Some(declaration) => self.declared_type(declaration),
            None => self.nested(id, |lowering| lowering.predeclared_type(id)),
        }
    }

    fn predeclared_type(&mut self, id: NodeId) -> Result<Type> {
        let tree = self.tree;
        let name = tree.builtin(id).unwrap_or_default();
        Ok(match (name, &tree[id].children[..], Scalar::named(name), shorthand(name)) {
            (_, [], Some(scalar), _) => Type::Scalar(scalar),
            (_, [], _, Some(shape)) if shape.scalar.is_some() => shape.of(shape.scalar.unwrap_or(Scalar::F32)),
            (_, [scalar], _, Some(shape)) if shape.scalar.is_none() => shape.of(self.component(*scalar, id)?),
            ("atomic", [inner], ..) => match self.component(*inner, id)? {
                scalar @ (Scalar::U32 | Scalar::I32 | Scalar::F32) => Type::Atomic(scalar),
                _ => reject!(tree, id, "an atomic holds u32, i32 or f32"),
            },
            ("array", [element], ..) => self.resolve(*element)?.array(0),
            ("array", [element, length], ..) => self.resolve(*element)?.array(self.size(*length)?),
            ("ptr", [_, pointee, ..], ..) => self.resolve(*pointee)?,
            _ => reject!(tree, id, "'{:.60}' is not a type", tree.text(id)),
        })
    }

    fn component(&mut self, id: NodeId, within: NodeId) -> Result<Scalar> {
        match self.resolve(id)? {
            Type::Scalar(scalar) if scalar.size() <= 4 => Ok(scalar),
            other => reject!(self.tree, within, "{} cannot hold {other}", self.tree.word(within)),
        }
    }

    /// The address space that a type names, if it is a pointer.
    pub fn pointer_space(&self, ty: NodeId) -> Option<&str> {
        let ty = self.tree.unaliased(ty);
        self.tree.optional(ty, 0).filter(|_| self.tree.builtin(ty) == Some("ptr")).map(|space| self.tree.word(space))
    }

    /// The type of a value, or of a pointer to one of the kernel's own variables.
    pub fn value_type(&mut self, id: NodeId) -> Result<ValueType> {
        let ty = self.resolve(id)?;
        Ok(match self.pointer_space(id) {
            None if ty.is_sized() => ValueType::Concrete(ty),
            Some("function") => ValueType::Pointer(AddressSpace::Function, ty),
            Some("private") => ValueType::Pointer(AddressSpace::Private, ty),
            Some("workgroup") if ty.is_sized() => ValueType::Pointer(AddressSpace::Workgroup, ty),
            _ => reject!(self.tree, id, "only a buffer can be {:.60}", self.tree.text(id)),
        })
    }

    /// The type that a struct, alias or type parameter declares.
    pub fn declared_type(&mut self, declaration: NodeId) -> Result<Type> {
        let tree = self.tree;
        if let Some(ty) = self.types.get(&declaration) {
            return Ok(ty.clone());
        }
        let ty =
            self.nested(declaration, |lowering| match (tree[declaration].kind, tree.declared_value(declaration)) {
                (Kind::Struct, _) => lowering.structure(declaration),
                (Kind::Alias, Some(aliased)) => lowering.resolve(aliased),
                _ => reject!(tree, declaration, "'{}' is not a type", tree.word(declaration)),
            })?;
        self.types.insert(declaration, ty.clone());
        Ok(ty)
    }

    fn structure(&mut self, declaration: NodeId) -> Result<Type> {
        let tree = self.tree;
        let mut fields = Vec::new();
        for &field in &tree[declaration].children {
            let mut attribute = |name| {
                let argument = tree.attribute(field, name).and_then(|attribute| tree.optional(attribute, 0));
                argument.map(|argument| self.size(argument)).transpose()
            };
            let align = attribute("align")?;
            let size = attribute("size")?;
            let ty = self.resolve(tree.stated_type(field))?;
            if align.is_some_and(|align| !align.is_power_of_two() || align < ty.align()) {
                reject!(tree, field, "{ty} needs a power of two from {} for @align", ty.align());
            } else if size.is_some_and(|size| size < ty.size()) {
                reject!(tree, field, "{ty} needs @size of at least {}", ty.size());
            }
            fields.push(Field { name: tree.word(field), ty, align, size });
        }
        if fields.is_empty() {
            reject!(tree, declaration, "a struct needs a member");
        }
        Ok(Type::structure(tree.word(declaration), fields))
    }

    fn constant_integer(&mut self, id: NodeId) -> Result<Option<i64>> {
        let value = self.value(id)?;
        Ok(self.kernel[value].integer())
    }

    /// A constant expression that must be a positive integer.
    pub fn size(&mut self, id: NodeId) -> Result<u32> {
        match self.constant_integer(id)?.and_then(|size| u32::try_from(size).ok()) {
            Some(size @ 1..) => Ok(size),
            _ => reject!(self.tree, id, "'{:.60}' must be a positive integer made of constants", self.tree.text(id)),
        }
    }
}
