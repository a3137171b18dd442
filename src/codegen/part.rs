//! One part: its prologue, and then its phases in turn.

use super::{module::Module, place::Index, sequence::Callee, state::State, tile::TileFrame};
use crate::{
    plan::program::{MirrorCode, Run, Space},
    util::put,
};

impl Module<'_> {
    /// A function of the part's first row, the workgroup and the number of workgroups.
    pub(super) fn part(&mut self) -> String {
        let body = self.body;
        let prologue = if body.prologue.is_empty() { String::new() } else { self.prologue() };
        let TileFrame { start, end } = match &body.rows {
            Some(rows) => TileFrame { start: self.start_rows(rows), end: self.end_rows(rows) },
            None if body.tile.is_some() => self.tile_frame(),
            None => TileFrame::default(),
        };

        let has_one_phase = matches!(&body.order[..], [Run::Repeat { callees, times: 1 }] if callees.len() == 1);
        let barrier = match &body.rows {
            Some(rows) if rows.exchanges_in_buffers => " workgroupBarrier(); storageBarrier();",
            Some(_) => " workgroupBarrier();",
            None if has_one_phase || body.tile.is_some() => "",
            None => " storageBarrier();",
        };
        let first_row = format!("base + {}", body.place_rows + body.prologue_rows);
        let phases = self.sequence(&body.order, &first_row, &mut |module, phase| {
            let name = module.phase(&body.phases[phase]);
            let call = format!("{name}(next, group, groups{});{barrier}", module.passed_arguments());
            Callee { call, rows: body.phases[phase].rows }
        });
        let passed = self.passed_parameters();
        let rest =
            format!("(base: u32, group: vec3u, groups: u32{passed}) {{\n  {prologue}{start}\n  {phases}{end}\n}}");
        self.function("part", rest)
    }

    /// Every thread runs the stages on its own mirrors, and the leader stores those.
    fn prologue(&mut self) -> String {
        let body = self.body;
        let mut text = String::new();
        let mut stores = String::new();
        for (mirror, &MirrorCode { words, load, store }) in body.mirrors.iter().enumerate() {
            let name = self.array_name(Space::Mirror(mirror));
            for word in 0..words {
                let index = Index::number(format!("{word}u"));
                let copy = format!("{name}[{word}]");
                if let Some(snapshot) = load {
                    put!(text, "{copy} = {}; ", self.load_element(snapshot, &index));
                }
                stores += &self.store_element(store, &index, &copy);
            }
        }
        if body.tile.is_some() {
            // A tile's stages run only inside the range, and a prologue's one item always is.
            put!(text, "{} = true; ", self.state(State::Inside));
        }
        let leader = self.state(State::Leader);
        let calls = self.stage_calls(&body.prologue, &format!("base + {}", body.place_rows), "0");
        put!(text, "{leader} = group.x == 0 && {} == 0;\n  {calls}\n", self.state(State::Thread));
        text + &format!("  if ({leader}) {{ {stores} }}")
    }
}
