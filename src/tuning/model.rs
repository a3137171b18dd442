//! What each number of the device model means.
//!
//! A *cost* is the kernel analysis's rough count of the operations of one item. Names in brackets are the benchmark
//! rows that rely on a number.

/// A bound that nothing reaches.
pub const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct DeviceModel {
    pub scope: Scope,
    /// The device silently ends a thread's loops past `Watchdog::loop_iterations`, as Mesa's software adapter does.
    pub limits_loops: bool,
    pub workgroups: Workgroups,
    pub vectors: Vectors,
    pub rounds: Rounds,
    pub kernels: Kernels,
    /// With none, each thread runs whole items.
    pub loops: Option<LoopTuning>,
    pub registers: Registers,
    pub reductions: Reductions,
    pub joining: Joining,
    /// With none, sweeps are never tiled.
    pub tiles: Option<Tiles>,
    /// With none, no part runs in rows.
    pub rows: Option<Rows>,
    /// With none, nothing is recomputed.
    pub producers: Option<Producers>,
    pub timings: Timings,
    pub watchdog: Watchdog,
    pub shaders: Shaders,
    pub effort: Effort,
    pub primitives: Primitives,
}

impl DeviceModel {
    /// For a phase whose workgroups each have a start or an end of their own to pay for.
    pub fn most_workgroups(&self, items: u32) -> u32 {
        self.workgroups.few_for(items).unwrap_or(self.workgroups.most)
    }
}

/// How much the planner may change.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    /// Each kernel runs as it is written, and nothing relies on what the analysis claims of it.
    Nothing,
    /// Each command is tuned by itself.
    Command,
    /// Commands are joined too.
    Graph,
}

/// Met by many items that are each cheap.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub most_cost: u32,
    pub least_items: u32,
}

impl Threshold {
    pub(super) const ALWAYS: Self = Self::new(UNREACHABLE, 0);
    pub(super) const NEVER: Self = Self::new(0, UNREACHABLE);

    pub(super) const fn new(most_cost: u32, least_items: u32) -> Self {
        Self { most_cost, least_items }
    }

    pub fn is_met(self, cost: u32, items: u32) -> bool {
        cost <= self.most_cost && items >= self.least_items
    }
}

#[derive(Clone, Copy)]
pub struct Workgroups {
    /// The usual number of threads. Every device allows this many.
    pub size: u32,
    /// Where more threads pay, if the device allows them.
    pub large_size: u32,
    /// Few items that each cost much get workgroups of this size, so that more cores have one. (`adi`)
    pub small_size: u32,
    pub most_items_for_small: u32,
    pub least_cost_for_small: u32,
    /// A serial part with more phases than this gets a large workgroup. (`steps`)
    pub long_run_phases: usize,
    /// The threads along x of a workgroup that takes a box of items. (`transpose`, `stencil-2d`)
    pub box_width: u32,
    /// The same, for items that work on planes. (`lattice-boltzmann`)
    pub planes_box_width: u32,
    /// The most workgroups, where each has a start or an end of its own to pay for. These fill a GPU, and one
    /// workgroup can finish their partial results at once. (`reduce`, `cg`)
    pub most: u32,
    /// The same, where each loads for several rounds ahead. (`sum-add`)
    pub most_loading_ahead: u32,
    /// The same, where a count on the GPU may leave them little to do, and where a flag there may leave them nothing.
    pub most_if_counted: u32,
    pub most_if_flagged: u32,
    /// The threads that take turns at a kernel's own workgroups, where the GPU counts those. (`counted-groups`)
    pub counted_threads: u32,
    /// With fewer turns to each, too many of those that a flag lets run would wait for the last.
    pub least_flagged_turns: u32,
    /// Takes the place of those limits for a small launch.
    pub few: Option<FewWorkgroups>,
}

impl Workgroups {
    pub fn few_for(&self, items: u32) -> Option<u32> {
        self.few.filter(|few| items <= few.up_to_items).map(|few| few.count)
    }
}

#[derive(Clone, Copy)]
pub struct FewWorkgroups {
    pub count: u32,
    pub up_to_items: u32,
}

/// When a thread takes adjacent items, and moves their elements as one vector. Each item is one more copy of the code.
#[derive(Clone, Copy)]
pub struct Vectors {
    /// Four items. (`pointwise`)
    pub plain: Threshold,
    /// Four that share their loads from a small table. (`kmeans`)
    pub with_table: Threshold,
    /// Four that reduce. (`reduce-kernel`, `histogram`)
    pub reducing: Threshold,
    /// Four whose narrow stores would otherwise need atomics. (`store-u8`, `stencil-u8`)
    pub packing: Threshold,
    /// (`modify-i16`)
    pub eight: Threshold,
    /// (`reduce-u8`)
    pub sixteen: Threshold,
    /// From this size on, a fill or copy moves blocks of 16 bytes. (`slice-fill`, `slice-copy-u8`)
    pub block_transfer_bytes: u32,
}

/// When a thread takes several items that are a workgroup apart. It waits for the table before its first load, and
/// then waits once for all of them.
#[derive(Clone, Copy)]
pub struct Rounds {
    pub count: u32,
    /// (`gather`, `grid`)
    pub plain: Threshold,
    /// Leaves out the phases that the memory system runs faster with one item to a thread. (`slice-kernel`, `copy-i32`)
    pub minds_caches: bool,
    /// A light reduction waits for memory, so its threads load for all rounds at once. (`sum-add`)
    pub loading_ahead: Threshold,
    pub most_registers_ahead: usize,
}

/// What happens to a kernel's own code.
#[derive(Clone, Copy)]
pub struct Kernels {
    /// The iterations that a loop over a buffer takes at a time. (`n-body`)
    pub unrolling: u32,
    /// Up to this cost, a kernel in a tile runs both sides of every branch. (`jacobi-256`)
    pub most_predicated_cost: u32,
    /// The elements of a table that stays in the nearest cache.
    pub small_table_length: u32,
    /// With such a table's shape in the code, the checks on its indices fold away. Fewer items than these would not
    /// repay the compile. (`kmeans`)
    pub fixed_shape_items: u32,
    /// A kernel with barriers mostly loads runs of elements, and a branch around each check leaves their addresses a
    /// constant apart. In other kernels the branch is the slower. (`scan-large`, `compact`, `particles`)
    pub branches_if_cooperating: bool,
}

/// When threads share a kernel's own loops.
#[derive(Clone, Copy)]
pub struct LoopTuning {
    /// These keep a GPU busy while most of them wait for memory.
    pub threads_to_fill: u32,
    pub cores: u32,
    /// The passes assumed of a loop when neither its bounds nor its buffers tell.
    pub unknown_passes: u32,
    /// A shorter loop is not split, and a split one leaves each thread so many. (`atax`, `gravity`)
    pub least_passes: u32,
    pub least_passes_per_thread: u32,
    /// Items that fit one workgroup need a longer loop, since whole they can share a dispatch with their neighbours.
    pub least_passes_of_few: u32,
    /// Where items walk rows, these ways make each load of the threads together one piece. (`matvec`, `softmax`)
    pub coalescing_ways: u32,
    pub least_passes_per_adjacent_way: u32,
    /// Long rows get more, so that few rows are under way at once, and a later loop finds its row in the cache.
    pub passes_per_adjacent_way: u32,
    /// The same for the average of rows whose lengths are loaded. (`csr`, `pagerank`)
    pub uneven_passes_per_way: u32,
    /// Where items walk columns, a workgroup keeps so many side by side. (`column-means`)
    pub least_adjacent_items: u32,
    /// A loop is spread if it has at most so many threads, and each at least so many passes.
    pub threads_to_spread: u32,
    pub passes_to_spread: u32,
    /// From so many passes of one thread on, it pays to check a loop's indices before it. With few threads, nothing
    /// hides their waits, and they load for some passes ahead instead. (`adi`)
    pub long_passes: u32,
    pub threads_to_load_ahead: u32,
    pub passes_ahead: u32,
    /// The registers for what an item would load again at each pass. (`nearest-centre`)
    pub held_bytes: u32,
    /// The registers for what a thread's block of items carries.
    pub block_bytes: u32,
    /// (`matmul`, `covariance`, `training`)
    pub least_product_passes: u32,
    pub least_product_items: u32,
    /// With fewer items along a side, too many of a workgroup's threads have none. (`matmul-thin`, `matmul-flat`)
    pub least_product_side: u32,
    /// A product is spread if it has too few workgroups with these items along each side of a thread's block.
    pub spread_product_items: u32,
    pub least_chunk_of_product: u32,
    /// A shorter one does not repay a second dispatch. (`matmul-small`)
    pub passes_to_spread_product: u32,
    /// For a thread of each of a core's workgroups together. (`matmul-thin`, `matmul-flat`)
    pub product_items_per_core: u32,
    /// Strips must leave less than this share of the loads. (`convolution`)
    pub strip_share_of_loads: f32,
    /// Smaller windows are left to the tiles that run several sweeps.
    pub least_strip_passes: u32,
    pub least_strip_threads: u32,
    pub strip_width: u32,
}

#[derive(Clone, Copy)]
pub struct Registers {
    /// Larger elements stay in memory, where a kernel touches only the members that it needs.
    pub largest_bytes: u32,
    /// The same, for an element that only one stage uses. (`struct-member`)
    pub largest_single_use_bytes: u32,
    /// The same, for an item's elements of all planes together. (`lattice-boltzmann`)
    pub largest_planes_bytes: u32,
}

#[derive(Clone, Copy)]
pub struct Reductions {
    /// The most workgroups, beside `Workgroups::most`.
    pub most_workgroups: u32,
    /// More reductions in one phase would crowd the registers.
    pub most_in_a_phase: u32,
    /// More bins than these leave the threads' own variables, for atomics in workgroup memory. (`bins-u32`)
    pub most_bins_without_atomics: u32,
    /// The same, for columns of workgroup memory. (`bins-f32`, `kmeans`)
    pub most_bins_without_columns: u32,
    /// The most that a thread keeps in its own variables, where neither of those fits.
    pub private_bins: u32,
    pub private_bytes: u32,
    /// The workgroup memory through which a workgroup joins its threads' results, at most.
    pub window_bytes: u32,
    /// The partial results of one reduction take about this much, at most.
    pub partial_bytes: u32,
    /// The most threads of a workgroup, if each has a copy of the bins in a buffer.
    pub per_thread_workgroup_size: u32,
    /// A copy of the bins should have an item to show for every so many of them.
    pub bins_per_item: u32,
    /// With columns, once there are this many workgroups, more items to each pay better than more of them. (`kmeans`)
    pub column_workgroups: u32,
    /// From here on, shared bins get large workgroups, which leave fewer copies to join. (`histogram-uniform`)
    pub large_workgroup_items: u32,
    /// One thread finishes a bin that has up to this many copies, or a copy for every so many bins.
    pub few_copies: u32,
    /// Partial results up to this size share one buffer, and so one binding. (`cg`)
    pub packed_bytes: u32,
}

/// The most items that one workgroup takes by itself.
#[derive(Clone, Copy)]
pub enum ItemLimit {
    Items(u32),
    Operations { total: u32, least_cost: u32 },
}

/// Which parts share a dispatch.
#[derive(Clone, Copy)]
pub struct Joining {
    /// For a phase of a serial part. (`steps`)
    pub serial_items: ItemLimit,
    pub serial_reducing_items: ItemLimit,
    /// The bins that a serial part finishes in turn.
    pub serial_bins: u32,
    /// Every item repeats a folded stage, so it must be cheap. (`cg`)
    pub folded_cost: u32,
    /// The items of the part that it is folded into.
    pub folding_items: u32,
    /// The words of which every item then keeps a copy.
    pub mirror_words: u32,
    /// The items of a part that is merged with others. (`fan-out`)
    pub merged_items: u32,
    /// An item in a block counts as so many, since blocks take many registers, which every other part would pay for.
    pub blocked_item_weight: u32,
    /// Merged parts may differ in their code.
    pub merges_unlike_parts: bool,
}

#[derive(Clone, Copy)]
pub struct TileShape {
    pub threads: [u32; 3],
    /// Along the range's last axis.
    pub items_per_thread: u32,
}

/// (`jacobi-256`, `jacobi-2048`, `wave`, `fluid`, `image`, `reaction-diffusion`, `hotspot`)
#[derive(Clone, Copy)]
pub struct Tiles {
    /// By the range's dimensions. More items to a thread were no faster, and take long to compile.
    pub shapes: [&'static [TileShape]; 3],
    /// The planes of streams, whose strips lie along y. (`heat`)
    pub stream_shapes: &'static [TileShape],
    /// The numbers of streams into which a range may be cut along z.
    pub stream_cuts: &'static [u32],
    /// The most phases in one stream, where each is one more copy of the code.
    pub stream_depth: usize,
    /// The most cost of all those copies, for each item of a thread. More take long to compile.
    pub stream_cost: u32,
    /// The farthest that those may reach along z.
    pub stream_radius: u32,
    /// The most phases in one tile.
    pub depth: usize,
    /// A tile must promise less than this share of the time without it.
    pub worthwhile_share: f32,
    /// The registers that a thread may fill.
    pub register_bytes: u32,
    /// The workgroup memory that a tile may fill, if the device allows as much.
    pub area_bytes: u32,
    /// More items to a thread pay only where the neighbours among them come from registers.
    pub items_with_varying_offsets: u32,
    /// What a tile only reads gets a register if its elements are this small, and the tile has fewer than so many.
    pub input_bytes: u32,
    pub registers_with_inputs: usize,
    /// The range's width picks any shape that fits, as the large ones are fastest only on large ranges.
    pub picks_by_width: bool,
}

/// When workgroups take their own rows through several phases. (`fft`)
#[derive(Clone, Copy)]
pub struct Rows {
    /// The most phases in one part, and the most different ranges among them, each of which is code of its own.
    pub depth: usize,
    pub most_ranges: usize,
    /// For each result of an item. A dearer phase does not wait for memory, and gains more from a mapping of its own.
    pub most_cost: u32,
    /// A workgroup takes more rows until it has so many items.
    pub least_items: u32,
    pub least_threads: u32,
    /// With more workgroup memory than this, a core runs too few threads at once.
    pub bytes_per_thread: u32,
    /// The columns of a workgroup should be this wide together, as less wastes part of what the caches fetch.
    pub column_bytes: u32,
    /// The share of the traffic that the caches miss, where rows pass through buffers.
    pub missed_share: f32,
    /// The items of a phase that a thread should take, and the most that it may.
    pub rounds: u32,
    pub most_rounds: u32,
    /// It must promise less than this share of the time of its phases apart.
    pub worthwhile_share: f32,
}

/// When a part runs another again for each load of its results. (`multigrid`)
#[derive(Clone, Copy)]
pub struct Producers {
    /// Of one producer's runs for one item, and the most producers. Both bound the time to compile.
    pub most_cost: u32,
    pub most_in_a_part: usize,
    /// Those of a long loop's body, once it is unrolled.
    pub copies_in_a_loop: u32,
    /// The cost of a load that the nearest cache serves.
    pub load_cost: u32,
    /// What a load fetches if the index is data.
    pub miss_bytes: f32,
    /// It must promise less than this share of the time of the two apart.
    pub worthwhile_share: f32,
}

/// For estimates of time, in microseconds.
#[derive(Clone, Copy)]
pub struct Timings {
    /// The least that a dispatch takes, and how much of that its own work cannot hide.
    pub dispatch: f32,
    pub dispatch_gap: f32,
    pub bytes_per_microsecond: f32,
    pub cores: f32,
    /// On one core: a unit of cost, and the same for index work, which a tile does once for each cell.
    pub operation: f32,
    pub index_operation: f32,
    /// On one core: setting up a tile's cell, and each byte that it loads or stores.
    pub cell_start: f32,
    pub cell_byte: f32,
    pub barrier: f32,
    /// The cost of finding an item, outside a tile.
    pub item_start_cost: f32,
    /// Outside a tile, an index wraps by a division that is not by a constant, and costs this many times as much.
    pub wrapping_factor: f32,
    /// How much of a stencil's cost is taken to be index work, for each of its first few lookups.
    pub lookup_cost: u32,
    pub cheap_lookups: u32,
    /// The cost of reading a view's neighbours at offsets that vary, when none comes from a register.
    pub varying_offset_cost: u32,
    /// The most that each word of a lookup costs, in a sweep whose taps are all constant.
    pub constant_tap_cost: u32,
    /// A core runs tiles up to these threads and bytes of workgroup memory side by side, and one works while another
    /// waits. If it has so many of them, with strips at least this long, each takes this share of the usual time.
    pub small_tile_threads: u32,
    pub small_tile_bytes: u32,
    pub small_tile_waves: f32,
    pub small_tile_strip: u32,
    pub small_tile_pace: f32,
    /// The threads that a core needs to hide a stream's waits.
    pub busy_threads: f32,
    /// The share of the usual time for a stream that need not test its cells against the range.
    pub untested_stream_pace: f32,
}

/// How long joining commands may make a dispatch. A watchdog ends the device at about two seconds.
#[derive(Clone, Copy)]
pub struct Watchdog {
    /// The cost of all items together: about 50 ms on a laptop.
    pub operations: u64,
    /// Of all loops in one thread. Mesa stops at 65,535. It also bounds the time of a few items with long loops.
    pub loop_iterations: u32,
    /// A loop without constant bounds may take nearly all of both, so no thread runs two such kernels in turn.
    pub unbounded_percent: u32,
    /// The items that a laptop runs at once. Up to these, kernels of unknown length take no longer side by side.
    pub concurrent_items: u32,
    /// The operations that fit in the time of a load from a buffer that the caches do not hold, and those that a
    /// gather adds, as it uses little of what it fetches.
    pub lookup_operations: u32,
    pub gather_operations: u32,
    pub cache_bytes: usize,
}

/// What bounds the time to compile.
#[derive(Clone, Copy)]
pub struct Shaders {
    /// How many kinds of stage one shader may hold. A plan with too many shaders is made again with the next limit.
    pub kind_limits: &'static [usize],
    /// How many shaders a plan may have, beyond two for each kernel.
    pub spare: usize,
    /// The most rows of values, for a shader with more than two kinds of stage.
    pub irregular_rows: u32,
    /// Calls that repeat with up to this period become a loop, if they are at least so many. (`chain`)
    pub longest_period: usize,
    pub shortest_loop: usize,
    /// Past this many calls in the code, the table chooses each call. (`chain-mixed`)
    pub most_calls: usize,
}

/// How far passes look. These keep the time to plan linear in the tasks.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The tasks that one loop is unrolled to.
    pub unrolled_tasks: u32,
    /// Once this many tasks have come from unrolling, later loops get only the last number.
    pub unrolled_tasks_in_all: u32,
    pub late_unrolled_tasks: u32,
    /// The iterations that run as one, where a param gives their count.
    pub unrolled_by_param: u32,
    /// The parts that fusion tries as a producer or a sibling, and that folding tries to move.
    pub neighbours: usize,
    /// A part may join a run behind one of its last so many. A wider fan is better merged than run in turn.
    pub run_tail: usize,
    /// The dispatches that merging tries, both of the earliest that a part could join and of the latest.
    pub merge_hosts: usize,
    /// A part that writes a temp joins only the last so many, as a temp that starts early holds its storage longer.
    pub merge_hosts_for_temps: usize,
    /// The dead views remembered for one allocation.
    pub dead_views: usize,
}

/// (`scan-large`, `compact`, `sort-medium`, `sort-large`)
#[derive(Clone, Copy)]
pub struct Primitives {
    /// Enough to fill a GPU, and few enough that each can sum what those before it found.
    pub scan_workgroups: u32,
    /// A scan of up to this many tiles takes one workgroup, and one dispatch. (`scan-small`)
    pub tiles_in_one_workgroup: u32,
    /// The registers into which a thread of `compact` loads ahead.
    pub compact_ahead_bytes: u32,
    /// Each stores at 256 places at once, and with more of them those fall out of the cache half full.
    pub sort_workgroups: u32,
    pub keys_per_thread: u32,
    /// A larger tile stores longer runs, but takes more than the 16 KiB that every device has.
    pub keys_per_thread_if_many: u32,
    pub many_keys: u32,
    /// With fewer lines, a scan across rows cuts them into about so many chunks in all. (`scan-columns`)
    pub lines_without_chunks: u32,
    pub chunks: u32,
    pub shortest_chunk: u32,
    /// The elements of a chunk that are loaded at once.
    pub scan_ahead: u32,
    /// Of the stages of an FFT whose length is a power of two. (`fft-rows`, `fft-square`)
    pub largest_radix: u32,
}
