//! The device's side of an allocation.

use std::{cell::Cell, rc::Rc};

use super::{Charge, GpuBuffer, host_mapping::HostCopies};
use crate::{
    Result,
    resource::{Allocation, SideTable},
};

thread_local!(static BACKINGS: SideTable<Allocation, Backing> = SideTable::new());

pub struct Backing {
    buffer: Rc<GpuBuffer>,
    /// A user's buffer has one until it is disposed.
    charge: Cell<Option<Rc<Charge>>>,
    host: HostCopies,
}

impl Backing {
    pub(super) fn attach(allocation: &Allocation, buffer: Rc<GpuBuffer>, charge: Option<Rc<Charge>>) {
        let backing = Rc::new(Self { buffer, charge: Cell::new(charge), host: HostCopies::default() });
        allocation.backing.replace(Some(BACKINGS.with(|table| table.insert(backing))));
    }

    /// Outside debug mode a temp has none, and neither has a disposed buffer once its work has been encoded.
    pub fn find(allocation: &Allocation) -> Option<Rc<Self>> {
        allocation.backing.borrow().as_ref().map(|key| BACKINGS.with(|table| table.get(key)))
    }

    /// For an allocation that a caller wants to use.
    pub fn of(allocation: &Allocation) -> Result<Rc<Self>> {
        allocation.check()?;
        Self::find(allocation).ok_or_else(Allocation::no_contents)
    }

    pub fn buffer(&self) -> &Rc<GpuBuffer> {
        &self.buffer
    }

    pub fn host(&self) -> &HostCopies {
        &self.host
    }

    /// Ends the user's hold on it. Work that was submitted may still use the memory.
    pub fn dispose(&self) {
        self.charge.take();
        self.host.detach_mappings();
    }
}
