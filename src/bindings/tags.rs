//! The numbers that say what comes next on the wire. They are exported, so `js/` writes them by the same names.

use wasm_bindgen::prelude::*;

macro_rules! tags {
    ($($(#[doc = $doc:tt])* enum $name:ident { $($tag:ident,)+ })+) => {$(
        $(#[doc = $doc])*
        #[wasm_bindgen]
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name { $($tag,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$tag,)+];

            pub fn of(number: u32) -> Self {
                Self::ALL[number as usize]
            }
        }
    )+};
}

tags! {
    /// The first number of a command.
    enum Tag {
        Empty, Graph, Executable, List, Label, HostTask, Encode,
        Repeat, When, Loop, Choose,
        Kernel, Fill, Memset, Copy, Reduce, Scan, Compact, Sort, Histogram, ArgReduce, Show,
        Matmul, Fft,
    }

    /// The first number of an argument. A literal and a composite, which is a value with params inside, have their bits
    /// flipped. A command has no other negative numbers outside those, so they can be found without reading the rest.
    enum ArgumentTag { Literal, Composite, Param, Buffer, Accumulate, Texture, }

    /// The first number of a value. Only a composite has params.
    enum ValueTag { Number, Integer, List, Record, Param, }
}

/// Which nodes `list_nodes` gives.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Listing {
    Nodes,
    Roots,
    Leaves,
    Predecessors,
    Successors,
}
