//! The kernels that the runtime brings, written in the kernel language.

use std::cell::RefCell;

use crate::{
    Operator, Result, Type, Value,
    kernel::{Definition, Instance},
    layout::View,
    task::{Operand, Task, Transfer},
    util::Shared,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    Transfer(&'static str),
    Control(&'static str),
    Reduce(Operator),
}

impl Builtin {
    fn parse(self) -> Result<Definition> {
        match self {
            Builtin::Transfer(entry) => Definition::parse(include_str!("transfer.wgsl"), Some(entry), false),
            Builtin::Control(entry) => Definition::parse(include_str!("control.wgsl"), Some(entry), false),
            Builtin::Reduce(operator) => {
                Definition::parse(&include_str!("reduce.wgsl").replace("OPERATOR", operator.name()), None, false)
            }
        }
    }

    /// `ty` is that of every parameter that has a type parameter.
    pub fn instance(self, ty: &Type, constants: &[(String, Value)]) -> Result<Shared<Instance>> {
        thread_local!(static PARSED: RefCell<Vec<(Builtin, Definition)>> = const { RefCell::new(Vec::new()) });
        PARSED.with_borrow_mut(|parsed| {
            let position = parsed.iter().position(|entry| entry.0 == self).unwrap_or(parsed.len());
            if position == parsed.len() {
                parsed.push((self, self.parse()?));
            }
            let definition = &parsed[position].1;
            definition.instance(&vec![Some(ty); definition.parameters.len()], constants)
        })
    }

    pub fn task(self, operands: Vec<Operand>, count: u32, constants: &[(String, Value)]) -> Result<Task> {
        Ok(Task::new(self.instance(&Type::U32, constants)?, operands, count.into(), None))
    }
}

impl Transfer {
    pub fn instance(self, ty: &Type) -> Result<Shared<Instance>> {
        Builtin::Transfer(if self == Transfer::Fill { "fill" } else { "copy_elements" }).instance(ty, &[])
    }

    /// For the work that flattening and planning add.
    pub fn task(self, source: Operand, target: &View) -> Result<Task> {
        let operands = vec![Operand::None, source, Operand::View(target.clone(), None)];
        Ok(Task { transfer: Some(self), ..Task::new(self.instance(&target.ty)?, operands, target.len().into(), None) })
    }
}
