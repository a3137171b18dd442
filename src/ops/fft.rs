//! Fourier transforms. Each stage is a plain kernel, and the planner runs those of one axis in rows where they fit.

use super::{
    Launch, Library, TUNED,
    assembly::{assemble, copy, safe_unless_in_place},
    launch::Input,
    shapes::{check_same_shape, checked_axis, ending_with},
};
use crate::{Buffer, Result, Scalar, Shape, Type, error::ensure, task::Task};

const COMPLEX: Type = Type::Vector(Scalar::F32, 2);
/// A length with a larger prime factor becomes a convolution.
const ODD_RADICES: [u32; 5] = [13, 11, 7, 5, 3];

/// Which transform [`fft`](crate::fft) makes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FftOptions {
    /// The axes to transform, of which 0 is x. With none given, all are.
    pub axes: Option<Vec<u32>>,
    /// The exponent is positive, and the result is divided by the length.
    pub inverse: bool,
}

pub fn fft(launches: &mut Vec<Launch>, options: &FftOptions, from: &Buffer, to: &Buffer) -> Result {
    for ty in [from.ty(), to.ty()] {
        ensure!(*ty == COMPLEX, Type, "it takes vec2f, with the real part first, and not {ty}");
    }
    check_same_shape(from, to)?;
    let mut is_wanted = [options.axes.is_none(); 3];
    for axis in options.axes.iter().flatten() {
        let is_repeated = std::mem::replace(&mut is_wanted[checked_axis(from, *axis)?], true);
        ensure!(!is_repeated, Argument, "axis {axis} is listed twice");
    }
    let roles = "'from' and 'to'";
    let to = ending_with(to, from, roles)?;
    let mut from = safe_unless_in_place(launches, &ending_with(from, &to, roles)?, &to)?;

    let axes: Vec<usize> = (0..3).filter(|axis| is_wanted[*axis] && to.shape().size[*axis] > 1).collect();
    if axes.is_empty() || to.is_empty() {
        return copy(launches, &from, &to);
    }
    for axis in axes {
        let transform = Transform { axis, is_inverse: options.inverse };
        match radices(to.shape().size[axis]).filter(|_| to.end.is_none()) {
            Some(radices) => transform.in_stages(launches, &radices, &from, &to)?,
            None => transform.as_convolution(launches, &from, &to)?,
        }
        from = to.clone();
    }
    Ok(())
}

/// Those of the stages for this length, if it has only small factors. Odd ones come first: the first stage's items
/// store a radix apart, and so reach all banks of workgroup memory.
fn radices(mut length: u32) -> Option<Vec<u32>> {
    let mut radices = Vec::new();
    for radix in ODD_RADICES {
        while length.is_multiple_of(radix) {
            radices.push(radix);
            length /= radix;
        }
    }
    length.is_power_of_two().then(|| [radices, even_radices(length)].concat())
}

/// For a power of two: as few as can be, and as nearly equal.
fn even_radices(length: u32) -> Vec<u32> {
    let bits = length.ilog2();
    let stages = bits.div_ceil(TUNED.largest_radix.ilog2());
    (0..stages).map(|stage| 1 << ((bits + stage) / stages)).collect()
}

/// Along one axis.
#[derive(Clone, Copy)]
struct Transform {
    axis: usize,
    is_inverse: bool,
}

impl Transform {
    fn launch<'a>(
        self,
        launches: &'a mut Vec<Launch>,
        entry: &'static str,
        radix: u32,
        inputs: Vec<Input>,
        range: Shape,
    ) -> Result<&'a mut Task> {
        let constants = [("RADIX", radix), ("INVERSE", self.is_inverse.into())];
        let instance = Library::Fft { axis: self.axis, radix }.kernel(entry).instance(&COMPLEX, &constants)?;
        assemble(launches, instance, inputs, range.into())
    }

    /// `to` may be `from`: the first stage has read all of that before the last starts, unless they are one, whose
    /// items each have a whole line.
    fn in_stages(self, launches: &mut Vec<Launch>, radices: &[u32], from: &Buffer, to: &Buffer) -> Result {
        let shape = to.shape();
        let ping_pong = [to.scratch_of_shape(COMPLEX, shape)?, to.scratch_of_shape(COMPLEX, shape)?];
        let mut source = from;
        let mut span = 1;
        for (stage, radix) in radices.iter().copied().enumerate() {
            let results = if stage + 1 == radices.len() { to } else { &ping_pong[stage % 2] };
            let joined = Input::value(&span.into(), &Type::U32)?;
            let inputs = vec![Input::None, Input::None, joined, Input::of(source), Input::of(results)];
            let butterflies = shape.with_extent(self.axis, shape.size[self.axis] / radix);
            self.launch(launches, "stage", radix, inputs, butterflies)?.fills_last = true;
            source = results;
            span *= radix;
        }
        Ok(())
    }

    /// Launches a kernel that has an item for each element of its second buffer, which is padded.
    fn pointwise<'a>(
        self,
        launches: &'a mut Vec<Launch>,
        entry: &'static str,
        buffers: [&Buffer; 3],
    ) -> Result<&'a mut Task> {
        let inputs = [Input::None].into_iter().chain(buffers.map(Input::of)).collect();
        self.launch(launches, entry, 2, inputs, buffers[1].shape().size.into())
    }

    /// For any length, also one that the GPU counts.
    fn as_convolution(self, launches: &mut Vec<Launch>, from: &Buffer, to: &Buffer) -> Result {
        let length = (2 * to.shape().size[self.axis] - 1).next_power_of_two();
        let radices = even_radices(length);
        let forward = Self { is_inverse: false, ..self };
        let inverse = Self { is_inverse: true, ..self };

        let chirp = to.scratch(COMPLEX, length)?;
        let response = to.scratch(COMPLEX, length)?;
        let inputs = vec![Input::None, Input::None, Input::of(from), Input::of(&chirp)];
        self.launch(launches, "make_chirp", 2, inputs, length.into())?;
        Self { axis: 0, ..forward }.in_stages(launches, &radices, &chirp, &response)?;

        let padded = || to.scratch_of_shape(COMPLEX, to.shape().with_extent(self.axis, length));
        // Each has a short life, so that they can take turns in workgroup memory.
        let [signal, spectrum, weighed, convolved] = [padded()?, padded()?, padded()?, padded()?];
        forward.pointwise(launches, "pad", [&chirp, &signal, from])?;
        forward.in_stages(launches, &radices, &signal, &spectrum)?;
        forward.pointwise(launches, "weigh", [&response, &spectrum, &weighed])?;
        inverse.in_stages(launches, &radices, &weighed, &convolved)?;
        self.pointwise(launches, "crop", [&chirp, &convolved, to])?.fills_last = to.end.is_none();
        Ok(())
    }
}
