//! Reads commands and values from the list of numbers that `js/wire.ts` writes.

use js_sys::{Array, Function, Promise, Uint8Array, futures::JsFuture};
use wasm_bindgen::prelude::*;

use super::{convert::array, handles::get};
use crate::{
    Argument, Buffer, Call, Code, Command, Executable, Graph, Kernel, Param, Result, Shape, Value, device::raw::caught,
    empty, graph::Control, host_task, ops::Callee,
};

pub struct Wire<'a> {
    numbers: std::slice::Iter<'a, f64>,
    /// The host tasks and canvases, which numbers cannot carry.
    attachments: Option<&'a JsValue>,
}

impl<'a> Wire<'a> {
    pub fn new(numbers: &'a [f64], attachments: &'a JsValue) -> Self {
        Self { numbers: numbers.iter(), attachments: Some(attachments) }
    }

    pub fn plain(numbers: &'a [f64]) -> Self {
        Self { numbers: numbers.iter(), attachments: None }
    }

    fn number(&mut self) -> f64 {
        self.numbers.next().copied().unwrap_or_default()
    }

    fn word(&mut self) -> u32 {
        self.number() as u32
    }

    fn text(&mut self) -> String {
        (0..self.word()).map(|_| char::from_u32(self.word()).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    fn object<T: Clone + 'static>(&mut self) -> Result<T> {
        Ok(T::clone(&*get(self.number())?))
    }

    fn attached(&mut self) -> JsValue {
        self.attachments.map(|attachments| attachments.unchecked_ref::<Array>().get(self.word())).unwrap_or_default()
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

    fn argument(&mut self) -> Result<Argument> {
        Ok(match self.word() {
            0 => Argument::Value(self.value()),
            1 => Argument::Param(self.object::<Param>()?),
            2 => Argument::Buffer(self.object()?),
            _ => Argument::Accumulate(self.object()?),
        })
    }

    pub fn call(&mut self) -> Result<Call> {
        let mut call = Call { arguments: self.list(|wire| Ok((wire.text(), wire.argument()?)))?, ..Call::new() };
        call = match self.shape() {
            Some(range) => call.range(range),
            None if self.word() == 1 => call.range_of(&self.object()?),
            None => call,
        };
        call.group_size = self.shape();
        call.local = self.list(|wire| Ok((wire.text(), wire.shape().unwrap_or(0.into()))))?;
        call.constants = self.list(|wire| Ok((wire.text(), wire.value())))?;
        Ok(call)
    }

    fn control(&mut self, control: fn(u32) -> Control) -> Result<Command> {
        Command::control(control(self.word()), self.call()?, self.list(|wire| wire.command()?.into_body())?)
    }

    fn host(&mut self) -> Result<Command> {
        let (reads, writes) = (self.list(Self::object::<Buffer>)?, self.list(Self::object::<Buffer>)?);
        let function: Function = self.attached().unchecked_into();
        host_task(&reads, &writes, move |arrays| {
            let called = function.call1(&JsValue::NULL, &array(&mut arrays.into_iter().map(JsValue::from)));
            async {
                let failed = |thrown| caught(Code::HostTask, "a host task failed", thrown);
                let written =
                    JsFuture::from(called.map_err(failed)?.unchecked_into::<Promise>()).await.map_err(failed)?;
                Ok(written.unchecked_into::<Array>().iter().map(JsCast::unchecked_into::<Uint8Array>).collect())
            }
        })
    }

    pub fn command(&mut self) -> Result<Command> {
        let callee = match self.word() {
            0 => return Ok(empty()),
            1 => return Ok(self.object::<Graph>()?.into()),
            2 => return Ok((&self.object::<Executable>()?).into()),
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
                let call = self.call()?;
                return Command::call(Callee::show(&self.attached())?, call);
            }
        };
        Command::call(callee, self.call()?)
    }
}
