use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

const GROUP_SIZE: u32 = 16;
const ITEMS: u32 = 2 * GROUP_SIZE;
const BLOCKS: &str = "
    override VL: u32;

    @kernel fn blocks<T>(@index g: u32, @builtin(local_invocation_index) l: u32, @group_size size: u32,
                         @local tile: array<T>, output: array<T>) {
        var block: array<T, VL>;
        for (var e = 0u; e < VL; e++) { block[e] = T(100u * g + e); }
        copy(block, 0u, tile, l * VL, VL);
        workgroupBarrier();
        if (l == 0u) {
            for (var item = 0u; item < size; item++) {
                copy(tile, item * VL, block, 0u, VL);
                copy(block, 0u, output, (g + item) * VL, VL);
            }
        }
    }";

fn call(output: &Buffer, length: u32) -> Call {
    let call = Call::new().arg("output", output).range(ITEMS).group_size(GROUP_SIZE);
    call.local("tile", GROUP_SIZE * length).constant("VL", length)
}

async fn moves_blocks<T: Element + PartialEq + std::fmt::Debug>(wrap: fn(i32) -> T) -> Result {
    let gpu = runtime().await;
    let blocks = gpu.kernel(BLOCKS, None).await?;
    for length in [1, 2, 4, 8, 16, 32, 64, 128] {
        let expected = tabulate(ITEMS * length, |i| wrap(100 * (i / length as i32) + i % length as i32));
        for style in STYLES {
            let output = gpu.buffer(T::SCALAR, ITEMS * length)?;
            gpu.submit(&style.compile(&gpu, [blocks.call(call(&output, length))?]).await?)?;
            assert_eq!(output.read::<T>().await?, expected, "blocks of {length}, {style:?}");
        }
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn moves_blocks_of_i8() -> Result {
    moves_blocks(|value| value as i8).await
}

#[wasm_bindgen_test]
async fn moves_blocks_of_i16() -> Result {
    moves_blocks(|value| value as i16).await
}

#[wasm_bindgen_test]
async fn moves_blocks_of_i32() -> Result {
    moves_blocks(|value| value).await
}

#[wasm_bindgen_test]
async fn moves_blocks_of_f32() -> Result {
    moves_blocks(|value| value as f32).await
}

#[wasm_bindgen_test]
async fn refuses_more_local_memory_than_the_device_reports() -> Result {
    let gpu = runtime().await;
    let (blocks, bytes) = (gpu.kernel(BLOCKS, None).await?, gpu.limits().local_memory_bytes);
    assert!(bytes >= 16384);
    let too_much = call(&gpu.buffer(Scalar::I32, ITEMS)?, 1).local("tile", bytes / 4 + 1);
    assert_fails(blocks.call(too_much), Code::Limit, &bytes.to_string());
    Ok(())
}
