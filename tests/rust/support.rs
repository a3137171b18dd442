//! What the tests share.

use js_sys::Uint8Array;
use kernelgraph::*;

/// Each test has a runtime of its own, so that one that fails while recording spoils no other.
pub async fn runtime() -> Runtime {
    Runtime::new(PowerPreference::default()).await.unwrap()
}

/// The two ways to make a graph.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    Explicit,
    Recorded,
}

pub const STYLES: [Style; 2] = [Style::Explicit, Style::Recorded];

impl Style {
    /// A graph in which each command is stated to come after the one before.
    pub fn chain(self, gpu: &Runtime, commands: impl IntoIterator<Item = Command>) -> Result<Graph> {
        let mut commands = commands.into_iter();
        match self {
            Style::Explicit => {
                let graph = gpu.graph();
                commands.try_fold(None, |last: Option<Node>, command| {
                    graph.add_after(command, last.as_slice()).map(Some)
                })?;
                Ok(graph)
            }
            Style::Recorded => gpu.record(|| {
                let submit = |last: Option<Event>, command| gpu.submit_after(command, last.as_slice()).map(Some);
                commands.try_fold(None, submit).map(drop)
            }),
        }
    }

    pub async fn compile(self, gpu: &Runtime, commands: impl IntoIterator<Item = Command>) -> Result<Executable> {
        self.chain(gpu, commands)?.finalize(Optimize::On).await
    }
}

/// Shows the order of commands in the digits of one number.
pub struct Digits(Kernel);

impl Digits {
    pub async fn new(gpu: &Runtime) -> Result<Self> {
        let source = "@kernel fn append(digit: i32, number: array<i32>) { number[0] = 10 * number[0] + digit; }";
        Ok(Self(gpu.kernel(source, None).await?))
    }

    pub fn append(&self, number: &Buffer, digit: impl Into<Argument>) -> Result<Command> {
        self.0.call(Call::new().arg("number", number).arg("digit", digit))
    }
}

pub fn tabulate<T>(length: u32, element: impl Fn(i32) -> T) -> Vec<T> {
    (0..length as i32).map(element).collect()
}

pub fn to_bytes<T: Element>(elements: &[T]) -> Uint8Array {
    bytemuck::cast_slice::<T, u8>(elements).into()
}

pub fn from_bytes<T: Element>(bytes: &Uint8Array) -> Vec<T> {
    bytes.to_vec().chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T>, code: Code, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    assert!(error.message().contains(words), "'{words}' is not in: {error}");
}
