use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn the_browsers_compile_errors_point_at_the_users_line() {
    let source = "@kernel fn wrong(x: array<f32>) {\n  let whole: u32 = 1.5;\n  x[0] = f32(whole);\n}";
    assert_fails(runtime().await.kernel(source, None).await, Code::Compile, "line 2");
}

#[wasm_bindgen_test]
async fn misuse_fails_at_the_call() -> Result {
    let gpu = runtime().await;
    let (digits, floats) = (Digits::new(&gpu).await?, gpu.buffer(Scalar::F32, 4)?);
    assert_fails(digits.append(&floats, 1), Code::Type, "argument 'number'");
    assert_fails(floats.read::<u32>().await, Code::Type, "f32");
    assert_fails(floats.slice(2, 5), Code::Range, "4 elements");
    assert_fails(gpu.buffer(Scalar::F32, [65536, 65536]), Code::Limit, &gpu.limits().buffer_bytes.to_string());
    assert_fails(runtime().await.submit(fill(&floats, 0)?), Code::Foreign, "two runtimes");
    Ok(())
}

#[wasm_bindgen_test]
async fn a_failure_marks_its_buffers_until_they_are_overwritten() -> Result {
    let gpu = runtime().await;
    let output = [gpu.buffer(Scalar::I32, 1)?];
    let failing = host_task(&[], &output, async |_| Err(Error::new(Code::HostTask, "no input today")))?;
    assert_fails(gpu.submit(failing)?.done().await, Code::HostTask, "no input today");
    assert_fails(output[0].read::<i32>().await, Code::HostTask, "no input today");
    output[0].write(&[5])?;
    assert_eq!(output[0].read::<i32>().await?, [5]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_lost_device_refuses_later_calls() {
    let gpu = runtime().await;
    gpu.device().destroy();
    assert_eq!(gpu.lost().await.code(), Code::DeviceLost);
    assert_fails(gpu.buffer(Scalar::F32, 1), Code::DeviceLost, "new runtime");
}

#[wasm_bindgen_test]
async fn only_three_words_count_a_shaders_groups() -> Result {
    let gpu = runtime().await;
    let shader = gpu.shader("@compute @workgroup_size(1) fn main() {}", None).await?;
    assert_fails(shader.call(Call::new().range_of(&gpu.buffer_from(&[6u32, 1])?)), Code::Argument, "three");
    Ok(())
}

#[wasm_bindgen_test]
async fn marks_go_with_a_second_try_or_with_writes_of_each_half() -> Result {
    let gpu = runtime().await;
    let (output, calls) = ([gpu.buffer(Scalar::I32, 2)?], std::cell::Cell::new(0));
    let flaky = host_task(&[], &output, move |_| {
        let succeeds = calls.replace(calls.get() + 1) == 1;
        async move { if succeeds { Ok(vec![to_bytes(&[1, 2])]) } else { Err(Error::new(Code::HostTask, "not now")) } }
    })?;
    let executable = Style::Explicit.compile(&gpu, [flaky]).await?;
    assert_fails(gpu.submit(&executable)?.done().await, Code::HostTask, "not now");
    gpu.submit(&executable)?.done().await?;
    assert_eq!(output[0].read::<i32>().await?, [1, 2]);
    assert_fails(gpu.submit(&executable)?.done().await, Code::HostTask, "not now");
    output[0].slice(0, 1)?.write(&[3])?;
    output[0].slice(1, 2)?.write(&[4])?;
    assert_eq!(output[0].read::<i32>().await?, [3, 4]);
    Ok(())
}
