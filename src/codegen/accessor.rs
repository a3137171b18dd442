//! The function behind each site of a kernel, for wherever its argument lives.

use super::{
    Module,
    memory::{Address, Destination, aligned},
    place::own,
};
use crate::{
    kernel::{Action, Indexing, Site, Step},
    plan::program::{ItemIndex, Place, Slot, Space, StageCode},
    util::{commas, put},
};

/// What a site's index and path lead to.
enum Spot {
    /// A variable or a part of one.
    Variable {
        name: String,
        as_bits: bool,
    },
    Bytes {
        to: Destination,
        at: Address,
    },
}

impl Module<'_> {
    pub(super) fn accessor(&mut self, form: &StageCode, site: &Site) -> String {
        let (slot, hint) = (&form.slots[site.parameter], &form.instance.parameters[site.parameter].name);
        let mut parameters = match site.index {
            Indexing::None => String::new(),
            Indexing::Linear => "i: u32, ".into(),
            Indexing::Vector => "i: vec3u, ".into(),
        };
        for (position, _) in site.path.iter().enumerate().filter(|step| matches!(step.1, Step::Element { .. })) {
            put!(parameters, "j{position}: u32, ");
        }
        let (ty, forwarded) = (site.ty.wgsl(), parameters.replace(": u32", "").replace(": vec3u", ""));
        let geometry = match slot {
            Slot::Memory { place, .. } | Slot::Constant { place, .. } => *place,
            Slot::Reduce(reduction) => reduction.target,
            Slot::Own { shape, .. } | Slot::Register { shape, .. } => shape.unwrap_or_default(),
            _ => 0,
        };
        let rest = match site.action {
            Action::Length if site.path.is_empty() => format!("() -> u32 {{ return {}; }}", self.length(geometry)),
            Action::Length => {
                let start: u32 =
                    site.path.iter().map(|step| if let Step::Member { offset, .. } = step { *offset } else { 0 }).sum();
                let stride = site.ty.element().map_or(1, |element| element.0.stride());
                format!("() -> u32 {{ return ({} * 4 - {start}) / {stride}; }}", self.length(geometry))
            }
            Action::Shape => format!("() -> vec3u {{ return {}; }}", self.shape(geometry)),
            Action::Address => {
                format!("(i: u32) -> u32 {{ return {}; }}", self.address(geometry, "i", false).in_units(1))
            }
            Action::Combine => format!("({parameters}value: {ty}) {{ {} }}", self.combine(form, site)),
            Action::LoadWord | Action::StoreWord => self.word_accessor(form, site, geometry),
            Action::UniformLoad => {
                let load = self.accessor(form, &Site { action: Action::Load, ..site.clone() });
                let staged = self.variable("workgroup", "staged", 0, &ty);
                format!(
                    "({parameters}) -> {ty} {{ workgroupBarrier(); if (kg_thread == 0) {{ {staged} = {load}({forwarded}); }} return workgroupUniformLoad(&{staged}); }}"
                )
            }
            Action::Load | Action::Store | Action::Atomic(_) => self.plain_accessor(form, site, &parameters),
        };
        self.function(hint, rest.replace(", )", ")"))
    }

    /// The spot that a site names, and the conditions under which it exists.
    fn spot(&mut self, form: &StageCode, site: &Site) -> (Spot, Vec<String>) {
        let (is_vector, mut conditions) = (site.index == Indexing::Vector, Vec::new());
        let slot = &form.slots[site.parameter];
        let bytes = |this: &mut Self, place: usize, index: &str, is_vector: bool| Spot::Bytes {
            to: this.destination(place),
            at: this.address(place, index, is_vector),
        };
        let element = &form.instance.uses[site.parameter].ty;
        let in_register = |name: String| Spot::Variable { name, as_bits: element.is_held_as_bits() };
        let (mut spot, mut place) = (in_register(String::new()), 0);
        match *slot {
            Slot::Memory { place: found, .. } if site.index == Indexing::None => {
                (spot, place) = (bytes(self, found, "0u", false), found)
            }
            Slot::Memory { place, stays_inside, .. } => {
                if !stays_inside || site.action != Action::Load {
                    conditions.push(self.inside(place, "i", is_vector));
                }
                spot = bytes(self, place, "i", is_vector);
            }
            Slot::Own { own: place, found_by, .. } => {
                let by_coordinates = found_by == ItemIndex::Coordinates;
                spot = bytes(self, place, own(by_coordinates), by_coordinates)
            }
            Slot::Constant { place, .. } => {
                conditions.push(self.inside(place, "i", is_vector));
                spot = Spot::Variable { name: self.constant(form, site.parameter), as_bits: false };
            }
            Slot::Register { number, neighbours: Some(near), .. } if site.action == Action::Load => {
                spot = in_register(self.neighbour(number, near, is_vector, &mut conditions));
            }
            Slot::Register { number, .. } => {
                spot = in_register(self.register(number, element, form.adjacent_items) + "[kg_lane]");
            }
            _ => {}
        }
        let mut start = 0;
        for (position, step) in site.path.iter().enumerate() {
            let index = format!("j{position}");
            match step {
                Step::Member { offset, .. } => start += offset,
                Step::Element { stride, length: 0 } => {
                    conditions.push(format!("{index} < ({} * 4 - {start}) / {stride}", self.length(place)))
                }
                Step::Element { length, .. } => conditions.push(format!("{index} < {length}")),
            }
            spot = match (spot, step) {
                (Spot::Variable { name, as_bits }, Step::Member { name: member, .. }) => {
                    Spot::Variable { name: format!("{name}.{member}"), as_bits }
                }
                (Spot::Variable { name, as_bits }, Step::Element { length, .. }) => {
                    Spot::Variable { name: format!("{name}[min({index}, {length} - 1)]"), as_bits }
                }
                (Spot::Bytes { to, mut at }, Step::Member { .. }) => {
                    at.skip = start;
                    Spot::Bytes { to, at }
                }
                (Spot::Bytes { to, at }, Step::Element { stride, .. }) => Spot::Bytes {
                    to: Destination { align: aligned(to.align, *stride), ..to },
                    at: at.plus(&index, *stride),
                },
            };
        }
        let is_shared = matches!(spot, Spot::Bytes { to: Destination { memory: Space::Binding(_), .. }, .. });
        if site.action == Action::Store
            && is_shared
            && matches!(slot, Slot::Memory { leader_stores: true, .. } | Slot::Own { leader_stores: true, .. })
        {
            conditions.push("kg_leader".into());
        }
        (spot, conditions)
    }

    fn plain_accessor(&mut self, form: &StageCode, site: &Site, parameters: &str) -> String {
        let (spot, conditions) = self.spot(form, site);
        let inside = (!conditions.is_empty()).then(|| format!("({})", conditions.join(") & (")));
        let ty = site.ty.wgsl();
        match (site.action, spot) {
            (Action::Atomic(name), Spot::Bytes { to, at }) => {
                self.atomic(name, &site.ty, parameters, (to.memory, &at), inside.as_deref().unwrap_or("true"))
            }
            (Action::Store, spot) => {
                let store = self.store_at(form, site, spot);
                let body = inside.map(|inside| format!("if ({inside}) {{ {store} }}")).unwrap_or(store);
                let flag = if site.is_guarded { ", enabled: bool" } else { "" };
                format!("({parameters}value: {ty}{flag}) {{ {body} }}")
            }
            (_, spot) => format!("({parameters}) -> {ty} {{ {} }}", self.load_at(site, spot, inside)),
        }
    }

    /// Stores `value`.
    fn store_at(&mut self, form: &StageCode, site: &Site, spot: Spot) -> String {
        match spot {
            Spot::Variable { name, as_bits } => {
                let value = if as_bits { self.reinterpret("value", &site.ty, &site.ty.bits()) } else { "value".into() };
                match (site.is_guarded, site.ty.components()) {
                    (false, _) => format!("{name} = {value};"),
                    (_, Some(_)) => format!("{name} = select({name}, {value}, enabled);"),
                    (_, None) => format!("if (enabled) {{ {name} = {value}; }}"),
                }
            }
            Spot::Bytes { to, at } => {
                let is_element = site.path.is_empty() && site.index != Indexing::None;
                let bytes = if is_element { site.ty.stride() } else { site.ty.size() };
                // A plain shader's struct may lie in a buffer of any type.
                let spares_padding = to.spares_padding || !form.instance.parameters[site.parameter].indexed;
                self.store(Destination { bytes, spares_padding, ..to }, &site.ty, &at, "value")
            }
        }
    }

    /// Returns what lies at the spot, or zero unless that is `inside`.
    fn load_at(&mut self, site: &Site, spot: Spot, inside: Option<String>) -> String {
        // Faster than a branch. Every buffer has room for one vector at its start.
        let is_mirror = matches!(spot, Spot::Bytes { to: Destination { memory: Space::Mirror(_), .. }, .. });
        let selects = inside.is_some() && site.ty.components().is_some() && !is_mirror;
        let value = match spot {
            Spot::Variable { name, as_bits: true } => self.reinterpret(&name, &site.ty.bits(), &site.ty),
            Spot::Variable { name, .. } => name,
            Spot::Bytes { to, at } => {
                self.load(to.memory, &site.ty, to.align, &if selects { at.only_if("inside") } else { at })
            }
        };
        let ty = site.ty.wgsl();
        match inside {
            None => format!("return {value};"),
            Some(inside) if selects => format!("let inside = {inside}; return select({ty}(), {value}, inside);"),
            Some(inside) => format!("if ({inside}) {{ return {value}; }} return {ty}();"),
        }
    }

    /// Moves a word's worth of narrow elements at once where they fill one, and else one by one.
    fn word_accessor(&mut self, form: &StageCode, site: &Site, place: usize) -> String {
        let (count, loads) = (4 / site.ty.stride(), site.action == Action::LoadWord);
        let (block, Place { space: memory, is_dense: dense, .. }) = (site.ty.array(count), self.place(place));
        let each =
            self.accessor(form, &Site { action: if loads { Action::Load } else { Action::Store }, ..site.clone() });
        let (at, length, ty) = (self.address(place, "i", false).in_units(1), self.length(place), block.wgsl());
        let whole = format!("let at = {at}; if ({dense} && at % 4 == 0 && i < {length} && {length} - i >= {count})");
        if loads {
            let (word, apart) = (
                self.load(*memory, &block, 4, &Address::new("at")),
                commas(count as usize, &mut |k| format!("{each}(i + {k})")),
            );
            return format!("(i: u32) -> {ty} {{ {whole} {{ return {word}; }} return {ty}({apart}); }}");
        }
        let word = self.store(
            Destination { align: 4, bytes: 4, ..self.destination(place) },
            &block,
            &Address::new("at"),
            "value",
        );
        format!(
            "(i: u32, value: {ty}) {{ {whole} {{ {word} return; }} for (var k = 0u; k < {count}; k++) {{ {each}(i + k, value[k]); }} }}"
        )
    }
}
