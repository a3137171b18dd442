use std::time::Duration;

use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn set_never_reaches_runs_already_submitted() -> Result {
    let gpu = runtime().await;
    let (number, digit) = (gpu.buffer(Scalar::I32, 1)?, gpu.param(1));
    let executable = Style::Explicit.compile(&gpu, [Digits::new(&gpu).await?.append(&number, &digit)?]).await?;
    gpu.submit(&executable)?;
    executable.set(&digit, 2)?;
    gpu.submit(&executable)?;
    assert_fails(executable.set(&digit, 0.5), Code::Argument, "does not fit i32");
    assert_eq!(number.read::<i32>().await?, [12]);
    Ok(())
}

#[wasm_bindgen_test]
async fn update_refuses_a_graph_of_another_shape() -> Result {
    let gpu = runtime().await;
    let x = gpu.buffer(Scalar::I32, 2)?;
    let executable = Style::Explicit.compile(&gpu, [fill(&x, 1)?]).await?;
    assert_fails(executable.update(&Style::Explicit.chain(&gpu, [memset(&x, 2)?])?), Code::Update, "memset");
    gpu.submit(&executable)?;
    assert_eq!(x.read::<i32>().await?, [1, 1]);
    Ok(())
}

#[wasm_bindgen_test]
async fn update_node_changes_only_what_it_names() -> Result {
    let gpu = runtime().await;
    let (digits, number, graph) = (Digits::new(&gpu).await?, gpu.buffer(Scalar::I32, 1)?, gpu.graph());
    let (first, second) = (graph.add(digits.append(&number, 1)?)?, graph.add(digits.append(&number, 2)?)?);
    let executable = graph.finalize(Optimize::On).await?;
    executable.update_node(&first, &Call::new().arg("digit", 3), None)?;
    gpu.submit(&executable)?;
    executable.update_node(&second, &Call::new(), Some(false))?;
    gpu.submit(&executable)?;
    assert_eq!(number.read::<i32>().await?, [323]);
    Ok(())
}

/// Two nodes that fuse.
async fn doubled_twice(gpu: &Runtime) -> Result<Graph> {
    let double = gpu.kernel("@kernel fn twice(@index i: u32, x: array<f32>) { x[i] *= 2; }", None).await?;
    let command = double.call(Call::new().arg("x", &gpu.buffer(Scalar::F32, 4096)?).range(4096))?;
    Style::Explicit.chain(gpu, [command.clone().labelled("early"), command.labelled("late")])
}

#[wasm_bindgen_test]
async fn plan_and_explain_show_what_was_joined() -> Result {
    let graph = doubled_twice(&runtime().await).await?;
    let (joined, apart) = (graph.finalize(Optimize::On).await?, graph.finalize(Optimize::Off).await?);
    let dispatches = joined.plan()?.dispatches;
    assert_eq!(dispatches.len(), 1);
    assert_eq!(dispatches[0].nodes, graph.nodes());
    assert!(dispatches[0].wgsl.contains("@compute"));
    assert!(joined.explain()?.contains("'late'"));
    assert_eq!(apart.plan()?.dispatches.len(), 2);
    assert!(apart.explain()?.contains("optimize is off"));
    Ok(())
}

#[wasm_bindgen_test]
async fn profile_has_a_timing_for_each_dispatch() -> Result {
    let graph = doubled_twice(&runtime().await).await?;
    let profile = graph.finalize(Optimize::Off).await?.profile().await?;
    assert!(profile.dispatches.iter().all(|timing| timing.passes == 1));
    assert_eq!(profile.dispatches.into_iter().flat_map(|timing| timing.nodes).collect::<Vec<_>>(), graph.nodes());
    Ok(())
}

#[wasm_bindgen_test]
async fn a_command_around_an_executable_sees_its_changes() -> Result {
    let gpu = runtime().await;
    let (number, digit) = (gpu.buffer(Scalar::I32, 1)?, gpu.param(1));
    let executable = Style::Explicit.compile(&gpu, [Digits::new(&gpu).await?.append(&number, &digit)?]).await?;
    let twice = repeat(2, &executable)?;
    gpu.submit(&twice)?;
    executable.set(&digit, 2)?;
    gpu.submit(&twice)?;
    assert_eq!(number.read::<i32>().await?, [1122]);
    Ok(())
}

#[wasm_bindgen_test]
async fn tuning_leaves_the_buffers_alone_and_serves_another_runtime() -> Result {
    let gpu = runtime().await;
    let number = gpu.buffer(Scalar::I32, 1)?;
    let graph = Style::Explicit.chain(&gpu, [Digits::new(&gpu).await?.append(&number, 7)?])?;
    gpu.submit(&graph.finalize_tuned(Duration::from_millis(20)).await?)?;
    assert_eq!(number.read::<i32>().await?, [7]);

    let later = runtime().await;
    let append = Digits::new(&later).await?.append(&later.buffer(Scalar::I32, 1)?, 7)?;
    let same = Style::Explicit.chain(&later, [append])?;
    assert!(!same.finalize(Optimize::On).await?.plan()?.tuned);
    later.add_tuning(&gpu.tuning());
    assert!(same.finalize(Optimize::On).await?.plan()?.tuned);
    Ok(())
}
