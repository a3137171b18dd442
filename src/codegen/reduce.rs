//! Reductions: what `combine` does, what a workgroup does before and after its items, and the last step.

use super::{
    algebra::{Outcome, outcome},
    module::Module,
    place::Index,
    state::State,
    table::within,
    workgroup_total::Rows,
};
use crate::{
    Type,
    ir::Access,
    plan::{
        program::{ReductionCode, Slot, Space, StageCode, Strategy, Work},
        table::call::COPIES,
    },
    util::put,
};

/// What a workgroup does before its items, and after them.
#[derive(Default)]
pub struct ReductionFrame {
    pub start: String,
    pub end: String,
}

/// Where the workgroup leaves its copy of a bin among the partial results.
fn workgroups_copy(bin: &str) -> Index {
    Index::number(format!("({bin} * groups + group.x)"))
}

impl Module<'_> {
    /// The bins of a thread or of a workgroup. The place of the partial results sets them apart from others.
    fn bins(&mut self, ReductionCode { reducer, partials, .. }: &ReductionCode) -> String {
        let (space, ty) = match reducer.strategy {
            Strategy::Private { bins } => ("private", self.spell(&reducer.partial.array(bins))),
            Strategy::Shared { bins } => ("workgroup", format!("array<atomic<u32>, {bins}>")),
            Strategy::Columns { bins, threads } => ("workgroup", self.spell(&reducer.partial.array(bins * threads))),
            Strategy::PerThread | Strategy::Atomic => return String::new(),
        };
        self.variable(space, "bins", *partials, &ty)
    }

    /// Where the thread has its own copy of `bin` among the partial results.
    fn threads_copy(&mut self) -> Index {
        Index::number(format!("(bin * {} + {})", self.state(State::Copies), self.state(State::Copy)))
    }

    /// The body of the accessor that combines `value` into the bin at `index`, or into the only one.
    pub(super) fn combine(&mut self, stage: &StageCode, access: &Access, index: Option<Index>) -> String {
        let Slot::Reduce(reduction) = &stage.slots[access.parameter] else { unreachable!("only a reduction combines") };
        let partial = self.partial_of(stage, &reduction.reducer, &access.ty, "value");
        let update = self.update_bin(stage, reduction, &partial);
        let Some(index) = index else { return format!("let bin = 0u; {update}") };
        let is_inside = self.is_inside(reduction.target, &index);
        format!("if ({is_inside}) {{ let bin = {}; {update} }}", self.distance(reduction.target, &index))
    }

    fn update_bin(&mut self, stage: &StageCode, reduction: &ReductionCode, partial: &str) -> String {
        let reducer = &reduction.reducer;
        let join = self.join(stage, reducer);
        let bins = self.bins(reduction);
        match reducer.strategy {
            // An index that varies would move the bins from registers to memory.
            Strategy::Private { bins: count @ 2.. } if reducer.partial.components().is_some() => {
                let update =
                    |k| format!(" {bins}[{k}] = select({bins}[{k}], {join}({bins}[{k}], entered), bin == {k});");
                format!("let entered = {partial};{}", (0..count).map(update).collect::<String>())
            }
            Strategy::Private { .. } => format!("{bins}[bin] = {join}({bins}[bin], {partial});"),
            Strategy::Columns { threads, .. } => {
                let thread = self.state(State::Thread);
                format!("let k = bin * {threads} + {thread}; {bins}[k] = {join}({bins}[k], {partial});")
            }
            Strategy::Shared { .. } => {
                format!("atomic{}(&{bins}[bin], u32({partial}));", reducer.builtin().unwrap_or_default())
            }
            Strategy::PerThread => {
                let copy = self.threads_copy();
                let joined = format!("{join}({}, {partial})", self.load_element(reduction.partials, &copy));
                self.store_element(reduction.partials, &copy, &joined)
            }
            Strategy::Atomic => self.update_atomic_bin(stage, reduction, partial),
        }
    }

    fn update_atomic_bin(&mut self, stage: &StageCode, reduction: &ReductionCode, partial: &str) -> String {
        let reducer = &reduction.reducer;
        let space = self.place(reduction.partials).space;
        let at = self.address(reduction.partials, &Index::number("bin"));
        if let Some(name) = reducer.builtin().filter(|_| reducer.is_native()) {
            return self.atomic(space, name, &Type::U32, &at, &[&format!("u32({partial})")]) + ";";
        }
        // A bin holds the bits by which it differs from the identity, so zero stands for nothing.
        let identity = self.identity(stage, reducer);
        let stored = |value: &str| format!("bitcast<u32>({value}) ^ identity");
        let [a, b] = ["a", "b"].map(|bits| format!("bitcast<{}>({bits} ^ identity)", reducer.partial.wgsl()));
        let joined = stored(&format!("{}({a}, {b})", self.join(stage, reducer)));
        // A thread takes what the bin holds, joins its own, and puts that back. If this displaces what another put there
        // meanwhile, it goes on with that. No thread waits for another, and each part is always in one place.
        let take = self.atomic(space, "Exchange", &Type::U32, &at, &["0u"]);
        let put_back = self.atomic(space, "Exchange", &Type::U32, &at, &[&joined]);
        format!(
            "let identity = bitcast<u32>({identity}); var b = {}; while (b != 0) {{ let a = {take}; b = {put_back}; }}",
            stored(partial)
        )
    }

    pub(super) fn add_to_frame(&mut self, stage: &StageCode, frame: &mut ReductionFrame) {
        stage.reductions().for_each(|reduction| self.add_reduction_to_frame(stage, reduction, frame));
    }

    fn add_reduction_to_frame(&mut self, stage: &StageCode, reduction: &ReductionCode, frame: &mut ReductionFrame) {
        let ReductionFrame { start, end } = frame;
        let ReductionCode { ref reducer, partials, target } = *reduction;
        let identity = self.identity(stage, reducer);
        let bins = self.bins(reduction);
        let threads = self.program.workgroup_size;
        let thread = self.state(State::Thread);
        let share_bins = |count| format!("for (var bin = {thread}; bin < {count}; bin += {threads})");
        match reducer.strategy {
            Strategy::Private { bins: count } => {
                for bin in 0..count {
                    let total = self.workgroup_total(stage, reducer, &format!("{bins}[{bin}]"));
                    let store = self.store_element(partials, &workgroups_copy(&bin.to_string()), "total");
                    put!(*start, "\n  {bins}[{bin}] = {identity};");
                    put!(*end, "\n  {{ let total = {total}; if ({thread} == 0) {{ {store} }} }}");
                }
            }
            Strategy::Columns { bins: count, threads: pitch } => {
                let join = self.join(stage, reducer);
                let fold = self.fold_rows(Rows { array: &bins, count, width: threads, pitch }, &join);
                let store = self.store_element(partials, &workgroups_copy("bin"), &format!("{bins}[bin * {pitch}]"));
                put!(
                    *start,
                    "\n  for (var bin = 0u; bin < {count}; bin++) {{ {bins}[bin * {pitch} + {thread}] = {identity}; }}"
                );
                put!(*end, "{fold} {} {{ {store} }} workgroupBarrier();", share_bins(count));
            }
            Strategy::Shared { bins: count } => {
                let total = format!("{}(atomicLoad(&{bins}[bin]))", reducer.partial);
                let store = self.store_element(partials, &workgroups_copy("bin"), &total);
                put!(*start, "\n  {} {{ atomicStore(&{bins}[bin], 0u); }} workgroupBarrier();", share_bins(count));
                put!(*end, "\n  workgroupBarrier(); {} {{ {store} }}", share_bins(count));
            }
            Strategy::PerThread => {
                let copy = self.threads_copy();
                let clear = self.store_element(partials, &copy, &identity);
                put!(
                    *start,
                    "\n  {} = groups * {threads}; {} = group.x * {threads} + {thread};",
                    State::Copies,
                    State::Copy
                );
                put!(*start, "\n  for (var bin = 0u; bin < {}; bin++) {{ {clear} }}", self.length(target));
            }
            Strategy::Atomic => {}
        }
    }

    /// Joins the copies of the item's bin, and stores it in the target.
    pub(super) fn finish_reduction(&mut self, stage: &StageCode) -> String {
        let reduction = stage.reductions().next().expect("a stage finishes one reduction");
        let bin = if stage.index.is_none() { "0u".into() } else { self.state(State::Item).to_string() };
        let total = self.total_of_copies(stage, reduction);
        let store = self.store_total(stage, reduction);
        format!("let bin = {bin}; {total}{}", self.in_first_thread_if_asked(stage, store))
    }

    fn total_of_copies(
        &mut self,
        stage: &StageCode,
        ReductionCode { reducer, partials, .. }: &ReductionCode,
    ) -> String {
        let join = self.join(stage, reducer);
        let identity = self.identity(stage, reducer);
        let copy = if reducer.strategy == Strategy::Atomic {
            let bits = self.load_element_as(&Type::U32, *partials, &Index::number("bin"));
            format!("bitcast<{}>({bits} ^ bitcast<u32>({identity}))", reducer.partial)
        } else {
            self.load_element(*partials, &Index::number("(bin * copies + k)"))
        };
        let start = format!("let copies = {}; var total = {identity};", within("first", COPIES));
        let add = format!("{{ total = {join}(total, {copy}); }}");
        if stage.work == Work::FinishEach {
            return format!("{start} for (var k = 0u; k < copies; k++) {add} ");
        }
        let thread = self.state(State::Thread);
        let threads = self.program.workgroup_size;
        let total = self.workgroup_total(stage, reducer, "total");
        format!("{start} for (var k = {thread}; k < copies; k += {threads}) {add} total = {total}; ")
    }

    /// Joins what the target starts from into `total`, and stores that.
    fn store_total(&mut self, stage: &StageCode, ReductionCode { reducer, target, .. }: &ReductionCode) -> String {
        let usage = &stage.instance.uses[reducer.operand];
        let bin = Index::number("bin");
        let start = match usage.identity.filter(|_| reducer.operator.is_some()) {
            _ if reducer.accumulates => Some((&reducer.target, self.load_element(*target, &bin))),
            Some(identity) => Some((&usage.ty, self.kernel_function(stage, identity) + "()")),
            None => None,
        };
        let mut text = String::new();
        if let Some((ty, value)) = start {
            put!(
                text,
                "total = {}({}, total); ",
                self.join(stage, reducer),
                self.partial_of(stage, reducer, ty, &value)
            );
        }
        let Outcome { value, exists } = outcome(stage, reducer);
        let mut should_store = exists.to_owned();
        if stage.index.is_none() && matches!(self.place(*target).space, Space::Binding(_)) {
            put!(should_store, " && {}", self.state(State::Leader));
        }
        put!(text, "if ({should_store}) {{ {} }}", self.store_element(*target, &bin, &value));
        format!("if ({}) {{ {text} }}", self.is_inside(*target, &bin))
    }
}
