//! Checks a call of a user's kernel against its signature and the device's limits.

use super::{
    Argument, Call, Launch,
    assembly::{assemble, gather_uniforms},
    launch::{Input, Items},
    transfer,
};
use crate::{
    Buffer, Kernel, Limits, Result, Shape, Type,
    error::{bail, ensure},
    kernel::{Instance, Parameter, Role, Use},
    layout::View,
    task::{Operand, Task},
    util::{commas, sort_unique},
};

pub const MAX_ITEMS: u32 = 1 << 31;
/// The groups of a kernel that looks at its groups and was given no size, by the range's dimensions.
const DEFAULT_GROUPS: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];

pub fn launch(launches: &mut Vec<Launch>, kernel: &Kernel, call: &Call) -> Result {
    let definition = &kernel.definition;
    let limits = &kernel.home.target.limits;
    let parameters = &definition.parameters[..];
    check_names(parameters, call.arguments.iter().map(|(name, _)| &name[..]), "argument", Role::is_argument)?;
    check_names(parameters, call.local.iter().map(|(name, _)| &name[..]), "local memory", |role| role == Role::Local)?;
    let buffer_type = |parameter: &Parameter| call.find(&parameter.name)?.buffer().map(|buffer| buffer.ty());
    let instance = definition.instance(&parameters.iter().map(buffer_type).collect::<Vec<_>>(), &call.constants)?;
    kernel.home.target.check_features(&instance)?;

    let mut inputs = Vec::with_capacity(parameters.len());
    for (position, parameter) in parameters.iter().enumerate() {
        let input = input(&instance, position, call);
        inputs.push(input.map_err(|error| error.within(format_args!("argument '{}'", parameter.name)))?);
    }
    let (items, group) = grid(&instance, call, limits)?;
    let grouped = instance.sees_groups().then(|| group.unwrap_or(DEFAULT_GROUPS[items.shape.rank as usize - 1]));
    let has_uniform_binding = gather_uniforms(launches, &instance, &mut inputs, limits.buffers_per_kernel)?;
    let task = assemble(launches, instance, inputs, items)?;
    task.workgroup = grouped;
    if group.is_none() {
        check_overruns(task)?;
    }
    check_limits(task, has_uniform_binding, limits)
}

fn check_limits(task: &Task, has_uniform_binding: bool, limits: &Limits) -> Result {
    let bytes = task.local_bytes();
    let limit = limits.local_memory_bytes;
    ensure!(bytes <= limit.into(), Limit, "it asks for {bytes} bytes of local memory, and this device has {limit}");
    let limit = limits.buffers_per_kernel as usize;
    // An operand takes two buffers at most, so most calls need no count.
    if 2 * task.operands.len() < limit {
        return Ok(());
    }
    let mut allocations = task.accesses().iter().map(|access| access.view.allocation).collect();
    sort_unique(&mut allocations);
    let count = allocations.len().saturating_sub(has_uniform_binding.into());
    ensure!(
        count <= limit,
        Limit,
        "it uses {count} buffers, and this device's limit is {limit}; slices of one count once"
    );
    Ok(())
}

fn check_names<'a>(
    parameters: &[Parameter],
    mut given: impl Iterator<Item = &'a str>,
    what: &str,
    fits: fn(Role) -> bool,
) -> Result {
    if let Some(name) = given.find(|name| !parameters.iter().any(|p| fits(p.role) && p.name == *name)) {
        let known: Vec<&Parameter> = parameters.iter().filter(|parameter| fits(parameter.role)).collect();
        bail!(
            Argument,
            "there is no {what} '{name}'; it has [{}]",
            commas(known.len(), &mut |k| known[k].name.clone())
        );
    }
    Ok(())
}

fn input(instance: &Instance, position: usize, call: &Call) -> Result<Input> {
    let parameter = &instance.parameters[position];
    let usage = &instance.uses[position];
    let ty = &usage.ty;
    if parameter.role == Role::Local {
        let Some((_, shape)) = call.local.iter().find(|(name, _)| *name == parameter.name) else {
            bail!(Argument, "its size is missing; give it in 'local'");
        };
        return Ok(Input::Local(*shape));
    }
    // A shader's module may declare variables for its other entry points.
    let is_needed = instance.fixed_group.is_none() || usage.reads || usage.writes || usage.measured;
    match (parameter.role, call.find(&parameter.name)) {
        (role, None) if role.is_argument() && is_needed => bail!(Argument, "it is missing"),
        (Role::Value | Role::Uniform, Some(argument)) => Input::value(argument, ty),
        (Role::Reduce { operator }, Some(argument)) => transfer::target(argument, ty, operator, parameter.indexed),
        // To a plain shader's caller, an array of arrays is just its innermost elements.
        (Role::Buffer, Some(Argument::Buffer(buffer)))
            if instance.fixed_group.is_some() && nests(ty, buffer.ty()) && parameter.indexed =>
        {
            Ok(Input::Buffer(buffer.view(ty.clone(), None)?))
        }
        (Role::Buffer, Some(Argument::Buffer(buffer))) if parameter.indexed => Input::elements(buffer, ty),
        (Role::Buffer, Some(Argument::Buffer(buffer))) => as_words(buffer, ty).map(Input::Buffer),
        (Role::Buffer, Some(_)) => bail!(Argument, "a buffer of {ty} is wanted"),
        _ => Ok(Input::None),
    }
}

/// For a shader's variable that is no array. Its struct may mix types, so any buffer of enough whole words will do.
fn as_words(buffer: &Buffer, ty: &Type) -> Result<Buffer> {
    buffer.check_fixed()?;
    let needed = match ty.parts().last() {
        Some((_, array_offset)) if !ty.is_sized() => *array_offset,
        _ => ty.size(),
    };
    let span = buffer.view.span();
    let is_whole_words = buffer.view.is_dense() && (span.start | span.end).is_multiple_of(4);
    let fits = is_whole_words && span.len() >= needed as usize;
    ensure!(fits, Range, "{ty} needs at least {needed} bytes, in whole words with no gaps");
    let scalars_agree = ty.host_scalar().is_none() || ty.host_scalar() == buffer.ty().host_scalar();
    ensure!(scalars_agree, Type, "{ty} is wanted, not {}", buffer.ty());
    buffer.share_padding();
    Ok(buffer.with_view(View::rounded(&buffer.view, Type::U32)))
}

fn nests(outer: &Type, inner: &Type) -> bool {
    matches!(outer, Type::Array(element, _) if element.accepts(inner) || nests(element, inner))
}

fn has_linear_index(instance: &Instance) -> bool {
    let mut parameters = instance.parameters.iter().zip(&instance.uses);
    parameters.any(|(parameter, usage)| parameter.role == Role::Index && matches!(usage.ty, Type::Scalar(_)))
}

/// The items, and the size of their groups if the call states it.
fn grid(instance: &Instance, call: &Call, limits: &Limits) -> Result<(Items, Option<[u32; 3]>)> {
    let mut items = call.range.clone().unwrap_or(1.into());
    let mut group = call.group_size;
    if let Some(size) = instance.fixed_group {
        ensure!(
            call.range.is_some() && group.is_none(),
            Argument,
            "a shader takes 'groups', and has its own group size"
        );
        let extents = [0, 1, 2].map(|axis| items.shape.size[axis].saturating_mul(size[axis]));
        let rank = extents.iter().rposition(|extent| *extent != 1).unwrap_or(0) as u32 + 1;
        items.shape = Shape { size: extents, rank };
        group = Some(Shape { size, rank });
    }
    if call.range_may_flatten && has_linear_index(instance) {
        items.shape = items.shape.count().into();
    }
    let range = items.shape;
    ensure!(range.count() <= MAX_ITEMS, Limit, "a range of {range} has more than {MAX_ITEMS} items");
    let parameters = instance.parameters.iter().zip(&instance.uses);
    for (Parameter { name, .. }, Use { ty, .. }) in parameters.filter(|(parameter, _)| parameter.role == Role::Index) {
        ensure!(call.range.is_some(), Argument, "it has @index {name}, so it needs a 'range'");
        let width = ty.components().map_or(0, |(_, width)| width);
        ensure!(
            width == range.rank,
            Range,
            "@index {name} is {ty}, and the range {range} has {} dimensions",
            range.rank
        );
    }
    let Some(group) = group else {
        ensure!(
            !instance.cooperates,
            Argument,
            "it has barriers, local memory or subgroup calls, so it needs a 'groupSize'"
        );
        return Ok((items, None));
    };
    ensure!(items.end.is_none(), Range, "a range that ends at a count on the GPU takes no group size");
    ensure!(group.rank == range.rank && group.count() > 0, Range, "groupSize {group} does not suit the range {range}");
    let limit = limits.group_size;
    ensure!(group.count() <= limit, Limit, "groupSize {group} is past this device's limit of {limit} items");
    let divides = (0..3).all(|axis| range.size[axis].is_multiple_of(group.size[axis]));
    ensure!(divides, Range, "the range {range} must be a multiple of groupSize {group}");
    Ok((items, Some(group.size)))
}

fn check_overruns(task: &Task) -> Result {
    for (position, operand) in task.operands.iter().enumerate() {
        if let Operand::View(view, _) = operand
            && task.analysis.touches[position].overruns
        {
            let name = &task.instance.parameters[position].name;
            bail!(Range, "the range {} runs past argument '{name}', whose shape is {}", task.range, view.shape);
        }
    }
    Ok(())
}

impl crate::resource::Target {
    pub(crate) fn check_features(&self, instance: &Instance) -> Result {
        let halves = instance.enables("f16") || instance.uses.iter().any(|usage| usage.ty.contains(crate::Scalar::F16));
        ensure!(self.info.f16 || !halves, Feature, "it uses f16 (shader-f16), which this device lacks");
        let subgroups = instance.enables("subgroups") || instance.uses_subgroups;
        ensure!(self.info.subgroups || !subgroups, Feature, "it uses subgroups, which this device lacks");
        Ok(())
    }
}
