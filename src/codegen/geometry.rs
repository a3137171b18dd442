//! Points in boxes, as WGSL.

use std::fmt::Display;

pub fn vec3(values: [u32; 3]) -> String {
    format!("vec3u({}, {}, {})", values[0], values[1], values[2])
}

/// The coordinates of the point with this number, in a box of `size`.
pub fn coordinates(number: impl Display, size: &str) -> String {
    format!("vec3u({number} % {size}.x, {number} / {size}.x % {size}.y, {number} / ({size}.x * {size}.y))")
}

/// The reverse.
pub fn number(at: impl Display, size: &str) -> String {
    format!("({at}.x + {size}.x * ({at}.y + {size}.y * {at}.z))")
}
