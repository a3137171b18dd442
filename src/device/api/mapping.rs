//! Arrays of the caller's that stand for a buffer: a mapping until the next GPU use, and host memory for good.

use std::rc::Rc;

use js_sys::Uint8Array;

use super::runtime::Runtime;
use crate::{
    Buffer, Result, Shape, Type,
    device::memory::{Backing, HostArray, HostMemory},
    error::ensure,
    resource::Usage,
};

impl Runtime {
    /// A buffer whose memory is the caller's own array of bytes. The array is the caller's whenever no submitted work
    /// uses it, and is current when that work is done.
    pub fn host_buffer(&self, ty: impl Into<Type>, shape: impl Into<Shape>, bytes: &Uint8Array) -> Result<Buffer> {
        let buffer = self.buffer(ty, shape)?;
        buffer.set_host_memory(Rc::new(bytes.clone()))?;
        Ok(buffer)
    }
}

impl Buffer {
    /// For a new buffer.
    pub(crate) fn set_host_memory(&self, array: Rc<dyn HostArray>) -> Result {
        self.check_host_bytes(&array.bytes()?)?;
        Backing::of(&self.allocation)?.host().set_memory(HostMemory { array, view: self.view.clone() });
        self.allocation.has_host_copy.set(true);
        Ok(())
    }

    /// `wrap` makes the array that the caller gets.
    pub(crate) fn map_as<T: HostArray + Clone + 'static, F: FnOnce(Uint8Array) -> Result<T>>(
        &self,
        wrap: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let started = Runtime::for_transfer(self).and_then(|runtime| {
            self.check_fixed()?;
            self.allocation.check_usage(Usage::CopyTarget)?;
            runtime.check_may_wait(None)?;
            runtime.engine().host_sync.before_change(self)?;
            let read = self.start_read()?;
            let backing = Backing::of(&self.allocation)?;
            let mapping = backing.host().begin_mapping(self.view.clone());
            let allocation = self.allocation.clone();
            allocation.has_host_copy.set(true);
            Ok(async move {
                let bytes = read.await?;
                allocation.check()?;
                ensure!(
                    backing.host().has_mapping(&mapping),
                    Argument,
                    "{} was used again before its map() resolved; await map() first",
                    allocation.name()
                );
                let array = wrap(bytes)?;
                backing.host().complete_mapping(&mapping, Rc::new(array.clone()))?;
                Ok(array)
            })
        });
        async { started?.await }
    }

    /// The contents as bytes to read and change. The next GPU use takes them back and detaches the array.
    pub fn map(&self) -> impl Future<Output = Result<Uint8Array>> + use<> {
        self.map_as(Ok)
    }
}
