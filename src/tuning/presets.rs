//! The models of other devices and of other modes, as changes to the measured one.

use super::{
    measured::{GPU, GPU_LOOPS, GPU_PRODUCERS, GPU_ROWS, GPU_TILES, tile},
    model::*,
};
use crate::resource::Target;

/// A kind of device to plan for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preset {
    LargeGpu,
    SmallGpu,
    Software,
    /// One on which no pass pays.
    AsWritten,
}

impl Preset {
    pub(crate) fn of(target: &Target) -> Self {
        match &target.info {
            info if info.software => Preset::Software,
            info if info.vendor == "nvidia" => Preset::LargeGpu,
            _ => Preset::SmallGpu,
        }
    }
}

impl DeviceModel {
    pub(crate) fn of(target: &Target) -> Self {
        Self::with_preset(Preset::of(target), target)
    }

    pub(crate) fn with_preset(preset: Preset, target: &Target) -> Self {
        let model = match preset {
            Preset::LargeGpu => GPU,
            Preset::SmallGpu => Self::small_gpu(),
            Preset::Software => Self::software(),
            Preset::AsWritten => Self::of(target).reference(),
        };
        // Results depend on this, so no preset may change it.
        Self { limits_loops: target.info.software, ..model }
    }

    /// Any GPU that has not been measured. It may have few cores, and little workgroup memory, few registers and little
    /// bandwidth for each. These are cautious estimates for a laptop's integrated GPU.
    fn small_gpu() -> Self {
        const CORES: u32 = 16;
        const LINES: [TileShape; 1] = [tile([256, 1, 1], 3)];
        const SQUARES: [TileShape; 2] = [tile([16, 16, 1], 1), tile([32, 8, 1], 4)];
        const CUBES: [TileShape; 1] = [tile([8, 8, 4], 3)];
        const STREAMS: [TileShape; 2] = [tile([32, 8, 1], 2), tile([32, 8, 1], 4)];
        let mut model = GPU;
        model.workgroups.large_size = model.workgroups.size;
        model.loops = Some(LoopTuning {
            threads_to_fill: 1 << 16,
            cores: 2 * CORES,
            threads_to_spread: 1 << 14,
            threads_to_load_ahead: 1 << 13,
            passes_ahead: 8,
            held_bytes: 160,
            block_bytes: 64,
            least_strip_threads: 1 << 15,
            ..GPU_LOOPS
        });
        model.tiles = Some(Tiles {
            shapes: [&LINES, &SQUARES, &CUBES],
            stream_shapes: &STREAMS,
            register_bytes: 80,
            area_bytes: 16 << 10,
            ..GPU_TILES
        });
        model.timings.cores = CORES as f32;
        model.timings.bytes_per_microsecond = 1.5e5;
        model
    }

    /// An adapter on the CPU. A workgroup has one core, its threads take turns, and it runs both sides of a branch.
    fn software() -> Self {
        let mut model = Self { loops: None, tiles: None, rows: None, producers: None, ..GPU };
        model.rounds.plain = Threshold::NEVER;
        model.kernels.branches_if_cooperating = false;
        // Barriers are dear, and a few workgroups fill the cores.
        model.reductions.most_workgroups = 16;
        model.reductions.large_workgroup_items = UNREACHABLE;
        model.joining.serial_items = ItemLimit::Items(64);
        model.joining.folding_items = 4096;
        // Every workgroup runs the code of every part, and every case of a loop that the table steers.
        model.joining.merged_items = model.workgroups.size;
        model.joining.merges_unlike_parts = false;
        model.shaders.irregular_rows = 64;
        model
    }

    /// For `optimize: 'always'`: every legal pass applies, and small tests run the code that large launches get.
    pub fn always(self) -> Self {
        const LARGE: u32 = 2048;
        // A software adapter takes minutes to compile a long strip in a stream.
        const LIGHT_STREAMS: [TileShape; 3] = [tile([16, 16, 1], 1), tile([32, 8, 1], 2), tile([32, 16, 1], 2)];
        let mut model = Self { limits_loops: self.limits_loops, ..GPU }.planned_once();
        model.workgroups.few = Some(FewWorkgroups { count: 3, up_to_items: 1 << 16 });
        model.workgroups.least_flagged_turns = 1;
        model.vectors = Vectors {
            plain: Threshold::ALWAYS,
            with_table: Threshold::ALWAYS,
            reducing: Threshold::ALWAYS,
            packing: Threshold::ALWAYS,
            eight: Threshold::new(UNREACHABLE, LARGE),
            sixteen: Threshold::new(UNREACHABLE, LARGE),
            block_transfer_bytes: LARGE,
        };
        model.rounds.plain = Threshold::new(UNREACHABLE, 2 * model.workgroups.size + 1);
        model.rounds.minds_caches = false;
        model.rounds.loading_ahead.least_items = LARGE;
        model.kernels.fixed_shape_items = LARGE;
        model.loops = Some(LoopTuning {
            threads_to_fill: 4 * LARGE,
            cores: 2,
            least_passes: 10,
            least_passes_per_thread: 2,
            least_passes_of_few: 10,
            threads_to_spread: LARGE,
            passes_to_spread: 4,
            long_passes: 5,
            threads_to_load_ahead: 100,
            passes_ahead: 3,
            least_chunk_of_product: 8,
            passes_to_spread_product: 0,
            product_items_per_core: 0,
            strip_share_of_loads: 1.0,
            least_strip_passes: 10,
            least_strip_threads: 64,
            ..GPU_LOOPS
        });
        model.reductions.large_workgroup_items = LARGE;
        model.joining.serial_items = ItemLimit::Items(1024);
        model.joining.serial_reducing_items = ItemLimit::Items(1024);
        model.joining.folded_cost = UNREACHABLE;
        model.joining.merged_items = UNREACHABLE;
        model.tiles = Some(Tiles {
            worthwhile_share: f32::INFINITY,
            picks_by_width: true,
            stream_shapes: &LIGHT_STREAMS,
            stream_cost: 600,
            ..GPU_TILES
        });
        model.rows = Some(Rows { most_cost: UNREACHABLE, worthwhile_share: f32::INFINITY, ..GPU_ROWS });
        model.producers = Some(Producers { most_cost: 4000, worthwhile_share: f32::INFINITY, ..GPU_PRODUCERS });
        model
    }

    /// For commands that are submitted with no graph. A new size must not bring a new shader.
    pub fn eager(self) -> Self {
        let mut model = Self { scope: Scope::Command, ..self }.planned_once();
        model.kernels.fixed_shape_items = UNREACHABLE;
        model
    }

    /// For `optimize: false`, which is the reference for results.
    pub fn reference(self) -> Self {
        let mut model = Self { scope: Scope::Nothing, ..self.eager() };
        model.rounds.plain = Threshold::NEVER;
        model.kernels.unrolling = 1;
        model.workgroups.most_if_counted = UNREACHABLE;
        model.workgroups.most_if_flagged = UNREACHABLE;
        model
    }

    fn planned_once(mut self) -> Self {
        self.shaders.kind_limits = &self.shaders.kind_limits[..1];
        self
    }
}
