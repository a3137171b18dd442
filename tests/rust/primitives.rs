use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn compact_sort_and_scan_feed_each_other() -> Result {
    let gpu = runtime().await;
    let (numbers, flags) = (gpu.buffer_from(&[5, 9, -1, 3])?, gpu.buffer_from(&[1u32, 0, 1, 1])?);
    let (kept, count, sums) = (gpu.buffer(Scalar::I32, 4)?, gpu.buffer(Scalar::U32, 1)?, gpu.buffer(Scalar::I32, 3)?);
    gpu.submit(compact(&numbers, &flags, &kept, &count)?)?;
    gpu.submit(sort(&kept.slice(0, 3)?, None)?)?;
    gpu.submit(scan(Operator::Add, &kept.slice(0, 3)?, &sums, false)?)?;
    assert_eq!(count.read::<u32>().await?, [3]);
    assert_eq!(sums.read::<i32>().await?, [-1, 2, 7]);
    Ok(())
}

#[wasm_bindgen_test]
async fn histogram_argmin_and_argmax_describe_the_elements() -> Result {
    let gpu = runtime().await;
    let (numbers, found) = (gpu.buffer_from(&[0.75f32, 1.0, 0.25, 1.0])?, gpu.buffer(Scalar::U32, 4)?);
    gpu.submit(histogram(&numbers, &found.slice(0, 2)?, 0, 1)?)?;
    gpu.submit(argmin(&numbers, &found.slice(2, 3)?)?)?;
    gpu.submit(argmax(&numbers, &found.slice(3, 4)?)?)?;
    assert_eq!(found.read::<u32>().await?, [1, 3, 2, 1]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_param_cannot_take_a_histograms_min_past_its_max() -> Result {
    let gpu = runtime().await;
    let (numbers, bins, min) = (gpu.buffer_from(&[1, 3])?, gpu.buffer(Scalar::U32, 2)?, gpu.param(0));
    let executable = Style::Explicit.compile(&gpu, [histogram(&numbers, &bins, &min, 4)?]).await?;
    assert_fails(executable.set(&min, 5), Code::Argument, "min must be less than max");
    gpu.submit(&executable)?;
    assert_eq!(bins.read::<u32>().await?, [1, 1]);
    Ok(())
}
