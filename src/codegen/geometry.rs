//! Points in boxes, as WGSL.

use std::fmt::Display;

use crate::Type;

/// A `vec3u` as an integer or a vector of this type.
pub fn narrowed(point: &str, ty: &Type) -> String {
    let width = ty.components().map_or(1, |(_, width)| width as usize);
    format!("{ty}({point}.{})", &"xyz"[..width])
}

pub fn vec3(values: [u32; 3]) -> String {
    format!("vec3u({}, {}, {})", values[0], values[1], values[2])
}

/// The coordinates of the point with this number, in a box of `size`.
pub fn coordinates(number: impl Display, size: &str) -> String {
    format!("vec3u({number} % {size}.x, {number} / {size}.x % {size}.y, {number} / ({size}.x * {size}.y))")
}

/// The same in a box of this size, where the numbers run along one axis first.
pub fn coordinates_along(number: impl Display, mut size: [u32; 3], fastest_axis: usize) -> String {
    size.swap(0, fastest_axis);
    coordinates(number, &vec3(size)) + ["", ".yxz", ".zyx"][fastest_axis]
}

/// The reverse of `coordinates`.
pub fn number(at: impl Display, size: &str) -> String {
    format!("({at}.x + {size}.x * ({at}.y + {size}.y * {at}.z))")
}
