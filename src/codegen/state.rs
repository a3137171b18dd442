//! The private variables through which generated functions know the thread and its current item.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// The thread's number in its workgroup.
    Thread,
    /// Its number among the threads that share its item. It is past those if the thread has no item.
    Way,
    /// The item's number, and its coordinates.
    Item,
    At,
    /// Which element of each register is the item's.
    Lane,
    /// Which of a thread's block of items it is.
    Member,
    /// The first row of the part's records, and that of the current call.
    PartRow,
    CallRow,
    /// The thread is the one that stores what a prologue computes.
    Leader,
    /// The thread's copy of a reduction's bins, and how many there are.
    Copy,
    Copies,
    /// In a tile: the coordinates of the thread's first cell, where that lies in workgroup memory, and whether the
    /// current cell is an item.
    Corner,
    Cell,
    Inside,
    /// In a part that runs in rows, the workgroup's number.
    Share,
    /// One of WGSL's own, which the entry point copies.
    Builtin(&'static str),
}

impl State {
    pub fn ty(self) -> &'static str {
        match self {
            State::At | State::Corner => "vec3u",
            State::Leader | State::Inside => "bool",
            _ => "u32",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = match self {
            State::Thread => "thread",
            State::Way => "way",
            State::Item => "item",
            State::At => "at",
            State::Member => "member",
            State::Lane => "lane",
            State::PartRow => "part_row",
            State::CallRow => "call_row",
            State::Leader => "leader",
            State::Copy => "copy",
            State::Copies => "copies",
            State::Corner => "corner",
            State::Cell => "cell",
            State::Inside => "inside",
            State::Share => "share",
            State::Builtin(name) => name,
        };
        write!(formatter, "kg_{name}")
    }
}
