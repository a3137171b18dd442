//! What the native tests share: seeded randomness, devices that exist only on paper, and naga.

#[cfg(test)]
mod kernels;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod wgsl_limits;

#[cfg(test)]
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
#[cfg(test)]
pub use {kernels::*, samples::*};

use crate::{
    Buffer, Command, Graph, Info, Kernel, Limits, Optimize, Result, Shape, Type,
    codegen::generate,
    graph::{Bindings, Flattener, Snapshotter},
    kernel::Definition,
    layout::View,
    plan::{Plan, plan},
    resource::{Home, Life, Owner, Target},
    task::Script,
    util::Shared,
};

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
        let bits = mix(mix(self.0, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        (((bits >> 32) * u64::from(limit)) >> 32) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// A slice or region of one of two small allocations, with the bytes that it names.
    pub fn view(&mut self) -> (View, Bytes) {
        let (ty, whole) = self.pick(&[("u8", [4, 4, 4]), ("u16", [4, 2, 4]), ("u32", [4, 4, 1]), ("u8", [64, 1, 1])]);
        let all = View::dense(self.below(2), element(ty), 0, whole.into());
        let origin = whole.map(|extent| self.below(extent));
        let size = [0, 1, 2].map(|axis| if self.one_in(20) { 0 } else { 1 + self.below(whole[axis] - origin[axis]) });
        let is_inside = |byte: &u32| {
            let at = coordinates(byte / all.ty.stride(), whole);
            (0..3).all(|axis| (origin[axis]..origin[axis] + size[axis]).contains(&at[axis]))
        };
        let bytes = (0..64).filter(is_inside).map(|byte| 1 << (64 * all.allocation + byte)).sum();
        (all.region(origin.into(), size.into()).unwrap(), bytes)
    }
}

/// One bit for each byte of both allocations.
pub type Bytes = u128;

pub fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / (width * height)]
}

pub fn element(name: &str) -> Type {
    name.parse().unwrap()
}

pub fn flattened(commands: Vec<Command>) -> Result<(Script, Bindings)> {
    let snapshot = Snapshotter::default().graph(&Graph::list(commands)?)?;
    let mut flattener = Flattener::default();
    flattener.snapshot(&snapshot)?;
    flattener.finish()
}

/// What every device allows.
pub const DEFAULT_LIMITS: Limits =
    Limits { buffer_bytes: 128 << 20, buffers_per_kernel: 8, group_size: 256, local_memory_bytes: 16 << 10 };

/// Enough of a runtime to make commands, plan them and generate their code.
pub struct PaperDevice(Shared<Home>);

impl PaperDevice {
    pub fn new(limits: Limits, info: Info) -> Self {
        let target = Target {
            limits,
            subgroup_ids: info.subgroups,
            blue_first: false,
            filters_f32: false,
            texture_side: 8192,
            info,
        };
        Self(Shared::new(Home { target, state: None }))
    }

    pub fn target(&self) -> &Target {
        &self.0.target
    }

    fn allocate(&self, ty: Type, shape: Shape, life: Life) -> Buffer {
        Buffer::allocate(&Owner(Some(self.0.clone())), ty, shape, life, None).unwrap()
    }

    pub fn buffer(&self, ty: &str, shape: impl Into<Shape>) -> Buffer {
        self.allocate(element(ty), shape.into(), Life::Lasting)
    }

    pub fn temp(&self, ty: &str, shape: impl Into<Shape>) -> Buffer {
        self.allocate(element(ty), shape.into(), Life::Temp)
    }

    pub fn kernel(&self, source: &str) -> Kernel {
        self.adopt(Definition::parse(source, None, source.contains("@compute")).unwrap())
    }

    pub fn adopt(&self, definition: Shared<Definition>) -> Kernel {
        Kernel { definition, home: self.0.clone() }
    }

    /// The plan, and the WGSL of each of its programs.
    pub fn compile(&self, commands: Vec<Command>, optimize: Optimize) -> (Plan, Vec<String>) {
        self.try_compile(commands, optimize).unwrap()
    }

    pub fn try_compile(&self, commands: Vec<Command>, optimize: Optimize) -> Result<(Plan, Vec<String>)> {
        let (script, _) = flattened(commands)?;
        let plan = plan(&script, self.target(), optimize)?;
        let shaders = plan.programs.iter().map(|program| generate(program, self.target()).text.to_string()).collect();
        Ok((plan, shaders))
    }
}

/// naga has the subgroup functions, but not yet their directive or `subgroupElect`.
#[cfg(test)]
pub fn without_subgroup_directive(wgsl: &str) -> String {
    wgsl.replace("enable subgroups;", "").replace("subgroupElect()", "true")
}

/// Parses and validates WGSL, allowing only the features that the device has, and only what WGSL's limits promise.
#[cfg(test)]
pub fn validate(wgsl: &str, info: &Info) -> (naga::Module, ModuleInfo) {
    let wgsl = &if info.subgroups { without_subgroup_directive(wgsl) } else { wgsl.into() };
    let module = naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    assert_eq!(wgsl_limits::breaches(&module), [""; 0], "{wgsl}");
    let mut capabilities = Capabilities::default();
    capabilities.set(Capabilities::SUBGROUP, info.subgroups);
    capabilities.set(Capabilities::SHADER_FLOAT16, info.f16);
    let validated = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    (module, validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl))))
}
