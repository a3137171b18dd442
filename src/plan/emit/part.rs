//! Splits one part into its body, which is code, and its records in the table.

use super::{
    arguments::{Arguments, Surroundings, own_index},
    places::Places,
    program::{
        AreaTransfer, Body, ItemIndex, MirrorCode, PhaseCode, ProducerCode, RegisterCode, RowsCode, StageCode, Style,
        TileCode,
    },
    sequence::{Call, sequence},
    table::{Rows, call, phase},
};
use crate::{
    Shape, Type,
    plan::form::{
        mapping::ThreadMapping,
        part::{Mirror, Part, Tiling},
        phase::{Phase, Register},
        producer::Producer,
        rows::{HeldView, InRows},
        stage::{Stage, Work},
    },
    task::CountedGroups,
    tuning::DeviceModel,
    util::{Map, intern},
};

/// For each allocation of partial results, how many copies of its bins the latest reduction left there.
pub type Copies = Map<u32, u32>;

pub fn mapping_of(phase: &Phase) -> &ThreadMapping {
    phase.mapping.as_ref().expect("the pass `mapping` always runs")
}

/// Appends the part's records to `table`.
pub fn emit(part: &Part, places: Places, copies: &mut Copies, model: &DeviceModel, table: &mut Rows) -> Body {
    let producers = with_first_registers(part);
    let mut emitter = PartEmitter { part, producers: &producers, places, copies, model, body: Body::default() };
    let mut records = Rows::default();
    emitter.body.mirrors = part.mirrors().iter().map(|mirror| emitter.mirror(mirror)).collect();
    emitter.prologue(&mut records);
    emitter.body.producers =
        producers.iter().map(|&(producer, first)| emitter.producer(producer, first, &mut records)).collect();
    emitter.body.prologue_rows = records.len();
    let phases = part.phases().iter().map(|phase| emitter.phase(phase)).collect();
    emitter.body.order = sequence(phases, &mut records, &model.shaders);
    if let Some(Tiling { tile, registers }) = part.tiling() {
        emitter.body.tile = Some(TileCode { tile: *tile, registers: emitter.registers(registers, tile.range.into()) });
    }
    emitter.body.rows = part.in_rows().map(|in_rows| emitter.rows(in_rows));
    let place_rows = emitter.places.rows();
    Body { place_rows, places: emitter.places.finish(records, table), ..emitter.body }
}

/// A producer's registers come after those of its consumer, and of the producers before it.
fn with_first_registers(part: &Part) -> Vec<(&Producer, usize)> {
    let mut next = part.first_phase().registers.len();
    let numbered = part.producers().iter().map(|producer| {
        let first = next;
        next += producer.phase.registers.len();
        (producer, first)
    });
    numbered.collect()
}

struct PartEmitter<'a, 'p> {
    part: &'a Part,
    producers: &'a [(&'a Producer, usize)],
    places: Places<'p>,
    copies: &'a mut Copies,
    model: &'a DeviceModel,
    body: Body,
}

impl PartEmitter<'_, '_> {
    fn mirror(&mut self, Mirror { view, snapshot }: &Mirror) -> MirrorCode {
        let load = snapshot.as_ref().map(|snapshot| self.places.in_buffer(snapshot, None));
        MirrorCode { words: view.len(), load, store: self.places.in_buffer(view, None) }
    }

    fn rows(&mut self, in_rows: &InRows) -> RowsCode {
        let mut transfer = |HeldView { view, .. }: &HeldView| AreaTransfer {
            area: self.places.of_view(view, None),
            buffer: self.places.in_buffer(view, None),
        };
        RowsCode {
            split: in_rows.split,
            loads: in_rows.held.iter().filter(|held| held.loads).map(&mut transfer).collect(),
            stores: in_rows.held.iter().filter(|held| held.stores).map(&mut transfer).collect(),
            exchanges_in_buffers: in_rows.exchanges_in_buffers,
        }
    }

    fn prologue(&mut self, records: &mut Rows) {
        let around = Surroundings {
            range: 1.into(),
            registers: &[],
            first_register: 0,
            exchanges: &[],
            producers: &[],
            adjacent_items: 1,
            in_prologue: true,
            first_thread_only: false,
        };
        let calls = self.part.prologue().iter().map(|stage| self.call(stage, around)).collect();
        self.body.prologue = sequence(calls, records, &self.model.shaders);
    }

    fn producer(&mut self, Producer { phase }: &Producer, first_register: usize, records: &mut Rows) -> ProducerCode {
        let around = Surroundings {
            range: phase.range(),
            registers: &phase.registers,
            first_register,
            exchanges: &[],
            producers: &[],
            adjacent_items: 1,
            in_prologue: false,
            first_thread_only: false,
        };
        let row = records.len();
        records.append(&range_header(phase.range()));
        let calls = phase.stages().iter().map(|stage| self.call(stage, around)).collect();
        ProducerCode { calls: sequence(calls, records, &self.model.shaders), row }
    }

    fn phase(&mut self, phase: &Phase) -> Call {
        let mapping = mapping_of(phase);
        for reduction in phase.stages().iter().flat_map(Stage::started_reductions) {
            let copies = reduction.reducer.strategy.copies(mapping.workgroups, self.part.workgroup_size);
            self.copies.insert(reduction.partials.allocation, copies);
        }
        let around = Surroundings {
            range: mapping.range,
            registers: self.part.tiling().map_or(&phase.registers, |tiling| &tiling.registers),
            exchanges: if let Style::Tile(sweep) = &mapping.style { &sweep.exchanges } else { &[] },
            first_register: 0,
            producers: self.producers,
            adjacent_items: mapping.items_per_thread.adjacent,
            in_prologue: false,
            first_thread_only: matches!(mapping.style, Style::Together | Style::Split(_)),
        };
        let calls: Vec<Call> = phase.stages().iter().map(|stage| self.call(stage, around)).collect();
        let mut stages = Vec::new();
        for call in &calls {
            intern(&mut stages, call.callee);
        }
        let mut record = phase_header(mapping);
        let calls = sequence(calls, &mut record, &self.model.shaders);
        let code = PhaseCode {
            style: mapping.style.clone(),
            items_per_thread: mapping.items_per_thread,
            is_strided: mapping.is_strided,
            registers: self.registers(&phase.registers, mapping.range),
            calls,
            stages,
            end: self.counted_range(&phase.stages()[0]),
            rows: record.len(),
        };
        Call { callee: intern(&mut self.body.phases, code), record }
    }

    fn call(&mut self, stage: &Stage, around: Surroundings) -> Call {
        let task = &stage.task;
        let mut record = Rows::default();
        if stage.work != Work::Items {
            record.set(call::COPIES, &[self.copies[&stage.reductions[0].partials.allocation]]);
        }
        let mut arguments = Arguments { stage, around, model: self.model, places: &mut self.places, call: &mut record };
        let slots = (0..task.operands.len()).map(|position| arguments.slot(position)).collect();
        // For `call::next_choice`.
        record.words.push(0);
        record.end_row();

        let index = if task.range.rank == 1 { ItemIndex::Number } else { ItemIndex::Coordinates };
        let code = StageCode {
            instance: task.instance.clone(),
            work: stage.work,
            slots,
            index: (!around.in_prologue).then_some(index),
            end: self.counted_range(stage),
            counted_groups: task.counted_groups,
            workgroup: task.workgroup,
            adjacent_items: around.adjacent_items,
            first_thread_only: around.first_thread_only && stage.loops.is_whole(),
            loops: stage.loops,
            schedule: stage.notes.schedule.expect("the pass `schedule` always runs"),
            rows: record.len(),
        };
        Call { callee: intern(&mut self.body.stages, code), record }
    }

    /// A place whose length is what the GPU has counted for the stage. For a grid, its elements are the counts.
    fn counted_range(&mut self, stage: &Stage) -> Option<usize> {
        let task = &stage.task;
        let end = task.end.as_ref().filter(|_| stage.work == Work::Items)?;
        let most = match (task.counted_groups, task.workgroup) {
            (Some(CountedGroups::InGrid), _) => return Some(self.places.of_view(&end.count, None)),
            (Some(CountedGroups::InLine), Some([width, ..])) => (task.range.size[0] / width).into(),
            _ => task.range,
        };
        Some(self.places.of_shape(&Type::U32, most, Some(end)))
    }

    fn registers(&mut self, registers: &[Register], range: Shape) -> Vec<RegisterCode> {
        let code = |Register { view, load, store }: &Register| RegisterCode {
            ty: view.ty.clone(),
            planes: view.len() / range.count(),
            load: load.as_ref().map(|view| self.places.of_view(view, None)),
            store: store.as_ref().map(|view| self.places.of_view(view, None)),
            found_by: own_index(view, range),
        };
        registers.iter().map(code).collect()
    }
}

fn range_header(range: Shape) -> Rows {
    let mut header = Rows::zeros(phase::HEADER_ROWS);
    header.set(phase::RANGE, &range.size);
    header.set(phase::ITEMS, &[range.count()]);
    header
}

fn phase_header(mapping: &ThreadMapping) -> Rows {
    let mut header = range_header(mapping.range);
    header.set(phase::GRID, &mapping.grid);
    header.set(phase::SHARES, &[mapping.shares()]);
    header
}
