//! Type expressions to types.

use super::evaluate::Evaluator;
use crate::{
    Result, Scalar, Type,
    layout::Field,
    util::Map,
    wgsl::{Id, Kind, Tree, reject},
};

/// A built-in name like `vec3f` or `mat2x4`: its columns (zero for a vector), rows, and scalar if it has a suffix.
pub fn shorthand(name: &str) -> Option<(u32, u32, Option<Scalar>)> {
    let digit = |byte: u8| u32::from(byte - b'0');
    let (columns, rows, suffix) = match name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (0, digit(*rows), suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', suffix @ ..] => {
            (digit(*columns), digit(*rows), suffix)
        }
        _ => return None,
    };
    let scalar = match suffix {
        b"" => None,
        b"f" => Some(Scalar::F32),
        b"h" => Some(Scalar::F16),
        b"i" => Some(Scalar::I32),
        b"u" => Some(Scalar::U32),
        _ => return None,
    };
    Some((columns, rows, scalar))
}

/// Settles the type parameters in `pattern` that are still open, so that it matches `ty`.
pub fn unify(tree: &Tree, pattern: Id, ty: &Type, settled: &mut Map<Id, Type>) {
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

impl Evaluator<'_> {
    /// A pointer counts as what it points to.
    pub fn resolve(&mut self, id: Id) -> Result<Type> {
        let tree = self.tree;
        let (name, arguments) = (tree.word(id), &tree[id].children[..]);
        if let Some(declaration) = tree[id].declaration {
            return self.declared(declaration);
        }
        let mut scalar = |argument: Id| match self.resolve(argument)? {
            Type::Scalar(scalar) if scalar.size() <= 4 => Ok(scalar),
            other => reject!(tree, id, "{name} cannot hold {other}"),
        };
        Ok(match (name, Scalar::named(name), shorthand(name), arguments) {
            _ if tree[id].kind != Kind::Name => reject!(tree, id, "'{}' is not a type", tree.text(id)),
            (_, Some(scalar), _, []) => Type::Scalar(scalar),
            (_, _, Some((columns, rows, suffix)), [] | [_]) if suffix.is_some() == arguments.is_empty() => {
                let scalar = suffix.map_or_else(|| scalar(arguments[0]), Ok)?;
                if columns == 0 { Type::Vector(scalar, rows) } else { Type::Matrix(scalar, columns, rows) }
            }
            ("atomic", _, _, [inner]) => match scalar(*inner)? {
                scalar @ (Scalar::U32 | Scalar::I32) => Type::Atomic(scalar),
                _ => reject!(tree, id, "an atomic holds u32 or i32"),
            },
            ("array", _, _, [element]) => self.resolve(*element)?.array(0),
            ("array", _, _, [element, length]) => self.resolve(*element)?.array(self.size(*length)?),
            ("ptr", _, _, [_, pointee, ..]) => self.resolve(*pointee)?,
            _ => reject!(tree, id, "'{}' is not a type", tree.text(id)),
        })
    }

    /// The type that a struct, alias or type parameter declares.
    pub fn declared(&mut self, declaration: Id) -> Result<Type> {
        let tree = self.tree;
        if let Some(ty) = self.types.get(&declaration) {
            return Ok(ty.clone());
        }
        if !self.enter() {
            reject!(tree, declaration, "'{}' contains itself, or nests too deeply", tree.word(declaration));
        }
        let ty = match tree[declaration].kind {
            Kind::Alias => self.resolve(tree.child(declaration, 3)),
            Kind::Struct => self.structure(declaration),
            _ => Err(tree.error(declaration, format_args!("'{}' is not a type", tree.word(declaration)))),
        };
        self.leave();
        self.types.insert(declaration, ty.clone()?);
        ty
    }

    fn structure(&mut self, declaration: Id) -> Result<Type> {
        let (tree, mut fields) = (self.tree, Vec::new());
        for &field in &tree[declaration].children {
            let mut attribute =
                |name| tree.attribute(field, name).and_then(|id| tree.optional(id, 0)).map(|id| self.size(id));
            let (align, size) = (attribute("align").transpose()?, attribute("size").transpose()?);
            let ty = self.resolve(tree.child(field, 2))?;
            if align.is_some_and(|align| !align.is_power_of_two() || align < ty.align())
                || size.is_some_and(|size| size < ty.size())
            {
                reject!(
                    tree,
                    field,
                    "{ty} needs @size of at least {}, and a power of two from {} for @align",
                    ty.size(),
                    ty.align()
                );
            }
            fields.push(Field { name: tree.word(field), ty, align, size });
        }
        if fields.is_empty() {
            reject!(tree, declaration, "a struct needs a member");
        }
        Ok(Type::structure(tree.word(declaration), fields))
    }

    /// A constant expression that must be a positive integer.
    pub fn size(&mut self, id: Id) -> Result<u32> {
        match self.constant(id).and_then(|size| u32::try_from(size).ok()) {
            Some(size @ 1..) => Ok(size),
            _ => {
                reject!(self.tree, id, "'{}' must be a positive integer made of integer constants", self.tree.text(id))
            }
        }
    }
}
