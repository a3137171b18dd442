//! Rewrites a kernel's source as plain WGSL, with a hole wherever it touches a parameter that is memory.
//!
//! Only what the kernel reaches is lowered. Types are inferred as far as the rewriting needs them; the browser checks
//! the rest.

mod block_copy;
mod call;
mod expression;
mod place;
mod predicate;
mod statement;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod unroll;

use std::cell::RefCell;

use super::{
    Choices, Definition, Function, Hole, Instance, MAX_FUNCTIONS, Parameter, Role, Site, Use,
    evaluate::Evaluator,
    signature::{array_element, gathered_builtins, only_member},
    types::unify,
};
use crate::{
    Result, Scalar, Type, Value,
    error::{bail, ensure},
    util::{Cache, Map, intern, put},
    wgsl::{Id, Kind, Tree, reject},
};
use place::Place;

/// The largest value that is loaded, stored or passed whole.
pub const MAX_VALUE_BYTES: u32 = 16 << 10;
const ANALYSES_KEPT: usize = 64;

/// An expression, and the type of what it names: not yet widened, and with pointers looked through.
#[derive(Clone)]
struct Typed {
    text: String,
    ty: Option<Type>,
}

#[derive(Clone)]
enum Binding {
    Value(Option<Type>),
    Place(Place),
}

/// A helper for certain buffers and types.
#[derive(PartialEq)]
struct Specialization {
    function: Id,
    memory: Vec<Option<usize>>,
    types: Vec<Type>,
}

struct Lowering<'a> {
    tree: &'a Tree,
    evaluator: Evaluator<'a>,
    constants: &'a [(Id, Value)],
    parameters: &'a [Parameter],
    uses: Vec<Use>,
    bindings: Map<Id, Binding>,
    sites: Vec<Site>,
    functions: Vec<Function>,
    specializations: Vec<(Specialization, usize, Option<Type>)>,
    /// The functions being lowered, each with its result type.
    stack: Vec<(Id, Option<Type>)>,
    globals: String,
    /// Makes the private variables fresh.
    resets: String,
    types: Vec<Type>,
    workgroup_variables: Vec<(String, Type)>,
    cooperates: bool,
    has_guarded_barrier: bool,
    uses_subgroups: bool,
    /// How many blocks are open, plus one for each `return` met.
    guards: u32,
    /// While branches become a flag: where the innermost such `if` starts, or zero.
    predicating: Option<usize>,
}

pub fn lower(definition: &Definition, choices: Choices) -> Result<Instance> {
    let (tree, entry) = (&*definition.tree, definition.entry);
    let mut lowering = Lowering {
        tree,
        evaluator: Evaluator::new(tree, &choices),
        constants: &choices.constants,
        parameters: &definition.parameters,
        uses: Vec::new(),
        bindings: Map::default(),
        sites: Vec::new(),
        functions: Vec::new(),
        specializations: Vec::new(),
        stack: Vec::new(),
        globals: String::new(),
        resets: String::new(),
        types: Vec::new(),
        workgroup_variables: Vec::new(),
        cooperates: false,
        has_guarded_barrier: false,
        uses_subgroups: false,
        guards: 0,
        predicating: None,
    };
    for position in 0..definition.parameters.len() {
        lowering.parameter(position)?;
    }
    let mut directives = Vec::new();
    for &declaration in &tree.declarations {
        if tree[declaration].kind == Kind::Directive {
            directives.push(tree.text(declaration).to_owned());
        } else if tree[declaration].kind == Kind::Assertion {
            let text = lowering.splice(declaration)?;
            lowering.declare(declaration, &text);
        }
    }
    let mut fixed_group = None;
    if let Some(attribute) = tree.attribute(entry, "workgroup_size") {
        let mut size = |axis| tree.optional(attribute, axis).map_or(Ok(1), |id| lowering.evaluator.size(id));
        fixed_group = Some([size(0)?, size(1)?, size(2)?]);
    }
    let (body, mut predicated) = (lowering.function(entry, true)?.0, None);
    if lowering.can_predicate() {
        lowering.predicating = Some(0);
        predicated = Some(lowering.function(entry, true)?.0);
    }

    let Lowering {
        uses,
        sites,
        functions,
        globals,
        types,
        workgroup_variables,
        cooperates,
        has_guarded_barrier,
        uses_subgroups,
        ..
    } = lowering;
    Ok(Instance {
        tree: definition.tree.clone(),
        entry,
        parameters: definition.parameters.clone(),
        uses,
        sites,
        functions,
        body,
        predicated,
        globals,
        types,
        workgroup_variables,
        directives,
        cooperates,
        has_guarded_barrier,
        uses_subgroups,
        fixed_group,
        analyses: RefCell::new(Cache::new(ANALYSES_KEPT)),
        choices,
    })
}

fn may_have(parameter: &Parameter, ty: &Type) -> bool {
    match parameter.role {
        Role::Index | Role::Range | Role::GroupSize => {
            matches!(ty.components(), Some((Scalar::U32 | Scalar::I32, ..4)))
        }
        Role::Builtin(name) => {
            let is_vector = name.ends_with("_id") && !name.starts_with("sub") || name == "num_workgroups";
            *ty == Type::of_width(Scalar::U32, if is_vector { 3 } else { 1 })
        }
        Role::Value | Role::Uniform => ty.is_sized() && !ty.has_atomics(),
        Role::Buffer | Role::Local => !ty.contains(Scalar::Bool) && (ty.is_sized() || !parameter.indexed),
        Role::Reduce { operator: None } => ty.is_sized() && !ty.has_atomics() && !ty.contains(Scalar::Bool),
        Role::Reduce { operator: Some(operator) } => {
            ty.components().is_some_and(|(s, _)| s != Scalar::Bool && !(s.is_float() && operator.is_bitwise()))
        }
    }
}

impl Lowering<'_> {
    fn mark(&self, id: Id) -> char {
        Hole::Line(self.tree.source.line_of(self.tree[id].span.start)).char()
    }

    fn declare(&mut self, declaration: Id, text: &str) {
        let mark = self.mark(declaration);
        put!(self.globals, "{mark}{text};\n");
    }

    /// Spells a type, and notes that the module must declare it.
    fn spell(&mut self, ty: &Type) -> String {
        intern(&mut self.types, ty.clone());
        ty.wgsl()
    }

    fn parameter(&mut self, position: usize) -> Result {
        let (tree, parameter) = (self.tree, &self.parameters[position]);
        let mut node = tree.child(parameter.node, 2);
        node = only_member(tree, node).filter(|_| parameter.wrapped).unwrap_or(node);
        node = array_element(tree, node).filter(|_| parameter.indexed).map_or(node, |element| element.0);
        let ty = self.evaluator.resolve(node)?;
        if !may_have(parameter, &ty) {
            reject!(tree, parameter.node, "'{}' cannot have the type {ty}", tree.text(parameter.node));
        }
        if !matches!(parameter.role, Role::Buffer | Role::Local) {
            self.check_whole(&ty, parameter.node)?;
        }
        self.cooperates |= parameter.role == Role::Local;
        self.uses_subgroups |= matches!(parameter.role, Role::Builtin(name) if name.contains("subgroup"));
        self.uses.push(Use {
            ty: ty.clone(),
            reads: false,
            writes: false,
            measured: false,
            plain: true,
            moved_whole: false,
            operator: None,
            identity: None,
        });
        let binding = if parameter.role.is_memory() {
            Binding::Place(self.root(position))
        } else {
            Binding::Value(Some(ty.clone()))
        };
        self.bindings.insert(parameter.node, binding);
        tree.attribute(parameter.node, "reduce").map_or(Ok(()), |attribute| self.reduction(position, attribute, &ty))
    }

    /// Lowers the operator and the identity that a `@reduce` attribute takes from the source.
    fn reduction(&mut self, position: usize, attribute: Id, ty: &Type) -> Result {
        let tree = self.tree;
        if let Some(function) = tree.refers_to(tree.child(attribute, 0), Kind::Function) {
            let operands = [(None, Some(ty.clone())), (None, Some(ty.clone()))];
            let (operator, result) = self.specialize(function, attribute, &operands)?;
            let takes = |this: &mut Self, id: Id| {
                this.evaluator.resolve(tree.child(id, 2)).is_ok_and(|t| t.widened() == ty.widened())
            };
            if result.map(|result| result.widened()) != Some(ty.widened())
                || !tree.list(function, 2).iter().all(|id| takes(self, *id))
            {
                reject!(tree, attribute, "the operator '{}' must take two {ty} and return one", tree.word(function));
            }
            self.uses[position].operator = Some(operator);
        }
        if let Some(identity) = tree.optional(attribute, 1) {
            let value = ty.wrap(&self.expression(identity)?.text);
            let text = format!("() -> {} {{ {}return {value}; }}", self.spell(ty), self.mark(identity));
            self.functions.push(Function { name: "identity".into(), text });
            self.uses[position].identity = Some(self.functions.len() - 1);
        }
        Ok(())
    }

    fn check_whole(&self, ty: &Type, at: Id) -> Result {
        if ty.size() > MAX_VALUE_BYTES || !ty.is_sized() {
            reject!(
                self.tree,
                at,
                "{ty} is too large to move whole (the limit is {MAX_VALUE_BYTES} bytes); index a buffer"
            );
        }
        Ok(())
    }

    /// Lowers a helper once for each set of buffers and types. An operand is a parameter that is memory, or a value.
    fn specialize(
        &mut self,
        function: Id,
        at: Id,
        operands: &[(Option<usize>, Option<Type>)],
    ) -> Result<(usize, Option<Type>)> {
        let tree = self.tree;
        let (name, parameters) = (tree.word(function), tree.list(function, 2));
        if parameters.len() != operands.len() {
            reject!(tree, at, "'{name}' takes {} arguments, not {}", parameters.len(), operands.len());
        }
        if self.stack.iter().any(|frame| frame.0 == function) {
            reject!(tree, at, "'{name}' calls itself, which WGSL does not allow");
        }
        let (mut settled, mut types) = (Map::default(), Vec::new());
        for for_memory in [true, false] {
            for (parameter, (memory, ty)) in parameters.iter().zip(operands) {
                if let Some(ty) = ty.as_ref().filter(|_| memory.is_some() == for_memory) {
                    unify(tree, tree.child(*parameter, 2), ty, &mut settled);
                }
            }
        }
        for parameter in tree.list(function, 1) {
            let Some(ty) = settled.remove(parameter) else {
                reject!(tree, at, "no argument settles '{}' of '{name}'", tree.word(*parameter));
            };
            self.evaluator.types.insert(*parameter, ty.clone());
            types.push(ty);
        }
        let key = Specialization { function, memory: operands.iter().map(|operand| operand.0).collect(), types };
        if let Some((_, lowered, result)) = self.specializations.iter().find(|entry| entry.0 == key) {
            return Ok((*lowered, result.clone()));
        }
        for (&parameter, (memory, given)) in parameters.iter().zip(operands) {
            let ty = self.evaluator.resolve(tree.child(parameter, 2))?;
            let binding = match (memory, given) {
                (Some(memory), Some(given)) if ty == *given || ty == self.uses[*memory].ty.widened().array(0) => {
                    Binding::Place(self.root(*memory))
                }
                (None, _) if ty.is_sized() => Binding::Value(Some(ty)),
                _ => reject!(tree, at, "'{name}' wants {ty} for '{}'", tree.word(parameter)),
            };
            self.bindings.insert(parameter, binding);
        }
        let (lowered, result) = self.function(function, false)?;
        self.specializations.push((key, lowered, result.clone()));
        Ok((lowered, result))
    }

    /// Lowers a function whose parameters are bound.
    fn function(&mut self, function: Id, is_entry: bool) -> Result<(usize, Option<Type>)> {
        let tree = self.tree;
        ensure!(self.functions.len() < MAX_FUNCTIONS, Limit, "a kernel may use {MAX_FUNCTIONS} functions");
        let (mut head, mut gathering) = (format!("({}", self.mark(function)), String::new());
        for &parameter in tree.list(function, 2) {
            if let Some(fields) = gathered_builtins(tree, parameter).filter(|_| is_entry) {
                let ty = self.evaluator.resolve(tree.child(parameter, 2))?;
                put!(gathering, " let {} = {}(", tree.word(parameter), self.spell(&ty));
                for field in fields {
                    put!(head, "kg_field{field}: {}, ", self.expression(tree.child(*field, 2))?.text);
                    put!(gathering, "kg_field{field}, ");
                }
                gathering.push_str(");");
                self.bindings.insert(parameter, Binding::Value(Some(ty)));
            } else if let Some(Binding::Value(_)) = self.bindings.get(&parameter) {
                let ty = self.expression(tree.child(parameter, 2))?.text;
                put!(head, "{}{}: {ty}, ", self.mark(parameter), tree.word(parameter));
            }
        }
        head.truncate(head.trim_end_matches(", ").len());
        let result = tree.optional(function, 3).map(|ty| self.evaluator.resolve(ty)).transpose()?;
        let arrow = result.as_ref().map(|ty| format!(" -> {}", self.spell(ty))).unwrap_or_default();
        self.stack.push((function, result.clone()));
        let body = self.statement(tree.child(function, 4))?;
        self.stack.pop();
        let resets = if is_entry { &self.resets[..] } else { "" };
        let text = format!("{head}){arrow} {{{gathering}{resets}{}", &body[1..]);
        self.functions.push(Function { name: tree.word(function).into(), text });
        Ok((self.functions.len() - 1, result))
    }

    /// Declares a module-scope constant, variable or alias on its first use.
    fn global(&mut self, declaration: Id) -> Result<Typed> {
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
    if !scalar.is_float() || number == 0.0 {
        return Ok(format!("{}({})", ty.wgsl(), number as i64));
    }
    let (bits, sign) = (number.to_bits(), if number < 0.0 { "-" } else { "" });
    let (fraction, exponent) = (bits >> 28 & 0xff_ffff, (bits >> 52 & 0x7ff) as i64 - 1023);
    Ok(format!("{ty}({sign}0x1.{fraction:06x}p{exponent})"))
}
