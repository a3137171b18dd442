//! Loads and stores of any type at a byte address, in memory that is an array of words.

use super::Module;
use crate::{
    Scalar, Type,
    layout::MAX_VARIABLE_BYTES,
    plan::program::Space,
    util::{commas, put},
};

/// How a memory must be declared to serve all of its accesses.
#[derive(Clone, Copy)]
pub struct Demand {
    /// The bytes of one element of the array. Storing a vector's component would race with its other components.
    pub unit: u32,
    pub atomic: bool,
    pub writes: bool,
    /// It takes an atomic minimum or maximum of `i32`, or of `u32`.
    pub orders_signed: bool,
    pub orders_unsigned: bool,
}

impl Demand {
    /// The scalar of its atomics.
    pub fn word(self) -> &'static str {
        if self.orders_signed && !self.orders_unsigned { "i32" } else { "u32" }
    }
}

/// Where a value goes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub memory: Space,
    /// The address is a multiple of this.
    pub align: u32,
    /// The value's bytes, with any padding after it that belongs to nothing else.
    pub bytes: u32,
    /// The padding may hold the data of another view. If not it is zero, and whole words are stored.
    pub spares_padding: bool,
}

/// A larger value that holds an array is moved in a loop, so that the code does not grow with it.
const LARGEST_WRITTEN_OUT: u32 = 64;

pub fn is_bulky(ty: &Type) -> bool {
    ty.size() > LARGEST_WRITTEN_OUT && ty.has_array()
}

/// The alignment of what lies at any multiple of `step` from an address.
pub fn aligned(align: u32, step: u32) -> u32 {
    1 << (align | step).trailing_zeros()
}

/// A byte of some memory: an offset, indices that each have a stride, and a constant.
pub struct Address {
    offset: String,
    terms: Vec<(String, u32)>,
    /// An alignment that is given with the address holds for the rest, without this.
    pub skip: u32,
    /// Where this does not hold, the address is that of the memory's start.
    guard: Option<String>,
}

impl Address {
    pub fn new(offset: &str) -> Self {
        Self { offset: offset.into(), terms: Vec::new(), skip: 0, guard: None }
    }

    /// WGSL lets a load out of bounds end the thread, even if its result is never used.
    pub fn only_if(self, condition: &str) -> Self {
        Self { guard: Some(condition.into()), ..self }
    }

    pub fn plus(mut self, index: &str, stride: u32) -> Self {
        self.terms.push((index.into(), stride));
        self
    }

    /// `unit` divides the offset and each stride. A driver cannot divide the sum as well, since that may overflow.
    pub fn in_units(&self, unit: u32) -> String {
        let mut text = format!("{} / {unit}", self.offset);
        if self.skip >= unit {
            put!(text, " + {}", self.skip / unit);
        }
        for (index, stride) in &self.terms {
            put!(text, " + {index} * {}", stride / unit);
        }
        self.guard.as_ref().map(|guard| format!("select(0u, {text}, {guard})")).unwrap_or(text)
    }
}

fn unit_type(bytes: u32) -> String {
    Type::of_width(Scalar::U32, bytes / 4).to_string()
}

/// A value, from `bits`, which gives a `u32` whose low bits are those at a byte offset.
pub fn decode(ty: &Type, offset: u32, bits: &dyn Fn(u32) -> String) -> String {
    let (Type::Scalar(scalar), None) = (ty, ty.element()) else {
        let parts = ty.parts();
        return format!(
            "{}({})",
            ty.wgsl(),
            commas(parts.len(), &mut |k| decode(&parts[k].0, offset + parts[k].1, bits))
        );
    };
    let (bits, spare) = (bits(offset), 32 - 8 * scalar.size());
    match scalar {
        Scalar::U32 => bits,
        Scalar::Bool => format!("({bits} != 0)"),
        Scalar::F16 => format!("f16(unpack2x16float({bits}).x)"),
        Scalar::U8 | Scalar::U16 => format!("({bits} & {})", u32::MAX >> spare),
        Scalar::I8 | Scalar::I16 => format!("(bitcast<i32>({bits} << {spare}) >> {spare})"),
        _ => format!("bitcast<{ty}>({bits})"),
    }
}

/// A member, column or element of `value`, which is a `ty`.
pub fn part_of(ty: &Type, value: &str, position: usize) -> String {
    match ty {
        Type::Struct(structure) => format!("{value}.{}", structure.members[position].name),
        _ => format!("{value}[{position}]"),
    }
}

/// Lists the offset, bytes and bits of each scalar in `value`.
fn encode(ty: &Type, offset: u32, value: &str, scalars: &mut Vec<(u32, u32, String)>) {
    let (Type::Scalar(scalar), None) = (ty, ty.element()) else {
        for (position, (part, start)) in ty.parts().iter().enumerate() {
            encode(part, offset + start, &part_of(ty, value, position), scalars);
        }
        return;
    };
    let bits = match scalar {
        Scalar::U32 => value.into(),
        Scalar::F16 => format!("pack2x16float(vec2f(f32({value}), 0))"),
        _ if scalar.is_narrow() => format!("(u32({value}) & {})", (1 << (8 * scalar.size())) - 1),
        _ => format!("bitcast<u32>({value})"),
    };
    scalars.push((offset, scalar.size(), bits));
}

/// Shifts the byte at `offset` of its word down.
pub fn shifted(word: String, offset: u32) -> String {
    if offset.is_multiple_of(4) { word } else { format!("({word} >> {})", offset % 4 * 8) }
}

impl Module<'_> {
    pub(super) fn demand(&mut self, memory: Space) -> &mut Demand {
        let position = self.demands.iter().position(|entry| entry.0 == memory).unwrap_or(self.demands.len());
        if position == self.demands.len() {
            let demand =
                Demand { unit: 16, atomic: false, writes: false, orders_signed: false, orders_unsigned: false };
            self.demands.push((memory, demand));
        }
        &mut self.demands[position].1
    }

    /// Asks for units of at most `unit` bytes, and gives the memory's name and what it turns out to be.
    pub(super) fn open(&mut self, memory: Space, unit: u32, atomic: bool, writes: bool) -> (String, Demand) {
        let demand = self.demand(memory);
        demand.writes |= writes;
        demand.atomic |= atomic && !matches!(memory, Space::Mirror(_));
        demand.unit = match memory {
            Space::Table | Space::Call { .. } => 16,
            Space::Mirror(_) => 4,
            _ => demand.unit.min(if atomic { 4 } else { unit.max(4) }),
        };
        let demand = *demand;
        let name = match memory {
            Space::Binding(binding) => format!("kg_buffer{binding}"),
            Space::Local { parameter, .. } => format!("kg_local{parameter}"),
            Space::Mirror(mirror) => {
                self.variable("private", "mirror", mirror, &format!("array<u32, {}>", self.body.mirrors[mirror].words))
            }
            Space::Table | Space::Call { .. } | Space::None => "kg_table".into(),
        };
        (name, demand)
    }

    /// Declares the bindings and the local memory.
    pub(super) fn memories(&self) -> String {
        let mut text = format!("@group(0) @binding(0) var<uniform> kg_table: array<vec4u, {}>;\n", self.program.rows);
        for (memory, demand) in &self.demands {
            let unit = if demand.atomic { format!("atomic<{}>", demand.word()) } else { unit_type(demand.unit) };
            match memory {
                Space::Binding(binding) => {
                    let access = if demand.writes { "read_write" } else { "read" };
                    put!(
                        text,
                        "@group(0) @binding({}) var<storage, {access}> kg_buffer{binding}: array<{unit}>;\n",
                        binding + 1
                    );
                }
                Space::Local { parameter, bytes } => put!(
                    text,
                    "var<workgroup> kg_local{parameter}: array<{unit}, {}>;\n",
                    bytes.div_ceil(demand.unit).max(1)
                ),
                _ => {}
            }
        }
        text
    }

    /// Loads a `ty` from byte `at`, which is a multiple of `align`.
    pub(super) fn load(&mut self, memory: Space, ty: &Type, align: u32, at: &Address) -> String {
        if is_bulky(ty) {
            return self.load_in_parts(memory, ty, aligned(align, at.skip), at);
        }
        let (name, Demand { unit, atomic, .. }) = self.open(memory, align, false, false);
        let fetch = |index: String| match atomic {
            true => format!("u32(atomicLoad(&{name}[{index}]))"),
            false => format!("{name}[{index}]"),
        };
        let component = |vector: String, word: String| if unit == 4 { vector } else { format!("{vector}[{word}]") };
        let mut body = String::new();
        let value = if align >= unit {
            // A member is picked from whole units, so that other loads from this memory can stay wide.
            for k in 0..(at.skip % unit + ty.size()).div_ceil(unit) {
                put!(body, "let u{k} = {}; ", fetch(format!("at + {k}")));
            }
            decode(ty, at.skip % unit, &|offset| {
                shifted(component(format!("u{}", offset / unit), (offset % unit / 4).to_string()), offset)
            })
        } else {
            decode(ty, 0, &|offset| {
                let word =
                    component(fetch(format!("(at + {offset}) / {unit}")), format!("(at + {offset}) % {unit} / 4"));
                format!("({word} >> ((at + {offset}) % 4 * 8))")
            })
        };
        let rest = format!("(at: u32) -> {} {{ {body}return {value}; }}", self.spell(ty));
        format!("{}({})", self.function("load", rest), at.in_units(if align >= unit { unit } else { 1 }))
    }

    fn load_in_parts(&mut self, memory: Space, ty: &Type, align: u32, at: &Address) -> String {
        let spelled = self.spell(ty);
        let body = match ty.element().filter(|_| ty.register_size() <= MAX_VARIABLE_BYTES) {
            Some((element, length)) => {
                let each = Address::new("at").plus("k", element.stride());
                let load = self.load(memory, &element, aligned(align, element.stride()), &each);
                format!(
                    "var whole: {spelled}; for (var k = 0u; k < {length}; k++) {{ whole[k] = {load}; }} return whole;"
                )
            }
            None => {
                let parts = ty.parts();
                let load = &mut |k: usize| {
                    let (part, skip) = &parts[k];
                    self.load(memory, part, align, &Address { skip: *skip, ..Address::new("at") })
                };
                format!("return {spelled}({});", commas(parts.len(), load))
            }
        };
        format!("{}({})", self.function("load", format!("(at: u32) -> {spelled} {{ {body} }}")), at.in_units(1))
    }

    /// Stores `value` from byte `at`. Other items may share its words.
    pub(super) fn store(&mut self, to: Destination, ty: &Type, at: &Address, value: &str) -> String {
        let to = Destination { align: aligned(to.align, at.skip), ..to };
        let (body, unit) = if is_bulky(ty) {
            (self.store_in_parts(to, ty), 1)
        } else if aligned(to.align, to.bytes) >= 4 {
            self.store_words(to, ty)
        } else {
            (self.store_within_words(to.memory, ty), 1)
        };
        let rest = format!("(at: u32, value: {}) {{ {body}}}", self.spell(ty));
        format!("{}({}, {value});", self.function("store", rest), at.in_units(unit))
    }

    fn store_in_parts(&mut self, to: Destination, ty: &Type) -> String {
        if let Some((element, length)) = ty.element() {
            let (stride, each) = (element.stride(), Address::new("at").plus("k", element.stride()));
            let to = Destination { align: aligned(to.align, stride), bytes: stride, ..to };
            let store = self.store(to, &element, &each, "value[k]");
            return format!("for (var k = 0u; k < {length}; k++) {{ {store} }} ");
        }
        let (parts, mut body) = (ty.parts(), String::new());
        for (position, (part, skip)) in parts.iter().enumerate() {
            let end = parts.get(position + 1).map_or(to.bytes, |next| next.1);
            let at = Address { skip: *skip, ..Address::new("at") };
            body += &self.store(Destination { bytes: end - skip, ..to }, part, &at, &part_of(ty, "value", position));
        }
        body
    }

    /// For a value that has its words to itself. Gives the code, and the unit in which that counts `at`.
    fn store_words(&mut self, to: Destination, ty: &Type) -> (String, u32) {
        let (name, demand) = self.open(to.memory, aligned(to.align, to.bytes), false, true);
        let (mut scalars, mut body) = (Vec::new(), String::new());
        encode(ty, 0, "value", &mut scalars);
        let untouched = Word { bits: None, kept: if to.spares_padding { u32::MAX } else { 0 } };
        let mut words = vec![untouched; to.bytes as usize / 4];
        for (offset, size, bits) in scalars {
            words[offset as usize / 4].put(offset % 4, size, bits);
        }
        for (k, words) in words.chunks(demand.unit as usize / 4).enumerate() {
            let unit = format!("{name}[at + {k}]");
            if !demand.atomic && words.iter().all(|word| word.kept == 0) {
                put!(body, "{unit} = {}({}); ", unit_type(demand.unit), commas(words.len(), &mut |k| words[k].bits()));
                continue;
            }
            for (component, word) in words.iter().enumerate().filter(|(_, word)| word.kept != u32::MAX) {
                let place = if words.len() == 1 { unit.clone() } else { format!("{unit}[{component}]") };
                body +=
                    &replace_bits(demand, &place, (word.kept != 0).then(|| format!("{}u", word.kept)), &word.bits());
            }
        }
        (body, demand.unit)
    }

    /// For a value whose words other items may store to. The code counts `at` in bytes.
    fn store_within_words(&mut self, memory: Space, ty: &Type) -> String {
        let (name, demand) = self.open(memory, 4, true, true);
        let (mut scalars, mut body) = (Vec::new(), String::new());
        encode(ty, 0, "value", &mut scalars);
        for (offset, size, bits) in scalars {
            let (word, kept) = (format!("{name}[(at + {offset}) / 4]"), format!("~({}u << shift)", mask(size)));
            let replace = replace_bits(demand, &word, Some(kept), "bits");
            put!(body, "{{ let shift = (at + {offset}) % 4 * 8; let bits = {bits} << shift; {replace}}} ");
        }
        body
    }
}

/// One word of a value that is being stored.
#[derive(Clone)]
struct Word {
    bits: Option<String>,
    /// The bits that stay as they are in memory.
    kept: u32,
}

impl Word {
    fn put(&mut self, byte: u32, size: u32, bits: String) {
        self.bits = Some(if byte == 0 { bits } else { format!("{} | ({bits} << {})", self.bits(), 8 * byte) });
        self.kept &= !(mask(size) << (8 * byte));
    }

    fn bits(&self) -> String {
        self.bits.clone().unwrap_or_else(|| "0u".into())
    }
}

fn mask(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}

/// Stores `bits` to a word, but for those that are set in `kept`.
fn replace_bits(demand: Demand, word: &str, kept: Option<String>, bits: &str) -> String {
    let scalar = demand.word();
    match (kept, demand.atomic) {
        (None, false) => format!("{word} = {bits}; "),
        (None, true) => format!("atomicStore(&{word}, {scalar}({bits})); "),
        (Some(kept), false) => format!("{word} = ({word} & {kept}) | {bits}; "),
        // Items that store the same value at the same place leave that value.
        (Some(kept), true) => {
            format!("atomicAnd(&{word}, {scalar}({kept} | {bits})); atomicOr(&{word}, {scalar}({bits})); ")
        }
    }
}
