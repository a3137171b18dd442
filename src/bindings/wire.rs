//! Reads commands and values from the list of numbers that `js/wire.ts` writes.

use js_sys::{Array, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;

use super::{convert::array, handles::get};
use crate::{
    Argument, Buffer, Call, Code, Command, Executable, Graph, Kernel, Param, Result, Shape, Value,
    device::{
        Host,
        raw::{call, caught},
    },
    empty,
    graph::Control,
    ops::Callee,
    resource::Owner,
};

pub struct Wire<'a> {
    numbers: std::slice::Iter<'a, f64>,
    /// The host tasks and canvases, which numbers cannot carry.
    attachments: Option<&'a Array>,
    /// If this is set, it gathers the literals of calls, and params stand in for those that go only into the table.
    pub literals: Option<Vec<(Value, Option<Param>)>>,
    /// It refers to a graph or an executable, either of which may change.
    pub holds_graph: bool,
}

const GRAPH: u32 = 1;
pub const EXECUTABLE: u32 = 2;

/// Stands before each literal of a call. Outside those, no number of a command is negative.
const LITERAL: f64 = -1.0;

impl<'a> Wire<'a> {
    pub fn new(numbers: &'a [f64], attachments: Option<&'a Array>) -> Self {
        Self { attachments, ..Self::plain(numbers) }
    }

    pub fn plain(numbers: &'a [f64]) -> Self {
        Self { numbers: numbers.iter(), attachments: None, literals: None, holds_graph: false }
    }

    /// Parts a command's literals from the rest of it.
    pub fn split(mut self, rest: &mut Vec<u64>) -> Vec<Value> {
        let mut literals = Vec::new();
        while let Some(number) = self.numbers.next() {
            rest.push(number.to_bits());
            if *number == LITERAL {
                literals.push(self.value());
            }
        }
        literals
    }

    fn number(&mut self) -> f64 {
        self.numbers.next().copied().unwrap_or_default()
    }

    fn word(&mut self) -> u32 {
        self.number() as u32
    }

    fn text(&mut self) -> String {
        let units = (0..self.word()).map(|_| self.word() as u16);
        char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    fn object<T: Clone + 'static>(&mut self) -> Result<T> {
        Ok(T::clone(&*get(self.number())?))
    }

    fn attached(&mut self) -> Host {
        let object = self.attachments.map(|attachments| attachments.get(self.word()));
        Host { function: None, id: 0, object: object.unwrap_or_default(), is_weak: true }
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
        let (rank, mut size) = (self.word(), [1; 3]);
        size.iter_mut().take(rank as usize).for_each(|extent| *extent = self.word());
        (rank > 0).then_some(Shape { size, rank })
    }

    pub fn value(&mut self) -> Value {
        match self.word() {
            0 => Value::Number(self.number()),
            1 => Value::Integer(i128::from(self.number() as i64) << 32 | i128::from(self.word())),
            2 => Value::List((0..self.word()).map(|_| self.value()).collect()),
            _ => Value::Record((0..self.word()).map(|_| (self.text(), self.value())).collect()),
        }
    }

    fn literal(&mut self, may_stand_in: bool) -> Argument {
        let value = self.value();
        let Some(literals) = &mut self.literals else { return Argument::Value(value) };
        let stand_in = may_stand_in.then(|| Param::new(&Owner::default(), value.clone()));
        literals.push((value.clone(), stand_in.clone()));
        stand_in.map_or(Argument::Value(value), Argument::Param)
    }

    fn argument(&mut self, may_stand_in: bool) -> Result<Argument> {
        Ok(match self.word() {
            0 => self.literal(may_stand_in),
            1 => Argument::Param(self.object::<Param>()?),
            2 => Argument::Buffer(self.object()?),
            _ => Argument::Accumulate(self.object()?),
        })
    }

    /// `takes_params` says that the callee treats a param as it does a literal.
    pub fn call(&mut self, takes_params: bool) -> Result<Call> {
        let mut call = Call::new();
        for _ in 0..self.word() {
            call.arguments.push((self.text(), self.argument(takes_params)?));
        }
        call = match self.shape() {
            Some(range) => call.range(range),
            None if self.word() == 1 => call.range_of(&self.object()?),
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

    fn control(&mut self, control: fn(u32) -> Control) -> Result<Command> {
        Command::control(control(self.word()), self.call(false)?, self.list(|wire| wire.command()?.into_body())?)
    }

    fn host(&mut self) -> Result<Command> {
        let (reads, writes) = (self.list(Self::object::<Buffer>)?, self.list(Self::object::<Buffer>)?);
        let mut host = Host { id: self.number() as u64, ..self.attached() };
        let weak = host.object.clone();
        host.function = Some(Box::new(move |arrays| {
            let arrays = array(&mut arrays.into_iter().map(JsValue::from));
            let called = call(&weak, "deref", &[], Code::HostTask)
                .and_then(|task| call(&task, "run", &[arrays], Code::HostTask));
            Box::pin(async {
                let written = JsFuture::from(called?.unchecked_into::<Promise>()).await;
                let written = written.map_err(|thrown| caught(Code::HostTask, "a host task failed", thrown))?;
                Ok(written.unchecked_into::<Array>().iter().map(JsCast::unchecked_into::<Uint8Array>).collect())
            })
        }));
        host.task(&reads, &writes)
    }

    pub fn command(&mut self) -> Result<Command> {
        let tag = self.word();
        self.holds_graph |= matches!(tag, GRAPH | EXECUTABLE);
        let callee = match tag {
            0 => return Ok(empty()),
            GRAPH => return Ok(self.object::<Graph>()?.into()),
            EXECUTABLE => return Ok((&self.object::<Executable>()?).into()),
            3 => return Command::list(self.list(Self::command)?),
            4 => {
                let label = self.text();
                return Ok(self.command().map_err(|error| error.within(format_args!("'{label}'")))?.labelled(&label));
            }
            5 => return self.host(),
            6 => return self.control(Control::Repeat),
            7 => return self.control(|_| Control::When),
            8 => return self.control(Control::Loop),
            9 => return self.control(|_| Control::Choose),
            10 => Callee::Kernel(self.object::<Kernel>()?),
            11 => Callee::Fill,
            12 => Callee::Memset,
            13 => Callee::Copy,
            14 => Callee::Reduce(self.text().parse()?),
            15 => Callee::Scan(self.text().parse()?, self.word() == 1),
            16 => Callee::Compact,
            17 => Callee::Sort,
            18 => Callee::Histogram,
            19 => Callee::Best(self.text().parse()?),
            _ => {
                let call = self.call(false)?;
                return Command::call(Callee::show(self.attached())?, call);
            }
        };
        let call = self.call(matches!(callee, Callee::Kernel(_) | Callee::Fill))?;
        Command::call(callee, call)
    }
}
