//! Copies of code need variables of their own.

use crate::{
    Result,
    ir::{Block, Kernel, StatementKind, VariableId, each_block_mut, each_declared},
    util::Map,
};

/// Gives the block new variables in place of those that it declares.
pub fn rename_declared(kernel: &mut Kernel, block: &mut Block) -> Result<Map<VariableId, VariableId>> {
    let mut renamed = Map::default();
    each_declared(block, &mut |old| {
        let variable = kernel[old].clone();
        let new = kernel.temporary(&variable.name, variable.storage, variable.ty);
        kernel.variables[new].is_annotated = variable.is_annotated;
        renamed.insert(old, new);
    });
    each_block_mut(block, &mut |block| {
        for statement in block {
            match &mut statement.kind {
                StatementKind::Declare { variable, .. } => *variable = renamed[variable],
                StatementKind::For(counted) => counted.counter = renamed[&counted.counter],
                _ => {}
            }
        }
        Ok(())
    })?;
    kernel.rewrite_block(block, &mut |kernel, id| match kernel[id].variable().and_then(|old| renamed.get(&old)) {
        Some(new) => kernel.variable(*new, kernel[id].span),
        None => Ok(id),
    })?;
    Ok(renamed)
}
