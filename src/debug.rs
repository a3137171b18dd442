//! `Debug` for the handles, which shows what they stand for and not the runtime behind them.

use std::fmt::{Debug, Formatter, Result};

use crate::{Buffer, Command, Graph, Kernel, Module, Param, Sampler, Texture};

macro_rules! debug_as {
    ($($ty:ty: |$this:pat_param| ($($format:tt)+);)+) => {$(
        impl Debug for $ty {
            fn fmt(&self, f: &mut Formatter) -> Result {
                let $this = self;
                write!(f, $($format)+)
            }
        }
    )+};
}

debug_as! {
    Buffer: |buffer| ("{} of {} in {}", buffer.shape(), buffer.ty(), buffer.allocation.name());
    Command: |command| ("{}", command.name());
    Graph: |graph| ("a graph of {} nodes", graph.len());
    Kernel: |kernel| ("kernel '{}'", kernel.name());
    Module: |module| ("module '{}'", module.name());
    Param: |param| ("a param that starts as {:?}", param.0.initial);
    Sampler: |_| ("a sampler");
    Texture: |texture| ("{}", texture.name());
}

#[cfg(target_arch = "wasm32")]
debug_as! {
    crate::Event: |event| ("the event of submission {}", event.ticket);
    crate::Executable: |_| ("an executable");
    crate::Runtime: |runtime| ("a runtime on {:?}", runtime.info());
}
