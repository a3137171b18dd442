use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

const THROUGH_LOCAL_MEMORY: &str = "
    @kernel fn add_twice_index(@index i: u32, @builtin(local_invocation_index) l: u32, @group_size size: u32,
                               @local slots: array<i32>, data: array<i32>) {
        slots[l] = 2 * i32(i);
        data[i] += slots[l] + i32(size);
    }";
const LENGTH: u32 = 1024;

#[wasm_bindgen_test]
async fn adopts_the_buffer_group_size_and_local_size_of_another_graph() -> Result {
    let gpu = runtime().await;
    let kernel = gpu.kernel(THROUGH_LOCAL_MEMORY, None).await?;
    let (initial, five_runs_on_a) = (tabulate(LENGTH, |i| 10 + i), tabulate(LENGTH, |i| 11 * i + 330));
    for style in STYLES {
        let (a, b) = (gpu.buffer_from(&initial)?, gpu.buffer_from(&initial)?);
        let graph_on = |data: &Buffer, size: u32| {
            let call = Call::new().arg("data", data).range(LENGTH).group_size(size).local("slots", size);
            style.chain(&gpu, [kernel.call(call)?])
        };
        let executable = graph_on(&a, 64)?.finalize(Optimize::On).await?;
        let run_five_times = || (0..5).try_for_each(|_| gpu.submit(&executable).map(drop));

        run_five_times()?;
        assert_eq!(a.read::<i32>().await?, five_runs_on_a, "{style:?}");
        assert_eq!(b.read::<i32>().await?, initial, "{style:?}");

        executable.update(&graph_on(&b, 128)?)?;
        run_five_times()?;
        assert_eq!(a.read::<i32>().await?, five_runs_on_a, "{style:?}");
        assert_eq!(b.read::<i32>().await?, tabulate(LENGTH, |i| 11 * i + 650), "{style:?}");
    }
    Ok(())
}
