//! A struct, vector, matrix or array with params among its parts.

use super::{Argument, given::Slot};
use crate::{Param, Result, Type, Value, error::bail};

const NOT_A_PART: &str = "a buffer or a texture cannot be part of a value; pass it as an argument of its own";

/// A value with params inside. [`Argument::record`] and [`Argument::list`] make one.
#[derive(Clone, Debug)]
pub struct Composite {
    /// With each param at its first value.
    pub(crate) initial: Value,
    pub(crate) params: Vec<InnerParam>,
}

#[derive(Clone, Debug)]
pub(crate) struct InnerParam {
    pub param: Param,
    /// The position of the member or item that holds it at each level, from the innermost out.
    path: Vec<usize>,
}

impl Argument {
    /// A struct whose members are literals, params, or more structs and lists of those.
    pub fn record(members: impl IntoIterator<Item = (impl Into<String>, Argument)>) -> Result<Self> {
        let mut params = Vec::new();
        let mut values = Vec::new();
        for (name, member) in members {
            values.push((name.into(), take_part(member, values.len(), &mut params)?));
        }
        Ok(whole(Value::Record(values), params))
    }

    /// A vector, matrix or array whose items are literals, params, or more structs and lists of those.
    pub fn list(items: impl IntoIterator<Item = Argument>) -> Result<Self> {
        let mut params = Vec::new();
        let mut values = Vec::new();
        for item in items {
            values.push(take_part(item, values.len(), &mut params)?);
        }
        Ok(whole(Value::List(values), params))
    }
}

/// Gives the part's first value, and appends its params to those of the whole.
fn take_part(part: Argument, position: usize, params: &mut Vec<InnerParam>) -> Result<Value> {
    let Composite { initial, params: own } = match part {
        Argument::Value(value) => return Ok(value),
        Argument::Param(param) => Composite::of(param)?,
        Argument::Composite(composite) => composite,
        _ => bail!(Argument, "{NOT_A_PART}"),
    };
    for mut inner in own {
        inner.path.push(position);
        params.push(inner);
    }
    Ok(initial)
}

fn whole(initial: Value, params: Vec<InnerParam>) -> Argument {
    if params.is_empty() { Argument::Value(initial) } else { Argument::Composite(Composite { initial, params }) }
}

impl Composite {
    fn of(param: Param) -> Result<Self> {
        let Some(initial) = param.0.initial.value().cloned() else { bail!(Argument, "{NOT_A_PART}") };
        Ok(Self { initial, params: vec![InnerParam { param, path: Vec::new() }] })
    }

    /// Where each param lies in a `ty`, which the value is known to fit.
    pub(crate) fn slots(&self, ty: &Type) -> Vec<Slot> {
        let slot = |inner: &InnerParam| {
            let mut slot = Slot { param: inner.param.clone(), ty: ty.clone(), offset: 0 };
            let mut value = &self.initial;
            for position in inner.path.iter().rev() {
                let (part, ty, offset) = value.part(&slot.ty, *position).expect("the value fits the type");
                value = part;
                slot.ty = ty;
                slot.offset += offset as usize;
            }
            slot
        };
        self.params.iter().map(slot).collect()
    }
}
