//! The Rust contenders of the survey. bench/contenders/rust.js loads them, and each method is one timed run.
#![cfg(target_arch = "wasm32")]

use kernelgraph::*;
use wasm_bindgen::prelude::*;

type Outcome<T = ()> = std::result::Result<T, JsError>;

#[wasm_bindgen]
pub struct Gpu(Runtime);

#[wasm_bindgen]
impl Gpu {
    pub async fn open() -> Outcome<Gpu> {
        Ok(Self(Runtime::new(PowerPreference::HighPerformance).await?))
    }

    pub async fn finish(&self) -> Outcome {
        Ok(self.0.finish().await?)
    }

    pub fn floats(&self, data: Vec<f32>) -> Outcome<Floats> {
        Ok(Floats { buffer: self.0.buffer(Scalar::F32, data.len() as u32)?, data })
    }

    #[wasm_bindgen(js_name = libraryCommand)]
    pub fn library_command(&self, name: String) -> LibraryCommand {
        LibraryCommand { gpu: self.0.clone(), name, buffers: Vec::new() }
    }

    /// `inputs` holds the contents of the three buffers, end to end.
    pub async fn chain(&self, source: &str, count: u32, inputs: &[f32]) -> Outcome<Chain> {
        let gpu = self.0.clone();
        let buffers = inputs.chunks(inputs.len() / 3).map(|data| gpu.buffer_from(data)).collect::<Result<_>>()?;
        let steps = Steps { kernel: gpu.kernel(source, None).await?, count, buffers, gpu };
        let a = steps.gpu.param(1.0);
        let graph = steps.graph(SECOND, (&a).into())?;
        let last = graph.nodes().pop().ok_or_else(|| JsError::new("A chain needs a step."))?;
        Ok(Chain { executable: graph.finalize(Optimize::On).await?, steps, a, last })
    }
}

/// A buffer, and data that stays on the Rust side as a Rust program's does.
#[wasm_bindgen]
pub struct Floats {
    buffer: Buffer,
    data: Vec<f32>,
}

#[wasm_bindgen]
impl Floats {
    pub fn write(&self) -> Outcome {
        Ok(self.buffer.write(&self.data)?)
    }

    pub async fn read(&mut self) -> Outcome {
        self.data.clear();
        self.data = self.buffer.read().await?;
        Ok(())
    }

    pub fn at(&self, place: usize) -> f32 {
        self.data[place]
    }

    pub fn dispose(self) {
        self.buffer.dispose();
    }
}

/// One of bench/survey/library.js.
#[wasm_bindgen]
pub struct LibraryCommand {
    gpu: Runtime,
    name: String,
    /// The output, and then the inputs.
    buffers: Vec<Buffer>,
}

#[wasm_bindgen]
impl LibraryCommand {
    #[wasm_bindgen(js_name = addBuffer)]
    pub fn add_buffer(&mut self, ty: &str, extents: &[u32], data: &[f32]) -> Outcome {
        let shape = if let [width, height] = *extents { [width, height].into() } else { extents[0].into() };
        self.buffers.push(self.gpu.buffer_from(data)?.view(ty.parse::<Type>()?, Some(shape))?);
        Ok(())
    }

    pub fn submit(&self, repeats: u32) -> Outcome {
        for _ in 0..repeats {
            self.gpu.submit(match (&*self.name, &self.buffers[..]) {
                ("matmul", [to, a, b]) => matmul(a, b, to, MatmulOptions::default())?,
                ("fft", [to, from]) => fft(from, to, FftOptions { axes: Some(vec![0]), inverse: false })?,
                ("row sums", [to, from]) => reduce_axis(Operator::Add, from, to, 0)?,
                ("column scans", [to, from]) => scan_axis(Operator::Add, from, to, false, 1)?,
                _ => return Err(JsError::new("No command has that name and so many buffers.")),
            })?;
        }
        Ok(self.gpu.flush()?)
    }

    pub async fn read(&self) -> Outcome<Vec<f32>> {
        Ok(self.buffers[0].view(Scalar::F32, None)?.read().await?)
    }

    pub fn dispose(self) {
        self.buffers.iter().for_each(Buffer::dispose);
    }
}

const FIRST: usize = 0;
const SECOND: usize = 1;

/// Steps back and forth between the first buffer and a spare one.
struct Steps {
    gpu: Runtime,
    kernel: Kernel,
    count: u32,
    buffers: Vec<Buffer>,
}

impl Steps {
    fn commands(&self, spare: usize, a: Argument) -> impl Iterator<Item = Result<Command>> {
        let (first, spare) = (&self.buffers[FIRST], &self.buffers[spare]);
        (0..self.count).map(move |step| {
            let (x, y) = if step % 2 == 0 { (first, spare) } else { (spare, first) };
            self.kernel.call(Call::new().arg("a", a.clone()).arg("x", x).arg("y", y).range(x.len()))
        })
    }

    fn graph(&self, spare: usize, a: Argument) -> Result<Graph> {
        let graph = self.gpu.graph();
        for command in self.commands(spare, a) {
            graph.add(command?)?;
        }
        Ok(graph)
    }
}

/// The chain of bench/survey/updates.js.
#[wasm_bindgen]
pub struct Chain {
    steps: Steps,
    executable: Executable,
    a: Param,
    last: Node,
}

#[wasm_bindgen]
impl Chain {
    pub fn launch(&self) -> Outcome {
        for command in self.steps.commands(SECOND, 1.0.into()) {
            self.steps.gpu.submit(command?)?;
        }
        Ok(self.steps.gpu.flush()?)
    }

    pub fn submit(&self) -> Outcome {
        self.steps.gpu.submit(&self.executable)?;
        Ok(self.steps.gpu.flush()?)
    }

    pub fn set(&self, value: f32) -> Outcome {
        Ok(self.executable.set(&self.a, value)?)
    }

    #[wasm_bindgen(js_name = updateValue)]
    pub fn update_value(&self, a: f32) -> Outcome {
        Ok(self.executable.update_node(&self.last, &Call::new().arg("a", a), None)?)
    }

    #[wasm_bindgen(js_name = updateBuffer)]
    pub fn update_buffer(&self, source: usize) -> Outcome {
        Ok(self.executable.update_node(&self.last, &Call::new().arg("x", &self.steps.buffers[source]), None)?)
    }

    pub fn enable(&self, enabled: bool) -> Outcome {
        Ok(self.executable.update_node(&self.last, &Call::new(), Some(enabled))?)
    }

    #[wasm_bindgen(js_name = updateGraph)]
    pub fn update_graph(&self, spare: usize) -> Outcome {
        Ok(self.executable.update(&self.steps.graph(spare, 1.0.into())?)?)
    }

    pub async fn finalize(&self) -> Outcome {
        let executable = self.steps.graph(SECOND, 1.0.into())?.finalize(Optimize::On).await?;
        self.steps.gpu.submit(&executable)?;
        executable.dispose();
        Ok(())
    }

    pub async fn read(&self, place: usize) -> Outcome<Vec<f32>> {
        Ok(self.steps.buffers[place].read().await?)
    }
}
