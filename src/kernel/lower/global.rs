//! Constants, overrides, variables and aliases at module scope.

use super::{Binding, Lowering, Typed};
use crate::{
    Result, Scalar, Type, Value,
    error::{bail, ensure},
    kernel::Hole,
    util::put,
    wgsl::{Id, Kind, reject},
};

impl Lowering<'_> {
    /// Declares a module-scope constant, variable or alias on its first use.
    pub(super) fn global(&mut self, declaration: Id) -> Result<Typed> {
        let tree = self.tree;
        let name = format!("{}{}", Hole::Prefix.char(), tree.word(declaration));
        if let Some(Binding::Value(ty)) = self.bindings.get(&declaration) {
            return Ok(Typed { text: name, ty: ty.clone() });
        }
        // A cycle finds this entry, and the browser reports it.
        self.bindings.insert(declaration, Binding::Value(None));
        let (mut rest, mut ty) = self.type_and_value(declaration)?;
        let keyword = match (tree[declaration].kind, tree.address_space(declaration)) {
            (Kind::Alias, _) => "alias",
            (Kind::Var, "private") => {
                let fresh =
                    rest.split_once(" = ").map_or_else(|| format!("{}()", &rest[2..]), |(_, value)| value.into());
                put!(self.resets, " {name} = {fresh};");
                self.private_bytes = self.private_bytes.saturating_add(ty.as_ref().map_or(64, Type::register_size));
                "var<private>"
            }
            (Kind::Var, "workgroup") => {
                self.cooperates = true;
                self.workgroup_variables.extend(ty.clone().map(|ty| (name.clone(), ty)));
                "var<workgroup>"
            }
            (Kind::Var, _) => {
                reject!(tree, declaration, "only storage and uniform bindings can be passed, not textures")
            }
            (Kind::Override, _) => {
                // Unlike a constant, an override is never abstract.
                if let Some(ty) = ty.as_ref().filter(|_| tree.declared_type(declaration).is_none()) {
                    rest = format!(": {}{rest}", ty.wgsl());
                }
                let scalar = ty.get_or_insert(Scalar::F32.into()).clone();
                match self.constants.iter().find(|entry| entry.0 == declaration) {
                    Some((_, value)) => {
                        let literal = literal(value, &scalar)
                            .map_err(|e| e.within(format_args!("constant '{}'", tree.word(declaration))))?;
                        rest = format!(" = {literal}");
                    }
                    None if rest.contains(" = ") => {}
                    None => bail!(
                        Argument,
                        "the override '{}' has no default; set it in 'constants'",
                        tree.word(declaration)
                    ),
                }
                "const"
            }
            _ => "const",
        };
        self.declare(declaration, &format!("{keyword} {name}{rest}"));
        self.bindings.insert(declaration, Binding::Value(ty.clone()));
        Ok(Typed { text: name, ty })
    }
}

/// A scalar constant, exactly.
fn literal(value: &Value, ty: &Type) -> Result<String> {
    let (Value::Number(number), Type::Scalar(scalar)) = (Value::decode(ty, &value.encode(ty)?), ty) else {
        bail!(Argument, "an override cannot be {ty}");
    };
    ensure!(number.is_finite(), Argument, "WGSL has no constant NaN or infinity; pass it as an argument");
    if !scalar.is_float() {
        return Ok(format!("{}({})", ty.wgsl(), number as i64));
    }
    let (bits, sign) = (number.to_bits(), if number.is_sign_negative() { "-" } else { "" });
    if number == 0.0 {
        // Chromium takes the literal -0.0 for zero.
        return Ok(format!("{ty}({})", if number.is_sign_negative() { "ceil(-0.5)" } else { "0" }));
    }
    let (fraction, exponent) = (bits >> 28 & 0xff_ffff, (bits >> 52 & 0x7ff) as i64 - 1023);
    Ok(format!("{ty}({sign}0x1.{fraction:06x}p{exponent})"))
}
