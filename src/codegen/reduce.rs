//! Reductions: what `combine` does, what a group does before and after its items, and the last step.

use super::{Module, algebra::leave, atomic::join_by_exchange, form::first_only};
use crate::{
    Type,
    kernel::{Indexing, Site},
    plan::program::{Reducer, ReductionCode, Slot, Space, StageCode, Strategy, Work},
    util::put,
};

fn reducers(form: &StageCode) -> impl Iterator<Item = (&Reducer, usize, usize)> {
    form.slots.iter().filter_map(|slot| match slot {
        Slot::Reduce(ReductionCode { reducer, partials, target }) => Some((reducer, *partials, *target)),
        _ => None,
    })
}

impl Module<'_> {
    /// The bins of an item or of a group. The place of the partial results sets them apart from others.
    fn bins(&mut self, reducer: &Reducer, partials: usize) -> String {
        match reducer.strategy {
            Strategy::Private { bins } => {
                let ty = self.spell(&reducer.partial.array(bins));
                self.variable("private", "bins", partials, &ty)
            }
            Strategy::Shared { bins } => {
                self.variable("workgroup", "bins", partials, &format!("array<atomic<u32>, {bins}>"))
            }
            Strategy::Columns { bins, threads } => {
                let ty = self.spell(&reducer.partial.array(bins * threads));
                self.variable("workgroup", "bins", partials, &ty)
            }
            _ => String::new(),
        }
    }

    /// The body of a `combine` site.
    pub(super) fn combine(&mut self, form: &StageCode, site: &Site) -> String {
        let Some((reducer, partials, target)) = reducers(form).find(|found| found.0.operand == site.parameter) else {
            return String::new();
        };
        let (join, bins, partial) = (self.join(form, reducer), self.bins(reducer, partials), reducer.partial.wgsl());
        let (value, atomic) = (self.enter(form, reducer, &site.ty, "value"), reducer.builtin().unwrap_or_default());
        let update = match reducer.strategy {
            // An index that varies would move the bins from registers to memory.
            Strategy::Private { bins: count @ 2.. } if reducer.partial.components().is_some() => {
                let update =
                    |k| format!(" {bins}[{k}] = select({bins}[{k}], {join}({bins}[{k}], entered), bin == {k});");
                format!("let entered = {value};{}", (0..count).map(update).collect::<String>())
            }
            Strategy::Private { .. } => format!("{bins}[bin] = {join}({bins}[bin], {value});"),
            Strategy::Columns { threads, .. } => {
                format!("let k = bin * {threads} + kg_thread; {bins}[k] = {join}({bins}[k], {value});")
            }
            Strategy::Shared { .. } => format!("atomic{atomic}(&{bins}[bin], u32({value}));"),
            Strategy::PerThread => {
                let joined = format!("{join}({}, {value})", self.load_element(partials, "k", false));
                format!("let k = bin * kg_copies + kg_copy; {}", self.store_element(partials, "k", false, &joined))
            }
            Strategy::Atomic => {
                let memory = self.open(self.place(partials).space, 4, true, true).0;
                let word = format!("&{memory}[{}]", self.address(partials, "bin", false).in_units(4));
                if reducer.is_native() {
                    format!("atomic{atomic}({word}, u32({value}));")
                } else {
                    // Stored apart from the identity, so that zero stands for it.
                    let [a, b] = ["a", "b"].map(|bits| format!("bitcast<{partial}>({bits} ^ identity)"));
                    let stored = |value: &str| format!("bitcast<u32>({value}) ^ identity");
                    let update = join_by_exchange(&word, &stored(&value), &stored(&format!("{join}({a}, {b})")));
                    format!("let identity = bitcast<u32>({}); {update}", self.identity(form, reducer))
                }
            }
        };
        if site.index == Indexing::None {
            return format!("let bin = 0u; {update}");
        }
        let is_vector = site.index == Indexing::Vector;
        format!(
            "if ({}) {{ let bin = {}; {update} }}",
            self.inside(target, "i", is_vector),
            self.element(target, "i", is_vector)
        )
    }

    /// Joins each row of workgroup memory into its first cell. A round folds all rows to a quarter, and all items share it.
    fn fold_rows(&self, cells: &str, join: &str, rows: u32, pitch: u32, mut width: u32) -> String {
        let (threads, mut text) = (self.program.workgroup_size, String::new());
        while width > 1 {
            let next = width.div_ceil(4);
            put!(
                text,
                "\n  workgroupBarrier(); for (var k = kg_thread; k < {rows} * {next}; k += {threads}) {{ \
                 let at = k / {next} * {pitch} + k % {next}; var total = {cells}[at];"
            );
            for part in (next..width).step_by(next as usize) {
                put!(text, " if (k % {next} + {part} < {width}) {{ total = {join}(total, {cells}[at + {part}]); }}");
            }
            put!(text, " {cells}[at] = total; }}");
            width = next;
        }
        text + "\n  workgroupBarrier();"
    }

    /// Joins `value` over the whole group, in a fixed order, for every item of it.
    fn group_total(&mut self, form: &StageCode, reducer: &Reducer, value: &str) -> String {
        let (join, partial, threads) = (self.join(form, reducer), reducer.partial.wgsl(), self.program.workgroup_size);
        let size = reducer.window.min(threads.next_power_of_two());
        let window = self.variable("workgroup", "window", 0, &format!("array<{partial}, {size}>"));
        // No subgroup has fewer than four items.
        let body = match reducer.builtin().filter(|_| self.target.subgroup_ids && threads <= 4 * size) {
            Some(builtin) => format!(
                "let part = subgroup{builtin}(value); if (subgroupElect()) {{ {window}[{}] = part; }} workgroupBarrier(); \
                 var total = {window}[0]; for (var k = 1u; k < count; k++) {{ total = {join}(total, {window}[k]); }}",
                self.subgroup_builtin("subgroup_id")
            ),
            None => format!(
                "if (kg_thread < {size}) {{ {window}[kg_thread] = value; }} \
                 for (var start = {size}u; start < {threads}; start += {size}) {{ workgroupBarrier(); \
                 let k = kg_thread - start; if (k < {size}) {{ {window}[k] = {join}({window}[k], value); }} }}{} \
                 let total = {window}[0];",
                self.fold_rows(&window, &join, 1, 0, size.min(threads))
            ),
        };
        let count = if body.starts_with("let part") { self.subgroup_builtin("num_subgroups") } else { "0".into() };
        let rest =
            format!("(value: {partial}, count: u32) -> {partial} {{ {body} workgroupBarrier(); return total; }}");
        format!("{}({value}, {count})", self.function("total", rest))
    }

    /// What a group does before its items, and after them.
    pub(super) fn reduction_frame(&mut self, form: &StageCode, before: &mut String, after: &mut String) {
        for (reducer, partials, target) in reducers(form) {
            let (identity, bins, threads) =
                (self.identity(form, reducer), self.bins(reducer, partials), self.program.workgroup_size);
            match reducer.strategy {
                Strategy::Private { bins: count } => {
                    for bin in 0..count {
                        let total = self.group_total(form, reducer, &format!("{bins}[{bin}]"));
                        let store =
                            self.store_element(partials, &format!("({bin} * groups + group.x)"), false, "total");
                        put!(*before, "\n  {bins}[{bin}] = {identity};");
                        put!(*after, "\n  {{ let total = {total}; if (kg_thread == 0) {{ {store} }} }}");
                    }
                }
                Strategy::Columns { bins: count, threads: pitch } => {
                    let (join, total) = (self.join(form, reducer), format!("{bins}[bin * {pitch}]"));
                    let store = self.store_element(partials, "(bin * groups + group.x)", false, &total);
                    put!(
                        *before,
                        "\n  for (var bin = 0u; bin < {count}; bin++) {{ {bins}[bin * {pitch} + kg_thread] = {identity}; }}"
                    );
                    put!(
                        *after,
                        "{} for (var bin = kg_thread; bin < {count}; bin += {threads}) {{ {store} }} workgroupBarrier();",
                        self.fold_rows(&bins, &join, count, pitch, threads)
                    );
                }
                Strategy::Shared { bins: count } => {
                    let each = format!("for (var bin = kg_thread; bin < {count}; bin += {threads})");
                    let total = format!("{}(atomicLoad(&{bins}[bin]))", reducer.partial);
                    put!(*before, "\n  {each} {{ atomicStore(&{bins}[bin], 0u); }} workgroupBarrier();");
                    put!(
                        *after,
                        "\n  workgroupBarrier(); {each} {{ {} }}",
                        self.store_element(partials, "(bin * groups + group.x)", false, &total)
                    );
                }
                Strategy::PerThread => {
                    let (count, clear) = (
                        self.length(target),
                        self.store_element(partials, "(bin * kg_copies + kg_copy)", false, &identity),
                    );
                    put!(*before, "\n  kg_copies = groups * {threads}; kg_copy = group.x * {threads} + kg_thread;");
                    put!(*before, "\n  for (var bin = 0u; bin < {count}; bin++) {{ {clear} }}");
                }
                Strategy::Atomic => {}
            }
        }
    }

    /// Joins the copies of one bin, and stores it in the target.
    pub(super) fn finish(&mut self, form: &StageCode) -> String {
        let Some((reducer, partials, target)) = reducers(form).next() else { return String::new() };
        let (join, identity, usage) =
            (self.join(form, reducer), self.identity(form, reducer), &form.instance.uses[reducer.operand]);
        let copy = if reducer.strategy == Strategy::Atomic {
            let at = self.address(partials, "bin", false);
            let bits = self.load(self.place(partials).space, &Type::U32, 4, &at);
            format!("bitcast<{}>({bits} ^ bitcast<u32>({identity}))", reducer.partial)
        } else {
            self.load_element(partials, "(bin * copies + k)", false)
        };
        let together = form.work == Work::FinishTogether;
        let (first, step) = if together { ("kg_thread", self.program.workgroup_size) } else { ("0u", 1) };
        let mut text = format!(
            "let bin = {}; let copies = first.x; var total = {identity}; \
             for (var k = {first}; k < copies; k += {step}) {{ total = {join}(total, {copy}); }} ",
            if form.index.is_none() { "0u" } else { "kg_item" }
        );
        if together {
            put!(text, "total = {}; ", self.group_total(form, reducer, "total"));
        }
        let start = match usage.identity.filter(|_| reducer.operator.is_some()) {
            _ if reducer.accumulates => Some((&reducer.target, self.load_element(target, "bin", false))),
            Some(identity) => Some((&usage.ty, self.kernel_function(form, identity) + "()")),
            None => None,
        };
        let start = start
            .map(|(ty, value)| format!("total = {join}({}, total); ", self.enter(form, reducer, ty, &value)))
            .unwrap_or_default();
        let ((value, is_present), inside) = (leave(form, reducer), self.inside(target, "bin", false));
        let is_shared = form.index.is_none() && matches!(self.place(target).space, Space::Binding(_));
        let (leader, store) =
            (if is_shared { " && kg_leader" } else { "" }, self.store_element(target, "bin", false, &value));
        text + &first_only(form, format!("if ({inside}) {{ {start}if ({is_present}{leader}) {{ {store} }} }}"))
    }
}
