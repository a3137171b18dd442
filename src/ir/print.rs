//! A kernel's functions and globals as WGSL.

use super::{
    access::Access,
    expression::{BinaryOperator, Constructor, Expression, ExpressionId, Operation},
    kernel::{FunctionId, Kernel, Storage, VariableId},
    statement::{Case, For, Loop, Statement, StatementKind},
    texture::TextureCall,
    value_type::{AddressSpace, Number, ValueType},
};
use crate::{
    Scalar, Type,
    syntax::Span,
    util::{commas, put},
};

/// Names what a function refers to outside itself, and sees to it that the shader declares that.
pub trait Linker {
    fn global(&mut self, name: &str) -> String;
    fn function(&mut self, function: FunctionId) -> String;
    /// The function behind an `Operation::Join`.
    fn join(&mut self, function: FunctionId) -> String;
    fn accessor(&mut self, access: &Access) -> String;
    /// What stands for `abs` of this many `i32`.
    fn signed_abs(&mut self, width: u32) -> String;
    /// The variable behind a parameter that is a texture or a sampler.
    fn texture(&mut self, parameter: usize) -> String;
    fn spell(&mut self, ty: &Type) -> String;
}

/// WGSL, and where it comes from.
#[derive(Default)]
pub struct Code {
    pub text: String,
    /// From each of these bytes on, the text stands for that part of the source.
    pub marks: Vec<(usize, Span)>,
}

/// From the opening parenthesis to the closing brace, so that equal functions have equal text.
pub fn print_function(kernel: &Kernel, id: FunctionId, linker: &mut dyn Linker) -> Code {
    let function = &kernel[id];
    let mut printer = Printer { kernel, linker, code: Code::default(), indent: 0 };
    printer.mark(function.span);
    printer.text("(");
    for (position, parameter) in function.parameters.iter().enumerate() {
        printer.text(if position == 0 { "" } else { ", " });
        printer.name(*parameter);
        printer.annotation(": ", &kernel[*parameter].ty);
    }
    printer.text(")");
    printer.annotation(" -> ", &function.result);
    printer.text(" ");
    printer.block(&function.body);
    printer.code
}

pub fn print_globals(kernel: &Kernel, linker: &mut dyn Linker) -> Code {
    let mut printer = Printer { kernel, linker, code: Code::default(), indent: 0 };
    for global in &kernel.globals {
        printer.mark(global.span);
        printer.declaration(global.variable, global.value);
        printer.text(";\n");
    }
    for condition in &kernel.assertions {
        printer.mark(kernel[*condition].span);
        printer.surrounded("const_assert ", *condition, ";\n");
    }
    printer.code
}

struct Printer<'a> {
    kernel: &'a Kernel,
    linker: &'a mut dyn Linker,
    code: Code,
    indent: usize,
}

impl Printer<'_> {
    fn text(&mut self, text: &str) {
        self.code.text.push_str(text);
    }

    fn mark(&mut self, span: Span) {
        self.code.marks.push((self.code.text.len(), span));
    }

    fn new_line(&mut self) {
        put!(self.code.text, "\n{:1$}", "", 2 * self.indent);
    }

    fn ty(&mut self, ty: &Type) {
        let spelled = self.linker.spell(ty);
        self.text(&spelled);
    }

    /// `lead` and the type, if there is one.
    fn annotation(&mut self, lead: &str, ty: &ValueType) {
        if let ValueType::Pointer(space, pointee) = ty {
            put!(self.code.text, "{lead}ptr<{}, {}>", space.name(), self.linker.spell(pointee));
        } else if let Some(ty) = ty.value() {
            self.text(lead);
            self.ty(ty);
        }
    }

    fn name(&mut self, id: VariableId) {
        let variable = &self.kernel[id];
        if variable.is_global {
            let name = self.linker.global(&variable.name);
            self.text(&name);
        } else {
            self.text(&variable.name);
        }
    }

    fn declaration(&mut self, id: VariableId, value: Option<ExpressionId>) {
        let variable = &self.kernel[id];
        match variable.storage {
            Storage::Value => self.text("let "),
            Storage::Constant(_) => self.text("const "),
            Storage::Var(AddressSpace::Function) => self.text("var "),
            Storage::Var(space) => put!(self.code.text, "var<{}> ", space.name()),
        }
        self.name(id);
        if variable.is_annotated {
            self.annotation(": ", &variable.ty);
        }
        value.into_iter().for_each(|value| self.surrounded(" = ", value, ""));
    }

    /// Braces around what `inside` prints.
    fn braced(&mut self, inside: impl FnOnce(&mut Self)) {
        self.text("{");
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        self.new_line();
        self.text("}");
    }

    fn block(&mut self, block: &[Statement]) {
        self.braced(|printer| printer.statements(block));
    }

    fn statements(&mut self, block: &[Statement]) {
        for statement in block {
            self.new_line();
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.mark(statement.span);
        match &statement.kind {
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If { condition, accept, reject } => return self.branch(*condition, accept, reject),
            StatementKind::Switch { selector, cases } => return self.switch(*selector, cases),
            StatementKind::For(counted) => return self.counted_loop(counted),
            StatementKind::Loop(general) => return self.general_loop(general),
            StatementKind::Declare { variable, value } => self.declaration(*variable, Some(*value)),
            StatementKind::Assign { target, operator, value } => {
                self.expression(*target);
                put!(self.code.text, " {}= ", operator.map_or("", BinaryOperator::symbol));
                self.expression(*value);
            }
            StatementKind::Evaluate(value) => {
                // A function that we do not know may have no result to discard.
                let is_bare = self.kernel[*value].ty == ValueType::Nothing
                    || matches!(self.kernel[*value].operation, Operation::Foreign(..));
                self.surrounded(if is_bare { "" } else { "_ = " }, *value, "");
            }
            StatementKind::Break => self.text("break"),
            StatementKind::Continue => self.text("continue"),
            StatementKind::Return(None) => self.text("return"),
            StatementKind::Return(Some(value)) => self.surrounded("return ", *value, ""),
            StatementKind::Assert(condition) => self.surrounded("const_assert ", *condition, ""),
            StatementKind::Copy(_) => unreachable!("block copies are expanded before printing"),
        }
        self.text(";");
    }

    fn branch(&mut self, condition: ExpressionId, accept: &[Statement], reject: &[Statement]) {
        self.surrounded("if (", condition, ") ");
        self.block(accept);
        if !reject.is_empty() {
            self.text(" else ");
        }
        match reject {
            [] => {}
            [chained @ Statement { kind: StatementKind::If { .. }, .. }] => self.statement(chained),
            _ => self.block(reject),
        }
    }

    fn switch(&mut self, selector: ExpressionId, cases: &[Case]) {
        self.surrounded("switch (", selector, ") ");
        self.braced(|printer| {
            for case in cases {
                printer.new_line();
                printer.text("case ");
                printer.list(&case.selectors);
                if case.is_default {
                    printer.text(if case.selectors.is_empty() { "default" } else { ", default" });
                }
                printer.text(": ");
                printer.block(&case.body);
            }
        });
    }

    fn counted_loop(&mut self, counted: &For) {
        let counter = &self.kernel[counted.counter].name;
        self.text("for (");
        self.declaration(counted.counter, Some(counted.start));
        put!(self.code.text, "; {counter} {} ", counted.comparison.symbol());
        self.operand(counted.end, counted.comparison, false);
        put!(self.code.text, "; {counter} {}= ", counted.direction.symbol());
        self.surrounded("", counted.step, ") ");
        self.block(&counted.body);
    }

    fn general_loop(&mut self, general: &Loop) {
        let continues = !general.continuing.is_empty() || general.break_if.is_some();
        if let Some(condition) = general.condition.filter(|_| !continues) {
            self.surrounded("while (", condition, ") ");
            return self.block(&general.body);
        }
        self.text("loop ");
        self.braced(|printer| {
            if let Some(condition) = general.condition {
                printer.new_line();
                printer.surrounded("if (!(", condition, ")) { break; }");
            }
            printer.statements(&general.body);
            if continues {
                printer.new_line();
                printer.text("continuing ");
                printer.braced(|printer| printer.continuing(general));
            }
        });
    }

    fn continuing(&mut self, general: &Loop) {
        self.statements(&general.continuing);
        if let Some(condition) = general.break_if {
            self.new_line();
            self.surrounded("break if ", condition, ";");
        }
    }

    fn surrounded(&mut self, before: &str, id: ExpressionId, after: &str) {
        self.text(before);
        self.expression(id);
        self.text(after);
    }

    fn bracketed_if(&mut self, needs_brackets: bool, id: ExpressionId) {
        if needs_brackets { self.surrounded("(", id, ")") } else { self.expression(id) }
    }

    fn list(&mut self, items: &[ExpressionId]) {
        for (position, item) in items.iter().enumerate() {
            self.text(if position == 0 { "" } else { ", " });
            // `a < b, c > d` would read as a template.
            let is_test = matches!(self.kernel[*item].operation, Operation::Binary(operator) if operator.is_comparison() || operator.is_logical());
            self.bracketed_if(is_test && position + 1 < items.len(), *item);
        }
    }

    /// What a prefix or a postfix applies to.
    fn tight(&mut self, id: ExpressionId) {
        use Operation::{AddressOf, Binary, Dereference, Unary};
        self.bracketed_if(matches!(self.kernel[id].operation, Binary(_) | Unary(_) | AddressOf | Dereference), id);
    }

    /// Brackets are left out where WGSL allows, as browsers limit how deep they nest.
    fn operand(&mut self, id: ExpressionId, outer: BinaryOperator, is_left: bool) {
        use BinaryOperator::{Add, Subtract};
        let Operation::Binary(inner) = self.kernel[id].operation else { return self.expression(id) };
        let is_sum = |operator| matches!(operator, Add | Subtract);
        let binds_tighter = match outer {
            _ if is_sum(outer) => inner.is_arithmetic() && (is_left || !is_sum(inner)),
            _ if outer.is_arithmetic() => inner.is_arithmetic() && is_left && !is_sum(inner),
            _ if outer.is_comparison() => inner.is_arithmetic(),
            _ if outer.is_logical() && inner.is_comparison() => true,
            _ => inner == outer && is_left && !outer.is_shift(),
        };
        self.bracketed_if(!binds_tighter, id);
    }

    fn expression(&mut self, id: ExpressionId) {
        let expression = &self.kernel[id];
        let operands = &expression.operands[..];
        self.mark(expression.span);
        match &expression.operation {
            Operation::Literal(literal) => self.text(&literal.text),
            Operation::Variable(variable) => self.name(*variable),
            Operation::Unary(operator) => self.prefixed(operator.symbol(), operands[0]),
            Operation::AddressOf => self.prefixed("&", operands[0]),
            Operation::Dereference => self.prefixed("*", operands[0]),
            Operation::Binary(operator) => {
                self.operand(operands[0], *operator, true);
                self.mark(expression.span);
                put!(self.code.text, " {} ", operator.symbol());
                self.operand(operands[1], *operator, false);
            }
            Operation::Index => {
                self.tight(operands[0]);
                self.surrounded("[", operands[1], "]");
            }
            Operation::Member(name) => {
                self.tight(operands[0]);
                put!(self.code.text, ".{name}");
            }
            Operation::Wrap(ty) => self.wrap(ty, operands[0]),
            Operation::Texture(call) => self.texture_call(call, operands),
            _ => {
                let name = self.callee(expression);
                put!(self.code.text, "{name}(");
                self.list(operands);
                self.text(")");
            }
        }
    }

    fn texture_call(&mut self, call: &TextureCall, operands: &[ExpressionId]) {
        let (before, after) = operands.split_at(call.position);
        put!(self.code.text, "{}(", call.function);
        before.iter().for_each(|operand| self.surrounded("", *operand, ", "));
        put!(self.code.text, "{}", self.linker.texture(call.texture));
        if let Some(sampler) = call.sampler {
            put!(self.code.text, ", {}", self.linker.texture(sampler));
        }
        self.text(if after.is_empty() { "" } else { ", " });
        self.list(after);
        self.text(")");
    }

    fn prefixed(&mut self, symbol: &str, operand: ExpressionId) {
        self.text(symbol);
        self.tight(operand);
    }

    fn callee(&mut self, call: &Expression) -> String {
        let is_signed = call.ty.number() == Some(Number::concrete(Scalar::I32));
        match &call.operation {
            Operation::Construct(Constructor::Of(ty)) => self.linker.spell(ty),
            Operation::Construct(Constructor::Shaped(Type::Matrix(_, columns, rows))) => format!("mat{columns}x{rows}"),
            Operation::Construct(Constructor::Shaped(vector)) => format!("vec{}", vector.parts().len()),
            Operation::Construct(Constructor::Array) => "array".into(),
            Operation::Bitcast(ty) => format!("bitcast<{}>", self.linker.spell(ty)),
            Operation::Builtin(builtin) if builtin.name == "abs" && is_signed && !call.is_constant => {
                self.linker.signed_abs(call.ty.width().unwrap_or(1))
            }
            Operation::Builtin(builtin) => builtin.name.into(),
            Operation::Foreign(name, template) if template.is_empty() => name.to_string(),
            Operation::Foreign(name, template) => {
                format!("{name}<{}>", commas(template.len(), &mut |k| self.linker.spell(&template[k])))
            }
            Operation::Call(function) => self.linker.function(*function),
            Operation::Join(function) => self.linker.join(*function),
            Operation::Access(access) => self.linker.accessor(access),
            _ => unreachable!("other operations are not calls"),
        }
    }

    /// A mask, and for a signed type the sign's extension.
    fn wrap(&mut self, ty: &Type, value: ExpressionId) {
        let Some((scalar, _)) = ty.components() else { return self.expression(value) };
        let widened = ty.wgsl();
        let sign = 1 << (8 * scalar.size() - 1);
        self.text(if scalar.is_signed() { "(((" } else { "(" });
        self.operand(value, BinaryOperator::And, true);
        put!(self.code.text, " & {widened}({}))", 2 * sign - 1);
        if scalar.is_signed() {
            put!(self.code.text, " ^ {widened}({sign})) - {sign})");
        }
    }
}
