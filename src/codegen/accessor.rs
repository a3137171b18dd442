//! The function behind each site of a kernel, for wherever its argument lives.

use super::{Module, memory::Address, place::own};
use crate::{
    Scalar, Type,
    kernel::{Action, Indexing, Site, Step},
    plan::program::{Form, Memory, Place, Slot},
    util::{commas, put},
};

/// What a site's index and path lead to.
enum Spot {
    /// A variable or a part of one.
    Variable(String),
    Bytes {
        memory: Memory,
        at: Address,
        align: u32,
    },
}

impl Module<'_> {
    pub(super) fn accessor(&mut self, form: &Form, site: &Site) -> String {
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
            Slot::Memory { place, .. } | Slot::Constant { place, .. } | Slot::Reduce { target: place, .. } => *place,
            Slot::Own { place, .. } | Slot::Register { place, .. } => place.unwrap_or_default(),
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
    fn spot(&mut self, form: &Form, site: &Site) -> (Spot, Vec<String>) {
        let (is_vector, mut conditions) = (site.index == Indexing::Vector, Vec::new());
        let slot = &form.slots[site.parameter];
        let bytes = |this: &mut Self, place: usize, index: &str, is_vector: bool| {
            let Place { memory, align, .. } = *this.place(place);
            Spot::Bytes { memory, at: this.address(place, index, is_vector), align }
        };
        let (mut spot, mut place) = (Spot::Variable(String::new()), 0);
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
            Slot::Own { own: place, by_coordinates, .. } => {
                spot = bytes(self, place, own(by_coordinates), by_coordinates)
            }
            Slot::Constant { place, .. } => {
                conditions.push(self.inside(place, "i", is_vector));
                spot = Spot::Variable(self.constant(form, site.parameter));
            }
            Slot::Register { number, near: Some(near), .. } if site.action == Action::Load => {
                spot = Spot::Variable(self.neighbour(number, near, is_vector, &mut conditions));
            }
            Slot::Register { number, .. } => {
                spot = Spot::Variable(
                    self.register(number, &form.instance.uses[site.parameter].ty, form.lanes) + "[kg_lane]",
                );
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
                (Spot::Variable(text), Step::Member { name, .. }) => Spot::Variable(format!("{text}.{name}")),
                (Spot::Variable(text), _) => Spot::Variable(format!("{text}[{index}]")),
                (Spot::Bytes { memory, mut at, align }, Step::Member { .. }) => {
                    at.skip = start;
                    Spot::Bytes { memory, at, align }
                }
                (Spot::Bytes { memory, at, align }, Step::Element { stride, .. }) => {
                    Spot::Bytes { memory, at: at.plus(&index, *stride), align: 1 << (align | stride).trailing_zeros() }
                }
            };
        }
        let is_shared = matches!(spot, Spot::Bytes { memory: Memory::Binding(_), .. });
        if site.action == Action::Store
            && is_shared
            && matches!(slot, Slot::Memory { leader: true, .. } | Slot::Own { leader: true, .. })
        {
            conditions.push("kg_leader".into());
        }
        (spot, conditions)
    }

    fn plain_accessor(&mut self, form: &Form, site: &Site, parameters: &str) -> String {
        let (spot, conditions) = self.spot(form, site);
        let (ty, inside) = (
            site.ty.wgsl(),
            if conditions.is_empty() { "true".into() } else { format!("({})", conditions.join(") & (")) },
        );
        match (site.action, spot) {
            (Action::Atomic(name), Spot::Bytes { memory, at, .. }) => {
                let word = format!("&{}[{}]", self.open(memory, 4, true, true).0, at.in_units(4));
                self.atomic(name, &site.ty, parameters, &word, &inside)
            }
            (Action::Store, spot) => {
                let store = match spot {
                    Spot::Variable(variable) if !form.predicated => format!("{variable} = value;"),
                    Spot::Variable(variable) if site.ty.components().is_some() => {
                        format!("{variable} = select({variable}, value, kg_active);")
                    }
                    Spot::Variable(variable) => format!("if (kg_active) {{ {variable} = value; }}"),
                    Spot::Bytes { memory, at, align } => {
                        let is_element = site.path.is_empty() && site.index != Indexing::None;
                        self.store(
                            memory,
                            &site.ty,
                            if is_element { site.ty.stride() } else { site.ty.size() },
                            align,
                            &at,
                            "value",
                        )
                    }
                };
                format!(
                    "({parameters}value: {ty}) {{ {} }}",
                    if conditions.is_empty() { store } else { format!("if ({inside}) {{ {store} }}") }
                )
            }
            (_, spot) => {
                let value = match spot {
                    Spot::Variable(variable) => variable,
                    Spot::Bytes { memory, at, align } => self.load(memory, &site.ty, align, &at),
                };
                let body = match (conditions.is_empty(), site.ty.components()) {
                    (true, _) => format!("return {value};"),
                    // WebGPU keeps a stray load harmless, and this is faster than a branch.
                    (_, Some(_)) => format!("return select({ty}(), {value}, {inside});"),
                    _ => format!("if ({inside}) {{ return {value}; }} return {ty}();"),
                };
                format!("({parameters}) -> {ty} {{ {body} }}")
            }
        }
    }

    /// Words are bound as unsigned, so the signed minimum and maximum take a loop.
    fn atomic(&mut self, name: &str, atomic: &Type, parameters: &str, word: &str, inside: &str) -> String {
        let ty = atomic.bits();
        let (operands, result, otherwise, body) = match name {
            "Load" => ("", ty.to_string(), "", format!("return {ty}(atomicLoad({word}));")),
            "Store" => {
                return format!("({parameters}value: {ty}) {{ if ({inside}) {{ atomicStore({word}, u32(value)); }} }}");
            }
            "CompareExchangeWeak" => {
                let result = self.define("struct", "Exchange", format!(" {{ old_value: {ty}, exchanged: bool }}"));
                let body = format!(
                    "let found = atomicCompareExchangeWeak({word}, u32(expected), u32(value)); return {result}({ty}(found.old_value), found.exchanged);"
                );
                // A loop that waits for the exchange must end outside the buffer too.
                ("expected: T, value: T", result, "0, true", body)
            }
            "Min" | "Max" if ty == Type::Scalar(Scalar::I32) => {
                let update = exchange(word, &format!("u32({}(i32(old), value))", name.to_ascii_lowercase()));
                ("value: T", ty.to_string(), "", format!("{update} return i32(old);"))
            }
            _ => ("value: T", ty.to_string(), "", format!("return {ty}(atomic{name}({word}, u32(value)));")),
        };
        let operands = operands.replace('T', &ty.to_string());
        format!("({parameters}{operands}) -> {result} {{ if ({inside}) {{ {body} }} return {result}({otherwise}); }}")
    }

    /// Moves a word's worth of narrow elements at once where they fill one, and else one by one.
    fn word_accessor(&mut self, form: &Form, site: &Site, place: usize) -> String {
        let (count, loads) = (4 / site.ty.stride(), site.action == Action::LoadWord);
        let (block, Place { memory, dense, .. }) = (site.ty.array(count), self.place(place));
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
        let word = self.store(*memory, &block, 4, 4, &Address::new("at"), "value");
        format!(
            "(i: u32, value: {ty}) {{ {whole} {{ {word} return; }} for (var k = 0u; k < {count}; k++) {{ {each}(i + k, value[k]); }} }}"
        )
    }
}

/// Replaces the atomic `word` by `updated`, an expression of `old`, which is left holding what was there.
pub fn exchange(word: &str, updated: &str) -> String {
    format!(
        "var old = atomicLoad({word}); loop {{ let next = {updated}; if (next == old) {{ break; }} \
         let found = atomicCompareExchangeWeak({word}, old, next); if (found.exchanged) {{ break; }} old = found.old_value; }}"
    )
}
