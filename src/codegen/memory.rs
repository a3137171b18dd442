//! Loads and stores of any type at a byte address, in memory that is an array of words.

use super::Module;
use crate::{
    Scalar, Type,
    plan::program::Memory,
    util::{commas, put},
};

/// How a memory must be declared to serve all of its accesses.
#[derive(Clone, Copy)]
pub struct Demand {
    /// The bytes of one element of the array. Storing a vector's component would race with its other components.
    pub unit: u32,
    pub atomic: bool,
    pub writes: bool,
}

/// A byte of some memory: an offset, indices that each have a stride, and a constant.
pub struct Address {
    offset: String,
    terms: Vec<(String, u32)>,
    /// An alignment that is given with the address holds for the rest, without this.
    pub skip: u32,
}

impl Address {
    pub fn new(offset: &str) -> Self {
        Self { offset: offset.into(), terms: Vec::new(), skip: 0 }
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
        text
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

/// Lists the offset, bytes and bits of each scalar in `value`.
fn encode(ty: &Type, offset: u32, value: &str, scalars: &mut Vec<(u32, u32, String)>) {
    let (Type::Scalar(scalar), None) = (ty, ty.element()) else {
        for (position, (part, start)) in ty.parts().iter().enumerate() {
            let path = if let Type::Struct(structure) = ty {
                format!("{value}.{}", structure.members[position].name)
            } else {
                format!("{value}[{position}]")
            };
            encode(part, offset + start, &path, scalars);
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
    pub(super) fn demand(&mut self, memory: Memory) -> &mut Demand {
        let position = self.demands.iter().position(|entry| entry.0 == memory).unwrap_or(self.demands.len());
        if position == self.demands.len() {
            self.demands.push((memory, Demand { unit: 16, atomic: false, writes: false }));
        }
        &mut self.demands[position].1
    }

    /// Asks for units of at most `unit` bytes, and gives the memory's name and what it turns out to be.
    pub(super) fn open(&mut self, memory: Memory, unit: u32, atomic: bool, writes: bool) -> (String, Demand) {
        let demand = self.demand(memory);
        demand.writes |= writes;
        demand.atomic |= atomic && !matches!(memory, Memory::Mirror(_));
        demand.unit = match memory {
            Memory::Table => 16,
            Memory::Mirror(_) => 4,
            _ => demand.unit.min(if atomic { 4 } else { unit.max(4) }),
        };
        let demand = *demand;
        let name = match memory {
            Memory::Binding(binding) => format!("kg_buffer{binding}"),
            Memory::Local(parameter, _) => format!("kg_local{parameter}"),
            Memory::Mirror(mirror) => {
                self.variable("private", "mirror", mirror, &format!("array<u32, {}>", self.body.mirrors[mirror].0))
            }
            Memory::Table | Memory::None => "kg_table".into(),
        };
        (name, demand)
    }

    /// Declares the bindings and the local memory.
    pub(super) fn memories(&self) -> String {
        let mut text = format!("@group(0) @binding(0) var<uniform> kg_table: array<vec4u, {}>;\n", self.program.rows);
        for (memory, demand) in &self.demands {
            let unit = if demand.atomic { "atomic<u32>".into() } else { unit_type(demand.unit) };
            match memory {
                Memory::Binding(binding) => {
                    let access = if demand.writes { "read_write" } else { "read" };
                    put!(
                        text,
                        "@group(0) @binding({}) var<storage, {access}> kg_buffer{binding}: array<{unit}>;\n",
                        binding + 1
                    );
                }
                Memory::Local(parameter, bytes) => put!(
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
    pub(super) fn load(&mut self, memory: Memory, ty: &Type, align: u32, at: &Address) -> String {
        let (name, Demand { unit, atomic, .. }) = self.open(memory, align, false, false);
        let fetch =
            |index: String| if atomic { format!("atomicLoad(&{name}[{index}])") } else { format!("{name}[{index}]") };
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

    /// Stores `value` as the `bytes` from `at`, which is a multiple of `align`. Other items may share its words.
    pub(super) fn store(
        &mut self,
        memory: Memory,
        ty: &Type,
        bytes: u32,
        align: u32,
        at: &Address,
        value: &str,
    ) -> String {
        let whole = 1 << (align | at.skip | bytes).trailing_zeros();
        let (name, Demand { unit, atomic, .. }) = self.open(memory, whole, whole < 4, true);
        let (mut scalars, mut body) = (Vec::new(), String::new());
        encode(ty, 0, "value", &mut scalars);
        if whole >= 4 {
            let mut words = vec![String::new(); bytes as usize / 4];
            for (offset, _, bits) in scalars {
                let word = &mut words[offset as usize / 4];
                *word = if offset.is_multiple_of(4) {
                    bits
                } else {
                    format!("{} | ({bits} << {})", if word.is_empty() { "0u" } else { &word[..] }, offset % 4 * 8)
                };
            }
            for (k, words) in words.chunks(unit as usize / 4).enumerate() {
                let words =
                    commas(words.len(), &mut |k| if words[k].is_empty() { "0u".into() } else { words[k].clone() });
                match atomic {
                    true => put!(body, "atomicStore(&{name}[at + {k}], {words}); "),
                    false => put!(body, "{name}[at + {k}] = {}({words}); ", unit_type(unit)),
                }
            }
        } else {
            for (offset, size, bits) in scalars {
                let (word, mask) = (format!("{name}[(at + {offset}) / 4]"), (1 << (8 * size)) - 1);
                put!(
                    body,
                    "{{ let shift = (at + {offset}) % 4 * 8; let bits = {bits} << shift; let keep = ~({mask}u << shift); "
                );
                match atomic {
                    // Items that store the same value at the same place leave that value.
                    true => put!(body, "atomicAnd(&{word}, keep | bits); atomicOr(&{word}, bits); }} "),
                    false => put!(body, "{word} = ({word} & keep) | bits; }} "),
                }
            }
        }
        let rest = format!("(at: u32, value: {}) {{ {body}}}", self.spell(ty));
        format!("{}({}, {value});", self.function("store", rest), at.in_units(if whole >= 4 { unit } else { 1 }))
    }
}
