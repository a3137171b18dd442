use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn repeat_when_and_choose_pick_their_bodies() -> Result {
    let gpu = runtime().await;
    let (digits, number) = (Digits::new(&gpu).await?, gpu.buffer(Scalar::I32, 1)?);
    let append = |digit: i32| digits.append(&number, digit);
    gpu.submit(repeat(2, append(1)?)?)?;
    gpu.submit(when(&gpu.buffer_from(&[0u32])?, append(2)?, Some(append(3)?))?)?;
    gpu.submit(choose(&gpu.param(1), [append(4)?, append(5)?])?)?;
    assert_eq!(number.read::<i32>().await?, [1135]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_loop_ends_with_its_flag_and_counts_its_passes() -> Result {
    let gpu = runtime().await;
    let halve = gpu.kernel("@kernel fn halve(x: array<u32>) { x[0] /= 2; }", None).await?;
    let (flag, passes) = (gpu.buffer_from(&[9u32])?, gpu.buffer(Scalar::U32, 1)?);
    gpu.submit(loop_while(&flag, 10, Some(&passes), halve.call(Call::new().arg("x", &flag))?)?)?;
    assert_eq!(passes.read::<u32>().await?, [4]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_host_task_that_waits_for_its_runtime_is_refused() -> Result {
    let gpu = runtime().await;
    let (number, other) = (gpu.buffer_from(&[7i32])?, runtime().await);
    let inner = number.clone();
    let task = host_task(&[], &[], move |_| {
        let (number, pause) = (inner.clone(), other.finish());
        async move { pause.await.and(number.read::<i32>().await).map(|_| Vec::new()) }
    })?;
    assert_eq!(gpu.submit(task)?.done().await.unwrap_err().code(), Code::Argument);
    assert_eq!(number.read::<i32>().await?, [7]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_host_task_runs_in_its_place() -> Result {
    let gpu = runtime().await;
    let (from, to) = ([gpu.buffer(Scalar::I32, 3)?], [gpu.buffer(Scalar::I32, 1)?]);
    let sum = host_task(&from, &to, async |arrays| Ok(vec![to_bytes(&[from_bytes(&arrays[0]).iter().sum::<i32>()])]))?;
    let commands = [fill(&from[0], 2)?, sum, Digits::new(&gpu).await?.append(&to[0], 1)?];
    gpu.submit(&Style::Explicit.compile(&gpu, commands).await?)?;
    assert_eq!(to[0].read::<i32>().await?, [61]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_bodys_own_temp_is_zero_at_each_pass_though_a_skipped_node_named_it() -> Result {
    let gpu = runtime().await;
    let (digits, number, body) = (Digits::new(&gpu).await?, gpu.buffer(Scalar::I32, 1)?, gpu.graph());
    let temp = body.temp(Scalar::I32, 1)?;
    body.add(digits.append(&temp, 1)?)?;
    body.add(digits.append(&number, &temp)?)?;
    gpu.submit(Command::list([when(&gpu.param(0), fill(&temp, 9)?, None)?, repeat(3, body)?])?)?;
    assert_eq!(number.read::<i32>().await?, [111]);
    Ok(())
}
