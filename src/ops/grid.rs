//! A call's items and workgroups, from its range and its group size.

use std::rc::Rc;

use super::{
    Argument, Call, Launch,
    assembly::set_aside,
    launch::{Input, Items},
};
use crate::{
    Buffer, Limits, Result, Scalar, Shape, Type,
    error::{bail, ensure},
    kernel::{Instance, Parameter, Role, Use},
    layout::View,
    resource::{SliceEnd, Usage},
    task::CountedGroups,
};

pub const MAX_ITEMS: u32 = 1 << 31;
/// The groups of a kernel that looks at its groups and was given no size, by the range's dimensions.
const DEFAULT_GROUPS: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];

pub struct Grid {
    pub items: Items,
    /// If the call or the shader states it.
    pub group_size: Option<Shape>,
    pub counted_groups: Option<CountedGroups>,
}

/// One for each element or texel.
pub fn items_of(source: &Argument) -> Result<Items> {
    match source {
        Argument::Buffer(buffer) => buffer.check().map(|()| Items { shape: buffer.shape(), end: buffer.end.clone() }),
        Argument::Texture(texture) => Ok(texture.require_texels()?.shape().into()),
        _ => bail!(Argument, "a range is a shape, a buffer or a texture"),
    }
}

/// The buffer as the three words that count workgroups.
fn as_counts(source: &Argument) -> Result<Buffer> {
    let has_three_words = |buffer: &Buffer| match buffer.ty() {
        Type::Vector(Scalar::U32, 3) => buffer.len() == 1,
        ty => *ty == Type::U32 && buffer.len() == 3 && buffer.view.is_dense(),
    };
    match source {
        Argument::Buffer(buffer) if has_three_words(buffer) => {
            Ok(buffer.with_view(View::dense(0, Type::U32, buffer.byte_offset(), 3.into())))
        }
        _ => bail!(
            Argument,
            "groups must be a shape, a buffer of three u32, or a slice that ends at a count on the GPU; not this"
        ),
    }
}

fn has_linear_index(instance: &Instance) -> bool {
    let mut parameters = instance.parameters.iter().zip(&instance.uses);
    parameters.any(|(parameter, usage)| parameter.role == Role::Index && matches!(usage.ty, Type::Scalar(_)))
}

impl Grid {
    pub fn of(instance: &Instance, call: &Call, limits: &Limits) -> Result<Self> {
        let has_range = call.range.is_some() || call.range_source.is_some();
        let grid = match instance.fixed_group {
            Some(size) => {
                let has_only_groups = has_range && call.group_size.is_none();
                ensure!(has_only_groups, Argument, "a shader takes 'groups', and has its own group size");
                Self::of_shader(size, call)?
            }
            None => Self::of_kernel(instance, call)?,
        };
        let range = grid.items.shape;
        ensure!(range.count() <= MAX_ITEMS, Limit, "a range of {range} has more than {MAX_ITEMS} items");
        let parameters = instance.parameters.iter().zip(&instance.uses);
        let indices = parameters.filter(|(parameter, _)| parameter.role == Role::Index);
        for (Parameter { name, .. }, Use { ty, .. }) in indices {
            ensure!(has_range, Argument, "it has @index {name}, so it needs a 'range'");
            let width = ty.components().map_or(0, |(_, width)| width);
            let rank = range.rank;
            ensure!(width == rank, Range, "@index {name} is {ty}, and the range {range} has {rank} dimensions");
        }
        grid.check_groups(instance, limits).and(Ok(grid))
    }

    fn of_kernel(instance: &Instance, call: &Call) -> Result<Self> {
        let mut items = match &call.range_source {
            Some(source) => items_of(source)?,
            None => call.range.clone().unwrap_or(1.into()),
        };
        if call.range_may_flatten && has_linear_index(instance) {
            items.shape = items.shape.count().into();
        }
        let is_counted = items.end.is_some() && call.group_size.is_some();
        Ok(Self { items, group_size: call.group_size, counted_groups: is_counted.then_some(CountedGroups::Covering) })
    }

    fn of_shader(size: [u32; 3], call: &Call) -> Result<Self> {
        let mut groups = call.range.clone().unwrap_or(1.into());
        let mut counted_groups = None;
        match &call.range_source {
            Some(Argument::Buffer(slice)) if slice.end.is_some() => {
                slice.check()?;
                let most = slice.len().min(MAX_ITEMS / Shape::from(size).count());
                groups = Items { shape: most.into(), end: slice.end.clone() };
                counted_groups = Some(CountedGroups::InLine);
            }
            Some(source) => {
                // A stand-in with several groups along each axis, so that the planner assumes nothing of any.
                let end = SliceEnd { count: as_counts(source)?, start: 0 };
                groups = Items { shape: [2, 2, 2].into(), end: Some(Rc::new(end)) };
                counted_groups = Some(CountedGroups::InGrid);
            }
            None => {}
        }
        let extents = [0, 1, 2].map(|axis| groups.shape.size[axis].saturating_mul(size[axis]));
        let rank = extents.iter().rposition(|extent| *extent != 1).unwrap_or(0) as u32 + 1;
        let items = Items { shape: Shape { size: extents, rank }, ..groups };
        Ok(Self { items, group_size: Some(Shape { size, rank }), counted_groups })
    }

    fn check_groups(&self, instance: &Instance, limits: &Limits) -> Result {
        let range = self.items.shape;
        let Some(group) = self.group_size else {
            let mend = "it has barriers, local memory or subgroup calls, so it needs a 'groupSize'";
            ensure!(!instance.cooperates, Argument, "{mend}");
            return Ok(());
        };
        let suits = group.rank == range.rank && group.count() > 0;
        ensure!(suits, Range, "groupSize {group} does not suit the range {range}");
        let limit = limits.group_size;
        ensure!(group.count() <= limit, Limit, "groupSize {group} is past this device's limit of {limit} items");
        let divides = (0..3).all(|axis| range.size[axis].is_multiple_of(group.size[axis]));
        let is_counted = self.counted_groups.is_some();
        ensure!(divides || is_counted, Range, "the range {range} must be a multiple of groupSize {group}");
        Ok(())
    }

    /// Set only if the kernel could tell how its items are grouped.
    pub fn workgroup(&self, instance: &Instance) -> Option<[u32; 3]> {
        let usual = DEFAULT_GROUPS[self.items.shape.rank as usize - 1];
        let can_tell = instance.sees_groups() || self.counted_groups.is_some();
        can_tell.then(|| self.group_size.map_or(usual, |group| group.size))
    }

    /// Copies the count of the workgroups aside, unless the dispatch can bind it as read-only, and as indirect if need be.
    pub fn protect_count(&mut self, launches: &mut Vec<Launch>, instance: &Instance, inputs: &[Input]) -> Result {
        let (Some(counted), Some(end)) = (self.counted_groups, &self.items.end) else { return Ok(()) };
        let allocation = &end.count.allocation;
        let is_written = inputs.iter().zip(&instance.uses).any(|(input, usage)| {
            usage.writes && matches!(input, Input::Buffer(buffer) if Rc::ptr_eq(&buffer.allocation, allocation))
        });
        if is_written || (counted == CountedGroups::InGrid && !allocation.allows(Usage::Indirect)) {
            self.items.end = Some(Rc::new(SliceEnd { count: set_aside(launches, &end.count)?, start: end.start }));
        }
        Ok(())
    }
}
