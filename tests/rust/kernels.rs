use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn entry_picks_one_of_several_kernels() -> Result {
    let gpu = runtime().await;
    let source = "
        @kernel fn columns(@index p: vec2u, grid: array<u32>) { grid[p] = p.x; }
        @kernel fn rows(@index p: vec2u, grid: array<u32>) { grid[p] = p.y; }";
    let (rows, grid) = (gpu.kernel(source, Some("rows")).await?, gpu.buffer(Scalar::U32, [2, 3])?);
    gpu.submit(rows.call(Call::new().arg("grid", &grid).range_of(&grid))?)?;
    assert_eq!(rows.name(), "rows");
    assert_eq!(grid.read::<u32>().await?, [0, 0, 1, 1, 2, 2]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_plain_shader_takes_arguments_by_variable_name() -> Result {
    let gpu = runtime().await;
    let source = "
        @group(0) @binding(0) var<uniform> factor: u32;
        @group(0) @binding(1) var<storage, read_write> output: array<u32>;
        @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { output[id.x] = factor * id.x; }";
    let (shader, output) = (gpu.shader(source, None).await?, gpu.buffer(Scalar::U32, 5)?);
    gpu.submit(shader.call(Call::new().arg("factor", 3).arg("output", &output).range(2))?)?;
    assert_eq!(output.read::<u32>().await?, [0, 3, 6, 9, 0]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_reduction_may_have_a_wider_target() -> Result {
    let gpu = runtime().await;
    let total = gpu.buffer(Scalar::U64, 1)?;
    gpu.submit(reduce(Operator::Add, &gpu.buffer_from(&[u32::MAX; 3])?, &total)?)?;
    assert_eq!(total.read::<u64>().await?, [3 * u64::from(u32::MAX)]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_module_sees_its_imports_and_takes_params_inside_values() -> Result {
    let gpu = runtime().await;
    let common = "struct Line { slope: u32, start: u32 }\nfn at(line: Line, x: u32) -> u32 { return line.slope * x + line.start; }";
    let common = gpu.module(common, &SourceOptions::new().name("common.wgsl")).await?;
    let options = SourceOptions::new().name("draw.wgsl").import(&common);
    let source = "@kernel fn draw(@index i: u32, line: Line, y: array<u32>) { y[i] = at(line, i); }";
    let draw = gpu.module(source, &options).await?.kernel("draw").expect("the module has it");
    let parameter = &draw.parameters()[1];
    assert_eq!((&parameter.name[..], parameter.kind, &parameter.ty[..]), ("line", ParameterKind::Value, "Line"));

    let slope = gpu.param(1);
    let line = Argument::record([("start", 5.into()), ("slope", Argument::from(&slope))])?;
    let y = gpu.buffer(Scalar::U32, [2, 2])?;
    let graph = gpu.graph();
    graph.add(draw.call(Call::new().arg("line", line).arg("y", &y).range_of(&y))?)?;
    let executable = graph.finalize(Optimize::On).await?;
    executable.set(&slope, 10)?;
    gpu.submit(&executable)?;
    assert_eq!(y.read::<u32>().await?, [5, 15, 25, 35]);

    let error = gpu.kernel_with("\nfn at() {}", None, &options).await.unwrap_err();
    assert_eq!(error.location().map(|at| (&at.file[..], at.line, at.column)), Some(("draw.wgsl", 2, 1)));
    Ok(())
}
