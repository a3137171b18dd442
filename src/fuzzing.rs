//! Takes any text as far through the compiler as it will go. An error is a fine answer, and a panic is a bug.

use crate::{
    Buffer, Call, Command, Info, Kernel, Optimize, Result, Shape, Type, codegen,
    kernel::{Definition, Instance, Role},
    plan, repeat,
    resource::{Life, Owner},
    task::Script,
    testing::{DEFAULT_LIMITS, PaperDevice},
};

/// Does what `Runtime::kernel` does with a source, then calls the kernel and compiles graphs of those calls.
pub fn compile(source: &str) -> Result {
    let device = PaperDevice::new(DEFAULT_LIMITS, Info { subgroups: true, f16: true, ..Info::default() });
    let definition = Definition::parse(source, None, source.contains("@compute"))?;
    definition.structs();
    let instance = definition.instance(&vec![Some(&Type::U32); definition.parameters.len()], &[])?;
    let trial = plan::plan(&Script::trial(instance.clone()), device.target(), Optimize::Off)?;
    trial.programs.iter().for_each(|program| drop(codegen::generate(program, device.target())));

    let commands = calls(&device.adopt(definition), &instance)?;
    device.try_compile(commands.clone(), Optimize::Off)?;
    device.try_compile(vec![repeat(3, Command::list(commands)?)?], Optimize::On).map(drop)
}

/// One call, and if the types allow it another with the buffers reversed, which reads what the first wrote.
fn calls(kernel: &Kernel, instance: &Instance) -> Result<Vec<Command>> {
    let parameters = || instance.parameters.iter().zip(&instance.uses);
    let index = parameters().find(|(parameter, _)| parameter.role == Role::Index);
    let rank = index.and_then(|(_, usage)| usage.ty.components()).map_or(1, |(_, width)| width);
    let cube = |side: u32| -> Shape {
        match rank {
            2 => [side; 2].into(),
            3 => [side; 3].into(),
            _ => side.into(),
        }
    };

    let mut call = Call::new().range(cube(64));
    if instance.cooperates && instance.fixed_group.is_none() {
        call = call.group_size(cube(4));
    }
    let owner = Owner(Some(kernel.home.clone()));
    let mut arrays = Vec::new();
    for (parameter, usage) in parameters() {
        if parameter.role == Role::Local {
            call = call.local(&parameter.name, cube(4));
        } else if parameter.role.is_argument() {
            let is_array = parameter.role == Role::Buffer;
            let ty = if is_array && !parameter.indexed { Type::U32 } else { usage.ty.clone() };
            let shape = if is_array { cube(64) } else { Shape::from(if parameter.indexed { 8 } else { 1 }) };
            let buffer = Buffer::allocate(&owner, ty, shape, Life::Lasting, None)?;
            call = call.arg(&parameter.name, &buffer);
            if is_array {
                arrays.push((&parameter.name, buffer));
            }
        }
    }
    let swaps = arrays.iter().zip(arrays.iter().rev());
    let reversed = swaps.fold(call.clone(), |call, ((name, _), (_, buffer))| call.arg(*name, buffer));
    Ok([kernel.call(call)?].into_iter().chain(kernel.call(reversed)).collect())
}

/// The folder has what the fuzzer found, and sources of the kinds that it looks for.
#[test]
fn hostile_sources_do_not_panic() {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/found")).unwrap();
    let files = entries.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = files.filter(|path| !path.ends_with(".gitattributes")).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let source = std::fs::read_to_string(&path).unwrap();
        assert!(std::panic::catch_unwind(|| compile(&source)).is_ok(), "{}", path.display());
    }
}
