//! Checks a call of a user's kernel against its signature and the device's limits.

use super::{
    Argument, Call, Launch,
    assembly::{assemble, gather_uniforms},
    grid::Grid,
    launch::Input,
    textures, transfer,
};
use crate::{
    Buffer, Kernel, Limits, Result, Type,
    error::{bail, ensure},
    kernel::{Instance, Parameter, Role},
    layout::View,
    task::{Operand, Task},
    util::{commas, sort_unique},
};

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
    textures::check_overlaps(&instance, &inputs)?;
    textures::allow_filtering(&instance, &mut inputs, &kernel.home.target);
    let mut grid = Grid::of(&instance, call, limits)?;
    grid.protect_count(launches, &instance, &inputs)?;
    let workgroup = grid.workgroup(&instance);
    let has_uniform_binding = gather_uniforms(launches, &instance, &mut inputs, limits.buffers_per_kernel)?;
    let task = assemble(launches, instance, inputs, grid.items)?;
    task.workgroup = workgroup;
    task.counted_groups = grid.counted_groups;
    if grid.group_size.is_none() {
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
    let of_buffers = task.accesses().into_iter().filter(|access| !task.is_to_texture(access));
    let mut allocations = of_buffers.map(|access| access.view.allocation).collect();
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
        (Role::Texture(ty), Some(argument)) => {
            textures::input(argument, ty, usage.reads || usage.writes || instance.has_probes())
        }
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
