use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

#[wasm_bindgen_test]
async fn hazards_make_edges_and_a_cycle_is_refused() -> Result {
    let gpu = runtime().await;
    let (graph, x, y) = (gpu.graph(), gpu.buffer(Scalar::I32, 4)?, gpu.buffer(Scalar::I32, 4)?);
    let nodes = [graph.add(fill(&x, 1)?.labelled("start"))?, graph.add(copy(&x, &y)?)?];
    assert_fails(graph.add_edge(&nodes[1], &nodes[0]), Code::Cycle, "fill 'start'");
    assert_eq!(graph.roots(), nodes[..1]);
    assert_eq!(graph.leaves(), nodes[1..]);
    assert_eq!(nodes[0].label().as_deref(), Some("start"));
    assert!(graph.to_dot().contains("dashed"));
    Ok(())
}

#[wasm_bindgen_test]
async fn a_duplicate_grows_apart() -> Result {
    let graph = runtime().await.graph();
    graph.add(empty())?;
    let duplicate = graph.duplicate();
    duplicate.add(empty())?;
    assert_eq!((graph.len(), duplicate.len()), (1, 2));
    Ok(())
}

#[wasm_bindgen_test]
async fn recording_runs_nothing() -> Result {
    let gpu = runtime().await;
    let (graph, x) = (gpu.graph(), gpu.buffer(Scalar::I32, 1)?);
    graph.begin_recording()?;
    let event = gpu.submit(fill(&x, 1)?)?;
    assert_fails(x.read::<i32>().await, Code::Recording, "recording");
    graph.end_recording()?;
    assert_eq!(event.node(), graph.nodes().first());
    assert_eq!(x.read::<i32>().await?, [0]);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_temp_is_zero_at_the_start_of_each_run() -> Result {
    let gpu = runtime().await;
    let (graph, result) = (gpu.graph(), gpu.buffer(Scalar::I32, 1)?);
    let temp = graph.temp(Scalar::I32, 1)?;
    graph.add(Command::list([Digits::new(&gpu).await?.append(&temp, 7)?, copy(&temp, &result)?])?)?;
    let executable = graph.finalize(Optimize::On).await?;
    gpu.submit(&executable)?;
    gpu.submit(&executable)?;
    gpu.finish().await?;
    assert_eq!(result.read::<i32>().await?, [7]);
    Ok(())
}
