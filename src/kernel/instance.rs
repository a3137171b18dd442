//! A kernel with its types and constants settled, as WGSL with holes.

use std::{cell::RefCell, rc::Rc};

use super::{Analysis, Choices, Parameter, Role};
use crate::{
    Scalar, Shape, Type,
    util::{Cache, Shared},
    wgsl::{Id, Tree},
};

pub struct Instance {
    pub tree: Rc<Tree>,
    pub(super) entry: Id,
    pub(super) choices: Choices,
    pub parameters: Rc<[Parameter]>,
    /// One for each parameter.
    pub uses: Vec<Use>,
    pub sites: Vec<Site>,
    pub functions: Vec<Function>,
    /// The kernel itself among the functions, for each variant. It keeps the parameters that are not memory, in order.
    pub(super) bodies: Vec<(Variant, usize)>,
    /// The constants and variables that the functions use.
    pub globals: String,
    /// The types that the text names.
    pub types: Vec<Type>,
    pub workgroup_variables: Vec<(String, Type)>,
    /// The bytes of its `var<private>` declarations.
    pub private_bytes: u32,
    pub directives: Vec<String>,
    /// Has barriers, workgroup memory or subgroup operations, and so needs whole groups.
    pub cooperates: bool,
    /// Has a barrier that only uniform conditions may lead to.
    pub has_guarded_barrier: bool,
    pub uses_subgroups: bool,
    /// A plain shader's `@workgroup_size`.
    pub fixed_group: Option<[u32; 3]>,
    pub(super) analyses: RefCell<Cache<Vec<Option<Shape>>, Shared<Analysis>>>,
}

pub type FunctionId = usize;

/// The transforms that the planner has chosen for a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Schedule {
    /// The passes that a loop over a buffer takes at a time.
    pub unrolling: u32,
    /// Indices into the kernel's own arrays stay within them, as a tile's rim runs the kernel on stale values.
    pub clamps_indices: bool,
    /// Branches become a flag that stores obey.
    pub predicates: bool,
}

/// One of the texts of a kernel. Each takes over the changes of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub enum Variant {
    AsWritten,
    /// Loops over buffers are unrolled. Indices into its own arrays are clamped, as a tile's rim runs it on stale values.
    Tuned,
    /// It has few branches, and each store obeys the flag `kg_active`. Its loops must be bounded.
    Predicated,
}

impl Instance {
    /// The function that is the kernel: this variant, or else the nearest before it.
    pub fn body(&self, wanted: Variant) -> usize {
        self.bodies.iter().rfind(|(variant, _)| *variant <= wanted).map_or(0, |(_, function)| *function)
    }

    pub fn can_predicate(&self) -> bool {
        self.bodies.iter().any(|(variant, _)| *variant == Variant::Predicated)
    }

    /// Whether it takes an atomic minimum or maximum of this scalar in a buffer.
    pub fn orders_atomically(&self, scalar: Scalar) -> bool {
        let orders = |site: &Site| matches!(site.action, Action::Atomic("Min" | "Max"));
        self.sites.iter().any(|site| orders(site) && site.ty == Type::Atomic(scalar))
    }

    pub fn name(&self) -> &str {
        self.tree.word(self.entry)
    }

    /// Whether the result can depend on how items are grouped.
    pub fn sees_groups(&self) -> bool {
        let sees = |parameter: &Parameter| match parameter.role {
            Role::Builtin(name) => name != "global_invocation_id",
            role => role == Role::GroupSize,
        };
        self.cooperates || self.parameters.iter().any(sees)
    }

    /// The workgroup memory that the source declares itself.
    pub fn workgroup_bytes(&self) -> u64 {
        let staged = self.sites.iter().filter(|site| site.action == Action::UniformLoad).map(|site| &site.ty);
        let types = self.workgroup_variables.iter().map(|variable| &variable.1).chain(staged);
        types.map(|ty| u64::from(ty.register_size()).next_multiple_of(16)).sum()
    }
}

/// A parameter's type, and what the body does with it.
#[derive(Clone)]
pub struct Use {
    /// For an indexed parameter, that of its elements.
    pub ty: Type,
    pub reads: bool,
    pub writes: bool,
    /// Asked for its length or shape.
    pub measured: bool,
    /// Only plain loads and stores reach it.
    pub plain: bool,
    /// A plain shader loads or stores all its elements as one value.
    pub moved_whole: bool,
    /// A reduction's own operator and identity, among the functions.
    pub operator: Option<usize>,
    pub identity: Option<usize>,
}

pub struct Function {
    pub name: String,
    /// From the opening parenthesis to the closing brace.
    pub text: String,
}

/// One way in which the body touches a parameter. Codegen writes a function for it, which takes the element's index
/// (`u32` or `vec3u`), then a `u32` for each `Step::Element`, then the action's own arguments.
#[derive(Clone, PartialEq)]
pub struct Site {
    pub parameter: usize,
    pub action: Action,
    pub index: Indexing,
    pub path: Vec<Step>,
    /// What the path leads to.
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Indexing {
    None,
    Linear,
    Vector,
}

#[derive(Clone, PartialEq)]
pub enum Step {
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

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Load,
    UniformLoad,
    Store,
    /// The name after `atomic`.
    Atomic(&'static str),
    Combine,
    Length,
    Shape,
    /// The byte at which an element lies.
    Address,
    /// A word's worth of narrow elements, as an array.
    LoadWord,
    StoreWord,
}

/// A gap in an instance's text. Each is one private-use character, which no token of a source can hold.
#[derive(Clone, Copy)]
pub enum Hole {
    /// Before the name of a global.
    Prefix,
    Site(usize),
    Function(usize),
    /// What follows comes from this line of the source.
    Line(usize),
}

const PREFIX: u32 = 0xE000;
const SITES: u32 = 0xF_0000;
const FUNCTIONS: u32 = 0xF_8000;
const LINES: u32 = 0x10_0000;
pub const MAX_SITES: usize = 4096;
pub const MAX_FUNCTIONS: usize = 4096;

impl Hole {
    pub fn char(self) -> char {
        let code = match self {
            Hole::Prefix => PREFIX,
            Hole::Site(site) => SITES + site as u32,
            Hole::Function(function) => FUNCTIONS + function as u32,
            Hole::Line(line) => LINES + line as u32,
        };
        char::from_u32(code).unwrap_or_default()
    }

    pub fn of(character: char) -> Option<Hole> {
        match character as u32 {
            PREFIX => Some(Hole::Prefix),
            code @ LINES.. => Some(Hole::Line((code - LINES) as usize)),
            code @ FUNCTIONS.. => Some(Hole::Function((code - FUNCTIONS) as usize)),
            code @ SITES.. => Some(Hole::Site((code - SITES) as usize)),
            _ => None,
        }
    }
}
