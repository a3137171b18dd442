//! Memory that is kept from one use to the next, since making a buffer takes longer than most work on it.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use wgpu::BufferUsages as Usages;

use super::{
    Runtime,
    memory::{Backing, Memory},
    raw,
    run::Table,
    signal::spawn,
};
use crate::{Buffer, Result};

/// Eager work shares this many scratch buffers, and makes others each time.
const SCRATCH_BUFFERS: usize = 6;
const STAGING_BUFFERS: usize = 64;
/// The latest tables, of up to this size, serve again once their executables are gone.
const TABLES: usize = 4;
const TABLE_BYTES: u32 = 1 << 16;
/// A scratch buffer past this size, and staging buffers past four times as much in all, are kept only while in demand.
const LASTING_BYTES: u32 = 16 << 20;
const DEMAND_MILLISECONDS: u32 = 1000;

#[derive(Default)]
pub struct Spares {
    /// The last is for stand-ins. These are not buffers, as those would keep the runtime alive in turn.
    scratch: RefCell<[Option<Rc<Backing>>; SCRATCH_BUFFERS + 1]>,
    staging: RefCell<Vec<Memory>>,
    tables: RefCell<Vec<Rc<Table>>>,
    /// Set while a timer runs, to whether anything large has been used since it started.
    demand: Cell<Option<bool>>,
}

/// Whether a plan with scratch buffers of these sizes needs only what is kept for good.
pub fn are_lasting(scratch: &[u32]) -> bool {
    scratch.len() <= SCRATCH_BUFFERS && scratch.iter().all(|bytes| *bytes <= LASTING_BYTES)
}

/// Small sizes are rounded up, so that a spare fits many uses.
fn rounded(bytes: u32, least: u32) -> u32 {
    if bytes <= LASTING_BYTES { bytes.max(least).next_power_of_two() } else { bytes }
}

impl Spares {
    fn trim_staging(&self, more_bytes: u64) {
        let mut pool = self.staging.borrow_mut();
        let bytes = |pool: &[Memory]| pool.iter().map(|memory| memory.buffer.size()).sum::<u64>();
        while pool.len() > STAGING_BUFFERS || bytes(&pool) > 4 * u64::from(LASTING_BYTES) + more_bytes {
            pool.remove(0);
        }
    }

    fn trim(&self) {
        self.trim_staging(0);
        for kept in &mut *self.scratch.borrow_mut() {
            kept.take_if(|backing| backing.memory.buffer.size() > LASTING_BYTES.into());
        }
    }
}

impl Runtime {
    fn note_demand(&self) {
        if self.engine().spares.demand.replace(Some(true)).is_none() {
            let runtime = self.clone();
            spawn(Box::pin(async move {
                let spares = &runtime.engine().spares;
                while spares.demand.replace(Some(false)) == Some(true) {
                    raw::sleep(DEMAND_MILLISECONDS).await;
                }
                spares.demand.set(None);
                spares.trim();
            }));
        }
    }

    fn kept_scratch(&self, number: usize, bytes: u32) -> Result<Buffer> {
        let fits = |kept: &Rc<Backing>| {
            let size = kept.memory.buffer.size();
            // A plan may hold small scratch for long, and must not hold a large buffer in its place.
            size >= bytes.into()
                && (size > LASTING_BYTES.into()) == (bytes > LASTING_BYTES)
                && !kept.memory.exists.has_failed()
        };
        let mut kept = self.engine().spares.scratch.borrow_mut();
        let backing = match kept[number].take().filter(fits) {
            Some(backing) => backing,
            None => self.scratch(rounded(bytes, 1 << 16))?.allocation.backed()?,
        };
        if bytes > LASTING_BYTES {
            self.note_demand();
        }
        self.backed_by(kept[number].insert(backing).clone(), bytes)
    }

    /// The scratch buffer with this number in an eager plan.
    pub(super) fn eager_scratch(&self, number: usize, bytes: u32) -> Result<Buffer> {
        if number < SCRATCH_BUFFERS { self.kept_scratch(number, bytes) } else { self.scratch(bytes) }
    }

    /// Room for the buffer's elements with no gaps. The next stand-in takes its place.
    pub(super) fn stand_in(&self, buffer: &Buffer) -> Result<Buffer> {
        let room = self.kept_scratch(SCRATCH_BUFFERS, buffer.len() * buffer.stride())?;
        Ok(room.with_view(crate::layout::View::dense(0, buffer.ty().clone(), 0, buffer.shape())))
    }

    pub(super) fn take_table(&self, bytes: u32) -> Rc<Table> {
        let mut kept = self.engine().spares.tables.borrow_mut();
        let is_free = |table: &&Rc<Table>| Rc::strong_count(table) == 1 && !table.memory.exists.has_failed();
        if let Some(table) = kept.iter().filter(is_free).find(|table| table.fits(bytes)) {
            return table.clone();
        }
        let memory = Memory::new(&self.engine().scopes, bytes, Usages::UNIFORM | Usages::COPY_DST, None);
        let table = Rc::new(Table { memory, batch: u64::MAX.into() });
        if bytes <= TABLE_BYTES {
            kept.truncate(TABLES - 1);
            kept.insert(0, table.clone());
        }
        table
    }

    /// Memory that a read of `bytes` can map.
    pub(super) fn take_staging(&self, bytes: u32) -> Memory {
        let (engine, size) = (self.engine(), u64::from(rounded(bytes, 256)).next_multiple_of(16));
        let mut pool = engine.spares.staging.borrow_mut();
        match pool.iter().position(|memory| memory.buffer.size() == size) {
            Some(position) => pool.remove(position),
            None => Memory::new(&engine.scopes, size as u32, Usages::MAP_READ | Usages::COPY_DST, None),
        }
    }

    pub(super) fn keep_staging(&self, memory: Memory) {
        let (spares, size) = (&self.engine().spares, memory.buffer.size());
        spares.staging.borrow_mut().push(memory);
        if size > LASTING_BYTES.into() {
            self.note_demand();
            spares.trim_staging(size);
        } else if spares.demand.get().is_none() || spares.staging.borrow().len() > STAGING_BUFFERS {
            spares.trim_staging(0);
        }
    }
}
