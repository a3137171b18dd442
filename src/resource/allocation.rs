//! One piece of memory, which any number of buffers may view.

use std::cell::{Cell, RefCell};

use super::{Key, Owner, marks::Marks};
use crate::{
    Error, Result,
    error::{ensure, error},
    util::unique_id,
};

/// How long an allocation's contents matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Life {
    Lasting,
    /// Zero at the start of each run, and nothing outside one.
    Temp,
    /// Like a temp, but always written before it is read.
    Scratch,
}

/// Who made an allocation's memory. The app's has only the usage flags that the app gave it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Provenance {
    Runtime,
    AppBuffer { usage: u32 },
    AppTexture { usage: u32 },
}

/// A usage flag of WebGPU's.
#[derive(Clone, Copy)]
pub(crate) enum Usage {
    CopySource,
    CopyTarget,
    /// A buffer in a shader.
    Storage,
    Indirect,
    /// A texture in a shader: sampled, or as storage.
    TextureBinding,
    StorageBinding,
}

impl Usage {
    fn name(self) -> &'static str {
        ["COPY_SRC", "COPY_DST", "STORAGE", "INDIRECT", "TEXTURE_BINDING", "STORAGE_BINDING"][self as usize]
    }

    pub fn buffer_flag(self) -> u32 {
        [0x4, 0x8, 0x80, 0x100, 0, 0][self as usize]
    }

    pub fn texture_flag(self) -> u32 {
        [0x1, 0x2, 0, 0, 0x4, 0x8][self as usize]
    }
}

thread_local!(static PADDING_REVISION: Cell<u64> = const { Cell::new(0) });

/// Counts the allocations whose padding has come to be shared, which outdates the plans that use them.
pub fn padding_revision() -> u64 {
    PADDING_REVISION.get()
}

pub(crate) struct Allocation {
    pub id: u64,
    pub owner: Owner,
    pub bytes: u32,
    pub life: Life,
    pub label: Option<String>,
    pub provenance: Provenance,
    pub disposed: Cell<bool>,
    /// The app has called `destroy` on it.
    pub destroyed: Cell<bool>,
    /// An array on the host may be newer than the GPU's contents.
    pub has_host_copy: Cell<bool>,
    /// Another view or a renderer can see the padding of its elements, so stores must spare it. Until then it is zero.
    pub shares_padding: Cell<bool>,
    pub marks: Marks,
    /// The device's memory, for an allocation that lasts, and in debug mode for a temp.
    pub backing: RefCell<Option<Key<Allocation>>>,
}

impl Allocation {
    pub fn new(owner: Owner, bytes: u32, life: Life, label: Option<String>) -> Self {
        Self {
            id: unique_id(),
            owner,
            bytes,
            life,
            label,
            provenance: Provenance::Runtime,
            disposed: Cell::new(false),
            destroyed: Cell::new(false),
            has_host_copy: Cell::new(false),
            shares_padding: Cell::new(false),
            marks: Marks::default(),
            backing: RefCell::default(),
        }
    }

    pub fn share_padding(&self) {
        if !self.shares_padding.replace(true) {
            PADDING_REVISION.set(padding_revision() + 1);
        }
    }

    pub fn name(&self) -> String {
        match (&self.label, self.life) {
            (Some(label), _) if self.is_texture() => format!("texture '{label}'"),
            (None, _) if self.is_texture() => "a texture with no label".into(),
            (Some(label), Life::Temp) => format!("temp '{label}'"),
            (Some(label), _) => format!("buffer '{label}'"),
            (None, Life::Lasting) => format!("a buffer of {} bytes", self.bytes),
            (None, _) => format!("a temp of {} bytes", self.bytes),
        }
    }

    /// For a temp that is read or written.
    pub fn no_contents() -> Error {
        error!(
            Argument,
            "a temp has no contents outside a run of its graph; copy it to a buffer there, or read it in debug mode"
        )
    }

    pub fn check(&self) -> Result {
        ensure!(!self.disposed.get(), Disposed, "{} was disposed", self.name());
        ensure!(!self.destroyed.get(), Disposed, "{} was destroyed", self.name());
        Ok(())
    }

    pub fn is_texture(&self) -> bool {
        matches!(self.provenance, Provenance::AppTexture { .. })
    }

    pub fn allows(&self, wanted: Usage) -> bool {
        match self.provenance {
            Provenance::Runtime => true,
            Provenance::AppBuffer { usage } => usage & wanted.buffer_flag() != 0,
            Provenance::AppTexture { usage } => usage & wanted.texture_flag() != 0,
        }
    }

    pub fn check_usage(&self, wanted: Usage) -> Result {
        ensure!(self.allows(wanted), Argument, "{} needs the usage {} for this", self.name(), wanted.name());
        Ok(())
    }
}
