//! The plan and the WGSL of typical graphs, so that a change to the compiler shows what it changes.
//!
//! `INSTA_UPDATE=always cargo test snapshots` takes new ones. Read their diff before you commit it.

mod decisions;
mod graphs;

use super::{Instruction, Optimize, Plan};
use crate::{
    Command, Info, Limits, Result,
    testing::{DEFAULT_LIMITS, LARGE_LIMITS, PaperDevice, validate},
    util::put,
};

#[derive(Clone, Copy)]
enum Device {
    Desktop,
    Phone,
    Software,
}

impl Device {
    fn on_paper(self) -> PaperDevice {
        let (limits, info): (Limits, Info) = match self {
            Device::Desktop => (LARGE_LIMITS, Info { vendor: "nvidia".into(), subgroups: true, ..Info::default() }),
            Device::Phone => (DEFAULT_LIMITS, Info { f16: true, ..Info::default() }),
            Device::Software => (DEFAULT_LIMITS, Info { software: true, ..Info::default() }),
        };
        PaperDevice::new(limits, info)
    }
}

/// Long lists show their start.
fn shortened<T: std::fmt::Debug>(items: &[T], shown: usize) -> String {
    let more = if items.len() > shown { format!(" and {} more", items.len() - shown) } else { String::new() };
    format!("{:?}{more}", &items[..items.len().min(shown)])
}

fn describe(plan: &Plan) -> String {
    let mut text = format!("passes {:?}\nscratch {:?}\n", plan.passes.names(), plan.scratch);
    for step in &plan.instructions {
        match step {
            Instruction::Begin(passes, _) => put!(text, "repeat {} if {:?}\n", passes.count, passes.condition),
            Instruction::End => text += "end\n",
            Instruction::Host(origin, _) => put!(text, "host task {origin}\n"),
            Instruction::Run(dispatches, _) => {
                for dispatch in &plan.dispatches[dispatches.clone()] {
                    let (program, table) = (dispatch.program, dispatch.table as usize);
                    let words = &plan.table[table..table + 4 * plan.programs[program].rows as usize];
                    put!(text, "dispatch of shader {program} in {:?} groups\n", dispatch.workgroups);
                    put!(text, "  steps {} by {:?}\n", shortened(&dispatch.origins, 12), dispatch.passes.names());
                    put!(text, "  binds {:?}\n  table {}\n", dispatch.bindings, shortened(words, 64));
                    let mut whys: Vec<_> = dispatch.reasons.iter().map(|reason| reason.why).collect();
                    whys.dedup();
                    whys.iter().for_each(|why| put!(text, "  apart for {why:?}\n"));
                }
            }
        }
    }
    text
}

fn check(name: &str, device: Device, optimize: Optimize, commands: fn(&PaperDevice) -> Result<Vec<Command>>) {
    let device = device.on_paper();
    let commands = commands(&device).unwrap();
    let (plan, shaders) = device.compile(commands.clone(), optimize);
    let mut text = describe(&plan) + &decisions::try_all(&device, commands, optimize);
    for (number, wgsl) in shaders.iter().enumerate() {
        validate(wgsl, &device.target().info);
        put!(text, "\n// ---- shader {number}\n{wgsl}");
    }
    insta::with_settings!({ snapshot_path => "taken", omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, text);
    });
}

macro_rules! snapshots {
    ($($name:ident: $graph:ident, $device:ident, $optimize:ident;)+) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), Device::$device, Optimize::$optimize, graphs::$graph);
        }
    )+};
}

snapshots! {
    chain: chain, Desktop, On;
    chain_as_written: short_chain, Desktop, Off;
    chain_of_many_kinds: irregular_chain, Desktop, On;
    temps_in_registers: short_chain, Desktop, On;
    independent_commands: independent_commands, Phone, On;
    run_in_one_workgroup: small_reversals, Desktop, On;
    step_and_copy_back: step_and_copy_back, Desktop, On;
    forwarded_fill: forwarded_fill, Desktop, On;
    large_transfers: large_transfers, Desktop, On;
    region_copy: region_copy, Phone, On;
    narrow_elements: narrow_elements, Phone, On;
    shared_padding: shared_padding, Desktop, On;
    struct_members: struct_members, Desktop, On;
    five_point_tile: five_point_sweeps, Desktop, On;
    five_point_tile_on_a_phone: five_point_sweeps, Phone, On;
    five_point_sweeps_on_software: five_point_sweeps, Software, On;
    torus_tile: torus_sweeps, Desktop, Always;
    linear_index_tile: linear_index_sweeps, Desktop, Always;
    stream_of_planes: sweeps_of_a_cube, Phone, On;
    tile_in_place: red_and_black, Phone, On;
    rows_in_workgroup_memory: shuffled_rows, Phone, On;
    planes_in_registers: relax_and_move, Desktop, On;
    recomputed_producer: squares_of_every_other, Desktop, On;
    large_sum: large_sum, Desktop, On;
    large_sum_on_a_phone: large_sum, Phone, On;
    folded_reduction: normalization, Desktop, On;
    users_operator: users_operator, Phone, On;
    bins: bins, Desktop, On;
    loop_over_a_buffer: all_pairs, Desktop, On;
    loop_over_a_buffer_as_written: all_pairs, Desktop, Off;
    split_rows: row_sums, Desktop, On;
    spread_columns: column_minima, Phone, On;
    blocked_product: matrix_product, Phone, On;
    product_of_a_produced_matrix: sum_times_vector, Desktop, On;
    sliding_window: wide_filter, Desktop, On;
    array_value: array_value, Desktop, On;
    local_memory: local_memory, Phone, On;
    plain_shader: plain_shader, Phone, On;
    loop_on_a_flag: loop_on_a_flag, Desktop, On;
    counted_slice: counted_slice, Desktop, On;
    scan: prefix_sums, Phone, On;
    signed_atomics: signed_atomics, Phone, On;
}
