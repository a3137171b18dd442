//! One stage: its kernel with the holes filled, and the call that reads its values from the table.

use super::{
    Module, coordinates,
    memory::{Address, decode, is_bulky, shifted},
    number, vec3,
};
use crate::{
    Type,
    kernel::Role,
    plan::program::{ItemIndex, Sequence, Slot, Space, StageCode, TileCode, Work},
    util::put,
};

impl Module<'_> {
    pub(super) fn constant(&mut self, form: &StageCode, parameter: usize) -> String {
        let ty = self.spell(&form.instance.uses[parameter].ty);
        self.variable("private", "constant", parameter, &ty)
    }

    fn table_value(&mut self, ty: &Type, word: u32) -> String {
        self.spell(ty);
        if is_bulky(ty) {
            let at = Address::new("0u").plus("row", 16).plus(&format!("{word}u"), 4);
            return self.load(Space::Table, ty, 4, &at);
        }
        decode(ty, 4 * word, &|offset| {
            let row = if offset < 16 { "first".into() } else { format!("kg_table[row + {}]", offset / 16) };
            shifted(format!("{row}[{}]", offset % 16 / 4), offset)
        })
    }

    /// What the runtime passes for a parameter that describes the launch.
    fn launch_value(&mut self, form: &StageCode, role: Role, ty: &Type) -> String {
        let group = vec3(form.workgroup.unwrap_or([1; 3]));
        let vector = match (role, form.index) {
            (Role::Index | Role::Builtin("global_invocation_id"), index) => match index {
                None => "vec3u()".into(),
                Some(ItemIndex::Number) => "vec3u(kg_item, 0, 0)".into(),
                Some(ItemIndex::Coordinates) => "kg_at".into(),
            },
            (Role::Range, None) => "vec3u(1)".into(),
            (Role::Range, index) => match (form.end, &self.body.tile) {
                (Some(end), _) => self.shape(end),
                (_, Some(TileCode { tile, .. })) => vec3(if index == Some(ItemIndex::Number) {
                    [tile.range.iter().product(), 1, 1]
                } else {
                    tile.range
                }),
                _ if index == Some(ItemIndex::Number) => "vec3u(kg_table[phase].w, 1, 1)".into(),
                _ => "kg_table[phase].xyz".into(),
            },
            (Role::Builtin("local_invocation_index"), _) => return "kg_thread".into(),
            (Role::Builtin("local_invocation_id"), _) => coordinates("kg_thread", &group),
            (Role::Builtin("workgroup_id"), _) => "group".into(),
            (Role::Builtin("num_workgroups"), _) => "kg_table[phase + 1].xyz".into(),
            (Role::Builtin("workgroup_index"), _) => return number("group", "kg_table[phase + 1]"),
            (Role::Builtin("global_invocation_index"), _) => {
                return number("kg_at", &format!("(kg_table[phase + 1].xyz * {group})"));
            }
            (Role::Builtin(name), _) => return self.subgroup_builtin(name),
            _ => group,
        };
        format!("{ty}({vector}.{})", &"xyz"[..ty.components().map_or(1, |(_, width)| width as usize)])
    }

    /// A function of the call's row and what that holds, the phase's row and the group.
    fn form(&mut self, form: &StageCode) -> String {
        let (instance, mut body, mut arguments) = (&form.instance, String::new(), String::new());
        if form.work == Work::Items {
            for (position, slot) in form.slots.iter().enumerate() {
                let (ty, role) = (&instance.uses[position].ty, instance.parameters[position].role);
                match slot {
                    Slot::Value(word) => put!(arguments, "{}, ", self.table_value(ty, *word)),
                    Slot::Loaded(place) => put!(arguments, "{}, ", self.load_element_as(ty, *place, "0u", false)),
                    Slot::Memory { place, .. } if matches!(self.place(*place).space, Space::Call { .. }) => {
                        body += "kg_row = row; "
                    }
                    Slot::Constant { word, .. } => {
                        put!(body, "{} = {}; ", self.constant(form, position), self.table_value(ty, *word))
                    }
                    _ if !role.is_memory() => put!(arguments, "{}, ", self.launch_value(form, role, ty)),
                    _ => {}
                }
            }
            body += &self.call_kernel(form, arguments);
            body = match (self.body.tile.is_some() && form.index.is_some(), form.schedule.predicates) {
                (false, _) => first_only(form, body),
                (_, true) => body,
                (_, false) => format!("if (kg_inside) {{ {body} }}"),
            };
        } else {
            body = self.finish(form);
        }
        let rest = format!("(row: u32, first: vec4u, phase: u32, group: vec3u{}) {{ {body} }}", self.passed(": u32"));
        self.function("stage", rest)
    }

    /// Calls forms, from the table's row `first` on.
    pub(super) fn calls(&mut self, calls: &Sequence, first: &str, phase: &str, group: &str) -> String {
        self.sequence(calls, first, &mut |module, form| {
            let form = &module.body.stages[form];
            (format!("{}(next, first, {phase}, {group}{});", module.form(form), module.passed("")), form.rows)
        })
    }
}

pub fn first_only(form: &StageCode, code: String) -> String {
    if form.first_thread_only { format!("if (kg_thread == 0) {{ {code} }}") } else { code }
}
