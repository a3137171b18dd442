//! Registers: the variables that hold each item's own element, as its bits, and their loads and stores.

use std::fmt::Display;

use super::{
    memory::{
        address::{Address, Destination},
        codec::part_of,
    },
    module::Module,
    place::Index,
    state::State,
    table::within,
};
use crate::{
    Type,
    plan::{
        program::{ItemsPerThread, RegisterCode},
        table::phase::ITEMS,
    },
    util::{commas, put},
};

/// The statements around a thread's items.
#[derive(Default)]
pub struct Transfers {
    /// These come once, before all of its rounds.
    pub loads_ahead: String,
    pub loads: String,
    pub stores: String,
}

impl Module<'_> {
    /// An array with an element for each lane.
    pub(super) fn register(&mut self, number: usize, ty: &Type, lanes: u32) -> String {
        let ty = self.spell(&ty.held().array(lanes));
        self.variable("private", "register", number, &ty)
    }

    /// The element of the current item.
    pub(super) fn current_lane(&mut self, number: usize, ty: &Type, lanes: u32) -> String {
        format!("{}[{}]", self.register(number, ty, lanes), self.state(State::Lane))
    }

    /// For the current lane alone.
    pub(super) fn lane_transfers(&mut self, registers: &[RegisterCode], lanes: u32) -> Transfers {
        let mut transfers = Transfers::default();
        for (number, register) in registers.iter().enumerate() {
            if register.planes > 1 {
                transfers.stores += &self.store_planes(number, register, lanes);
                continue;
            }
            let lane = self.current_lane(number, &register.ty, lanes);
            let index = self.own_index(register.found_by);
            let bits = register.ty.held();
            if let Some(place) = register.load {
                put!(transfers.loads, "{lane} = {}; ", self.load_element_as(&bits, place, &index));
            }
            if let Some(place) = register.store {
                let at = self.address(place, &index);
                put!(transfers.stores, "{} ", self.store(self.destination(place), &bits, &at, &lane));
            }
        }
        transfers
    }

    /// A register with planes is never loaded.
    fn store_planes(&mut self, number: usize, register: &RegisterCode, lanes: u32) -> String {
        let Some(place) = register.store else { return String::new() };
        let lane = self.current_lane(number, &register.ty.array(register.planes), lanes);
        let item = self.state(State::Item);
        let pitch = format!("({} / {})", self.length(place), register.planes);
        let store = |plane| {
            let at = self.address(place, &Index::number(format!("({item} + {plane} * {pitch})")));
            self.store(self.destination(place), &register.ty.held(), &at, &format!("{lane}[{plane}]")) + " "
        };
        (0..register.planes).map(store).collect()
    }

    /// For all lanes as one vector. That is the block with number `block`, which starts at item `first` of `count`.
    pub(super) fn vector_transfers(&mut self, registers: &[RegisterCode], per_thread: ItemsPerThread) -> Transfers {
        let lanes = per_thread.adjacent;
        let mut transfers = Transfers::default();
        for (number, register) in registers.iter().enumerate() {
            let name = self.register(number, &register.ty, lanes);
            let vector = register.ty.held().array(lanes);
            let Some(source) = register.load.or(register.store) else { continue };
            let value = if per_thread.loads_ahead() {
                put!(
                    transfers.loads_ahead,
                    " let ahead{number} = {};",
                    self.load_all_rounds(source, &vector, per_thread)
                );
                format!("ahead{number}[round]")
            } else {
                self.load_vector(source, &vector, "block")
            };
            // The last block may have lanes that no item overwrites.
            let is_needed = if register.load.is_some() { "true".into() } else { format!("count - first < {lanes}") };
            put!(transfers.loads, "if ({is_needed}) {{ {name} = {value}; }} ");
            if let Some(place) = register.store {
                let bytes = vector.size();
                let at = Address::new(&self.offset(place)).plus("block", bytes);
                let to = Destination { align: bytes, bytes, ..self.destination(place) };
                put!(transfers.stores, "{} ", self.store(to, &vector, &at, &name));
            }
        }
        transfers
    }

    /// The block of adjacent items that a thread takes in one of its rounds.
    pub(super) fn block_number(&mut self, rounds: u32, round: impl Display) -> String {
        format!("((share * {rounds} + {round}) * {} + {})", self.program.workgroup_size, self.state(State::Thread))
    }

    fn load_vector(&mut self, place: usize, vector: &Type, block: &str) -> String {
        let at = Address::new(&self.offset(place)).plus(block, vector.size());
        self.load(self.place(place).space, vector, vector.size(), &at)
    }

    fn load_all_rounds(&mut self, place: usize, vector: &Type, per_thread: ItemsPerThread) -> String {
        let last_block = format!("({} - 1) / {}", within("header", ITEMS), per_thread.adjacent);
        let vectors = commas(per_thread.rounds as usize, &mut |round| {
            let block = format!("min({}, {last_block})", self.block_number(per_thread.rounds, round));
            self.load_vector(place, vector, &block)
        });
        format!("array({vectors})")
    }

    /// Moves the contents of each lane to the one before.
    pub(super) fn shift_lanes(&mut self, registers: &[RegisterCode], lanes: u32) -> String {
        let mut text = String::new();
        for (number, register) in registers.iter().enumerate() {
            let name = self.register(number, &register.ty, lanes);
            (1..lanes).for_each(|lane| put!(text, " {name}[{}] = {name}[{lane}];", lane - 1));
        }
        text
    }

    /// `value`, a `from`, as a `to` with the same layout.
    pub(super) fn reinterpret(&mut self, value: &str, from: &Type, to: &Type) -> String {
        if from == to {
            return value.into();
        } else if to.components().is_some() {
            return format!("bitcast<{to}>({value})");
        }
        let from_parts = from.parts();
        let to_parts = to.parts();
        let parts = commas(to_parts.len(), &mut |k| {
            self.reinterpret(&part_of(from, "value", k), &from_parts[k].0, &to_parts[k].0)
        });
        let [from, to] = [from, to].map(|ty| self.spell(ty));
        let cast = self.function("cast", format!("(value: {from}) -> {to} {{ return {to}({parts}); }}"));
        format!("{cast}({value})")
    }
}
