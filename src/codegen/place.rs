//! Where a place's elements are, from the table.

use super::{
    geometry::{coordinates, number, vec3},
    memory::address::{Address, Destination},
    module::Module,
    state::State,
    table::field,
};
use crate::{
    Type,
    plan::{
        program::{ItemIndex, Place, Space},
        table::{Field, ROW_BYTES, directory, place},
    },
};

/// Names an element.
pub struct Index {
    pub text: String,
    /// It is a `vec3u`, and not a `u32`.
    pub is_vector: bool,
}

impl Index {
    pub fn number(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_vector: false }
    }

    pub fn first() -> Self {
        Self::number("0u")
    }
}

impl Module<'_> {
    /// That of the item's own element.
    pub(super) fn own_index(&mut self, found_by: ItemIndex) -> Index {
        let is_vector = found_by == ItemIndex::Coordinates;
        Index { text: self.state(if is_vector { State::At } else { State::Item }).to_string(), is_vector }
    }

    /// Accessors have only constants and private variables within reach.
    fn place_field(&mut self, place: usize, wanted: Field) -> String {
        field(self.part_row(), wanted.at(self.place(place).row))
    }

    /// The first row of the part's records.
    pub(super) fn part_row(&mut self) -> String {
        if self.program.parts == 1 { directory::row(1).to_string() } else { self.state(State::PartRow).to_string() }
    }

    /// In bytes.
    pub(super) fn offset(&mut self, place: usize) -> String {
        match self.place(place) {
            Place { space: Space::Call { row }, .. } => {
                format!("({ROW_BYTES} * ({} + {row}))", self.state(State::CallRow))
            }
            Place { is_at_start: true, .. } => "0u".into(),
            _ => self.place_field(place, place::OFFSET),
        }
    }

    pub(super) fn length(&mut self, place: usize) -> String {
        let Place { shape, end, .. } = *self.place(place);
        let capacity = match shape {
            Some(shape) => format!("{}u", shape.iter().product::<u32>()),
            None => self.place_field(place, place::LENGTH),
        };
        let Some(end) = end else { return capacity };
        let count = self.load_element(end, &Index::first());
        let start = self.place_field(place, place::START);
        format!("min({capacity}, max({count}, {start}) - {start})")
    }

    pub(super) fn shape(&mut self, place: usize) -> String {
        match self.place(place) {
            Place { end: Some(_), .. } => format!("vec3u({}, 1, 1)", self.length(place)),
            Place { shape: Some(shape), .. } => vec3(*shape),
            _ => self.place_field(place, place::SHAPE),
        }
    }

    /// Whether the index names an element.
    pub(super) fn is_inside(&mut self, place: usize, Index { text, is_vector }: &Index) -> String {
        if *is_vector {
            format!("all({text} < {})", self.shape(place))
        } else {
            format!("{text} < {}", self.length(place))
        }
    }

    /// The element's distance from the first, in elements.
    pub(super) fn distance(&mut self, place: usize, Index { text, is_vector }: &Index) -> String {
        match (self.place(place).is_dense, is_vector) {
            (true, false) => text.clone(),
            (true, true) => number(text, &self.shape(place)),
            (false, _) => {
                let at = if *is_vector { text.clone() } else { coordinates(text, &self.shape(place)) };
                format!("dot({at}, vec3u(1, {}))", self.place_field(place, place::PITCHES))
            }
        }
    }

    pub(super) fn address(&mut self, place: usize, index: &Index) -> Address {
        let is_in_area = matches!(self.place(place).space, Space::Area { .. });
        let distance = if is_in_area { self.distance_in_area(place, index) } else { self.distance(place, index) };
        Address::new(&self.offset(place)).plus(&distance, self.place(place).ty.stride())
    }

    /// With no check of the index.
    pub(super) fn load_element(&mut self, place: usize, index: &Index) -> String {
        self.load_element_as(&self.place(place).ty, place, index)
    }

    /// The same, as a type with the same layout.
    pub(super) fn load_element_as(&mut self, ty: &Type, place: usize, index: &Index) -> String {
        let at = self.address(place, index);
        self.load(self.place(place).space, ty, self.place(place).align, &at)
    }

    /// Where a whole element of the place goes.
    pub(super) fn destination(&self, place: usize) -> Destination {
        let Place { space, ref ty, align, spares_padding, .. } = *self.place(place);
        Destination { space, align, bytes: ty.stride(), spares_padding }
    }

    /// With no check of the index.
    pub(super) fn store_element(&mut self, place: usize, index: &Index, value: &str) -> String {
        let at = self.address(place, index);
        self.store(self.destination(place), &self.place(place).ty, &at, value)
    }
}
