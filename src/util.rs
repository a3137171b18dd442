//! Small helpers that every layer uses.

use std::{
    cell::Cell,
    hash::{BuildHasher, Hash},
    ops::{Deref, Range},
    rc::Rc,
};

pub use rustc_hash::{FxHashMap as Map, FxHashSet as Set};

/// Appends formatted text to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)+) => {{
        let _ = std::fmt::Write::write_fmt(&mut $text, format_args!($($format)+));
    }};
}
pub(crate) use put;

/// The position of `item`, which is appended if it is new.
pub fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Adds a range to others, which stay in order and apart.
pub fn add_range(ranges: &mut Vec<Range<u32>>, new: Range<u32>) {
    let first = ranges.partition_point(|range| range.end < new.start);
    let met = first..ranges.partition_point(|range| range.start <= new.end);
    let joined = ranges.drain(met).fold(new, |all, range| all.start.min(range.start)..all.end.max(range.end));
    ranges.insert(first, joined);
}

/// The texts for `0..count`, separated by commas.
pub fn commas(count: usize, text: &mut dyn FnMut(usize) -> String) -> String {
    let mut list = String::new();
    for position in 0..count {
        put!(list, "{}{}", if position == 0 { "" } else { ", " }, text(position));
    }
    list
}

/// The greatest one.
pub fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// A number that no other call gives.
pub fn unique_id() -> u64 {
    thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
    LAST.set(LAST.get() + 1);
    LAST.get()
}

/// Quick, and so not rare enough to stand for the value.
pub fn hash_of(value: &(impl Hash + ?Sized)) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// A shared value that compares and hashes by identity.
pub struct Shared<T>(pub Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Shared<T> {}

impl<T> Hash for Shared<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

/// Remembers what was used lately: an entry goes once `capacity` others have come or been used twice over.
pub struct Cache<K, V> {
    young: Map<K, V>,
    old: Map<K, V>,
    capacity: usize,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { young: Map::default(), old: Map::default(), capacity }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some(value) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, value) = self.old.remove_entry(key)?;
        Some(self.insert(key, value))
    }

    pub fn insert(&mut self, key: K, value: V) -> V {
        if self.young.len() >= self.capacity {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, value.clone());
        value
    }

    pub fn retain(&mut self, keep: &dyn Fn(&V) -> bool) {
        for generation in [&mut self.young, &mut self.old] {
            generation.retain(|_, value| keep(value));
        }
    }
}

/// The only sort in the crate, as each instance costs kilobytes of wasm.
pub fn sort_unique(numbers: &mut Vec<u32>) {
    if !numbers.is_sorted() {
        *numbers = std::collections::BinaryHeap::from(std::mem::take(numbers)).into_sorted_vec();
    }
    numbers.dedup();
}
