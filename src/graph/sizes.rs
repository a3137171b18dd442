//! Sizes and strides that a kernel is given as plain values.
//!
//! A script has no values, so `y[p.y * width + p.x]` could be any element. A literal that equals a size of the launch
//! goes into the script instead, if the analysis then knows which elements an item touches.

use crate::{
    Scalar, Shape, Type,
    kernel::{Analysis, Reach, Role},
    ops::Given,
    task::{Operand, Task},
};

/// Of such a task, no value could tell more.
pub fn is_pointwise(task: &Task) -> bool {
    let mut touches = task.analysis.touches.iter().zip(&*task.instance.parameters);
    touches.all(|(touch, parameter)| touch.reach == Reach::Own || parameter.role != Role::Buffer)
}

/// `values` are those that the task's operands number.
pub fn settle(task: &mut Task, values: &[Given]) {
    let size_at = |position| literal(task, position, values).filter(|size| is_size_of_launch(task, size));
    let settled: Vec<usize> = (0..task.operands.len()).filter(|position| size_at(*position).is_some()).collect();
    if settled.is_empty() {
        return;
    }
    let mut shapes = task.analysis.shapes.clone();
    settled.iter().for_each(|position| shapes[*position] = size_at(*position));
    let best = followed_buffers(&task.instance.analyze(shapes.clone()));
    if best <= followed_buffers(&task.analysis) {
        return;
    }
    // A value that equals a size by chance stays free to change.
    for position in settled {
        let size = shapes[position].take();
        if let Some(Shape { size: [x, y, z], .. }) = size
            && followed_buffers(&task.instance.analyze(shapes.clone())) < best
        {
            shapes[position] = size;
            task.operands[position] = Operand::Words([x, y, z, 0]);
        }
    }
    task.analysis = task.instance.analyze(shapes);
}

/// Whether `x[i ^ j]` keeps to a block depends on `j`. The script gets the answer, and the value stays out of it.
pub fn find_rows(task: &mut Task, values: &[Given]) {
    let Analysis { touches, shapes, .. } = &*task.analysis;
    let is_buffer = |position: usize| task.instance.parameters[position].role == Role::Buffer;
    let may_have_rows = |position: &usize| {
        is_buffer(*position) && touches[*position].reach != Reach::Own && touches[*position].rows == 1
    };
    let unsettled = || (0..touches.len()).filter(may_have_rows);
    let has_more_to_learn = task.range.rank == 1 || !task.instance.values_in_indices.is_empty();
    if !has_more_to_learn || task.end.is_some() || task.instance.sees_groups() || unsettled().next().is_none() {
        return;
    }
    let mut shapes = shapes.clone();
    for position in task.instance.values_in_indices.iter().copied() {
        shapes[position] = shapes[position].or(literal(task, position, values));
    }
    let rows = task.instance.rows(shapes, task.range);
    if unsettled().any(|position| rows[position] > 1) {
        task.rows = Some(rows);
    }
}

fn followed_buffers(analysis: &Analysis) -> usize {
    analysis.touches.iter().filter(|touch| touch.reach != Reach::Any || touch.covers).count()
}

/// The operand's components, if it is a literal of up to three integers.
fn literal(task: &Task, position: usize, values: &[Given]) -> Option<Shape> {
    let Operand::Value(number) = task.operands[position] else { return None };
    as_size(task, position, values).filter(|_| values[number as usize].is_literal())
}

/// The same, whether it is a literal or a param.
pub fn as_size(task: &Task, position: usize, values: &[Given]) -> Option<Shape> {
    let Operand::Value(number) = task.operands[position] else { return None };
    let ty: &Type = &task.instance.uses[position].ty;
    let (Scalar::I32 | Scalar::U32, rank @ ..=3) = ty.components()? else { return None };
    let given = &values[number as usize];
    if task.instance.parameters[position].role != Role::Value {
        return None;
    }
    let mut size = [1; 3];
    for (extent, bytes) in size.iter_mut().zip(given.bytes.as_chunks().0).take(rank as usize) {
        *extent = u32::try_from(i32::from_le_bytes(*bytes)).ok()?;
    }
    Some(Shape { size, rank })
}

/// Whether each component is an extent of the range or of a buffer, the last index along one, or the length of a plane.
fn is_size_of_launch(task: &Task, size: &Shape) -> bool {
    let is_size_of = |shape: &Shape, value: u32| {
        let plane = shape.size[0].saturating_mul(shape.size[1]);
        value == plane || shape.extents().iter().any(|extent| value == *extent || value + 1 == *extent)
    };
    let shapes = || task.analysis.shapes.iter().flatten();
    size.extents().iter().all(|value| *value > 1 && shapes().any(|shape| is_size_of(shape, *value)))
}
