//! Gives each load that an item makes a place of its own in the code, and numbers those *sites*.
//!
//! A load in a helper or in a loop serves several neighbours. With a copy of the helper for each call, and of the loop's
//! body for each pass, the analysis finds one offset for each site, and a tile needs no index to serve it.

use super::unroll::may_repeat;
use crate::{
    Result, Type,
    analysis::{fixed_passes, stride},
    ir::{
        Access, Action, Block, ExpressionId, For, Function, FunctionId, Kernel, Operation, Role, Statement,
        StatementKind, UnaryOperator,
    },
    syntax::Span,
};

/// The expressions in all passes of a loop that is written out.
const LARGEST_LOOP: u32 = 1024;
/// A kernel that would have more expressions than these shares its helpers.
const LARGEST_KERNEL: u32 = 4096;

/// The functions that were there stay, and the last new one is the entry.
pub fn separate_loads(kernel: &mut Kernel) -> Result {
    let entry = kernel.entry();
    let mut separator = Separator { kernel, functions: Vec::new(), copies_helpers: true, sites: 0 };
    for function in separator.kernel.functions.handles() {
        let code = separator.measure(&separator.kernel[function].body);
        separator.functions.push(code);
    }
    separator.copies_helpers = separator.functions[entry.position()].size <= LARGEST_KERNEL;
    separator.copy(entry)?;
    kernel.functions[entry].body.clear();
    Ok(())
}

/// Some code, as it would be with its helpers and loops written out.
#[derive(Clone, Copy, Default)]
struct Code {
    size: u32,
    loads: bool,
}

impl Code {
    fn add(&mut self, other: Code, times: u32) {
        self.size = self.size.saturating_add(other.size.saturating_mul(times));
        self.loads |= other.loads;
    }
}

struct Separator<'a> {
    kernel: &'a mut Kernel,
    /// Those that the kernel had at the start.
    functions: Vec<Code>,
    copies_helpers: bool,
    sites: u32,
}

fn loads_from_buffer(kernel: &Kernel, access: &Access) -> bool {
    access.action == Action::Load && kernel.parameters[access.parameter].role == Role::Buffer
}

impl Separator<'_> {
    fn measure(&self, block: &[Statement]) -> Code {
        let mut code = Code::default();
        for statement in block {
            for id in statement.expressions() {
                self.kernel.each_within(*id, &mut |expression| {
                    let loads = expression.access().is_some_and(|access| loads_from_buffer(self.kernel, access));
                    code.add(Code { size: 1, loads }, 1);
                    if let Operation::Call(function) = expression.operation {
                        code.add(self.functions[function.position()], 1);
                    }
                });
            }
            for inner in statement.blocks() {
                let inner = self.measure(inner);
                code.add(inner, self.passes_to_write(statement, inner).unwrap_or(1));
            }
        }
        code
    }

    /// The passes of a loop with this body, if it is to be written out.
    fn passes_to_write(&self, statement: &Statement, body: Code) -> Option<u32> {
        let StatementKind::For(counted) = &statement.kind else { return None };
        let passes = fixed_passes(self.kernel, counted)?;
        let is_small = body.size.saturating_mul(passes) <= LARGEST_LOOP;
        (body.loads && is_small && passes > 0 && may_repeat(self.kernel, &counted.body)).then_some(passes)
    }

    fn copy(&mut self, function: FunctionId) -> Result<FunctionId> {
        let original = self.kernel[function].clone();
        let body = self.block(original.body)?;
        Ok(self.kernel.functions.add(Function { body, ..original }))
    }

    fn block(&mut self, block: Block) -> Result<Block> {
        let mut separated = Block::new();
        for mut statement in block {
            if let StatementKind::For(counted) = &statement.kind
                && let Some(passes) = self.passes_to_write(&statement, self.measure(&counted.body))
            {
                for pass in 0..passes {
                    separated.push(self.pass(counted, pass, statement.span)?);
                }
                continue;
            }
            for id in statement.expressions_mut() {
                *id = self.expression(*id)?;
            }
            for inner in statement.blocks_mut() {
                *inner = self.block(std::mem::take(inner))?;
            }
            separated.push(statement);
        }
        Ok(separated)
    }

    /// One pass of a loop with constant bounds, as a block that declares the counter anew.
    fn pass(&mut self, counted: &For, pass: u32, span: Span) -> Result<Statement> {
        let kernel = &mut *self.kernel;
        let start = kernel[counted.start].integer().expect("the loop has fixed passes");
        let count = start + i64::from(pass) * stride(kernel, counted).expect("the loop has fixed passes");
        let mut value = kernel.integer(count.unsigned_abs() as u32, span)?;
        if count < 0 {
            value = kernel.add(Operation::Unary(UnaryOperator::Negate), vec![value], span)?;
        }
        let ty = kernel[counted.counter].ty.value().cloned().unwrap_or(Type::U32);
        let value = kernel.convert(value, ty)?;
        let mut block = vec![StatementKind::Declare { variable: counted.counter, value }.at(span)];
        block.extend(self.block(counted.body.clone())?);
        Ok(StatementKind::Block(block).at(span))
    }

    fn expression(&mut self, id: ExpressionId) -> Result<ExpressionId> {
        let mut operands = self.kernel[id].operands.clone();
        for operand in &mut operands {
            *operand = self.expression(*operand)?;
        }
        let span = self.kernel[id].span;
        match self.kernel[id].operation.clone() {
            Operation::Call(function) if self.copies_helpers && self.functions[function.position()].loads => {
                let copy = self.copy(function)?;
                self.kernel.add(Operation::Call(copy), operands, span)
            }
            Operation::Access(access) if loads_from_buffer(self.kernel, &access) => {
                self.sites += 1;
                self.kernel.access(Access { site: Some(self.sites), ..Access::clone(&access) }, operands, span)
            }
            _ => self.kernel.with_operands(id, operands),
        }
    }
}
