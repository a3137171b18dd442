//! Kernels, calls and limits that several tests use.

use crate::{Buffer, Call, Command, Kernel, Limits, Result};

pub const LARGE_LIMITS: Limits =
    Limits { buffer_bytes: 2 << 30, buffers_per_kernel: 16, group_size: 1024, local_memory_bytes: 48 << 10 };
pub const REVERSE: &str = "@kernel fn reverse<T>(@index i: u32, @range n: u32, x: array<T>, y: array<T>) {
    y[i] = x[n - 1 - i];
}";
pub const ADD: &str = "@kernel fn add<T>(@index i: u32, x: array<T>, y: array<T>) { y[i] += x[i]; }";

/// Calls a kernel of `x` and `y` with one item for each element of `x`.
pub fn apply(kernel: &Kernel, x: &Buffer, y: &Buffer) -> Result<Command> {
    kernel.call(Call::new().arg("x", x).arg("y", y).range_of(x))
}

pub fn ping_pong(kernel: &Kernel, pair: &[Buffer; 2], turns: usize) -> Result<Vec<Command>> {
    (0..turns).map(|turn| apply(kernel, &pair[turn % 2], &pair[1 - turn % 2])).collect()
}
