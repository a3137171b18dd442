//! The entry point: its parameters, the functions of its reductions, and what the source says about the whole.

use super::{
    function::Passed,
    lowering::{Binding, Choices, Lowering, Operand},
    signature::{Signature, gathered_builtins},
};
use crate::{
    Result, Scalar, Type,
    ir::{
        self, Block, Constructor, Function, FunctionId, Kernel, Operation, Parameter, Reduction, Role, StatementKind,
        Storage, ValueType, VariableId, are_alike,
    },
    syntax::{Kind, NodeId, Tree, reject},
};

/// Language features that lowering does away with, so that a browser need not have them.
const OWN_FEATURES: [&str; 3] = ["linear_indexing", "pointer_composite_access", "swizzle_assignment"];

pub struct Lowered {
    pub kernel: Kernel,
    /// A plain shader's `@workgroup_size`.
    pub workgroup_size: Option<[u32; 3]>,
    /// What the source enables, and the language features that it requires of the browser.
    pub extensions: Vec<String>,
    pub features: Vec<String>,
    /// Some filter lets subgroup functions be called where control flow is not uniform.
    pub allows_divergence: bool,
}

pub fn lower(tree: &Tree, signature: &Signature, choices: &Choices) -> Result<Lowered> {
    let mut lowering = Lowering::new(tree, Some(signature), choices);
    for position in 0..signature.nodes.len() {
        lowering.parameter(position, signature.nodes[position])?;
    }
    for assertion in tree.globals(Kind::Assertion) {
        let condition = lowering.value(tree.child(assertion, 0))?;
        lowering.kernel.assertions.push(condition);
    }
    let workgroup_size =
        tree.attribute(signature.entry, "workgroup_size").map(|id| lowering.workgroup_size(id)).transpose()?;
    lowering.entry(signature.entry)?;
    ir::validate(&lowering.kernel)?;

    let listed = |directive: &'static str| {
        let directives = tree.globals(Kind::Directive).filter(move |id| tree.word(*id) == directive);
        directives.flat_map(|id| &tree[id].children).map(|name| tree.word(*name).to_owned())
    };
    // No other rule applies to a compute shader. A filter that reaches further than it says only accepts more.
    let relaxes = |filter: &NodeId| {
        tree.text(tree.child(*filter, 0)) != "error" && tree.text(tree.child(*filter, 1)) == "subgroup_uniformity"
    };
    Ok(Lowered {
        kernel: lowering.kernel,
        workgroup_size,
        extensions: listed("enable").collect(),
        features: listed("requires").filter(|feature| !OWN_FEATURES.contains(&&feature[..])).collect(),
        allows_divergence: tree.diagnostic_filters.iter().any(relaxes),
    })
}

fn may_have(parameter: &Parameter, ty: &Type) -> bool {
    match parameter.role {
        Role::Index | Role::Range | Role::GroupSize => {
            matches!(ty.components(), Some((Scalar::U32 | Scalar::I32, ..4)))
        }
        Role::Builtin(name) => {
            let is_vector = (name.ends_with("_id") && !name.starts_with("sub")) || name == "num_workgroups";
            *ty == Type::of_width(Scalar::U32, if is_vector { 3 } else { 1 })
        }
        Role::Texture(_) => true,
        Role::Value | Role::Uniform => ty.is_sized() && !ty.has_atomics(),
        Role::Buffer | Role::Local => !ty.contains(Scalar::Bool) && (ty.is_sized() || !parameter.indexed),
        Role::Reduce { operator: None } => ty.is_sized() && !ty.has_atomics() && !ty.contains(Scalar::Bool),
        Role::Reduce { operator: Some(operator) } => ty
            .components()
            .is_some_and(|(scalar, _)| scalar != Scalar::Bool && !(scalar.is_float() && operator.is_bitwise())),
    }
}

/// The elements of an array, which may stand alone in a struct.
fn element_type(stated: &Type) -> Option<Type> {
    let array = if let Type::Struct(wrapper) = stated { &wrapper.members[0].ty } else { stated };
    array.element().map(|(element, _)| element)
}

impl Lowering<'_> {
    fn parameter(&mut self, position: usize, node: NodeId) -> Result {
        let tree = self.tree;
        let parameters = self.kernel.parameters.clone();
        let parameter = &parameters[position];
        let stated = match parameter.role {
            // Its role has its type.
            Role::Texture(_) => Type::U32,
            _ => self.resolve(tree.stated_type(node))?,
        };
        let ty = element_type(&stated).filter(|_| parameter.indexed).unwrap_or_else(|| stated.clone());
        if !may_have(parameter, &ty) {
            reject!(tree, node, "'{:.100}' cannot have the type {ty}", tree.text(node));
        }
        match parameter.role {
            Role::Buffer | Role::Local => {}
            Role::Uniform => self.check_whole(&ty, node)?,
            _ => self.check_constructible(&ty, node)?,
        }
        self.stated_types.push(stated);
        self.kernel.parameter_types.push(ty.clone());
        if parameter.role.is_memory() {
            self.bindings.insert(node, Binding::Memory(Operand::Place(self.root(position))));
        }
        if let Some(attribute) = tree.attribute(node, "reduce") {
            let operator = self.reduction_operator(attribute, &ty)?;
            let identity = tree.optional(attribute, 1).map(|identity| self.identity(identity, ty)).transpose()?;
            self.kernel.reductions.push(Reduction { parameter: position, operator, identity });
        }
        Ok(())
    }

    /// The function that a `@reduce` attribute names, unless that is a built-in operator.
    fn reduction_operator(&mut self, attribute: NodeId, ty: &Type) -> Result<Option<FunctionId>> {
        let tree = self.tree;
        let Some(function) = tree.refers_to(tree.child(attribute, 0), Kind::Function) else { return Ok(None) };
        let operands = [(); 2].map(|()| Passed::Value(ValueType::Concrete(ty.clone())));
        let operator = self.specialize(function, &operands, attribute)?;
        let lowered = &self.kernel[operator];
        let mut types = lowered.parameters.iter().map(|parameter| &self.kernel[*parameter].ty).chain([&lowered.result]);
        if !types.all(|found| found.value().is_some_and(|found| are_alike(found, ty))) {
            reject!(tree, attribute, "the operator '{}' must take two {ty} and return one", tree.word(function));
        }
        Ok(Some(operator))
    }

    fn identity(&mut self, id: NodeId, ty: Type) -> Result<FunctionId> {
        let span = self.tree[id].span;
        let value = self.value(id)?;
        let body = vec![StatementKind::Return(Some(self.kernel.wrapped(value, &ty)?)).at(span)];
        self.add_function(Function {
            name: "identity".into(),
            parameters: Vec::new(),
            result: ValueType::Concrete(ty),
            body,
            span,
        })
    }

    fn workgroup_size(&mut self, attribute: NodeId) -> Result<[u32; 3]> {
        let mut size = |axis| self.tree.optional(attribute, axis).map_or(Ok(1), |id| self.size(id));
        Ok([size(0)?, size(1)?, size(2)?])
    }

    fn entry(&mut self, function: NodeId) -> Result {
        let tree = self.tree;
        self.open_function(function)?;
        let mut parameters = Vec::new();
        let mut start = Block::new();
        for &declared in tree.parameters(function) {
            if let Some(fields) = gathered_builtins(tree, declared) {
                parameters.extend(self.gather(declared, fields, &mut start)?);
            } else if !self.bindings.contains_key(&declared) {
                let ty = self.value_type(tree.stated_type(declared))?;
                parameters.push(self.declare(declared, Storage::Value, ty, true));
            }
        }
        let entry = self.close_function(function, parameters, start)?;
        let mut body = Block::new();
        for (variable, value) in std::mem::take(&mut self.resets) {
            let target = self.kernel.variable(variable, self.kernel[value].span)?;
            body.push(self.kernel.assign(target, None, value));
        }
        self.kernel.functions[entry].body.splice(..0, body);
        Ok(())
    }

    /// Takes each field of a struct of built-ins as a parameter, and declares the struct at the start.
    fn gather(&mut self, declared: NodeId, fields: &[NodeId], start: &mut Block) -> Result<Vec<VariableId>> {
        let span = self.tree[declared].span;
        let mut parameters = Vec::new();
        for field in fields {
            let ty = self.value_type(self.tree.stated_type(*field))?;
            parameters.push(self.kernel.temporary(self.tree.word(*field), Storage::Value, ty));
        }
        let ty = self.resolve(self.tree.stated_type(declared))?;
        let members =
            parameters.iter().map(|parameter| self.kernel.variable(*parameter, span)).collect::<Result<_>>()?;
        let value = self.add(Operation::Construct(Constructor::Of(ty.clone())), members, declared)?;
        let variable = self.declare(declared, Storage::Value, ValueType::Concrete(ty), false);
        start.push(StatementKind::Declare { variable, value }.at(span));
        Ok(parameters)
    }
}
