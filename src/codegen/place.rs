//! Where a place's elements are, from the table.

use super::{
    Module, coordinates,
    memory::{Address, Destination},
    vec3,
};
use crate::{
    Type,
    plan::program::{Place, Space},
};

impl<'a> Module<'a> {
    pub(super) fn place(&self, place: usize) -> &'a Place {
        &self.body.places[place]
    }

    /// The row at which the part's table starts, where only constants and private variables are in reach.
    pub(super) fn base(&self) -> &'static str {
        if self.program.parts == 1 { "2" } else { "kg_base" }
    }

    fn row(&self, place: usize, row: usize) -> String {
        format!("kg_table[{} + {}]", self.base(), self.place(place).row as usize + row)
    }

    pub(super) fn offset(&self, place: usize) -> String {
        match self.place(place) {
            Place { space: Space::Call { row }, .. } => format!("(16 * (kg_row + {row}))"),
            Place { is_at_start: true, .. } => "0u".into(),
            _ => self.row(place, 0) + ".x",
        }
    }

    pub(super) fn length(&mut self, place: usize) -> String {
        let Place { shape, end, .. } = self.place(place);
        let capacity =
            shape.map_or_else(|| self.row(place, 0) + ".y", |shape| format!("{}u", shape.iter().product::<u32>()));
        let Some(end) = end else { return capacity };
        let (count, start) = (self.load_element(*end, "0u", false), self.row(place, 1) + ".w");
        format!("min({capacity}, max({count}, {start}) - {start})")
    }

    pub(super) fn shape(&mut self, place: usize) -> String {
        match self.place(place) {
            Place { end: Some(_), .. } => format!("vec3u({}, 1, 1)", self.length(place)),
            Place { shape: Some(shape), .. } => vec3(*shape),
            _ => self.row(place, 1) + ".xyz",
        }
    }

    /// Whether the index, a `vec3u` or else a `u32`, names an element.
    pub(super) fn inside(&mut self, place: usize, index: &str, is_vector: bool) -> String {
        if is_vector {
            format!("all({index} < {})", self.shape(place))
        } else {
            format!("{index} < {}", self.length(place))
        }
    }

    /// The element's distance from the first, in elements.
    pub(super) fn element(&mut self, place: usize, index: &str, is_vector: bool) -> String {
        match (self.place(place), is_vector) {
            (Place { is_dense: true, .. }, false) => index.into(),
            (Place { is_dense: true, .. }, true) => super::number(index, &self.shape(place)),
            _ => {
                let at = if is_vector { index.into() } else { coordinates(index, &self.shape(place)) };
                format!("dot({at}, vec3u(1, {}.zw))", self.row(place, 0))
            }
        }
    }

    pub(super) fn address(&mut self, place: usize, index: &str, is_vector: bool) -> Address {
        Address::new(&self.offset(place)).plus(&self.element(place, index, is_vector), self.place(place).ty.stride())
    }

    /// With no check of the index.
    pub(super) fn load_element(&mut self, place: usize, index: &str, is_vector: bool) -> String {
        self.load_element_as(&self.place(place).ty, place, index, is_vector)
    }

    /// The same, as a type with the same layout.
    pub(super) fn load_element_as(&mut self, ty: &Type, place: usize, index: &str, is_vector: bool) -> String {
        let at = self.address(place, index, is_vector);
        self.load(self.place(place).space, ty, self.place(place).align, &at)
    }

    /// Where a whole element of the place goes.
    pub(super) fn destination(&self, place: usize) -> Destination {
        let Place { space: memory, ref ty, align, spares_padding, .. } = *self.place(place);
        Destination { memory, align, bytes: ty.stride(), spares_padding }
    }

    /// With no check of the index.
    pub(super) fn store_element(&mut self, place: usize, index: &str, is_vector: bool, value: &str) -> String {
        let at = self.address(place, index, is_vector);
        self.store(self.destination(place), &self.place(place).ty, &at, value)
    }
}

/// The index of the item's own element.
pub fn own(by_coordinates: bool) -> &'static str {
    if by_coordinates { "kg_at" } else { "kg_item" }
}
