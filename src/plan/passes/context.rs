//! What all passes share, and the limits of one dispatch.

use crate::{
    Limits,
    plan::{
        form::{
            allocations::Allocations,
            decisions::Decisions,
            remarks::{Excess, Passes},
            usage::ResourceUsage,
        },
        model::joining::suits_one_shader,
    },
    task::Access,
    tuning::DeviceModel,
    util::intern,
};

/// Every device allows 4,096 rows of uniforms. The rest is for what `ResourceUsage::table_rows` leaves out.
pub const MAX_TABLE_ROWS: u32 = 4000;

pub struct Context<'a> {
    pub limits: Limits,
    pub model: &'a DeviceModel,
    /// How many kinds of stage one shader may hold.
    pub kind_limit: usize,
    pub allocations: Allocations,
    pub decisions: Decisions<'a>,
    /// Those whose work shows in no dispatch.
    pub passes: Passes,
    /// Those that tuning has left out.
    pub without: Passes,
}

/// What takes up one storage binding.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Allocation(u32),
    Packed,
}

impl Context<'_> {
    /// Adds the bindings that the usage takes. With `is_one_phase`, a temp that it alone uses will be a register.
    pub fn add_bindings(&self, usage: &ResourceUsage, is_one_phase: bool, bindings: &mut Vec<Bound>) {
        for (access, uses) in usage.counted_accesses() {
            let facts = &self.allocations[access.view.allocation];
            let needs_no_storage =
                facts.is_texture || facts.is_in_register || is_one_phase && facts.register_uses == uses;
            if !needs_no_storage {
                intern(
                    bindings,
                    if facts.is_packed { Bound::Packed } else { Bound::Allocation(access.view.allocation) },
                );
            }
        }
    }

    /// Which limit a dispatch would pass, if it had this usage and so many bindings more.
    pub fn excess(&self, usage: &ResourceUsage, extra_bindings: usize) -> Option<Excess> {
        let mut bindings = Vec::new();
        self.add_bindings(usage, usage.phases == 1, &mut bindings);
        if self.has_texture_conflict(usage) {
            Some(Excess::Texture)
        } else if bindings.len() + extra_bindings > self.limits.buffers_per_kernel as usize {
            Some(Excess::Bindings)
        } else if !self.fits_one_shader(usage) {
            Some(Excess::Size)
        } else if !usage.duration.fits_one_dispatch(usage.items_per_thread, self.model) {
            Some(Excess::Duration)
        } else {
            None
        }
    }

    /// Whether it writes a part of a texture that it has another use for. No barrier would order the two.
    fn has_texture_conflict(&self, usage: &ResourceUsage) -> bool {
        let mut of_textures = usage.counted_accesses().filter(|(access, _)| self.is_of_texture(access));
        of_textures.any(|(access, uses)| {
            access.writes && (uses > 1 || usage.accesses.iter().filter(|other| other.conflicts(access)).count() > 1)
        })
    }

    pub fn is_of_texture(&self, access: &Access) -> bool {
        self.allocations[access.view.allocation].is_texture
    }

    fn fits_one_shader(&self, usage: &ResourceUsage) -> bool {
        usage.kinds.len() <= self.kind_limit
            && suits_one_shader(usage, self.model)
            && usage.table_rows() <= MAX_TABLE_ROWS
            && usage.reductions <= self.model.reductions.most_in_a_phase * usage.phases
            && usage.footprint.fits(&self.limits)
    }
}
