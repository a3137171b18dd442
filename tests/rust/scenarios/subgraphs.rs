use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

/// The digit that each of a child's nodes appends. `None` is an empty node.
type Child = &'static [Option<i32>];

const CHILDREN: [Child; 4] = [&[Some(2), Some(3)], &[Some(2), None, Some(3)], &[Some(2), Some(3), None], &[]];

struct Nest {
    child: Graph,
    parent: Graph,
    executable: Executable,
}

/// Builds first, subgraph, last for every child, style and form. Each kernel appends to the buffer that `number` gives.
async fn nests(gpu: &Runtime, number: impl Fn() -> Result<Buffer>) -> Result<Vec<Nest>> {
    let (digits, mut nests) = (Digits::new(gpu).await?, Vec::new());
    let command = |digit: &Option<i32>| digit.map_or(Ok(empty()), |digit| digits.append(&number()?, digit));
    for nodes in CHILDREN {
        for style in STYLES {
            let child = style.chain(gpu, nodes.iter().map(command).collect::<Result<Vec<_>>>()?)?;
            for subgraph in [Command::from(&child), Command::from(&child.finalize(Optimize::On).await?)] {
                let parent = style.chain(gpu, [command(&Some(1))?, subgraph, command(&Some(4))?])?;
                nests.push(Nest { child: child.clone(), executable: parent.finalize(Optimize::On).await?, parent });
            }
        }
    }
    Ok(nests)
}

#[wasm_bindgen_test]
async fn a_child_is_one_node_and_is_flattened_in_the_schedule() -> Result {
    let gpu = runtime().await;
    // The kernels share no buffer here, so only the stated edges order them.
    for Nest { child, parent, executable } in nests(&gpu, || gpu.buffer(Scalar::I32, 1)).await? {
        let nodes = parent.nodes();
        let (first, middle, last) = (&nodes[..1], &nodes[1], &nodes[2..]);
        assert_eq!(nodes.len(), 3);
        assert_eq!(parent.roots(), first);
        assert_eq!(middle.kind(), "subgraph");
        assert_eq!(middle.predecessors(), first);
        assert_eq!(middle.successors(), last);
        assert_eq!(executable.runtime(), &gpu);
        assert_eq!(executable.schedule()?, [first, &child.nodes(), last].concat());
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_child_runs_between_its_neighbours() -> Result {
    let gpu = runtime().await;
    let order = gpu.buffer(Scalar::I32, 1)?;
    for Nest { child, executable, .. } in nests(&gpu, || Ok(order.clone())).await? {
        order.write(&[0])?;
        gpu.submit(&executable)?;
        assert_eq!(order.read::<i32>().await?, [if child.is_empty() { 14 } else { 1234 }]);
    }
    Ok(())
}
