//! What a module's helpers are checked for, with no kernel that calls them.

use crate::{Result, kernel::Unit, syntax::File};

fn check(source: &str) -> Result {
    Unit::parse(File::new("a.wgsl", source, &[]))?.check_offline(&|_| false)
}

#[test]
fn a_helper_that_some_caller_could_use_is_accepted() {
    for source in [
        "fn first(x: array<f32>) -> f32 { return x[0]; }",
        "fn bump(p: ptr<storage, atomic<u32>, read_write>) { atomicAdd(p, 1); }",
        "fn bump(p: ptr<workgroup, atomic<u32>>) { atomicAdd(p, 1); }",
        "fn twice(p: ptr<function, vec2f>) { *p *= 2; }",
        "fn tap(weights: array<f32, 4096>, k: u32) -> f32 { return weights[k]; }",
        "struct Big { taps: array<f32, 4096> } fn tap(big: Big) -> f32 { return big.taps[1]; }",
        "fn head(from: array<f32, 8>) -> f32 { var to: array<f32, 2>; copy(from, 0, to, 0, 2); return to[1]; }",
        "fn add(total: f32) { combine(total, 1); } fn outer(total: f32) { add(total); }",
        "fn same<T>(a: T) -> T { return a; }",
        "override N: u32; struct Row { all: array<f32, N> } fn size() -> u32 { return N; }",
        "struct Tail { n: u32, rest: array<f32> } alias Floats = array<f32>; alias Place = ptr<function, f32>;",
        "var<workgroup> shared_sum: f32; var<private> seed = 1u; fn f() -> f32 { seed++; return shared_sum; }",
        "@group(0) @binding(0) var<uniform> a: f32; fn f() -> f32 { return a; }",
        "@fragment fn shade(@location(0) a: f32) -> @location(0) vec4f { return vec4f(dpdx(a)); }",
    ] {
        assert_eq!(check(source), Ok(()), "{source}");
    }
}

#[test]
fn a_declaration_that_no_caller_could_use_is_refused_at_its_line() {
    for source in [
        "struct Pair { a: f23 }",
        "alias Real = float;",
        "const HALF = 1u / 2.0f;",
        "fn f(a: f23) {}",
        "fn f(a: f32) -> u32 { return a; }",
        "fn f() -> f32 { return missing(); }",
    ] {
        let error = check(&format!("\n{source}")).expect_err(source);
        assert_eq!(error.location().map(|at| (&at.file[..], at.line)), Some(("a.wgsl", 2)), "{error}");
    }
}
