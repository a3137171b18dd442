//! The walk that makes a checked copy of each function.
//!
//! The functions as they were stay too, as a reduction's operator also runs where there is no item and no log.

use super::{
    library::Library,
    site::{Area, Check, Checks, Site},
};
use crate::{
    Result, Type,
    ir::{
        Action, Block, Constructor, Effect, ExpressionId, Function, FunctionId, Kernel, Operation, Statement,
        StatementKind, ValueType,
    },
    syntax::Span,
    util::intern,
};

pub struct Checker<'a> {
    pub kernel: &'a mut Kernel,
    pub checks: &'a Checks,
    /// The kernel has barriers, workgroup memory or subgroup operations.
    pub cooperates: bool,
    pub areas: Vec<Area>,
    library: Library,
    sites: Vec<Site>,
    /// The checked copy of each function so far.
    copies: Vec<FunctionId>,
}

/// `probed` is the same kernel with its `assert`s and `print`s.
pub fn add_checks(
    probed: &Kernel,
    kernel: &mut Kernel,
    checks: &Checks,
    cooperates: bool,
) -> Result<(Vec<Site>, Vec<Area>)> {
    let span = kernel.take_entry().span;
    let library = Library::link(kernel, span)?;
    let mut checker =
        Checker { kernel, checks, cooperates, library, areas: Vec::new(), sites: Vec::new(), copies: Vec::new() };
    for function in probed.functions.iter() {
        let body = checker.block(&function.body)?;
        checker.copies.push(checker.kernel.functions.add(Function { body, ..function.clone() }));
    }
    checker.start_entry(span)?;
    checker.kernel.empty_uncalled_functions();
    Ok((checker.sites, checker.areas))
}

impl Checker<'_> {
    fn start_entry(&mut self, span: Span) -> Result {
        let parameters = self.library.entry_parameters.clone();
        let arguments =
            parameters.iter().map(|parameter| self.kernel.variable(*parameter, span)).collect::<Result<_>>()?;
        let start = self.run("start", arguments, span)?;
        let entry = self.kernel.entry();
        self.kernel.functions[entry].parameters.extend(parameters);
        self.kernel.functions[entry].body.insert(0, start);
        Ok(())
    }

    /// Of a function of the library.
    pub fn call(&mut self, name: &str, arguments: Vec<ExpressionId>, span: Span) -> Result<ExpressionId> {
        self.library.call(self.kernel, name, arguments, span)
    }

    pub fn run(&mut self, name: &str, arguments: Vec<ExpressionId>, span: Span) -> Result<Statement> {
        Ok(StatementKind::Evaluate(self.call(name, arguments, span)?).at(span))
    }

    /// A site as the library takes it: its number, how many cases it records, and the words of each.
    pub fn site(&mut self, check: Check, span: Span) -> Result<ExpressionId> {
        let cases = check.most_cases();
        let words = check.words();
        let number = intern(&mut self.sites, Site { span, check }) as u32;
        self.constant_point([number, cases, words], span)
    }

    pub fn constant_point(&mut self, numbers: [u32; 3], span: Span) -> Result<ExpressionId> {
        let components = numbers.iter().map(|number| self.kernel.integer(*number, span)).collect::<Result<_>>()?;
        self.point(components, span)
    }

    pub fn point(&mut self, components: Vec<ExpressionId>, span: Span) -> Result<ExpressionId> {
        self.kernel.add(Operation::Construct(Constructor::Of(Type::VEC3U)), components, span)
    }

    /// An index of either kind, or none, as a `vec3u`.
    pub fn as_point(&mut self, index: Option<ExpressionId>, span: Span) -> Result<ExpressionId> {
        let Some(index) = index else { return self.kernel.zero(Type::VEC3U, span) };
        if self.kernel[index].ty.width() == Some(3) {
            return Ok(index);
        }
        let zero = self.kernel.integer(0, span)?;
        let index = self.kernel.convert(index, Type::U32)?;
        self.point(vec![index, zero, zero], span)
    }

    /// Appends `let hint: ty = value` to the block, and gives an expression that names it.
    pub fn bind_as(&mut self, value: ExpressionId, ty: &Type, block: &mut Block) -> Result<ExpressionId> {
        self.kernel.bind_typed(value, &ValueType::Concrete(ty.clone()), block)
    }

    /// The members, columns, elements or components of a value, with their types.
    pub fn parts(&mut self, value: ExpressionId, ty: &Type) -> Result<Vec<(ExpressionId, Type)>> {
        let span = self.kernel[value].span;
        let mut parts = Vec::new();
        for (position, (part, _)) in ty.parts().into_iter().enumerate() {
            let expression = if let Type::Struct(structure) = ty {
                self.kernel.member(value, &structure.members[position].name)?
            } else {
                let position = self.kernel.integer(position as u32, span)?;
                self.kernel.element(value, position)?
            };
            parts.push((expression, part));
        }
        Ok(parts)
    }

    fn block(&mut self, block: &[Statement]) -> Result<Block> {
        let mut checked = Block::new();
        block.iter().try_for_each(|statement| self.statement(statement, &mut checked))?;
        Ok(checked)
    }

    fn statement(&mut self, statement: &Statement, block: &mut Block) -> Result {
        let span = statement.span;
        match statement.kind {
            StatementKind::Evaluate(load) if *self.checks == Checks::FiniteLoads => {
                self.check_finite(load, load, block)
            }
            StatementKind::Evaluate(value) => {
                let value = self.value(value)?;
                self.evaluate(value, block)
            }
            StatementKind::Assign { target, operator, value } => {
                let mut target = self.reference(target, true)?;
                let is_shared = self.is_in_workgroup_memory(target);
                if is_shared {
                    target = self.kernel.pin_indices(target, block)?;
                }
                let value = self.value(value)?;
                block.push(StatementKind::Assign { target, operator, value }.at(span));
                // Only now, as there may be a barrier in the value.
                if is_shared { self.watch_variable(target, true, block) } else { Ok(()) }
            }
            _ => {
                let mut copy = statement.clone();
                for id in copy.expressions_mut() {
                    *id = self.value(*id)?;
                }
                for inner in copy.blocks_mut() {
                    *inner = self.block(inner)?;
                }
                block.push(copy);
                Ok(())
            }
        }
    }

    /// The operands have their checks.
    fn evaluate(&mut self, id: ExpressionId, block: &mut Block) -> Result {
        let span = self.kernel[id].span;
        match self.kernel[id].operation.clone() {
            Operation::Probe(probe) => return self.probe(&probe, id, block),
            Operation::Access(access) if matches!(access.action, Action::Store | Action::StoreWord) => {
                return self.store(id, block);
            }
            Operation::Builtin(builtin) if builtin.effect == Effect::Barrier => {
                block.push(self.run("pass_barrier", Vec::new(), span)?);
            }
            _ => {}
        }
        block.push(StatementKind::Evaluate(id).at(span));
        Ok(())
    }

    fn store(&mut self, store: ExpressionId, block: &mut Block) -> Result {
        let access = self.access_of(store);
        let mut operands = self.kernel[store].operands.clone();
        let (value, indices) = operands.split_last_mut().expect("a store has a value");
        for index in indices {
            *index = self.kernel.bind_let("index", *index, block)?;
        }
        let ty = if access.action == Action::StoreWord { access.word_type() } else { access.ty };
        *value = self.bind_as(*value, &ty, block)?;
        let value = *value;
        let store = self.kernel.with_operands(store, operands)?;
        self.watch_access(store, block)?;
        self.check_finite(store, value, block)?;
        block.push(StatementKind::Evaluate(store).at(self.kernel[store].span));
        Ok(())
    }

    fn value(&mut self, id: ExpressionId) -> Result<ExpressionId> {
        let checked = self.reference(id, false)?;
        if self.is_in_workgroup_memory(checked) { self.watched_variable(checked) } else { Ok(checked) }
    }

    /// As `value`, but a variable that it names is not loaded.
    fn reference(&mut self, id: ExpressionId, stores: bool) -> Result<ExpressionId> {
        if self.kernel[id].is_constant {
            return Ok(id);
        }
        let span = self.kernel[id].span;
        let operation = self.kernel[id].operation.clone();
        let has_base = matches!(operation, Operation::Index | Operation::Member(_) | Operation::AddressOf);
        let mut operands = self.kernel[id].operands.clone();
        for (position, operand) in operands.iter_mut().enumerate() {
            *operand =
                if has_base && position == 0 { self.reference(*operand, stores)? } else { self.value(*operand)? };
        }
        match &operation {
            Operation::Call(function) => {
                return self.kernel.add(Operation::Call(self.copies[function.position()]), operands, span);
            }
            Operation::Index => operands[1] = self.checked_own_index(operands[0], operands[1], stores, span)?,
            Operation::Access(access) => self.check_indices(access, &mut operands, span)?,
            _ => {}
        }
        let checked = self.kernel.with_operands(id, operands)?;
        match &operation {
            Operation::Access(access) if access.action == Action::UniformLoad => self.after_barrier(checked),
            Operation::Builtin(builtin) if builtin.name == "workgroupUniformLoad" => self.after_barrier(checked),
            Operation::Access(access) if matches!(access.action, Action::Load | Action::LoadWord) => {
                self.watched_access(checked)
            }
            _ => Ok(checked),
        }
    }
}
