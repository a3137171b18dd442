//! What a shader asks of each array, and the routines that are still to be written.

use super::address::Destination;
use crate::{
    Scalar, Type,
    plan::program::{Program, Space},
    util::intern,
};

/// How an array must be declared to serve all of its accesses.
#[derive(Clone, Copy)]
pub struct Demand {
    /// The bytes of one element of the array. Storing a vector's component would race with its other components.
    pub unit: u32,
    pub is_atomic: bool,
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

    /// The type of the array's elements.
    pub fn element(self) -> String {
        if self.is_atomic {
            format!("atomic<{}>", self.word())
        } else {
            Type::of_width(Scalar::U32, self.unit / 4).to_string()
        }
    }
}

/// A function that touches an array. It takes its address as `at`.
#[derive(Clone, PartialEq)]
pub enum Routine {
    /// `at` counts steps of `align` bytes, which is at least the array's unit. The value starts `skip` bytes later.
    Load { space: Space, ty: Type, align: u32, skip: u32 },
    /// `at` counts bytes.
    LoadUnaligned { space: Space, ty: Type },
    /// For a value that has its words to itself. `at` counts steps of the destination's alignment.
    StoreWords { to: Destination, ty: Type },
    /// For a value whose words other threads may store to. `at` counts bytes.
    StoreWithinWords { space: Space, ty: Type },
    /// `name` is what follows `atomic` in WGSL's function. `at` counts words.
    Atomic { space: Space, name: &'static str, ty: Type },
    /// The workgroup's threads set all of it to zero. It takes no address.
    Clear(Space),
}

pub struct Request {
    pub routine: Routine,
    /// The array's name.
    pub array: String,
}

pub struct Memories {
    /// The binding that is a uniform buffer.
    uniform: Option<Space>,
    /// The widest that each binding allows.
    units: Vec<u32>,
    pub demands: Vec<(Space, Demand)>,
    routines: Vec<(Routine, String)>,
}

impl Memories {
    pub fn new(program: &Program) -> Self {
        let uniform = program.uniform.map(|uniform| Space::Binding(uniform.binding));
        Self { uniform, units: program.units.clone(), demands: Vec::new(), routines: Vec::new() }
    }

    /// The elements of such an array are always rows of four words.
    pub fn is_uniform(&self, space: Space) -> bool {
        matches!(space, Space::Table | Space::Call { .. }) || self.uniform == Some(space)
    }

    pub fn demand(&mut self, space: Space) -> &mut Demand {
        let position = self.demands.iter().position(|(known, _)| *known == space).unwrap_or_else(|| {
            let unit = match space {
                // A mirror is a variable of single words.
                Space::Mirror(_) => 4,
                Space::Binding(binding) => self.units[binding as usize],
                _ => 16,
            };
            let demand = Demand { unit, is_atomic: false, writes: false, orders_signed: false, orders_unsigned: false };
            self.demands.push((space, demand));
            self.demands.len() - 1
        });
        &mut self.demands[position].1
    }

    /// Notes what the routine demands, and gives its name.
    pub fn request(&mut self, routine: Routine, array: String) -> String {
        self.note(&routine);
        routine_name(intern(&mut self.routines, (routine, array)))
    }

    /// In the order of their names.
    pub fn take_requests(&mut self) -> Vec<Request> {
        self.routines.drain(..).map(|(routine, array)| Request { routine, array }).collect()
    }

    fn note(&mut self, routine: &Routine) {
        match *routine {
            Routine::Load { space, align, .. } => self.narrow(space, align),
            Routine::LoadUnaligned { space, .. } => self.narrow(space, 4),
            Routine::StoreWords { to, .. } => {
                self.narrow(to.space, to.align);
                self.demand(to.space).writes = true;
            }
            Routine::StoreWithinWords { space, .. } => self.share_words(space),
            Routine::Atomic { space, name, ref ty } => {
                self.share_words(space);
                let orders = matches!(name, "Min" | "Max") && *ty != Type::Scalar(Scalar::F32);
                let is_signed = *ty == Type::Scalar(Scalar::I32);
                self.demand(space).orders_signed |= orders && is_signed;
                self.demand(space).orders_unsigned |= orders && !is_signed;
            }
            Routine::Clear(space) => self.demand(space).writes = true,
        }
    }

    fn narrow(&mut self, space: Space, unit: u32) {
        let is_uniform = self.is_uniform(space);
        let demand = self.demand(space);
        if !is_uniform {
            demand.unit = demand.unit.min(unit);
        }
    }

    /// A mirror is the thread's own, and needs no atomics.
    fn share_words(&mut self, space: Space) {
        self.narrow(space, 4);
        let demand = self.demand(space);
        demand.writes = true;
        demand.is_atomic |= !matches!(space, Space::Mirror(_));
    }
}

pub fn routine_name(number: usize) -> String {
    format!("kg_m{number}_memory")
}
