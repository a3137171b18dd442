//! Merging: independent small parts share one dispatch, each with workgroups of its own.

use super::{
    context::{Bound, Context, MAX_TABLE_ROWS},
    reasons,
};
use crate::{
    plan::{
        form::{
            duration::Duration,
            footprint::Footprint,
            order::predecessors,
            part::Part,
            remarks::{Excess, Pass, Why},
        },
        model::joining::suits_merging,
    },
    resource::Life,
    util::intern,
};

/// The parts of each dispatch. If tuning has left merging out, each stays alone, and still gets its reason.
pub fn run(context: &Context, mut parts: Vec<Part>) -> Vec<Vec<Part>> {
    let predecessors = predecessors(&parts);
    reasons::note_dependent(context, &mut parts, &predecessors);
    let mut hosts = Vec::<Host>::new();
    let mut host_of_part = Vec::<usize>::with_capacity(parts.len());
    for (mut part, earlier) in parts.into_iter().zip(predecessors) {
        let earliest = earlier.iter().map(|earlier| host_of_part[*earlier as usize] + 1).max().unwrap_or(0);
        let own = SharedUsage::default().with(context, &part);
        match own.as_ref().and_then(|own| find_host(context, &hosts, earliest, &part, own)) {
            Some((position, usage)) if !context.without.has(Pass::Merge) => {
                hosts[position].usage = Some(usage);
                hosts[position].parts.push(part);
                host_of_part.push(position);
            }
            willing => {
                if let Some(last) = hosts.last().filter(|_| part.reasons.is_empty()) {
                    let (host, why) = match willing {
                        Some((position, _)) => (&hosts[position], Why::Tuned),
                        None => (last, last.refusal(context, &part, own.as_ref())),
                    };
                    part.reasons.push(reasons::of_independent(context, why, &host.parts[0], &part));
                }
                host_of_part.push(hosts.len());
                hosts.push(Host { usage: own, parts: vec![part] });
            }
        }
    }
    hosts.into_iter().map(|host| host.parts).collect()
}

/// A dispatch in the making.
struct Host {
    parts: Vec<Part>,
    /// None if its part must stay alone.
    usage: Option<SharedUsage>,
}

impl Host {
    /// Why it has no room for a part that does not depend on it. `own` is the part's usage alone.
    fn refusal(&self, context: &Context, part: &Part, own: Option<&SharedUsage>) -> Why {
        match self.usage.as_ref().zip(own) {
            _ if self.parts[0].gate != part.gate => Why::Control,
            None => Why::Unshared,
            Some((usage, own)) if !usage.has_bindings_for(own, context) => Why::Limit(Excess::Bindings),
            Some((usage, own)) if !usage.duration.beside(own.duration).fits_one_dispatch(1, context.model) => {
                Why::Limit(Excess::Duration)
            }
            Some(_) if !suits_merging(part, true, context.model) => Why::UnsharedOnSoftware,
            Some(_) => Why::Limit(Excess::Size),
        }
    }
}

/// A dispatch from `earliest` on that has room for the part, and its usage with that. `own` is the part's alone.
fn find_host(
    context: &Context,
    hosts: &[Host],
    earliest: usize,
    part: &Part,
    own: &SharedUsage,
) -> Option<(usize, SharedUsage)> {
    let effort = &context.model.effort;
    let end = hosts.len();
    let writes_temp =
        part.usage().written().any(|access| context.allocations[access.view.allocation].life == Life::Temp);
    let start = if writes_temp { earliest.max(end.saturating_sub(effort.merge_hosts_for_temps)) } else { earliest };
    let first_few = (start..end).take(effort.merge_hosts);
    let last_few = (start + effort.merge_hosts).max(end.saturating_sub(effort.merge_hosts))..end;
    let mut tried = first_few.chain(last_few).filter(|position| hosts[*position].parts[0].gate == part.gate);
    tried.find_map(|position| {
        let usage = hosts[position].usage.as_ref().filter(|usage| usage.has_bindings_for(own, context))?;
        Some((position, usage.with(context, part)?))
    })
}

/// The resource usage of parts that run side by side.
#[derive(Clone, Default)]
struct SharedUsage {
    bindings: Vec<Bound>,
    /// See `StageKind::code`.
    codes: Vec<u64>,
    table_rows: u32,
    footprint: Footprint,
    duration: Duration,
}

impl SharedUsage {
    /// The usage with one more part, if that is legal and pays.
    fn with(&self, context: &Context, part: &Part) -> Option<Self> {
        let model = context.model;
        let usage = part.usage();
        let brings_code = usage.kinds.iter().any(|kind| !self.codes.contains(&kind.code));
        let has_usual_workgroups = part.tiling().is_none()
            && part.in_rows().is_none()
            && part.first_phase().workgroup().is_none()
            && part.workgroup_size == model.workgroups.size;
        if !has_usual_workgroups || !suits_merging(part, brings_code && !self.codes.is_empty(), model) {
            return None;
        }

        let mut sum = self.clone();
        context.add_bindings(usage, false, &mut sum.bindings);
        for kind in &usage.kinds {
            intern(&mut sum.codes, kind.code);
        }
        // Like parts join their scalars through the same workgroup memory.
        let reduces_only_scalars = usage.footprint.workgroup_bytes <= 4 * model.workgroups.size;
        if brings_code || !reduces_only_scalars {
            sum.footprint.add(&usage.footprint);
        }
        sum.duration = sum.duration.beside(usage.duration);
        sum.table_rows += usage.table_rows();
        sum.fits(context).then_some(sum)
    }

    /// Most hosts fail this, which is quick to ask.
    fn has_bindings_for(&self, other: &Self, context: &Context) -> bool {
        let added = other.bindings.iter().filter(|binding| !self.bindings.contains(binding)).count();
        self.bindings.len() + added <= context.limits.buffers_per_kernel as usize
    }

    fn fits(&self, context: &Context) -> bool {
        self.bindings.len() <= context.limits.buffers_per_kernel as usize
            && self.codes.len() <= context.kind_limit
            && self.table_rows <= MAX_TABLE_ROWS
            && self.footprint.fits(&context.limits)
            && self.duration.fits_one_dispatch(1, context.model)
    }
}
