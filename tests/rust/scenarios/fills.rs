use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

const COUNT: usize = 1000;

/// A cube made from a host array, and the value to fill it with.
struct Cube<T> {
    host: Vec<T>,
    buffer: Buffer,
    value: T,
}

impl<T: Element + Into<Value> + PartialEq + std::fmt::Debug> Cube<T> {
    fn new(gpu: &Runtime, value: T) -> Result<Self> {
        let host = vec![T::zeroed(); COUNT];
        let buffer = gpu.buffer_from(&host)?.view(T::SCALAR, Some([10, 10, 10].into()))?;
        Ok(Self { host, buffer, value })
    }

    fn fill(&self) -> Result<Command> {
        fill(&self.buffer, self.value)
    }

    async fn check(&self, style: Style) -> Result {
        assert_eq!(self.buffer.read::<T>().await?, [self.value; COUNT], "{style:?}");
        assert_eq!(self.host, [T::zeroed(); COUNT], "{style:?}");
        Ok(())
    }
}

#[wasm_bindgen_test]
#[expect(clippy::approx_constant, reason = "the scenario's value only looks like pi")]
async fn fills_five_types_in_three_dimensions() -> Result {
    let gpu = runtime().await;
    for style in STYLES {
        let (floats, longs) = (Cube::new(&gpu, 3.14f32)?, Cube::new(&gpu, 0x3333_3333_5555_5555u64)?);
        let (words, shorts, bytes) = (Cube::new(&gpu, 888u32)?, Cube::new(&gpu, 777u16)?, Cube::new(&gpu, 33u8)?);
        let fills = [floats.fill()?, longs.fill()?, words.fill()?, shorts.fill()?, bytes.fill()?];

        gpu.submit(&style.compile(&gpu, fills).await?)?;

        floats.check(style).await?;
        longs.check(style).await?;
        words.check(style).await?;
        shorts.check(style).await?;
        bytes.check(style).await?;
    }
    Ok(())
}
