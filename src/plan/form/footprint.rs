//! What a stage adds to a shader beside its code: variables and textures, which WGSL and the device limit.

use super::{
    reduction::{Reducer, Strategy},
    stage::{Stage, Work},
};
use crate::{
    Limits, Scalar, Type,
    kernel::{Reach, TextureType},
    layout::{MAX_NESTING, MAX_VARIABLE_BYTES},
    task::{Access, Operand},
    tuning::DeviceModel,
};

/// The private variables that the planner may fill. The rest is for what generated code knows of the item.
pub const MAX_PRIVATE_BYTES: u32 = MAX_VARIABLE_BYTES - 192;
/// No thread takes more adjacent items than these, unless their elements fit in 16 bytes.
const MOST_WIDE_ITEMS: u32 = 5;
/// The variable through which a workgroup shares its look at a gate that it writes.
const GATE_BYTES: u32 = 16;

/// What every device allows in one shader.
const MOST_SAMPLED_TEXTURES: u32 = 16;
const MOST_STORAGE_TEXTURES: u32 = 4;
const MOST_SAMPLERS: u32 = 16;

pub fn suits_register(ty: &Type, model: &DeviceModel) -> bool {
    ty.stride() <= model.registers.largest_bytes && !ty.has_atomics() && ty.nesting() < MAX_NESTING
}

/// If the access keeps to the item's own elements of some planes, and those suit a register.
pub fn plane_register_bytes(stage: &Stage, access: &Access, model: &DeviceModel) -> Option<u32> {
    let ty = &access.view.ty;
    if access.reach != Reach::Planes || ty.components().is_none() || ty.has_atomics() {
        return None;
    }
    let bytes = access.view.len() / stage.task.range.count().max(1) * ty.register_size();
    (bytes <= model.registers.largest_planes_bytes).then_some(bytes)
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Footprint {
    pub workgroup_bytes: u32,
    /// At most, if each own element gets a register for as many items as a thread could take.
    pub private_bytes: u32,
    /// It takes an atomic minimum or maximum of `i32`, or of `u32`. A binding has one type, so the two stay apart.
    orders_signed: bool,
    orders_unsigned: bool,
    /// At most: stages that use the same one share its binding.
    sampled_textures: u32,
    storage_textures: u32,
    samplers: u32,
}

impl Footprint {
    pub fn of(stage: &Stage, model: &DeviceModel) -> Self {
        let runs_kernel = stage.work == Work::Items;
        let reducer_bytes = if runs_kernel { Reducer::workgroup_bytes } else { Reducer::window_bytes };
        let gate_bytes = if stage.task.ends_iteration { GATE_BYTES } else { 0 };
        let mut footprint = Self {
            workgroup_bytes: gate_bytes
                + stage.loops.workgroup_bytes(&stage.task.instance)
                + stage.reducers().map(reducer_bytes).sum::<u32>(),
            private_bytes: private_bytes(stage, model).saturating_add(stage.loops.private_bytes(&stage.task.instance)),
            orders_signed: runs_kernel && stage.task.instance.orders_atomically(Scalar::I32),
            orders_unsigned: runs_kernel && stage.task.instance.orders_atomically(Scalar::U32),
            ..Self::default()
        };
        if runs_kernel {
            stage.task.textures().for_each(|texture| footprint.add_texture(texture.binding.ty));
        }
        footprint
    }

    fn add_texture(&mut self, ty: TextureType) {
        match ty {
            TextureType::Sampler { .. } => self.samplers += 1,
            TextureType::Storage { .. } => self.storage_textures += 1,
            TextureType::Sampled { .. } | TextureType::Depth { .. } => self.sampled_textures += 1,
            // So WebGPU counts it.
            TextureType::External => {
                self.sampled_textures += 4;
                self.samplers += 1;
            }
        }
    }

    pub fn has_textures(&self) -> bool {
        self.sampled_textures + self.storage_textures > 0
    }

    pub fn add(&mut self, other: &Footprint) {
        self.workgroup_bytes += other.workgroup_bytes;
        self.private_bytes = self.private_bytes.saturating_add(other.private_bytes);
        self.orders_signed |= other.orders_signed;
        self.orders_unsigned |= other.orders_unsigned;
        self.sampled_textures += other.sampled_textures;
        self.storage_textures += other.storage_textures;
        self.samplers += other.samplers;
    }

    pub fn fits(&self, limits: &Limits) -> bool {
        self.workgroup_bytes <= limits.local_memory_bytes
            && self.private_bytes <= MAX_PRIVATE_BYTES
            && !(self.orders_signed && self.orders_unsigned)
            && self.sampled_textures <= MOST_SAMPLED_TEXTURES
            && self.storage_textures <= MOST_STORAGE_TEXTURES
            && self.samplers <= MOST_SAMPLERS
    }
}

fn private_bytes(stage: &Stage, model: &DeviceModel) -> u32 {
    let bins = stage.reducers().map(|reducer| match reducer.strategy {
        Strategy::Private { bins } if stage.work == Work::Items => bins * reducer.partial.register_size(),
        _ => 0,
    });
    let held = stage.accesses.iter().filter(|access| access.reach != Reach::Any).map(|access| &access.view.ty);
    let registers = held
        .filter(|ty| suits_register(ty, model))
        .map(|ty| (16 / ty.stride()).max(MOST_WIDE_ITEMS) * ty.register_size());
    let constants = stage.task.operands.iter().map(|operand| match operand {
        Operand::Constant(view, _) => view.ty.register_size(),
        _ => 0,
    });
    let planes = stage.accesses.iter().filter_map(|access| plane_register_bytes(stage, access, model));
    bins.chain(registers).chain(planes).chain(constants).fold(stage.task.instance.private_bytes, u32::saturating_add)
}
