//! The places of one part: each view that its code refers to, split into what is code and what is in the table.

use super::{
    placement::{BufferId, Placement},
    program::{Place, Space},
    table::{ROW_BYTES, Rows, place},
};
use crate::{
    Shape, Type,
    layout::View,
    plan::form::{allocations::Allocations, part::Part},
    task::{End, TextureOperand},
    util::intern,
};

/// What a dispatch binds, beside its table.
#[derive(Default)]
pub struct Bound {
    pub buffers: Vec<BufferId>,
    pub textures: Vec<TextureOperand>,
}

pub struct Places<'a> {
    part: &'a Part,
    allocations: &'a Allocations,
    placement: &'a mut Placement,
    /// By the whole dispatch.
    bound: &'a mut Bound,
    /// What tells each place from the others.
    keys: Vec<Key>,
    places: Vec<Place>,
    records: Rows,
    /// The values that have a place of their own in the table.
    values: Vec<(usize, Rows)>,
}

#[derive(PartialEq)]
struct Key {
    /// As yet without its row.
    place: Place,
    view: View,
    /// Of a counted slice.
    start: u32,
}

impl<'a> Places<'a> {
    pub fn new(
        part: &'a Part,
        allocations: &'a Allocations,
        placement: &'a mut Placement,
        bound: &'a mut Bound,
    ) -> Self {
        let records = Rows::default();
        Self { part, allocations, placement, bound, keys: Vec::new(), places: Vec::new(), records, values: Vec::new() }
    }

    /// The view as the part's stages see it: in an area or a mirror if one holds it, and else in its buffer.
    pub fn of_view(&mut self, view: &View, end: Option<&End>) -> usize {
        if let Some(in_rows) = self.part.in_rows()
            && let Some(held) = in_rows.find(&view.canonical())
        {
            // Views that take turns in an area have one place, so their stages share code.
            let space = Space::Area { number: held.area, bytes: in_rows.split.area_bytes(view) };
            return self.add(space, View::dense(0, view.ty.clone(), 0, view.shape), end);
        }
        let mirrors = self.part.mirrors();
        let Some(mirror) = mirrors.iter().position(|mirror| mirror.view.contains(view)) else {
            return self.in_buffer(view, end);
        };
        let offset = view.offset - mirrors[mirror].view.offset;
        self.add(Space::Mirror(mirror), View { offset, ..view.clone() }, end)
    }

    pub fn in_buffer(&mut self, view: &View, end: Option<&End>) -> usize {
        let (buffer, view) = self.placement.locate(view, self.allocations);
        let binding = intern(&mut self.bound.buffers, buffer) as u32;
        self.add(Space::Binding(binding), view, end)
    }

    /// Its position among the textures of the dispatch.
    pub fn bind_texture(&mut self, texture: TextureOperand) -> usize {
        intern(&mut self.bound.textures, texture)
    }

    /// For what is measured, and never loaded or stored.
    pub fn of_shape(&mut self, ty: &Type, shape: Shape, end: Option<&End>) -> usize {
        self.add(Space::None, View::dense(0, ty.clone(), 0, shape), end)
    }

    pub fn in_local_memory(&mut self, parameter: usize, ty: &Type, shape: Shape) -> usize {
        let view = View::dense(0, ty.clone(), 0, shape);
        self.add(Space::Local { parameter, bytes: view.span().end }, view, None)
    }

    /// For a value that starts this row of its call.
    pub fn in_call(&mut self, ty: &Type, row: u32) -> usize {
        self.add(Space::Call { row }, View::dense(0, ty.clone(), 0, 1.into()), None)
    }

    /// For a value that gets rows of its own.
    pub fn in_table(&mut self, ty: &Type, value: Rows) -> usize {
        // Its number keeps it apart from the others, until its offset is known.
        let view = View::dense(self.values.len() as u32, ty.clone(), 0, 1.into());
        let place = self.add(Space::Table, view, None);
        self.values.push((place, value));
        place
    }

    /// Makes the place's shape a constant of the code.
    pub fn fix_shape(&mut self, place: usize) {
        self.places[place].shape = Some(self.keys[place].view.shape.size);
    }

    fn add(&mut self, space: Space, view: View, end: Option<&End>) -> usize {
        let starts_row = matches!(space, Space::Table | Space::Call { .. });
        let stride = if starts_row { 0 } else { view.ty.stride() };
        let is_stored = matches!(space, Space::Binding(_) | Space::Mirror(_));
        let has_fixed_shape = starts_row
            || matches!(space, Space::Local { .. })
            || self.part.tiling().is_some()
            || self.part.in_rows().is_some();
        let place = Place {
            space,
            row: 0,
            ty: view.ty.clone(),
            align: 1 << (view.offset | stride | 16).trailing_zeros(),
            is_dense: view.is_dense(),
            is_at_start: view.offset == 0 && !starts_row,
            spares_padding: is_stored && self.allocations.spares_padding(&view),
            shape: has_fixed_shape.then_some(view.shape.size),
            end: end.map(|end| self.of_view(&end.count, None)),
        };
        let position = intern(&mut self.keys, Key { place, view, start: end.map_or(0, |end| end.start) });
        if position == self.places.len() {
            self.add_record(position);
        }
        position
    }

    fn add_record(&mut self, position: usize) {
        let Key { place, view, start } = &self.keys[position];
        let row = self.records.len();
        match place.space {
            Space::Call { .. } => {}
            Space::Table => self.records.append(&Rows::zeros(1)),
            _ => {
                self.records.set(place::OFFSET.at(row), &[view.offset]);
                self.records.set(place::LENGTH.at(row), &[view.len()]);
                self.records.set(place::PITCHES.at(row), &view.pitch);
                self.records.set(place::SHAPE.at(row), &view.shape.size);
                self.records.set(place::START.at(row), &[*start]);
            }
        }
        self.places.push(Place { row, ..place.clone() });
    }

    pub fn rows(&self) -> u32 {
        self.records.len()
    }

    /// Appends all of the part's records to the table: the places, the calls and phases, and the values.
    pub fn finish(mut self, mut calls: Rows, table: &mut Rows) -> Vec<Place> {
        for (place, mut value) in self.values {
            let row = table.len() + self.records.len() + calls.len();
            self.records.set(place::OFFSET.at(self.places[place].row), &[row * ROW_BYTES]);
            value.end_row();
            calls.append(&value);
        }
        table.append(&self.records);
        table.append(&calls);
        self.places
    }
}
