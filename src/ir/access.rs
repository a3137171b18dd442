//! The ways to touch a parameter that is memory.

use crate::Type;

/// One way to touch a parameter. Codegen writes a function for it, for wherever the argument lives.
///
/// Its operands are the element's index (`u32` or `vec3u`), a `u32` for each `PathStep::Element`, the action's own
/// arguments, and last the flag of a guarded store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub parameter: usize,
    pub action: Action,
    pub index: Indexing,
    /// From the element to the part of it that is touched.
    pub path: Vec<PathStep>,
    /// What the path leads to.
    pub ty: Type,
    /// A store that happens only if its last operand is true.
    pub is_guarded: bool,
    /// If not, the kernel has made sure that the element exists.
    pub is_checked: bool,
    /// Tells a load from others like it, once `transform::separate_loads` has run.
    pub site: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Indexing {
    None,
    Linear,
    Vector,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathStep {
    Member {
        name: String,
        offset: u32,
    },
    /// A length of zero runs to the end of the buffer.
    Element {
        stride: u32,
        length: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Load,
    UniformLoad,
    Store,
    /// The name after `atomic`.
    Atomic(&'static str),
    Combine,
    Length,
    Shape,
    /// Whether a load of the element can do without its check.
    Contains,
    /// The byte at which an element lies.
    Address,
    /// A word's worth of narrow elements, as an array.
    LoadWord,
    StoreWord,
}

impl Action {
    /// It asks about the memory, and not for its contents.
    pub fn measures(self) -> bool {
        matches!(self, Action::Length | Action::Shape | Action::Contains | Action::Address)
    }

    pub fn moves_word(self) -> bool {
        matches!(self, Action::LoadWord | Action::StoreWord)
    }

    pub fn reads(self) -> bool {
        !self.measures() && !matches!(self, Action::Store | Action::StoreWord | Action::Atomic("Store"))
    }

    pub fn writes(self) -> bool {
        !self.measures()
            && !matches!(self, Action::Load | Action::LoadWord | Action::UniformLoad | Action::Atomic("Load"))
    }
}

impl Access {
    /// A whole element, by its number.
    pub fn of_element(parameter: usize, action: Action, ty: Type) -> Self {
        Self {
            parameter,
            action,
            index: Indexing::Linear,
            path: Vec::new(),
            ty,
            is_guarded: false,
            is_checked: true,
            site: None,
        }
    }

    /// How many of its operands are indices.
    pub fn index_count(&self) -> usize {
        let along_path = self.path.iter().filter(|step| matches!(step, PathStep::Element { .. })).count();
        usize::from(self.index != Indexing::None) + along_path
    }

    /// What `LoadWord` and `StoreWord` move.
    pub fn word_type(&self) -> Type {
        self.ty.array(4 / self.ty.stride())
    }
}
