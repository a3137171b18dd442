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

#[wasm_bindgen_test]
async fn a_product_is_reduced_and_scanned_along_its_axes() -> Result {
    let gpu = runtime().await;
    let a = gpu.buffer_from(&[1, 2, 3, 4, 5, 6])?.view(Scalar::I32, Some([3, 2].into()))?;
    let product = gpu.buffer(Scalar::I32, [2, 2])?;
    let sums = gpu.buffer(Scalar::I32, 2)?;
    gpu.submit(matmul(&a, &a, &product, MatmulOptions { transpose_b: true, ..Default::default() })?)?;
    gpu.submit(reduce_axis(Operator::Add, &product, &sums, 0)?)?;
    gpu.submit(scan_axis(Operator::Add, &product, &product, false, 1)?)?;
    assert_eq!(sums.read::<i32>().await?, [46, 109]);
    assert_eq!(product.read::<i32>().await?, [14, 32, 46, 109]);
    assert_fails(matmul(&a, &a, &product, MatmulOptions::default()), Code::Range, "[3, 2]");
    Ok(())
}

#[wasm_bindgen_test]
async fn the_transform_of_a_constant_is_one_peak() -> Result {
    let gpu = runtime().await;
    let numbers = gpu.buffer_from(&[1.0f32, 0.0, 1.0, 0.0])?;
    let signal = numbers.view("vec2f".parse::<Type>()?, None)?;
    gpu.submit(fft(&signal, &signal, FftOptions::default())?)?;
    assert_eq!(numbers.read::<f32>().await?, [2.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[wasm_bindgen_test]
async fn segments_take_what_was_compacted_and_sorted() -> Result {
    let gpu = runtime().await;
    let keys = gpu.buffer_from(&[1u32, 0, 3, 2])?;
    let values = gpu.buffer_from(&[10, 0, 30, 20])?;
    let count = gpu.buffer(Scalar::U32, 1)?;
    let offsets = gpu.buffer_from(&[0u32, 2, 3])?;
    let totals = gpu.buffer(Scalar::I32, 2)?;
    let descending = SortOptions { descending: true, bits: Some(2) };
    gpu.submit(compact_many(&[&keys, &values], &keys, &[&keys, &values], &count)?)?;
    gpu.submit(sort_with(&keys.slice_until(0, &count)?, Some(&values), descending)?)?;
    gpu.submit(reduce_segments(Operator::Add, &values, &totals, &offsets)?)?;
    gpu.submit(scan_segments(Operator::Add, &values, &values, true, &offsets)?)?;
    assert_eq!(totals.read::<i32>().await?, [50, 10]);
    assert_eq!(values.read::<i32>().await?, [0, 30, 0, 20]);
    Ok(())
}
