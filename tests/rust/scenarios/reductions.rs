use kernelgraph::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::*;

const PRELUDE: &str = "
    struct Pair { a: i16, b: i16 }
    fn add_pairs(p: Pair, q: Pair) -> Pair { return Pair(p.a + q.a, p.b + q.b); }
    fn plus(a: i32, b: i32) -> i32 { return a + b; }";
const MOVE_ONE: &str = "@kernel fn move_one<T>(x: array<T>, y: array<T>) { y[0] = x[0]; }";

#[derive(Clone, Copy, Debug)]
enum Memory {
    Device,
    Shared,
    Host,
}

/// A pair is given as its two halves.
#[derive(Debug)]
struct Case<'a, T> {
    ty: &'a str,
    operator: &'a str,
    initial: &'a [T],
    group: u32,
    inputs: Vec<T>,
    result: &'a [T],
}

impl<T: Element + PartialEq + std::fmt::Debug> Case<'_, T> {
    async fn check(&self, gpu: &Runtime) -> Result {
        let Case { ty, operator, .. } = self;
        let source = format!(
            "{PRELUDE}
            @kernel fn gather(@index i: u32, x: array<{ty}>, @reduce({operator}) total: {ty}) {{ combine(total, x[i]); }}"
        );
        let gather = gpu.kernel(&source, None).await?;
        for memory in [Memory::Device, Memory::Shared, Memory::Host] {
            for style in STYLES {
                assert_eq!(
                    self.run(gpu, &gather, memory, style).await?,
                    self.result,
                    "{self:?}, {memory:?}, {style:?}"
                );
            }
        }
        Ok(())
    }

    async fn run(&self, gpu: &Runtime, gather: &Kernel, memory: Memory, style: Style) -> Result<Vec<T>> {
        let ty = if self.ty == "Pair" { gather.types().remove(0) } else { T::SCALAR.into() };
        let typed = |storage: &Buffer| storage.view(ty.clone(), None);
        let x = typed(&gpu.buffer_from(&self.inputs)?)?;
        let into = |target: &Buffer| {
            let call = Call::new().arg("x", &x).arg("total", accumulate(&typed(target)?));
            gather.call(call.range_of(&x).group_size(self.group))
        };
        let run = async |commands: &[Command]| gpu.submit(&style.compile(gpu, commands.to_vec()).await?)?.done().await;
        let (lanes, initial) = (self.initial.len() as u32, to_bytes(self.initial));
        match memory {
            Memory::Device => {
                let move_one = gpu.kernel(MOVE_ONE, None).await?;
                let moved = |x, y| move_one.call(Call::new().arg("x", &typed(x)?).arg("y", &typed(y)?));
                let start = gpu.buffer_from(self.initial)?;
                let (target, fetched) = (gpu.buffer(T::SCALAR, lanes)?, gpu.buffer(T::SCALAR, lanes)?);
                run(&[moved(&start, &target)?, into(&target)?, moved(&target, &fetched)?]).await?;
                fetched.read().await
            }
            Memory::Shared => {
                let target = gpu.buffer(T::SCALAR, lanes)?;
                target.map().await?.set(&initial, 0);
                run(&[into(&target)?]).await?;
                Ok(from_bytes(&target.map().await?))
            }
            Memory::Host => {
                run(&[into(&gpu.host_buffer(T::SCALAR, lanes, &initial)?)?]).await?;
                Ok(from_bytes(&initial))
            }
        }
    }
}

fn usual_input(i: i32) -> i32 {
    (i + 1) % 5 + 1
}

#[wasm_bindgen_test]
async fn reduces_integers() -> Result {
    let gpu = runtime().await;
    for (operator, initial, group, items, result) in [
        ("add", 99, 49, 245, 834),
        ("or", 0xff00_ff00u32.cast_signed(), 7, 7, 0xff00_ff07u32.cast_signed()),
        ("or", 0x7f00_7f00, 4, 32, 0x7f00_7f07),
        ("mul", 5, 7, 7, 10),
        ("plus", 77, 8, 24, 151),
    ] {
        let inputs = tabulate(items, |i| if operator == "mul" { 1 + i32::from(i % 11 == 0) } else { usual_input(i) });
        Case { ty: "i32", operator, initial: &[initial], group, inputs, result: &[result] }.check(&gpu).await?;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn reduces_floats() -> Result {
    let gpu = runtime().await;
    for (operator, initial, group, items, result) in [
        ("min", -100.0, 17, 17, -100.0),
        ("min", 100.0, 17, 17, 1.0),
        ("max", 100.0, 4, 32, 100.0),
        ("max", -100.0, 4, 32, 31.0),
    ] {
        let inputs = tabulate(items, |i| if operator == "min" { items as i32 - i } else { i } as f32);
        Case { ty: "f32", operator, initial: &[initial], group, inputs, result: &[result] }.check(&gpu).await?;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn reduces_structs_with_and_without_an_identity() -> Result {
    let gpu = runtime().await;
    for operator in ["add_pairs, Pair(0, 0)", "add_pairs"] {
        let inputs = tabulate(2 * 24, |lane| usual_input(lane / 2) as i16);
        Case { ty: "Pair", operator, initial: &[77, 77], group: 8, inputs, result: &[151, 151] }.check(&gpu).await?;
    }
    Ok(())
}
