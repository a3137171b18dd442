//! What a device is and allows, as the compiler sees it.

/// What a device allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of the largest buffer.
    pub buffer_bytes: u32,
    /// How many separate buffers one kernel may use. Slices of one buffer count once.
    pub buffers_per_kernel: u32,
    /// The most items in a group.
    pub group_size: u32,
    /// The workgroup memory that a group may use.
    pub local_memory_bytes: u32,
}

/// What a device is, and what it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// As the browser reports it; may be empty.
    pub vendor: String,
    /// As the browser reports it; may be empty.
    pub architecture: String,
    /// As the browser reports it; may be empty.
    pub description: String,
    /// The adapter runs on the CPU.
    pub software: bool,
    /// Kernels may use subgroup operations.
    pub subgroups: bool,
    /// Kernels and buffers may use `f16`.
    pub f16: bool,
}

/// The device that code is made for.
#[derive(Clone)]
pub(crate) struct Target {
    pub limits: Limits,
    pub info: Info,
    /// The language has `subgroup_id`, without which subgroups cannot be ordered.
    pub subgroup_ids: bool,
    /// Canvases have blue in the lowest byte.
    pub blue_first: bool,
    /// Samplers can blend texels of 32-bit floats.
    pub filters_f32: bool,
    /// The most texels along a side of a picture.
    pub texture_side: u32,
}
