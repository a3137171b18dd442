//! Whether two expressions are written alike. They then have the same value, unless something changes between them.

use super::{
    expression::{Constructor, ExpressionId, Operation},
    kernel::Kernel,
};

impl Kernel {
    pub fn is_same(&self, a: ExpressionId, b: ExpressionId) -> bool {
        let (first, second) = (&self[a], &self[b]);
        if a == b {
            return true;
        } else if first.constant.is_some() || second.constant.is_some() {
            return first.constant == second.constant && first.ty == second.ty;
        }
        is_same_operation(&first.operation, &second.operation)
            && first.operands.len() == second.operands.len()
            && first.operands.iter().zip(&second.operands).all(|(a, b)| self.is_same(*a, *b))
    }
}

fn is_same_operation(a: &Operation, b: &Operation) -> bool {
    use Operation::*;
    match (a, b) {
        (Variable(a), Variable(b)) => a == b,
        (Unary(a), Unary(b)) => a == b,
        (Binary(a), Binary(b)) => a == b,
        (Construct(Constructor::Of(a)), Construct(Constructor::Of(b)))
        | (Construct(Constructor::Shaped(a)), Construct(Constructor::Shaped(b)))
        | (Bitcast(a), Bitcast(b))
        | (Wrap(a), Wrap(b)) => a == b,
        (Builtin(a), Builtin(b)) => a.name == b.name,
        (Call(a), Call(b)) => a == b,
        (Index, Index) => true,
        (Member(a), Member(b)) => a == b,
        (Access(a), Access(b)) => a == b,
        (Texture(a), Texture(b)) => a == b,
        _ => false,
    }
}
