//! The regions with gaps of one allocation, kept so that those near a view are found without a look at the rest.
//!
//! Regions of one period and of about one size form a class. With the allocation laid out in rows of that period, each
//! is filed under its first column, and under the band of rows in which it starts. A band is as long as its regions.

use std::{collections::BTreeMap, ops::Range};

use super::users::Users;
use crate::layout::View;

pub struct Region {
    view: View,
    pub users: Users,
}

/// In bytes. The last two are rounded up to a power of two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Class {
    period: u64,
    length: u64,
    width: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    class: Class,
    band: u64,
    column: u64,
}

impl Key {
    fn of(view: &View) -> Self {
        let lattice = view.lattice();
        let span = view.span();
        let period = lattice.period().expect("a view with gaps has several runs");
        let class = Class {
            period: period.into(),
            length: u64::from(span.end - span.start).next_power_of_two(),
            width: u64::from(lattice.width(period)).next_power_of_two(),
        };
        Self { class, band: u64::from(span.start) / class.length, column: (span.start % period).into() }
    }
}

impl Class {
    /// Where one of its regions must start to overlap the view. Columns wrap around, so there may be two runs.
    fn columns_near(self, view: &View) -> [Range<u64>; 2] {
        let count = self.width - 1 + u64::from(view.lattice().width(self.period as u32));
        if count >= self.period {
            return [0..self.period, 0..0];
        }
        let first = (u64::from(view.offset) + self.period - (self.width - 1)) % self.period;
        [first..first + count, 0..(first + count).saturating_sub(self.period)]
    }
}

#[derive(Default)]
pub struct Regions {
    classes: Vec<Class>,
    filed: BTreeMap<Key, Vec<Region>>,
}

impl Regions {
    pub fn all(&self) -> impl Iterator<Item = &Region> {
        self.filed.values().flatten()
    }

    pub fn users_of(&self, view: &View) -> Option<&Users> {
        self.filed.get(&Key::of(view))?.iter().find(|region| region.view == *view).map(|region| &region.users)
    }

    pub fn users_mut(&mut self, view: &View) -> &mut Users {
        let key = Key::of(view);
        crate::util::intern(&mut self.classes, key.class);
        let alike = self.filed.entry(key).or_default();
        let position = alike.iter().position(|region| region.view == *view).unwrap_or_else(|| {
            alike.push(Region { view: view.clone(), users: Users::default() });
            alike.len() - 1
        });
        &mut alike[position].users
    }

    pub fn overlapping(&self, view: &View) -> Vec<&Region> {
        let mut found = Vec::new();
        for &class in &self.classes {
            let key = |band, column| Key { class, band, column };
            let mut next_band = (u64::from(view.span().start) / class.length).saturating_sub(1);
            let end_band = u64::from(view.span().end) / class.length + 1;
            while let Some((&Key { band, .. }, _)) = self.filed.range(key(next_band, 0)..key(end_band, 0)).next() {
                for columns in class.columns_near(view) {
                    let near = self.filed.range(key(band, columns.start)..key(band, columns.end));
                    found.extend(near.flat_map(|(_, alike)| alike).filter(|region| region.view.overlaps(view)));
                }
                next_band = band + 1;
            }
        }
        found
    }

    pub fn forget_within(&mut self, view: &View) {
        let within = self.overlapping(view).into_iter().filter(|region| view.contains(&region.view));
        for key in within.map(|region| Key::of(&region.view)).collect::<Vec<_>>() {
            let mut alike = self.filed.remove(&key).unwrap_or_default();
            alike.retain(|region| !view.contains(&region.view));
            if !alike.is_empty() {
                self.filed.insert(key, alike);
            }
        }
    }
}
