//! The public Rust API, in a browser. It is one binary, so that it builds and starts once.

#![cfg(target_arch = "wasm32")]

mod app;
mod buffers;
mod control;
mod debug;
mod errors;
mod executables;
mod graphs;
mod images;
mod kernels;
mod primitives;
mod scenarios;
mod support;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
