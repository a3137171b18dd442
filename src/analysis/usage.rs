//! What a kernel does with each parameter, and what it asks of a device.

use super::{index_form::gather_indices, loops::first_return};
use crate::{
    Result, Scalar, Type,
    error::ensure,
    ir::{
        Access, Action, AddressSpace, Effect, Expression, ExpressionId, FunctionId, Kernel, Operation, Role,
        TextureCall,
    },
    util::{Map, Set, intern},
};

const MAX_ACCESSES: usize = 4096;

/// A parameter's type, and what the body does with it.
#[derive(Clone)]
pub struct Use {
    /// For an indexed parameter, that of its elements.
    pub ty: Type,
    pub reads: bool,
    pub writes: bool,
    /// Asked for its length or shape.
    pub measured: bool,
    /// Only plain loads and stores reach it.
    pub plain: bool,
    /// For a sampler, the parameters that it samples.
    pub sampled: Vec<usize>,
    /// A reduction's own operator and identity.
    pub operator: Option<FunctionId>,
    pub identity: Option<FunctionId>,
}

pub struct Usage {
    /// One for each parameter.
    pub uses: Vec<Use>,
    /// Has barriers, workgroup memory or subgroup operations, and so needs whole workgroups.
    pub cooperates: bool,
    /// Has a barrier that only uniform conditions may lead to.
    pub has_guarded_barrier: bool,
    pub uses_subgroups: bool,
    /// The bytes of its `var<private>` declarations.
    pub private_bytes: u32,
    /// The workgroup memory that it needs, beside that of its `@local` parameters.
    pub workgroup_bytes: u64,
    /// The scalars of which it takes an atomic minimum or maximum in a parameter.
    pub ordered_scalars: Vec<Scalar>,
    pub(super) gather_indices: Map<ExpressionId, u32>,
}

/// A function that we do not know is taken by its name.
fn effect(expression: &Expression) -> Effect {
    match &expression.operation {
        Operation::Builtin(builtin) => builtin.effect,
        Operation::Access(access) if access.action == Action::UniformLoad => Effect::Barrier,
        Operation::Foreign(name, _) if name.starts_with("subgroup") || name.starts_with("quad") => Effect::Subgroup,
        Operation::Foreign(name, _) if name.ends_with("Barrier") => Effect::Barrier,
        _ => Effect::Pure,
    }
}

fn is_collective(expression: &Expression) -> bool {
    matches!(effect(expression), Effect::Barrier | Effect::Subgroup)
}

/// Only what stands in the entry's own block, before any `return`, is sure to be reached by all items.
fn has_guarded_barrier(kernel: &Kernel) -> bool {
    let in_helper =
        kernel.functions.iter().rev().skip(1).any(|helper| kernel.any_expression(&helper.body, &is_collective));
    let body = &kernel[kernel.entry()].body;
    let nested =
        body.iter().flat_map(|statement| statement.blocks()).any(|block| kernel.any_expression(block, &is_collective));
    let may_return = |statement| first_return(std::slice::from_ref(statement)).is_some();
    let after_return =
        body.iter().position(may_return).is_some_and(|first| kernel.any_expression(&body[first..], &is_collective));
    in_helper || nested || after_return
}

impl Usage {
    /// The kernel's block copies must have been expanded.
    pub fn of(kernel: &Kernel) -> Result<Self> {
        let unused = |ty: &Type| Use {
            ty: ty.clone(),
            reads: false,
            writes: false,
            measured: false,
            plain: true,
            sampled: Vec::new(),
            operator: None,
            identity: None,
        };
        let roles = || kernel.parameters.iter().map(|parameter| parameter.role);
        let in_workgroup = || kernel.globals_in(AddressSpace::Workgroup);
        let private = kernel.globals_in(AddressSpace::Private).map(|(_, ty)| ty.register_size());
        let mut usage = Self {
            uses: kernel.parameter_types.iter().map(unused).collect(),
            cooperates: roles().any(|role| role == Role::Local) || in_workgroup().next().is_some(),
            has_guarded_barrier: has_guarded_barrier(kernel),
            uses_subgroups: roles().any(|role| matches!(role, Role::Builtin(name) if name.contains("subgroup"))),
            private_bytes: private.fold(0, u32::saturating_add),
            workgroup_bytes: in_workgroup().map(|(_, ty)| padded_bytes(ty)).sum(),
            ordered_scalars: Vec::new(),
            gather_indices: gather_indices(kernel),
        };
        for reduction in &kernel.reductions {
            usage.uses[reduction.parameter].operator = reduction.operator;
            usage.uses[reduction.parameter].identity = reduction.identity;
        }
        let mut accesses = Set::<&Access>::default();
        for function in kernel.functions.iter() {
            kernel.each_expression(&function.body, &mut |expression| {
                usage.cooperates |= is_collective(expression);
                usage.uses_subgroups |= effect(expression) == Effect::Subgroup;
                if let Operation::Texture(call) = &expression.operation {
                    usage.add_texture_call(call);
                }
                expression
                    .access()
                    .into_iter()
                    .filter(|access| accesses.insert(access))
                    .for_each(|access| usage.add(access));
            });
        }
        ensure!(
            accesses.len() <= MAX_ACCESSES,
            Limit,
            "a kernel may touch {MAX_ACCESSES} different parts of its buffers"
        );
        Ok(usage)
    }

    /// WebGPU keeps bindings apart by their types, so even a call that only measures counts as a read or a write.
    fn add_texture_call(&mut self, call: &TextureCall) {
        let used = &mut self.uses[call.texture];
        used.writes = call.ty.is_writable();
        used.reads |= !used.writes || !(call.stores() || call.measures());
        used.plain = false;
        if let Some(sampler) = call.sampler {
            self.uses[sampler].reads = true;
            intern(&mut self.uses[sampler].sampled, call.texture);
        }
    }

    fn add(&mut self, access: &Access) {
        let used = &mut self.uses[access.parameter];
        used.measured |= access.action.measures();
        used.reads |= access.action.reads();
        used.writes |= access.action.writes();
        used.plain &= matches!(access.action, Action::Load | Action::Store | Action::Length | Action::Shape);
        match (access.action, &access.ty) {
            // The value goes through a variable of its own.
            (Action::UniformLoad, ty) => self.workgroup_bytes += padded_bytes(ty),
            (Action::Atomic("Min" | "Max"), Type::Atomic(scalar)) => self.ordered_scalars.push(*scalar),
            _ => {}
        }
    }
}

/// As WebGPU counts a workgroup variable.
fn padded_bytes(ty: &Type) -> u64 {
    u64::from(ty.register_size()).next_multiple_of(16)
}
