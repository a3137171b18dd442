//! What the user can change to remove an obstacle. Where a change is to a kernel, the analysis is asked whether it helps.

use super::names::Names;
use crate::{
    Shape,
    graph::as_size,
    kernel::{Analysis, Reach},
    layout::View,
    plan::form::remarks::{Excess, Party, Reason, Untiled, Why},
    task::{Operand, Task},
    util::commas,
};

/// A stencil that reaches farther, or a loop that is longer, would stay apart all the same.
const LARGEST_RADIUS: u32 = 4;
const MOST_PASSES: u32 = 128;

pub fn advice(names: Names, reason: &Reason, has_tiles: bool) -> Option<String> {
    if reason.why == Why::Limit(Excess::Bindings) {
        return Some("keep some of their buffers as slices of one, which counts once".into());
    } else if !reason.is_only {
        return None;
    }
    let culprit = reason.culprit;
    match reason.why {
        Why::Range => widen_range(names, reason.earlier, reason.later)
            .or_else(|| widen_range(names, reason.later, reason.earlier)),
        Why::Shifted => share_type(names, reason),
        Why::Groups => drop_groups(names, culprit),
        Why::Scattered => {
            let operand = culprit.operand?;
            let is_followed =
                |analysis: &Analysis| match analysis.touches.get(operand).map(|touch| (touch.reach, touch)) {
                    Some((Reach::Own | Reach::Planes, _)) => true,
                    Some((Reach::Near(near), touch)) => {
                        has_tiles
                            && touch.stores_own
                            && analysis.bounded
                            && near.radius.iter().all(|radius| *radius <= LARGEST_RADIUS)
                    }
                    _ => false,
                };
            fix_values(names, culprit, &is_followed)
        }
        Why::Neighbours(Untiled::Unbounded) | Why::Limit(Excess::Duration) => {
            fix_values(names, culprit, &|analysis| analysis.bounded && analysis.loop_passes <= MOST_PASSES)
        }
        _ => None,
    }
}

fn view_of(names: Names<'_>, party: Party) -> Option<(&Task, &View)> {
    let task = names.task_of(party)?;
    let Operand::View(view, None) = task.operands.get(party.operand?)? else { return None };
    Some((task, view))
}

/// For the one of the two with fewer items, if it is a kernel of the user's whose buffer has room for more.
fn widen_range(names: Names, smaller: Party, larger: Party) -> Option<String> {
    let (task, view) = view_of(names, smaller)?;
    let ours = task.range;
    let theirs = names.range(larger)?;
    let has_room = if ours.rank == 1 { view.len() >= theirs.count() } else { view.shape == theirs };
    let can_grow = ours.count() > 1
        && task.instance.fixed_group.is_none()
        && (ours.rank == theirs.rank || ours.rank == 1)
        && ours.count() < theirs.count()
        && has_room;
    let range: Shape = if ours.rank == 1 { theirs.count().into() } else { theirs };
    can_grow
        .then(|| format!("give {} the range {range}, and have it skip the items outside {ours}", names.name(smaller)))
}

fn share_type(names: Names, reason: &Reason) -> Option<String> {
    let (_, ours) = view_of(names, reason.later)?;
    let (_, theirs) = view_of(names, reason.earlier)?;
    let differ_in_type_alone = ours.ty != theirs.ty
        && ours.ty.stride() == theirs.ty.stride()
        && View { ty: theirs.ty.clone(), ..ours.clone() } == *theirs;
    differ_in_type_alone
        .then(|| format!("pass {} the elements as {}, and bitcast them there", names.name(reason.later), theirs.ty))
}

fn drop_groups(names: Names, party: Party) -> Option<String> {
    let task = names
        .task_of(party)
        .filter(|task| task.instance.sees_groups() && !task.instance.cooperates && task.end.is_none())?;
    let parameters: Vec<_> = task.instance.parameters.iter().filter(|parameter| parameter.role.sees_groups()).collect();
    let list = commas(parameters.len(), &mut |k| format!("'{}'", parameters[k].name));
    Some(format!("have {} work out {list} from its own index, in place of asking for it", names.name(party)))
}

/// The fewest of the kernel's integer values that, as constants of their present size, would make the analysis pass.
fn fix_values(names: Names, party: Party, passes: &dyn Fn(&Analysis) -> bool) -> Option<String> {
    let task = names.task_of(party).filter(|task| !passes(&task.analysis))?;
    let mut shapes = task.analysis.shapes.clone();
    let mut fixed = Vec::new();
    for (position, shape) in shapes.iter_mut().enumerate().take(task.operands.len()) {
        if let Some(size) = as_size(task, position, &names.bindings.values) {
            *shape = Some(size);
            fixed.push(position);
        }
    }
    if !passes(&task.instance.analyze(shapes.clone())) {
        return None;
    }
    fixed.retain(|position| {
        let size = shapes[*position].take();
        let is_needed = !passes(&task.instance.analyze(shapes.clone()));
        shapes[*position] = size.filter(|_| is_needed);
        is_needed
    });
    let list = commas(fixed.len(), &mut |k| format!("'{}'", task.instance.parameters[fixed[k]].name));
    Some(format!(
        "make {list} of {} an override or a constant, so that the compiler knows the value",
        names.name(party)
    ))
}
