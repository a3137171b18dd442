//! Commands: immutable values that a runtime runs and a graph holds.

use std::rc::Rc;

use super::{
    model::{Command, Control, Graph, HostTask, Operation},
    scopes::Scopes,
};
use crate::{
    Argument, Buffer, Call, Kernel, Operator, Result, Type,
    error::{bail, ensure},
    ops::{Callee, Input, items_of},
    resource::{HostKey, Owner},
};

impl Command {
    pub(crate) fn new(operation: Operation, owner: Owner) -> Self {
        Self { operation: Rc::new(operation), label: None, owner }
    }

    pub(crate) fn call(callee: Callee, call: Call) -> Result<Self> {
        Self::call_in(&Scopes::default(), callee, call)
    }

    fn call_in(scopes: &Scopes, callee: Callee, mut call: Call) -> Result<Self> {
        let (expansion, mut owner) = callee.expand(&scopes.resolve(&call))?;
        call.join_params(&mut owner)?;
        // A kernel needs only the shape of what gives its range, and so need not keep that alive.
        let is_shader = matches!(&callee, Callee::Kernel(kernel) if kernel.definition.is_shader);
        if let Some(source) = call.range_source.take_if(|source| !is_shader && !matches!(source, Argument::Param(_))) {
            call.range = Some(items_of(&source)?);
        }
        Ok(Self::new(Operation::Call { callee, call, expansion }, owner))
    }

    pub(crate) fn builtin(callee: Callee, arguments: Vec<Argument>) -> Result<Self> {
        let arguments = callee.argument_names().into_iter().zip(arguments).collect();
        Self::call(callee, Call { arguments, ..Call::new() })
    }

    pub(crate) fn control(control: Control, call: Call, bodies: Vec<Graph>) -> Result<Self> {
        Self::control_in(&Scopes::default(), control, call, bodies)
    }

    fn control_in(scopes: &Scopes, control: Control, call: Call, bodies: Vec<Graph>) -> Result<Self> {
        let mut owner = Owner::default();
        call.join_params(&mut owner)?;
        for (name, argument) in &scopes.resolve(&call).arguments {
            let known = match control {
                Control::Repeat(_) if name == Control::COUNT => {
                    let mend = "a repeat's count is a number or a param of one; for a count on the GPU, use loop";
                    ensure!(matches!(argument, Argument::Param(_)), Argument, "{mend}");
                    true
                }
                Control::Repeat(_) => false,
                Control::Loop(_) => name == Control::FLAG || (name == Control::COUNT && argument.buffer().is_some()),
                _ => name == Control::FLAG,
            };
            ensure!(known && !call.has_options(), Argument, "a control command cannot take this '{name}'");
            let is_literal = matches!(argument, Argument::Value(_) | Argument::Composite(_));
            ensure!(!is_literal, Argument, "a flag is a one-element u32 buffer or a param");
            argument.buffer().map_or(Ok(()), |buffer| buffer.check_word(name))?;
            Input::value(argument, &Type::U32).map_err(|error| error.within(format_args!("{name}")))?;
            argument.join(&mut owner)?;
        }
        bodies.iter().try_for_each(|body| owner.join(&body.0.owner))?;
        Ok(Self::new(Operation::Control { control, call, bodies }, owner))
    }

    pub(crate) fn host(task: HostTask) -> Result<Self> {
        let mut owner = Owner::default();
        for buffer in &task.buffers {
            buffer.check_fixed()?;
            owner.join(&buffer.allocation.owner)?;
        }
        Ok(Self::new(Operation::Host(task), owner))
    }

    /// `resources` lists the `reads` first.
    pub(crate) fn encode(function: Rc<HostKey>, resources: Vec<Argument>, reads: usize) -> Result<Self> {
        let call = Call { arguments: resources.into_iter().map(|used| (String::new(), used)).collect(), ..Call::new() };
        let mut owner = Owner::default();
        call.join_params(&mut owner)?;
        for buffer in HostTask::of_encode(&function, &Scopes::default().resolve(&call), reads)?.buffers {
            owner.join(&buffer.allocation.owner)?;
        }
        Ok(Self::new(Operation::Encode { function, call, reads }, owner))
    }

    /// One command that runs these as if they were submitted in turn.
    pub fn list(commands: impl IntoIterator<Item = Command>) -> Result<Self> {
        Ok(Graph::list(commands.into_iter().collect())?.into())
    }

    /// The same command, named in errors and in `explain`.
    #[must_use]
    pub fn labelled(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// As the body of a control command.
    pub(crate) fn into_body(self) -> Result<Graph> {
        if let Operation::Graph(graph) = &*self.operation { Ok(graph.clone()) } else { Graph::list(vec![self]) }
    }

    /// The type of the node that it becomes.
    pub(crate) fn kind(&self) -> &'static str {
        match &*self.operation {
            Operation::Call { callee, .. } => callee.node_type(),
            Operation::Empty => "empty",
            Operation::Graph(_) | Operation::Executable(_) => "subgraph",
            Operation::Control { control: Control::Repeat(_), .. } => "repeat",
            Operation::Control { control: Control::When, .. } => "when",
            Operation::Control { control: Control::Loop(_), .. } => "loop",
            Operation::Control { control: Control::Choose, .. } => "choose",
            Operation::Host(_) => "hostTask",
            Operation::Encode { .. } => "encode",
        }
    }

    /// For people.
    pub(crate) fn name(&self) -> String {
        match (&self.label, &*self.operation) {
            (Some(label), _) => format!("{} '{label}'", self.kind()),
            (None, Operation::Call { callee, .. }) => callee.name(),
            _ => self.kind().into(),
        }
    }

    /// The graphs that it refers to.
    pub(crate) fn children(&self) -> &[Graph] {
        match &*self.operation {
            Operation::Graph(graph) => std::slice::from_ref(graph),
            Operation::Control { bodies, .. } => bodies,
            _ => &[],
        }
    }

    /// The same command, with whatever `changes` names replaced. It must suit the resources that `scopes` gives its params.
    pub(super) fn with(&self, changes: &Call, scopes: &Scopes) -> Result<Self> {
        let changed = match &*self.operation {
            _ if changes.arguments.is_empty() && !changes.has_options() => return Ok(self.clone()),
            Operation::Call { callee, call, .. } => Self::call_in(scopes, callee.clone(), call.with(changes))?,
            Operation::Control { control, call, bodies } if !changes.has_options() => {
                Self::control_in(scopes, *control, call.with(changes), bodies.clone())?
            }
            _ => bail!(Argument, "{} has no such arguments or options to change", self.name()),
        };
        self.owner.clone().join(&changed.owner)?;
        Ok(Self { label: self.label.clone(), ..changed })
    }
}

impl From<Graph> for Command {
    fn from(graph: Graph) -> Self {
        let owner = graph.0.owner.clone();
        Self::new(Operation::Graph(graph), owner)
    }
}

impl From<&Graph> for Command {
    fn from(graph: &Graph) -> Self {
        graph.clone().into()
    }
}

impl From<&Command> for Command {
    fn from(command: &Command) -> Self {
        command.clone()
    }
}

impl Kernel {
    /// The command that runs this kernel.
    pub fn call(&self, call: Call) -> Result<Command> {
        Command::call(Callee::Kernel(self.clone()), call)
    }
}

/// Sets every element to a value, a param, or the contents of a one-element buffer.
pub fn fill(buffer: impl Into<Argument>, value: impl Into<Argument>) -> Result<Command> {
    Command::builtin(Callee::Fill, vec![buffer.into(), value.into()])
}

/// Sets every byte.
pub fn memset(buffer: impl Into<Argument>, byte: u8) -> Result<Command> {
    Command::builtin(Callee::Memset, vec![buffer.into(), byte.into()])
}

/// Copies elements in order between buffers of one type and length, which may overlap. One of the two may be a texture,
/// whose texels have the size of the elements.
pub fn copy(from: impl Into<Argument>, to: impl Into<Argument>) -> Result<Command> {
    Command::builtin(Callee::Copy, vec![from.into(), to.into()])
}

/// Combines all elements into a one-element buffer, which may be wider or [`accumulate`](crate::accumulate).
pub fn reduce(operator: Operator, from: impl Into<Argument>, to: impl Into<Argument>) -> Result<Command> {
    Command::builtin(Callee::Reduce { operator, axis: None }, vec![from.into(), to.into()])
}

/// Does nothing: a place to join edges.
pub fn empty() -> Command {
    Command::new(Operation::Empty, Owner::default())
}

/// Runs the body `count` times, which is a number or a param.
pub fn repeat(count: impl Into<Argument>, body: impl Into<Command>) -> Result<Command> {
    let bodies = vec![body.into().into_body()?];
    match count.into() {
        Argument::Value(count) => {
            let count = bytemuck::pod_read_unaligned(&count.encode(&Type::U32)?);
            Command::control(Control::Repeat(count), Call::new(), bodies)
        }
        param => Command::control(Control::Repeat(1), Call::new().arg(Control::COUNT, param), bodies),
    }
}

/// Runs the body if the flag is not zero on entry, and else `otherwise`.
pub fn when(flag: impl Into<Argument>, body: impl Into<Command>, otherwise: Option<Command>) -> Result<Command> {
    let bodies = [body.into()].into_iter().chain(otherwise).map(Command::into_body).collect::<Result<_>>()?;
    Command::control(Control::When, Call::new().arg(Control::FLAG, flag), bodies)
}

/// Runs the body while the flag is not zero, at most `max` times, and stores the passes made in `count`.
pub fn loop_while(
    flag: impl Into<Argument>,
    max: u32,
    count: Option<&Buffer>,
    body: impl Into<Command>,
) -> Result<Command> {
    let call =
        count.into_iter().fold(Call::new().arg(Control::FLAG, flag), |call, count| call.arg(Control::COUNT, count));
    Command::control(Control::Loop(max), call, vec![body.into().into_body()?])
}

/// Runs the body that the selector numbers on entry, or none.
pub fn choose(selector: impl Into<Argument>, bodies: impl IntoIterator<Item = Command>) -> Result<Command> {
    let bodies = bodies.into_iter().map(Command::into_body).collect::<Result<_>>()?;
    Command::control(Control::Choose, Call::new().arg(Control::FLAG, selector), bodies)
}
