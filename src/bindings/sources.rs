//! Kernels, plain shaders and modules.

use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;

use super::{
    convert::{array, element_type, promise},
    handles::{Handle, get, register},
};
use crate::{
    Kernel, Module, ParameterInfo, Result, Runtime, SourceOptions, Type,
    device::interop::js::object,
    kernel::{Definition, Unit},
    resource::Owner,
};

fn options(name: Option<String>, imports: &[Handle]) -> Result<SourceOptions> {
    let mut options = SourceOptions { name, imports: Vec::new() };
    for handle in imports {
        options = options.import(&*get(*handle)?);
    }
    Ok(options)
}

fn types(types: Vec<Type>) -> JsValue {
    array(&mut types.into_iter().map(element_type))
}

fn parameter(ParameterInfo { name, kind, ty }: ParameterInfo) -> JsValue {
    object(&[("name", name.into()), ("kind", kind.name().into()), ("type", ty.into())])
}

/// `handle` is undefined if there is no device.
fn kernel_facts(definition: &Definition, handle: JsValue) -> JsValue {
    let parameters = array(&mut definition.describe().into_iter().map(parameter));
    object(&[("name", definition.name().into()), ("parameters", parameters), ("handle", handle)])
}

fn registered(kernel: Kernel) -> JsValue {
    kernel_facts(&kernel.definition.clone(), register(kernel).into())
}

fn module_facts(kernels: JsValue, module: Module) -> JsValue {
    object(&[
        ("name", module.name().into()),
        ("kernels", kernels),
        ("types", types(module.types())),
        ("handle", register(module).into()),
    ])
}

#[wasm_bindgen]
pub fn compile(
    runtime: Handle,
    source: &str,
    name: Option<String>,
    imports: &[Handle],
    entry: Option<String>,
    is_shader: bool,
) -> Result<Promise> {
    let kernel = get::<Runtime>(runtime)?.define(source, entry.as_deref(), &options(name, imports)?, is_shader);
    Ok(promise(Box::pin(async {
        let kernel = kernel.await?;
        Ok(object(&[("types", types(kernel.types())), ("kernel", registered(kernel))]))
    })))
}

#[wasm_bindgen]
pub fn compile_module(runtime: Handle, source: &str, name: Option<String>, imports: &[Handle]) -> Result<Promise> {
    let module = get::<Runtime>(runtime)?.module(source, &options(name, imports)?);
    Ok(promise(Box::pin(async {
        let module = module.await?;
        Ok(module_facts(array(&mut module.kernels().into_iter().map(registered)), module))
    })))
}

/// For the command line, which has no device. `newer_builtins` has spaces between the names.
#[wasm_bindgen]
pub fn check_module(source: &str, name: Option<String>, imports: &[Handle], newer_builtins: &str) -> Result<JsValue> {
    let unit = Unit::parse(options(name, imports)?.file(source, Unit::DEFAULT_FILE, Owner::default())?)?;
    unit.check_offline(&|name| newer_builtins.split(' ').any(|newer| newer == name))?;
    let kernels = array(&mut unit.kernels.iter().map(|kernel| kernel_facts(kernel, JsValue::UNDEFINED)));
    Ok(module_facts(kernels, Module { unit: Rc::new(unit), owner: Owner::default() }))
}
