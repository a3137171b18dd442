//! Reads commands and values from the list of numbers that `js/wire.ts` writes.

use js_sys::{Array, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;

use super::{
    convert::{array, strings},
    handles::{Handled, get},
    tags::{ArgumentTag, Tag, ValueTag},
};
use crate::{
    Argument, Buffer, Call, Code, Command, Executable, Graph, Kernel, Operator, Param, Result, Setting, Shape, Texture,
    Value,
    device::{
        HostCallee, HostObject, Literal, LocalFuture, Spelling,
        interop::js::{call, caught},
    },
    empty,
    error::{bail, ensure},
    graph::Control,
    ops::{Callee, FftOptions, MatmulOptions, SortOptions},
    resource::Owner,
};

pub struct Wire<'a> {
    numbers: std::slice::Iter<'a, f64>,
    /// The host tasks and canvases, which numbers cannot carry.
    attachments: Option<&'a Array>,
    /// If this is set, it gathers the literals of calls, and params stand in for those that go only into the table.
    literals: Option<Vec<Literal>>,
    /// It refers to a graph or an executable, either of which may change.
    holds_graph: bool,
}

const LITERAL: f64 = !(ArgumentTag::Literal as i32) as f64;
const COMPOSITE: f64 = !(ArgumentTag::Composite as i32) as f64;

/// The names of the arguments that a command takes by position.
fn parameters(tag: Tag) -> &'static [&'static str] {
    let any = Operator::Add;
    match tag {
        Tag::Repeat | Tag::When | Tag::Loop | Tag::Choose => Control::PARAMETERS,
        Tag::Fill => Callee::Fill.parameters(),
        Tag::Memset => Callee::Memset.parameters(),
        Tag::Copy => Callee::Copy.parameters(),
        Tag::Reduce => Callee::Reduce { operator: any, axis: None }.parameters(),
        Tag::Scan => Callee::Scan { operator: any, axis: None, is_exclusive: false }.parameters(),
        Tag::Compact => Callee::Compact(1).parameters(),
        Tag::Sort => Callee::Sort(SortOptions::default()).parameters(),
        Tag::Matmul => Callee::Matmul(MatmulOptions::default()).parameters(),
        Tag::Fft => Callee::Fft(FftOptions::default()).parameters(),
        Tag::Histogram => Callee::Histogram.parameters(),
        Tag::ArgReduce => Callee::ArgReduce(any).parameters(),
        Tag::Show => Callee::SHOW_PARAMETERS,
        _ => &[],
    }
}

/// Those names for each tag, for the package's messages.
#[wasm_bindgen]
pub fn parameter_names() -> JsValue {
    array(&mut Tag::ALL.iter().map(|tag| strings(parameters(*tag))))
}

/// Calls a task of js/host-task.ts, given a `WeakRef` to it.
fn run_task(reference: &JsValue, arrays: Vec<Uint8Array>) -> LocalFuture<Result<Vec<Uint8Array>>> {
    let arrays = array(&mut arrays.into_iter().map(JsValue::from));
    let task = call(reference, "deref", &[], Code::HostTask);
    let called = task.and_then(|task| call(&task, "run", &[arrays], Code::HostTask));
    Box::pin(async {
        let written = JsFuture::from(called?.unchecked_into::<Promise>()).await;
        let written = written.map_err(|thrown| caught(Code::HostTask, "a host task failed", thrown))?;
        Ok(written.unchecked_into::<Array>().iter().map(JsCast::unchecked_into::<Uint8Array>).collect())
    })
}

/// Calls a function of js/encode.ts, given a `WeakRef` to it. It says whether the user's function gave a promise.
fn run_encoder(reference: &JsValue, encoder: &JsValue) -> Result {
    let callee = call(reference, "deref", &[], Code::HostTask)?;
    let is_async = call(&callee, "encode", std::slice::from_ref(encoder), Code::HostTask)?.is_truthy();
    ensure!(!is_async, HostTask, "the function of encode gave a promise; it must encode all before it returns");
    Ok(())
}

impl<'a> Wire<'a> {
    pub fn new(numbers: &'a [f64], attachments: Option<&'a Array>) -> Self {
        Self { attachments, ..Self::plain(numbers) }
    }

    pub fn plain(numbers: &'a [f64]) -> Self {
        Self { numbers: numbers.iter(), attachments: None, literals: None, holds_graph: false }
    }

    /// Gives the bits of a command's numbers less its literals, and those literals.
    pub fn split_off_literals(mut self) -> (Vec<u64>, Vec<Value>) {
        let mut rest = Vec::with_capacity(self.numbers.len());
        let mut literals = Vec::new();
        while let Some(number) = self.numbers.next() {
            rest.push(number.to_bits());
            if *number == LITERAL {
                literals.push(self.value());
            } else if *number == COMPOSITE {
                let ahead = self.numbers.as_slice();
                self.value();
                rest.extend(ahead[..ahead.len() - self.numbers.len()].iter().map(|number| number.to_bits()));
            }
        }
        (rest, literals)
    }

    /// Reads a command so that it can go again with other literals. `numbers` are from `split_off_literals`.
    pub fn spelled_command(mut self, numbers: Vec<u64>) -> Result<(Command, Spelling)> {
        self.literals = Some(Vec::new());
        let command = self.command()?;
        Ok((command, Spelling { numbers, literals: self.literals.unwrap_or_default(), holds_graph: self.holds_graph }))
    }

    fn number(&mut self) -> f64 {
        self.numbers.next().copied().unwrap_or_default()
    }

    fn word(&mut self) -> u32 {
        self.number() as u32
    }

    fn flag(&mut self) -> bool {
        self.word() == 1
    }

    fn optional_word(&mut self) -> Option<u32> {
        self.flag().then(|| self.word())
    }

    fn text(&mut self) -> String {
        let units = (0..self.word()).map(|_| self.word() as u16);
        char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    fn object<T: Clone + Handled>(&mut self) -> Result<T> {
        Ok(T::clone(&*get(self.number())?))
    }

    /// A `WeakRef` to a host task or a canvas.
    fn attachment(&mut self) -> JsValue {
        self.attachments.map(|attachments| attachments.get(self.word())).unwrap_or_default()
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.word() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A rank of zero stands for none.
    pub fn shape(&mut self) -> Option<Shape> {
        let rank = self.word();
        let mut size = [1; 3];
        size.iter_mut().take(rank as usize).for_each(|extent| *extent = self.word());
        (rank > 0).then_some(Shape { size, rank })
    }

    /// A param reads as its handle.
    pub fn value(&mut self) -> Value {
        match ValueTag::of(self.word()) {
            ValueTag::Number | ValueTag::Param => Value::Number(self.number()),
            ValueTag::Integer => Value::Integer(i128::from(self.number() as i64) << 32 | i128::from(self.word())),
            ValueTag::List => Value::List((0..self.word()).map(|_| self.value()).collect()),
            ValueTag::Record => Value::Record((0..self.word()).map(|_| (self.text(), self.value())).collect()),
        }
    }

    fn composite(&mut self) -> Result<Argument> {
        let start = self.numbers.clone();
        match ValueTag::of(self.word()) {
            ValueTag::Param => self.object().map(Argument::Param),
            ValueTag::List => Argument::list(self.list(Self::composite)?),
            ValueTag::Record => Argument::record(self.list(|wire| Ok((wire.text(), wire.composite()?)))?),
            ValueTag::Number | ValueTag::Integer => {
                self.numbers = start;
                Ok(Argument::Value(self.value()))
            }
        }
    }

    fn literal(&mut self, may_stand_in: bool) -> Argument {
        let value = self.value();
        let Some(literals) = &mut self.literals else { return Argument::Value(value) };
        let stand_in = may_stand_in.then(|| Param::new(&Owner::default(), value.clone()));
        literals.push(Literal { value: value.clone(), stand_in: stand_in.clone() });
        stand_in.map_or(Argument::Value(value), Argument::Param)
    }

    fn argument(&mut self, may_stand_in: bool) -> Result<Argument> {
        let number = self.number() as i32;
        let tag = ArgumentTag::of(if number < 0 { !number } else { number } as u32);
        Ok(match tag {
            ArgumentTag::Literal => self.literal(may_stand_in),
            ArgumentTag::Composite => self.composite()?,
            ArgumentTag::Param => Argument::Param(self.object()?),
            ArgumentTag::Buffer => Argument::Buffer(self.object()?),
            ArgumentTag::Accumulate => Argument::Accumulate(self.object()?),
            ArgumentTag::Texture => Argument::Texture(self.object()?),
        })
    }

    /// What a param is to stand for.
    pub fn setting(&mut self) -> Result<Setting> {
        match self.argument(false)? {
            Argument::Value(value) => Ok(Setting::Value(value)),
            Argument::Buffer(buffer) => Ok(Setting::Buffer(buffer)),
            Argument::Texture(texture) => Ok(Setting::Texture(texture)),
            _ => bail!(Argument, "a param stands for a value, a buffer, a texture or a sampler"),
        }
    }

    /// For `update_node`.
    pub fn changes(&mut self) -> Result<Call> {
        let changes = self.call(Tag::Empty)?;
        Ok(if self.word() == 1 { changes.any_group_size() } else { changes })
    }

    /// Arguments by position, if the command has such parameters, and then arguments and options by name.
    fn call(&mut self, tag: Tag) -> Result<Call> {
        // Only these treat a param as they do a literal.
        let takes_params = matches!(tag, Tag::Kernel | Tag::Fill);
        let mut call = Call::new();
        let names = parameters(tag);
        if !names.is_empty() {
            for name in &names[..self.word() as usize] {
                call.arguments.push(((*name).into(), self.argument(takes_params)?));
            }
        }
        for _ in 0..self.word() {
            call.arguments.push((self.text(), self.argument(takes_params)?));
        }
        call = match self.shape() {
            Some(range) => call.range(range),
            None if self.word() == 1 => call.range_of(self.argument(false)?),
            None => call,
        };
        call.group_size = self.shape();
        call.local = self.list(|wire| Ok((wire.text(), wire.shape().unwrap_or(0.into()))))?;
        for _ in 0..self.word() {
            if let (name, Argument::Value(value)) = (self.text(), self.argument(false)?) {
                call.constants.push((name, value));
            }
        }
        Ok(call)
    }

    fn control(&mut self, tag: Tag, control: fn(u32) -> Control) -> Result<Command> {
        let control = control(self.word());
        let call = self.call(tag)?;
        Command::control(control, call, self.list(|wire| wire.command()?.into_body())?)
    }

    fn host_task(&mut self) -> Result<Command> {
        let reads = self.list(Self::object::<Buffer>)?;
        let writes = self.list(Self::object::<Buffer>)?;
        let id = self.number() as u64;
        let reference = self.attachment();
        let object = HostObject::Weak(reference.clone());
        HostCallee::task(Box::new(move |arrays| run_task(&reference, arrays)), id, object, &reads, &writes)
    }

    fn encode(&mut self) -> Result<Command> {
        let reads = self.list(|wire| wire.argument(false))?;
        let writes = self.list(|wire| wire.argument(false))?;
        let id = self.number() as u64;
        let reference = self.attachment();
        let object = HostObject::Weak(reference.clone());
        HostCallee::encode(Box::new(move |_, encoder| run_encoder(&reference, encoder)), id, object, &reads, &writes)
    }

    fn show(&mut self) -> Result<Command> {
        let call = self.call(Tag::Show)?;
        let mut owner = Owner::default();
        call.arguments.iter().try_for_each(|(_, argument)| argument.join(&mut owner))?;
        Command::call(Callee::Show(Texture::of_canvas(HostObject::Weak(self.attachment()), &owner)?), call)
    }

    pub fn command(&mut self) -> Result<Command> {
        let tag = Tag::of(self.word());
        self.holds_graph |= matches!(tag, Tag::Graph | Tag::Executable);
        let callee = match tag {
            Tag::Empty => return Ok(empty()),
            Tag::Graph => return Ok(self.object::<Graph>()?.into()),
            Tag::Executable => return Ok(Command::from(&*get::<Executable>(self.number())?)),
            Tag::List => return Command::list(self.list(Self::command)?),
            Tag::Label => {
                let label = self.text();
                return Ok(self.command().map_err(|error| error.within(format_args!("'{label}'")))?.labelled(&label));
            }
            Tag::HostTask => return self.host_task(),
            Tag::Encode => return self.encode(),
            Tag::Repeat => return self.control(tag, Control::Repeat),
            Tag::When => return self.control(tag, |_| Control::When),
            Tag::Loop => return self.control(tag, Control::Loop),
            Tag::Choose => return self.control(tag, |_| Control::Choose),
            Tag::Kernel => Callee::Kernel(self.object::<Kernel>()?),
            Tag::Fill => Callee::Fill,
            Tag::Memset => Callee::Memset,
            Tag::Copy => Callee::Copy,
            Tag::Reduce => Callee::Reduce { operator: self.text().parse()?, axis: self.optional_word() },
            Tag::Scan => {
                Callee::Scan { operator: self.text().parse()?, axis: self.optional_word(), is_exclusive: self.flag() }
            }
            Tag::Compact => Callee::Compact(self.word()),
            Tag::Sort => Callee::Sort(SortOptions { descending: self.flag(), bits: self.optional_word() }),
            Tag::Matmul => Callee::Matmul(MatmulOptions { transpose_a: self.flag(), transpose_b: self.flag() }),
            Tag::Fft => {
                let axes = self.flag().then(|| self.list(|wire| Ok(wire.word()))).transpose()?;
                Callee::Fft(FftOptions { axes, inverse: self.flag() })
            }
            Tag::Histogram => Callee::Histogram,
            Tag::ArgReduce => Callee::ArgReduce(self.text().parse()?),
            Tag::Show => return self.show(),
        };
        Command::call(callee, self.call(tag)?)
    }
}
