//! Buffers and element types.

use std::rc::Rc;

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{
    convert::{element_type, promise},
    handles::{Handle, get, register},
    wire::Wire,
};
use crate::{
    Buffer, Code, Result, Runtime, Shape, Type, Value,
    device::{HostArray, interop::js},
};

#[wasm_bindgen]
extern "C" {
    /// `js/host-array.ts` implements it.
    #[derive(Clone)]
    pub type HostCopy;
    #[wasm_bindgen(method, catch, js_name = bytes)]
    fn js_bytes(this: &HostCopy) -> std::result::Result<Uint8Array, JsValue>;
    #[wasm_bindgen(method, catch, js_name = replace)]
    fn js_replace(this: &HostCopy, bytes: &Uint8Array) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = detach)]
    fn js_detach(this: &HostCopy) -> std::result::Result<(), JsValue>;
}

fn unusable(thrown: JsValue) -> crate::Error {
    js::caught(Code::Argument, "a buffer's array cannot be used", thrown)
}

impl HostArray for HostCopy {
    fn bytes(&self) -> Result<Uint8Array> {
        self.js_bytes().map_err(unusable)
    }

    fn replace(&self, bytes: &Uint8Array) -> Result {
        self.js_replace(bytes).map_err(unusable)
    }

    fn detach(&self) {
        let _ = self.js_detach();
    }
}

fn shapes(numbers: &[f64]) -> [Option<Shape>; 2] {
    let mut wire = Wire::plain(numbers);
    [wire.shape(), wire.shape()]
}

/// A handle, the offset in bytes, and the extents.
fn describe(buffer: Buffer) -> Vec<f64> {
    let mut numbers = vec![0.0, buffer.byte_offset().into()];
    numbers.extend(buffer.shape().extents().iter().map(|extent| f64::from(*extent)));
    numbers[0] = register(buffer);
    numbers
}

#[wasm_bindgen]
pub fn parse_type(name: &str) -> Result<JsValue> {
    Ok(element_type(name.parse()?))
}

#[wasm_bindgen]
pub fn pack(ty: Handle, list: &[f64]) -> Result<Vec<u8>> {
    let Value::List(values) = Wire::plain(list).value() else { return Ok(Vec::new()) };
    get::<Type>(ty)?.pack(&values)
}

/// As JSON, for js/plain-data.ts.
#[wasm_bindgen]
pub fn layout(ty: Handle) -> Result<String> {
    get::<Type>(ty)?.host_layout()
}

/// With `bytes` for its contents, or with the `host` array for its memory.
#[wasm_bindgen]
pub fn buffer(
    runtime: Handle,
    ty: Handle,
    shape: &[f64],
    label: Option<String>,
    bytes: Option<Uint8Array>,
    host: Option<HostCopy>,
) -> Result<Vec<f64>> {
    let runtime = get::<Runtime>(runtime)?;
    let buffer =
        runtime.labelled_buffer(Type::clone(&*get(ty)?), shapes(shape)[0].unwrap_or(0.into()), label.as_deref())?;
    bytes.map_or(Ok(()), |bytes| runtime.initialize(&buffer, &bytes))?;
    host.map_or(Ok(()), |host| buffer.set_host_memory(Rc::new(host)))?;
    Ok(describe(buffer))
}

#[wasm_bindgen]
pub fn wrap_buffer(runtime: Handle, buffer: &JsValue, ty: Handle, shape: &[f64], offset: u32) -> Result<Vec<f64>> {
    get::<Runtime>(runtime)?.wrap_webgpu_buffer(buffer, Type::clone(&*get(ty)?), shapes(shape)[0], offset).map(describe)
}

#[wasm_bindgen]
pub fn temp(graph: Handle, ty: Handle, shape: &[f64], label: Option<String>) -> Result<Vec<f64>> {
    let shape = shapes(shape)[0].unwrap_or(0.into());
    get::<crate::Graph>(graph)?.labelled_temp(Type::clone(&*get(ty)?), shape, label.as_deref()).map(describe)
}

#[wasm_bindgen]
pub fn slice(buffer: Handle, start: u32, end: u32, count: Option<Handle>) -> Result<Vec<f64>> {
    let buffer = get::<Buffer>(buffer)?;
    count.map_or_else(|| buffer.slice(start, end), |count| buffer.slice_until(start, &*get(count)?)).map(describe)
}

#[wasm_bindgen]
pub fn region(buffer: Handle, origin_and_size: &[f64]) -> Result<Vec<f64>> {
    let [origin, size] = shapes(origin_and_size).map(|shape| shape.unwrap_or(0.into()));
    get::<Buffer>(buffer)?.region(origin, size).map(describe)
}

#[wasm_bindgen]
pub fn view(buffer: Handle, ty: Handle, shape: &[f64]) -> Result<Vec<f64>> {
    get::<Buffer>(buffer)?.view(Type::clone(&*get(ty)?), shapes(shape)[0]).map(describe)
}

#[wasm_bindgen]
pub fn read(buffer: Handle) -> Result<Promise> {
    let bytes = get::<Buffer>(buffer)?.start_read()?;
    Ok(promise(Box::pin(async { Ok(bytes.await?.into()) })))
}

#[wasm_bindgen]
pub fn write(buffer: Handle, bytes: &Uint8Array) -> Result {
    get::<Buffer>(buffer)?.write_bytes(bytes)
}

#[wasm_bindgen]
pub fn write_image(buffer: Handle, image: &JsValue) -> Result {
    get::<Buffer>(buffer)?.write_image(image)
}

/// `wrap` makes the array that the caller gets.
#[wasm_bindgen]
pub fn map(buffer: Handle, wrap: js_sys::Function) -> Result<Promise> {
    let array = get::<Buffer>(buffer)?.map_as(move |bytes| {
        wrap.call1(&JsValue::NULL, &bytes).map(JsCast::unchecked_into::<HostCopy>).map_err(unusable)
    });
    Ok(promise(Box::pin(async { Ok(array.await?.into()) })))
}

#[wasm_bindgen]
pub fn gpu_buffer(buffer: Handle) -> Result<JsValue> {
    get::<Buffer>(buffer)?.gpu_buffer()
}
