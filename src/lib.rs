//! Command graphs for browser WebGPU, with a compiler inside.
//!
//! Write small kernels, join them with fills and reductions in a [`Graph`], finalize it once, then replay and update
//! it. The runtime exists only on `wasm32`; the compiler under it is plain Rust, and is tested natively too.
//!
//! ```
//! # #[cfg(target_arch = "wasm32")]
//! async fn example() -> kernelgraph::Result {
//!     use kernelgraph::*;
//!
//!     let gpu = Runtime::new(PowerPreference::default()).await?;
//!     let x = gpu.buffer_from(&[1.0f32, 2.0, 3.0])?;
//!     let (y, total) = (gpu.buffer(Scalar::F32, 3)?, gpu.buffer(Scalar::F32, 1)?);
//!     let source = "@kernel fn saxpy(@index i: u32, a: f32, x: array<f32>, y: array<f32>) { y[i] += a * x[i]; }";
//!     let saxpy = gpu.kernel(source, None).await?;
//!
//!     let (a, graph) = (gpu.param(2), gpu.graph());
//!     graph.add(fill(&y, 1)?)?;
//!     graph.add(saxpy.call(Call::new().arg("a", &a).arg("x", &x).arg("y", &y).range(3))?)?;
//!     graph.add(reduce(Operator::Add, &y, &total)?)?;
//!
//!     let executable = graph.finalize(Optimize::On).await?;
//!     executable.set(&a, 10)?;
//!     gpu.submit(&executable)?;
//!     assert_eq!(total.read::<f32>().await?, [63.0]);
//!     Ok(())
//! }
//! ```

#![warn(missing_docs)]
// Natively, only the tests use the compiler.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

mod algebra;
mod analysis;
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
mod bindings;
mod codegen;
mod debug;
#[cfg(target_arch = "wasm32")]
mod device;
mod error;
#[cfg(all(any(test, fuzzing), not(target_arch = "wasm32")))]
pub mod fuzzing;
mod graph;
mod ir;
mod kernel;
mod layout;
mod lower;
mod ops;
mod plan;
mod resource;
mod syntax;
mod task;
#[cfg(all(any(test, fuzzing), not(target_arch = "wasm32")))]
mod testing;
mod transform;
mod tuning;
mod util;

#[cfg(target_arch = "wasm32")]
pub use device::{
    Dispatch, Element, Event, Executable, Plan, PowerPreference, Profile, Runtime, Timing, encode, host_task, show,
};
pub use error::{Code, Error, Location, Result};
pub use graph::debug::{Report, ReportKind};
pub use graph::{Command, Graph, Node, choose, copy, empty, fill, loop_while, memset, reduce, repeat, when};
pub use graph::{argmax, argmin, compact, compact_many, fft, histogram, matmul, scan, sort, sort_with};
pub use graph::{reduce_axis, reduce_segments, scan_axis, scan_segments};
pub use kernel::{Operator, ParameterInfo, ParameterKind};
pub use layout::{Scalar, Shape, Struct, Type, Value};
pub use ops::{Argument, Call, Composite, FftOptions, MatmulOptions, SortOptions, accumulate};
pub use plan::{Fault, LoopNote, Optimize, OutlineEntry, Reason, Repeat};
pub use resource::{Buffer, Info, Kernel, Limits, Param, Sampler, Setting, Texture};
pub use resource::{Module, SourceOptions};
#[cfg(target_arch = "wasm32")]
pub use wgpu;
