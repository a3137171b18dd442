//! A mapped buffer for uploads. wgpu would copy the bytes through wasm memory, and panic where the browser has no room
//! for a mapping.

use js_sys::{Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::{JsCast, JsValue};

use super::{RawDevice, js::gpu_call, raw_device::raw_buffer};
use crate::Result;

const MAP_WRITE_AND_COPY_SRC: u32 = 2 | 4;
const MAP_MODE_WRITE: u32 = 2;

/// It is mapped whenever anyone has it.
pub struct UploadChunk(JsValue);

impl Drop for UploadChunk {
    fn drop(&mut self) {
        let _ = gpu_call(&self.0, "destroy", &[]);
    }
}

impl UploadChunk {
    pub fn new(raw: &RawDevice, bytes: u32) -> Result<Self> {
        let descriptor =
            [("size", bytes.into()), ("usage", MAP_WRITE_AND_COPY_SRC.into()), ("mappedAtCreation", true.into())];
        raw.create("createBuffer", &descriptor).map(Self)
    }

    pub fn contents(&self) -> Result<Uint8Array> {
        Ok(Uint8Array::new(&gpu_call(&self.0, "getMappedRange", &[])?))
    }

    /// Submits a copy of its first `size` bytes. The future gives the chunk back once it is mapped again.
    pub fn send(
        self,
        raw: &RawDevice,
        target: &wgpu::Buffer,
        offset: u32,
        size: u32,
    ) -> Result<impl Future<Output = Option<Self>> + use<>> {
        gpu_call(&self.0, "unmap", &[])?;
        let copy = [self.0.clone(), 0.into(), raw_buffer(target), offset.into(), size.into()];
        raw.submit_copy("copyBufferToBuffer", &copy)?;
        let mapping: Promise = gpu_call(&self.0, "mapAsync", &[MAP_MODE_WRITE.into()])?.unchecked_into();
        let mapping = JsFuture::from(mapping);
        Ok(async { mapping.await.ok().map(|_| self) })
    }
}
