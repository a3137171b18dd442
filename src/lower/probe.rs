//! `assert` and `print`, which only debug mode runs.

use std::rc::Rc;

use super::lowering::Lowering;
use crate::{
    Result,
    ir::{Operation, Probe, StatementKind, ValueType},
    syntax::{Kind, NodeId, reject},
};

/// Of all the values of one `print`.
const MAX_PRINTED_BYTES: u32 = 512;

impl<'a> Lowering<'a> {
    /// What stands between the quotes, if the node is a text.
    pub fn quoted_text(&self, id: NodeId) -> Option<&'a str> {
        let tree = self.tree;
        if tree[id].kind != Kind::Literal {
            return None;
        }
        tree.word(id).strip_prefix('"')?.strip_suffix('"')
    }

    pub fn assertion(&mut self, call: NodeId) -> Result<StatementKind> {
        let [_, condition] = self.tree[call].children[..] else {
            reject!(self.tree, call, "assert takes one condition");
        };
        let condition = self.value(condition)?;
        let ty = &self.kernel[condition].ty;
        if !ty.converts_to(&ValueType::BOOL) {
            reject!(self.tree, call, "assert takes a bool, and this is {ty}");
        }
        self.add(Operation::Probe(Probe::Assert), vec![condition], call).map(StatementKind::Evaluate)
    }

    pub fn print(&mut self, call: NodeId) -> Result<StatementKind> {
        let tree = self.tree;
        let arguments = &tree[call].children[1..];
        let Some(text) = arguments.first().and_then(|first| self.quoted_text(*first)) else {
            reject!(tree, call, "print takes a text in double quotes, and then values");
        };
        let mut values = Vec::new();
        let mut bytes = 0u32;
        for &argument in &arguments[1..] {
            let value = self.value(argument)?;
            let Some(ty) = self.kernel[value].ty.value() else {
                reject!(tree, argument, "print cannot tell what this is; give it a value of a stated type");
            };
            bytes = bytes.saturating_add(ty.register_size());
            values.push(value);
        }
        if bytes > MAX_PRINTED_BYTES {
            reject!(tree, call, "one print takes {MAX_PRINTED_BYTES} bytes of values, and these are {bytes}");
        }
        self.add(Operation::Probe(Probe::Print(Rc::from(text))), values, call).map(StatementKind::Evaluate)
    }
}
