use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn reads_and_writes_take_effect_in_call_order() -> Result {
    let numbers = runtime().await.buffer_from(&[0u16, 1, 2])?;
    let before = numbers.read::<u16>();
    numbers.slice(1, 3)?.write(&[8u16, 9])?;
    assert_eq!(numbers.read::<u16>().await?, [0, 8, 9]);
    assert_eq!(before.await?, [0, 1, 2]);
    Ok(())
}

#[wasm_bindgen_test]
async fn commands_keep_to_their_slices_and_regions() -> Result {
    let gpu = runtime().await;
    let grid = gpu.buffer(Scalar::U8, [3, 3])?;
    gpu.submit(fill(&grid.region([1, 0], [2, 2])?, 7)?)?;
    gpu.submit(copy(&grid.slice(0, 2)?, &grid.slice(6, 8)?)?)?;
    gpu.submit(memset(&grid.slice(8, 9)?, 255)?)?;
    assert_eq!(grid.read::<u8>().await?, [0, 7, 7, 0, 7, 7, 0, 7, 255]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_slice_may_end_at_a_count_on_the_gpu() -> Result {
    let gpu = runtime().await;
    let (numbers, count) = (gpu.buffer_from(&[1, 2, 3, 4])?, gpu.buffer_from(&[3u32])?);
    assert_eq!(numbers.slice_until(1, &count)?.read::<i32>().await?, [2, 3]);
    Ok(())
}

#[wasm_bindgen_test]
async fn vectors_are_tight_on_the_host() -> Result {
    let points = runtime().await.buffer("vec3f".parse::<Type>()?, 2)?;
    points.write(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    assert_eq!(points.stride(), 16);
    assert_eq!(points.read_values().await?, [[1.0, 2.0, 3.0].into(), [4.0, 5.0, 6.0].into()]);
    Ok(())
}

#[wasm_bindgen_test]
async fn structs_are_records() -> Result {
    let gpu = runtime().await;
    let source = "
        struct Body { age: u8, place: vec2f }
        @kernel fn advance(@index i: u32, by: Body, bodies: array<Body>) {
            bodies[i] = Body(bodies[i].age + by.age, bodies[i].place + by.place);
        }";
    let advance = gpu.kernel(source, None).await?;
    let body = |age: f64, place: [f64; 2]| Value::record([("age", Value::from(age)), ("place", place.into())]);
    let bodies = gpu.buffer(advance.types().remove(0), 2)?;
    bodies.write_values(&[body(1.0, [0.0, 1.0]), body(255.0, [2.0, 3.0])])?;
    gpu.submit(advance.call(Call::new().arg("by", body(2.0, [0.5, 0.5])).arg("bodies", &bodies).range(2))?)?;
    assert_eq!(bodies.read_values().await?, [body(3.0, [0.5, 1.5]), body(1.0, [2.5, 3.5])]);
    Ok(())
}

#[wasm_bindgen_test]
async fn the_next_use_takes_a_mapping_back() -> Result {
    let bytes = runtime().await.buffer_from(&[1u8, 2, 3])?;
    let mapping = bytes.map().await?;
    mapping.set_index(1, 20);
    assert_eq!(bytes.read::<u8>().await?, [1, 20, 3]);
    assert_eq!(mapping.length(), 0);
    Ok(())
}

#[wasm_bindgen_test]
async fn host_memory_is_the_callers_array() -> Result {
    let (gpu, array) = (runtime().await, to_bytes(&[1u8, 2, 3, 4]));
    let bytes = gpu.host_buffer(Scalar::U8, 4, &array)?;
    array.set_index(0, 10);
    gpu.submit(copy(&bytes.slice(0, 2)?, &bytes.slice(2, 4)?)?)?.done().await?;
    assert_eq!(array.to_vec(), [10, 2, 10, 2]);
    Ok(())
}

#[wasm_bindgen_test]
async fn dispose_gives_memory_back_and_refuses_later_use() -> Result {
    let gpu = runtime().await;
    let frame = gpu.labelled_buffer(Scalar::F32.into(), 256.into(), Some("frame"))?;
    assert_eq!(gpu.memory_used(), 1024);
    assert!(frame.gpu_buffer()?.is_object());
    frame.dispose();
    assert_eq!(gpu.memory_used(), 0);
    assert_fails(frame.read::<f32>().await, Code::Disposed, "buffer 'frame'");
    Ok(())
}

#[wasm_bindgen_test]
async fn host_memory_is_the_callers_again_after_a_read() -> Result {
    let (gpu, array) = (runtime().await, to_bytes(&[0i32]));
    let (digits, number) = (Digits::new(&gpu).await?, gpu.host_buffer(Scalar::I32, 1, &array)?);
    gpu.submit(digits.append(&number, 1)?)?;
    assert_eq!(number.read::<i32>().await?, [1]);
    array.set_index(0, 7);
    gpu.submit(digits.append(&number, 2)?)?.done().await?;
    assert_eq!(from_bytes::<i32>(&array), [72]);
    Ok(())
}
