//! Why two nodes are apart, in words, and with the code that is in the way.

use super::{advice::advice, data::Reason, names::Names};
use crate::{
    Node,
    analysis::stray_access,
    ir::each_statement,
    kernel::Role,
    plan::form::remarks::{self, Excess, Party, Untiled, Why},
    resource::Life,
    syntax::Span,
    task::Task,
};

pub fn worded(names: Names, reason: &remarks::Reason, has_tiles: bool) -> Reason {
    let node = names.node_of(reason.later);
    let after = names.node_of(reason.earlier);
    let is_one_node =
        node.is_some() && names.place(reason.later.origin) == names.place(reason.earlier.origin) && after.is_some();
    let wording = Wording::new(names, reason);
    // Only the last step of a reduction tells the user more than that a command has several.
    let are_steps = is_one_node && reason.why != Why::Reduction && wording.is_within_command();
    let (kind, cause) = if are_steps { ("steps", "each needs all of the one before".into()) } else { wording.cause() };
    let later = names.name(reason.later);
    let earlier = names.name(reason.earlier);
    let pair = match (is_one_node, are_steps || reason.why == Why::Reduction || reason.why == Why::PingPong) {
        (true, true) => format!("{later} takes several steps"),
        (true, false) => format!("{later} stays apart from its last pass"),
        (false, _) if later == earlier => format!("{later} stays apart from an earlier one"),
        (false, _) => format!("{later} stays apart from {earlier}"),
    };
    let culprit = reason.culprit.origin;
    let label = wording.allocation.and_then(|allocation| names.bindings.allocations[allocation as usize].label.clone());
    Reason {
        kind,
        node: node.cloned(),
        after: after.cloned(),
        buffer: label,
        fault: wording.task.zip(wording.span).map(|(task, span)| names.fault(culprit, task, span)),
        message: format!("{pair}: {cause}"),
        advice: if are_steps { None } else { advice(names, reason, has_tiles) },
    }
}

/// For a dispatch that follows a host task, or the start or the end of a loop or a branch that the host runs.
pub fn at_boundary(node: Option<&Node>, name: &str, host_task: Option<&Node>) -> Reason {
    let message = match host_task {
        Some(task) if task.kind() != "hostTask" => format!("{name} follows {}, which is no dispatch", task.name()),
        Some(task) => format!("{name} waits for {}, which runs on the host", task.name()),
        None => format!("{name} comes after the start or the end of a loop or a branch, which the host runs"),
    };
    let kind = if host_task.is_some() { "host" } else { "control" };
    Reason { kind, node: node.cloned(), after: host_task.cloned(), buffer: None, fault: None, message, advice: None }
}

struct Wording<'a> {
    names: Names<'a>,
    reason: &'a remarks::Reason,
    /// The culprit's, if it is the user's kernel.
    task: Option<&'a Task>,
    span: Option<Span>,
    /// Where the two meet, if that is the user's buffer or temp.
    allocation: Option<u32>,
}

impl<'a> Wording<'a> {
    fn new(names: Names<'a>, reason: &'a remarks::Reason) -> Self {
        let task = names.task_of(reason.culprit);
        let given = names.given_allocation(reason.later).or(names.given_allocation(reason.earlier));
        let is_users = |allocation: &u32| {
            names.bindings.allocations.get(*allocation as usize).is_some_and(|found| found.life != Life::Scratch)
        };
        let span = task.and_then(|task| span_at_fault(task, reason));
        Self { names, reason, task, span, allocation: given.or(reason.allocation).filter(is_users) }
    }

    /// For two stages of one node: whether they belong to one run of it.
    fn is_within_command(&self) -> bool {
        let Self { names, reason, .. } = *self;
        let is_own_kernel = |party| names.task_of(party).is_some() && names.given_allocation(party).is_some();
        reason.why != Why::PingPong && !(is_own_kernel(reason.earlier) && is_own_kernel(reason.later))
    }

    /// By its label, or else by the name that a kernel has for it.
    fn buffer(&self) -> String {
        let Self { names, reason, .. } = *self;
        let allocation = self.allocation.map(|allocation| &names.bindings.allocations[allocation as usize]);
        if let Some(labelled) = allocation.filter(|allocation| allocation.label.is_some()) {
            return labelled.name();
        }
        let named = |party: Party| {
            let parameter = names.parameter(party)?;
            let is_clear = party == reason.culprit && self.span.is_some();
            Some(if is_clear { format!("'{parameter}'") } else { format!("'{parameter}' of {}", names.name(party)) })
        };
        let parties = if reason.culprit == reason.earlier {
            [reason.earlier, reason.later]
        } else {
            [reason.later, reason.earlier]
        };
        let unlabelled = || allocation.map_or("a buffer".into(), |allocation| allocation.name());
        parties.into_iter().find_map(named).unwrap_or_else(unlabelled)
    }

    /// The code at fault with its line, or else the culprit. The sentence starts with the later node.
    fn code(&self) -> String {
        let Self { names, reason, .. } = *self;
        let culprit = names.name(reason.culprit);
        let Some((task, span)) = self.task.zip(self.span) else { return culprit };
        let code = names.fault(reason.culprit.origin, task, span).code;
        let line = task.instance.kernel.source.cite(span);
        if reason.culprit.origin == reason.later.origin {
            format!("its `{code}` at {line}")
        } else {
            format!("`{code}` at {line} in {culprit}")
        }
    }

    fn ranges(&self) -> String {
        match self.names.range(self.reason.later).zip(self.names.range(self.reason.earlier)) {
            Some((later, earlier)) if later != earlier => format!("their ranges differ, {later} and {earlier}"),
            _ => "their dispatches have different ranges".into(),
        }
    }

    /// The reason's kind, and the words after the colon.
    fn cause(&self) -> (&'static str, String) {
        let buffer = self.buffer();
        let code = self.code();
        let role = self
            .task
            .zip(self.reason.culprit.operand)
            .and_then(|(task, operand)| task.instance.parameters.get(operand));
        match self.reason.why {
            Why::Control => ("control", "they stand under different control flow".into()),
            Why::Flag => (
                "control",
                "one needs a flag or a count before any of its items start, and the other writes that".into(),
            ),
            Why::Reduction => ("reduction", "a reduction's result is only known once all of its items have run".into()),
            Why::Groups => ("groups", format!("{code} {}, so it runs alone", self.use_of_groups())),
            Why::Counted => ("groups", format!("the range of {code} ends at a count on the GPU, so it runs alone")),
            Why::Scattered if role.is_some_and(|parameter| matches!(parameter.role, Role::Value | Role::Uniform)) => {
                ("scattered", format!("every item of {code} reads {buffer} as a value"))
            }
            Why::Scattered => ("scattered", format!("{code} may reach other items' elements of {buffer}")),
            Why::Shifted => ("views", format!("they see {buffer} through views that differ in offset, shape or type")),
            Why::Range => ("range", self.ranges()),
            Why::Neighbours(untiled) => ("neighbours", self.untiled(untiled, &buffer, &code)),
            Why::SharedLoops => (
                "shared-loops",
                format!(
                    "threads share the loops of {code}, so only later commands can join it, if they have no loop or \
                     reduction and leave its inputs alone"
                ),
            ),
            Why::Limit(Excess::Texture) => {
                ("texture", format!("one dispatch cannot both write {buffer} and use it again"))
            }
            Why::Limit(Excess::Bindings) => ("bindings", "together they pass the device's limit on buffers".into()),
            Why::Limit(Excess::Size) => ("size", "together they pass the limit on the size of one shader".into()),
            Why::Limit(Excess::Duration) => {
                let risk = "together they could run long enough for a watchdog to end the device";
                (
                    "duration",
                    self.span
                        .map_or(risk.into(), |_| format!("{risk}, as {code} has no bounds that the compiler can see")),
                )
            }
            Why::PingPong => {
                ("tile", "a tile must load from other memory than it stores to, so its input is copied".into())
            }
            Why::Taken => ("taken", "one of them is joined with other nodes, in a way that leaves no room".into()),
            Why::Tuned => ("tuned", "tuning found the graph faster without the pass that would join them".into()),
            Why::Unshared => (
                "independent",
                "neither needs the other, but one is large enough alone, or has workgroups of its own shape".into(),
            ),
            Why::UnsharedOnSoftware => (
                "independent",
                "neither needs the other, but on a software adapter unlike kernels are faster apart".into(),
            ),
        }
    }

    fn use_of_groups(&self) -> &'static str {
        match self.task {
            Some(task) if task.instance.cooperates => "has barriers, local memory or subgroup calls",
            Some(task) if task.instance.sees_groups() => "looks at its group",
            _ => "needs workgroups of its own",
        }
    }

    fn untiled(&self, untiled: Untiled, buffer: &str, code: &str) -> String {
        let reads = format!("{code} reads neighbours in {buffer}");
        let no_tile =
            |fault: &str| format!("one reads neighbours in {buffer}, and no tile can take {code}, which {fault}");
        match untiled {
            Untiled::Software => format!("{reads}, and tiles are slower on a software adapter"),
            Untiled::Range => format!("{reads}, and no tile can take both, as {}", self.ranges()),
            Untiled::Full => format!("{reads}, and one more sweep in the tile before it would not fit, or not pay"),
            Untiled::Slower => format!("{reads}, and here a tile for both would not fit, or not pay"),
            Untiled::Reduction => no_tile("has a reduction"),
            Untiled::StoresElsewhere => no_tile("may store to other elements than the item's own"),
            Untiled::Unheld => no_tile("has atomics, a block copy or large elements"),
            Untiled::Unbounded => no_tile("has no bounds that the compiler can see"),
        }
    }
}

fn span_at_fault(task: &Task, reason: &remarks::Reason) -> Option<Span> {
    let kernel = &task.instance.kernel;
    let access = |only_stores| {
        let operand = reason.culprit.operand.filter(|operand| *operand < task.operands.len())?;
        stray_access(kernel, &task.analysis.shapes, operand, only_stores)
    };
    match reason.why {
        Why::Neighbours(Untiled::Unbounded) | Why::Limit(Excess::Duration) => unbounded_loop(task),
        Why::Neighbours(Untiled::StoresElsewhere) => access(true),
        Why::Neighbours(Untiled::Reduction | Untiled::Unheld) => None,
        Why::Scattered | Why::Neighbours(_) => access(false),
        _ => None,
    }
}

fn unbounded_loop(task: &Task) -> Option<Span> {
    let mut first = None;
    for function in task.instance.kernel.functions.iter().filter(|_| !task.analysis.bounded) {
        each_statement(&function.body, &mut |statement| {
            if statement.is_loop() && task.analysis.most_passes(statement.span).is_none() {
                first.get_or_insert(statement.span);
            }
        });
    }
    first
}
