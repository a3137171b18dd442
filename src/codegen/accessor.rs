//! The function behind each access of a kernel, for wherever its argument lives.
//!
//! An accessor takes the element's index as `i`, an index for each array on its path, and a value to store as `value`.

use super::{
    memory::address::{Address, Destination, aligned},
    module::Module,
    place::Index,
    state::State,
};
use crate::{
    Type,
    ir::{Access, Action, Indexing, PathStep},
    plan::program::{Place, Slot, Space, StageCode},
    util::{commas, put},
};

/// What an access leads to.
enum Location {
    /// A variable or a part of one.
    Variable {
        name: String,
        holds_bits: bool,
    },
    Bytes {
        to: Destination,
        at: Address,
    },
}

struct Found {
    location: Location,
    /// All of these hold if it exists.
    conditions: Vec<String>,
}

impl Found {
    fn always(location: Location) -> Self {
        Self { location, conditions: Vec::new() }
    }

    fn condition(&self) -> Option<String> {
        (!self.conditions.is_empty()).then(|| format!("({})", self.conditions.join(") & (")))
    }
}

/// The names and types of an accessor's indices.
fn indices(access: &Access) -> Vec<(String, &'static str)> {
    let mut indices = match access.index {
        Indexing::None => Vec::new(),
        Indexing::Linear => vec![("i".into(), "u32")],
        Indexing::Vector => vec![("i".into(), "vec3u")],
    };
    let arrays = access.path.iter().enumerate().filter(|(_, step)| matches!(step, PathStep::Element { .. }));
    indices.extend(arrays.map(|(position, _)| (format!("j{position}"), "u32")));
    indices
}

/// The list of parameters in parentheses: the indices, and then these.
fn signature(access: &Access, others: &[String]) -> String {
    let indices = indices(access).into_iter().map(|(name, ty)| format!("{name}: {ty}"));
    format!("({})", indices.chain(others.iter().cloned()).collect::<Vec<_>>().join(", "))
}

fn element_index(access: &Access) -> Option<Index> {
    (access.index != Indexing::None).then(|| Index { text: "i".into(), is_vector: access.index == Indexing::Vector })
}

/// The place that has the argument's shape.
fn measured_place(slot: &Slot) -> usize {
    match slot {
        Slot::Memory { place, .. } | Slot::Constant { place, .. } | Slot::Planes { place, .. } => *place,
        Slot::Recomputed(source) => source.place,
        Slot::Reduce(reduction) => reduction.target,
        Slot::Own { shape: Some(place), .. } | Slot::Register { shape: Some(place), .. } => *place,
        _ => unreachable!("an argument that is measured has a place"),
    }
}

impl Module<'_> {
    pub(super) fn accessor(&mut self, stage: &StageCode, access: &Access) -> String {
        let place = || measured_place(&stage.slots[access.parameter]);
        let rest = match access.action {
            Action::Length => format!("() -> u32 {{ return {}; }}", self.array_length(place(), access)),
            Action::Shape => format!("() -> vec3u {{ return {}; }}", self.shape(place())),
            Action::Contains => {
                let found = self.find_element(stage, &Access { action: Action::Load, ..access.clone() });
                format!(
                    "{} -> bool {{ return {}; }}",
                    signature(access, &[]),
                    found.condition().as_deref().unwrap_or("true")
                )
            }
            Action::Address => {
                format!("(i: u32) -> u32 {{ return {}; }}", self.address(place(), &Index::number("i")).in_units(1))
            }
            Action::Combine => {
                let signature = signature(access, &[format!("value: {}", access.ty.wgsl())]);
                format!("{signature} {{ {} }}", self.combine(stage, access, element_index(access)))
            }
            Action::LoadWord | Action::StoreWord => self.word_accessor(stage, access, place()),
            Action::UniformLoad => self.uniform_load_accessor(stage, access),
            Action::Load => self.load_accessor(stage, access),
            Action::Store => self.store_accessor(stage, access),
            Action::Atomic(name) => self.atomic_accessor(stage, access, name),
        };
        self.function(&stage.instance.parameters[access.parameter].name, rest)
    }

    /// The variable that holds the value of every element of a constant buffer.
    pub(super) fn constant(&mut self, stage: &StageCode, parameter: usize) -> String {
        let ty = self.spell(&stage.instance.uses[parameter].ty);
        self.variable("private", "constant", parameter, &ty)
    }

    /// Of the buffer, or of the array that ends a plain shader's struct.
    fn array_length(&mut self, place: usize, access: &Access) -> String {
        if access.path.is_empty() {
            return self.length(place);
        }
        let offset = |step: &PathStep| if let PathStep::Member { offset, .. } = step { *offset } else { 0 };
        let stride = access.ty.element().map_or(1, |(element, _)| element.stride());
        self.elements_after(place, access.path.iter().map(offset).sum(), stride)
    }

    /// How many elements fit between byte `start` and the end of a place of words.
    fn elements_after(&mut self, place: usize, start: u32, stride: u32) -> String {
        format!("({} * 4 - {start}) / {stride}", self.length(place))
    }

    fn bytes_at(&mut self, place: usize, index: &Index) -> Location {
        Location::Bytes { to: self.destination(place), at: self.address(place, index) }
    }

    fn find_element(&mut self, stage: &StageCode, access: &Access) -> Found {
        let ty = &stage.instance.uses[access.parameter].ty;
        let in_register = |name| Location::Variable { name, holds_bits: ty.is_held_as_bits() };
        match (&stage.slots[access.parameter], element_index(access)) {
            (&Slot::Memory { place, .. }, None) => Found::always(self.bytes_at(place, &Index::first())),
            (&Slot::Memory { place, stays_inside, .. }, Some(index)) => {
                let needs_check = !stays_inside || access.action != Action::Load;
                let conditions = if needs_check { vec![self.is_inside(place, &index)] } else { Vec::new() };
                Found { location: self.bytes_at(place, &index), conditions }
            }
            (&Slot::Own { own, found_by, .. }, _) => {
                let index = self.own_index(found_by);
                Found::always(self.bytes_at(own, &index))
            }
            (&Slot::Constant { place, .. }, index) => Found {
                location: Location::Variable { name: self.constant(stage, access.parameter), holds_bits: false },
                conditions: index.iter().map(|index| self.is_inside(place, index)).collect(),
            },
            (Slot::Register { neighbours: Some(neighbours), .. }, Some(index)) if access.action == Action::Load => {
                let tap = neighbours.tap(access.site);
                let conditions = self.neighbour_exists(tap, &index).into_iter().collect();
                Found { location: in_register(self.neighbour(neighbours.exchange, tap, &index)), conditions }
            }
            (&Slot::Planes { number, planes, axis, .. }, Some(index)) => {
                let lane = self.current_lane(number, &ty.array(planes), stage.adjacent_items);
                let after = (axis + 1..3).map(|axis| format!("{}[{axis}] == 0", index.text));
                let plane = format!("{}[{axis}]", index.text);
                Found {
                    location: in_register(format!("{lane}[min({plane}, {})]", planes - 1)),
                    conditions: after.chain([format!("{plane} < {planes}")]).collect(),
                }
            }
            (&Slot::Recomputed(source), Some(index)) => {
                let exists = (!source.stays_inside).then(|| self.is_inside(source.place, &index));
                let location = in_register(self.recomputed(source, &index, exists.as_ref()));
                Found { location, conditions: exists.into_iter().collect() }
            }
            (&Slot::Register { number, .. }, _) => {
                Found::always(in_register(self.current_lane(number, ty, stage.adjacent_items)))
            }
            _ => unreachable!("only memory is loaded from and stored to"),
        }
    }

    /// Follows the access's path from its element.
    fn find(&mut self, stage: &StageCode, access: &Access) -> Found {
        let Found { mut location, mut conditions } = self.find_element(stage, access);
        if !access.is_checked {
            conditions.clear();
        }
        let mut start = 0;
        for (position, step) in access.path.iter().enumerate() {
            let index = format!("j{position}");
            match *step {
                PathStep::Member { offset, .. } => start += offset,
                PathStep::Element { stride, length: 0 } => {
                    let place = measured_place(&stage.slots[access.parameter]);
                    conditions.push(format!("{index} < {}", self.elements_after(place, start, stride)));
                }
                PathStep::Element { length, .. } => conditions.push(format!("{index} < {length}")),
            }
            match (&mut location, step) {
                (Location::Variable { name, .. }, PathStep::Member { name: member, .. }) => put!(*name, ".{member}"),
                (Location::Variable { name, .. }, PathStep::Element { length, .. }) => {
                    put!(*name, "[min({index}, {length} - 1)]")
                }
                (Location::Bytes { at, .. }, PathStep::Member { .. }) => at.skip = start,
                (Location::Bytes { to, at }, PathStep::Element { stride, .. }) => {
                    to.align = aligned(to.align, *stride);
                    at.add(&index, *stride);
                }
            }
        }
        Found { location, conditions }
    }

    /// It gives zero where there is nothing to load.
    fn load_accessor(&mut self, stage: &StageCode, access: &Access) -> String {
        let found = self.find(stage, access);
        let condition = found.condition();
        let is_mirror =
            matches!(found.location, Location::Bytes { to: Destination { space: Space::Mirror(_), .. }, .. });
        // Every buffer has room for one vector at its start.
        let has_safe_index = access.ty.components().is_some() && !is_mirror;
        let selects = condition.is_some() && has_safe_index && !stage.schedule.branches_around_loads;
        let value = match found.location {
            Location::Variable { name, holds_bits: true } => self.reinterpret(&name, &access.ty.bits(), &access.ty),
            Location::Variable { name, .. } => name,
            Location::Bytes { to, at } => {
                self.load(to.space, &access.ty, to.align, &if selects { at.only_if("inside") } else { at })
            }
        };
        let ty = access.ty.wgsl();
        let body = match condition {
            None => format!("return {value};"),
            Some(inside) if selects => format!("let inside = {inside}; return select({ty}(), {value}, inside);"),
            Some(inside) => format!("if ({inside}) {{ return {value}; }} return {ty}();"),
        };
        format!("{} -> {ty} {{ {body} }}", signature(access, &[]))
    }

    fn store_accessor(&mut self, stage: &StageCode, access: &Access) -> String {
        let mut found = self.find(stage, access);
        let is_shared =
            matches!(found.location, Location::Bytes { to: Destination { space: Space::Binding(_), .. }, .. });
        let slot = &stage.slots[access.parameter];
        if is_shared && matches!(slot, Slot::Memory { leader_stores: true, .. } | Slot::Own { leader_stores: true, .. })
        {
            found.conditions.push(self.state(State::Leader).to_string());
        }
        let condition = found.condition();
        let mut body = self.store_at(stage, access, found.location);
        if let Some(condition) = condition {
            body = format!("if ({condition}) {{ {body} }}");
        }
        let mut parameters = vec![format!("value: {}", access.ty.wgsl())];
        parameters.extend(access.is_guarded.then(|| "enabled: bool".into()));
        format!("{} {{ {body} }}", signature(access, &parameters))
    }

    fn store_at(&mut self, stage: &StageCode, access: &Access, location: Location) -> String {
        let ty = &access.ty;
        match location {
            Location::Variable { name, holds_bits } => {
                let value = if holds_bits { self.reinterpret("value", ty, &ty.bits()) } else { "value".into() };
                match (access.is_guarded, ty.components()) {
                    (false, _) => format!("{name} = {value};"),
                    (true, Some(_)) => format!("{name} = select({name}, {value}, enabled);"),
                    (true, None) => format!("if (enabled) {{ {name} = {value}; }}"),
                }
            }
            Location::Bytes { to, at } => {
                let is_element = access.path.is_empty() && access.index != Indexing::None;
                let bytes = if is_element { ty.stride() } else { ty.size() };
                // A plain shader's struct may lie in a buffer of any type.
                let spares_padding = to.spares_padding || !stage.instance.parameters[access.parameter].indexed;
                self.store(Destination { bytes, spares_padding, ..to }, ty, &at, "value")
            }
        }
    }

    /// `name` is what follows `atomic` in WGSL's function.
    fn atomic_accessor(&mut self, stage: &StageCode, access: &Access, name: &'static str) -> String {
        let found = self.find(stage, access);
        let inside = found.condition().unwrap_or_else(|| "true".into());
        let Location::Bytes { to, at } = found.location else { unreachable!("no register holds an atomic") };
        let Type::Atomic(scalar) = access.ty else { unreachable!("lowering has checked") };
        let ty = Type::Scalar(scalar);
        let operands: &[&str] = match name {
            "Load" => &[],
            "CompareExchangeWeak" => &["expected", "value"],
            _ => &["value"],
        };
        let parameters: Vec<String> = operands.iter().map(|operand| format!("{operand}: {ty}")).collect();
        let signature = signature(access, &parameters);
        let call = self.atomic(to.space, name, &ty, &at, operands);
        let (result, otherwise) = match name {
            "Store" => return format!("{signature} {{ if ({inside}) {{ {call}; }} }}"),
            // A loop that waits for the exchange must end outside the buffer too.
            "CompareExchangeWeak" => (self.exchange_result(&ty), "0, true"),
            _ => (ty.to_string(), ""),
        };
        format!("{signature} -> {result} {{ if ({inside}) {{ return {call}; }} return {result}({otherwise}); }}")
    }

    /// One thread loads, and hands the value to all through workgroup memory.
    fn uniform_load_accessor(&mut self, stage: &StageCode, access: &Access) -> String {
        let ty = access.ty.wgsl();
        let load = self.accessor(stage, &Access { action: Action::Load, ..access.clone() });
        let arguments = indices(access).into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
        let staged = self.variable("workgroup", "staged", 0, &ty);
        let stage = format!("if ({} == 0) {{ {staged} = {load}({arguments}); }}", self.state(State::Thread));
        let signature = signature(access, &[]);
        format!("{signature} -> {ty} {{ workgroupBarrier(); {stage} return workgroupUniformLoad(&{staged}); }}")
    }

    /// Moves a word's worth of narrow elements at once where they fill one, and else one by one.
    fn word_accessor(&mut self, stage: &StageCode, access: &Access, place: usize) -> String {
        let Place { space, is_dense, .. } = *self.place(place);
        let count = 4 / access.ty.stride();
        let word = access.word_type();
        let ty = word.wgsl();
        let at = self.address(place, &Index::number("i")).in_units(1);
        let length = self.length(place);
        let if_whole =
            format!("let at = {at}; if ({is_dense} && at % 4 == 0 && i < {length} && {length} - i >= {count})");
        if access.action == Action::LoadWord {
            let load = self.accessor(stage, &Access { action: Action::Load, ..access.clone() });
            let whole = self.load(space, &word, 4, &Address::new("at"));
            let apart = commas(count as usize, &mut |k| format!("{load}(i + {k})"));
            return format!("(i: u32) -> {ty} {{ {if_whole} {{ return {whole}; }} return {ty}({apart}); }}");
        }
        let store = self.accessor(stage, &Access { action: Action::Store, ..access.clone() });
        let to = Destination { align: 4, bytes: 4, ..self.destination(place) };
        let whole = self.store(to, &word, &Address::new("at"), "value");
        let apart = format!("for (var k = 0u; k < {count}; k++) {{ {store}(i + k, value[k]); }}");
        format!("(i: u32, value: {ty}) {{ {if_whole} {{ {whole} return; }} {apart} }}")
    }
}
