//! What the sources of the built-in commands leave open, and the text that fills it in.

use crate::{Operator, Scalar, Type, algebra::Algebra};

/// The operator of a reduction or a scan, with the types that it takes and gives.
#[derive(Clone, PartialEq)]
pub struct Combination {
    pub operator: Operator,
    pub input: Type,
    pub output: Type,
}

impl Combination {
    pub fn algebra(&self) -> Algebra<'_> {
        Algebra::new(self.operator, &self.output)
    }

    /// The type that keeps a total between two launches, with no rounding.
    pub fn total(&self) -> Type {
        if matches!(self.output, Type::Scalar(Scalar::U64 | Scalar::I64)) {
            return self.output.clone();
        }
        self.algebra().number()
    }

    /// The types `Input`, `Output` and `Total`; `enter`, `enter_again` and `enter_total`, which make a partial result of
    /// each; and `leave`, which makes an `Output` of that.
    pub fn declarations(&self) -> String {
        let Combination { input, output, .. } = self;
        let algebra = self.algebra();
        let total = self.total();
        format!(
            "alias Input = {input}; alias Output = {output}; alias Total = {total}; \
             fn enter{} fn enter_again{} fn enter_total{} fn leave(total: Partial) -> Output {{ return {}; }}\n",
            algebra.enter(input),
            algebra.enter(output),
            algebra.enter(&total),
            algebra.leave()
        )
    }
}

/// What matmul.wgsl leaves open.
#[derive(Clone, PartialEq)]
pub struct Product {
    pub left: Type,
    pub right: Type,
    pub output: Type,
    pub are_transposed: [bool; 2],
}

impl Product {
    pub fn source(&self) -> String {
        let Product { left, right, output, are_transposed } = self;
        let sum = if *output == Scalar::F16.into() { Scalar::F32.into() } else { output.widened() };
        let axes = |is_transposed| if is_transposed { "yxz" } else { "xyz" };
        let file = include_str!("matmul.wgsl").replace("LEFT_AXES", axes(are_transposed[0]));
        let file = file.replace("RIGHT_AXES", axes(are_transposed[1]));
        format!("alias Left = {left}; alias Right = {right}; alias Output = {output}; alias Sum = {sum};\n{file}")
    }
}

/// The swizzle that takes the first of three coordinates to this axis, and keeps the order of the others.
fn first_to(axis: usize) -> &'static str {
    ["xyz", "yxz", "yzx"][axis]
}

/// Declares `AXIS`, and `moved`, which gives a point with another coordinate along it.
fn axis_declarations(axis: usize) -> String {
    let coordinates = ["place, p.yz", "p.x, place, p.z", "p.xy, place"][axis];
    format!("const AXIS = {axis}; fn moved(p: vec3u, place: u32) -> vec3u {{ return vec3({coordinates}); }}")
}

/// What follows the declarations of the operator.
pub fn along_axis(combination: &Combination, axis: usize) -> String {
    let file = include_str!("axes.wgsl").replace("TO_AXIS", first_to(axis));
    let file = file.replace("TOTAL_WITH_VALUE", &combination.algebra().joined("total", "value"));
    format!("{}\n{file}", axis_declarations(axis))
}

pub fn fft(axis: usize, radix: u32) -> String {
    let butterfly = match radix {
        2 => "of_two",
        4 => "of_four",
        8 => "of_eight",
        16 => "of_sixteen",
        _ => "of_odd",
    };
    format!("{}\n{}", axis_declarations(axis), include_str!("fft.wgsl").replace("BUTTERFLY", butterfly))
}
