//! Products of matrices. The kernel is the plain one, and the planner's loop passes make it fast.

use super::{
    Argument, Launch, Library,
    assembly::{assemble, safe_from},
    launch::{Input, Items},
    shapes::{check_fits, longest_loop},
    sources::Product,
    transfer::{Target, check_holds},
};
use crate::{Buffer, Result, Shape, Type, error::ensure};

/// How [`matmul`](crate::matmul) reads its factors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatmulOptions {
    /// The rows of `a` are the columns of the left factor.
    pub transpose_a: bool,
    /// The rows of `b` are the columns of the right factor.
    pub transpose_b: bool,
}

struct Factor {
    buffer: Buffer,
    is_transposed: bool,
}

impl Factor {
    /// The buffer's axis along which a row runs. A column runs along the other.
    fn row_axis(&self) -> usize {
        self.is_transposed.into()
    }

    fn columns(&self) -> u32 {
        self.buffer.shape().size[self.row_axis()]
    }

    fn rows(&self) -> u32 {
        self.buffer.shape().size[1 - self.row_axis()]
    }

    fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    fn describe(&self) -> String {
        format!("{} ({} × {})", self.buffer.shape(), self.rows(), self.columns())
    }
}

pub fn matmul(launches: &mut Vec<Launch>, options: MatmulOptions, a: &Buffer, b: &Buffer, to: &Argument) -> Result {
    let Target { buffer: to, accumulates } = Target::of(to)?;
    let is_number = matches!(to.ty(), Type::Scalar(scalar) if scalar.size() <= 4);
    ensure!(is_number, Type, "the result must be scalars of up to 32 bits, not {}", to.ty());
    check_holds(a.ty(), to.ty(), true)?;
    check_holds(b.ty(), to.ty(), true)?;

    let left = Factor { buffer: safe_from(launches, a, &[to])?, is_transposed: options.transpose_a };
    // On the right, a line is a column.
    let is_line = b.shape().rank == 1;
    let right = Factor { buffer: safe_from(launches, b, &[to])?, is_transposed: options.transpose_b != is_line };
    let mut range = result_shape(&left, &right)?;
    check_fits(to, range, "the product")?;

    // The planner expects items along x. A column has the same elements as its transpose.
    if range.size[0] == 1 {
        range.size.swap(0, 1);
        return multiply(launches, &right.transposed(), &left.transposed(), Target { buffer: to, accumulates }, range);
    }
    multiply(launches, &left, &right, Target { buffer: to, accumulates }, range)
}

fn result_shape(left: &Factor, right: &Factor) -> Result<Shape> {
    let is_counted = left.buffer.end.is_some() || right.buffer.end.is_some();
    ensure!(
        is_counted || left.columns() == right.rows(),
        Range,
        "a must have as many columns as b has rows, and their shapes are {} and {}",
        left.describe(),
        right.describe()
    );
    let shapes = [left, right].map(|factor| factor.buffer.shape());
    let [ours, theirs] = shapes.map(|shape| shape.size[2]);
    ensure!(
        ours == theirs || ours == 1 || theirs == 1,
        Range,
        "a and b must have the same depth, or one of them none, and their shapes are {} and {}",
        shapes[0],
        shapes[1]
    );
    let depth = if ours == 1 { theirs } else { ours };
    Ok(Shape { size: [right.columns(), left.rows(), depth], rank: if depth == 1 { 2 } else { 3 } })
}

fn multiply(launches: &mut Vec<Launch>, left: &Factor, right: &Factor, to: Target, range: Shape) -> Result {
    let library = Library::Matmul(Product {
        left: left.buffer.ty().clone(),
        right: right.buffer.ty().clone(),
        output: to.buffer.ty().clone(),
        are_transposed: [left.is_transposed, right.is_transposed],
    });
    let terms = left.columns().min(right.rows());
    let most = longest_loop(to.buffer);
    for start in (0..terms.max(1)).step_by(most as usize) {
        let length = most.min(terms - start);
        let a = left.buffer.part_along(left.row_axis(), start, length);
        let b = right.buffer.part_along(1 - right.row_axis(), start, length);
        let entry = if to.accumulates || start > 0 { "multiply_add" } else { "multiply" };
        let inputs = vec![Input::None, Input::None, Input::Buffer(a), Input::Buffer(b), Input::of(to.buffer)];
        assemble(launches, library.kernel(entry).instance(&Type::U32, &[])?, inputs, Items::from(range))?;
    }
    Ok(())
}
