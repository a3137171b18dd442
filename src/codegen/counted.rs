//! The workgroups of a stage, where the GPU counts them.

use super::{module::Module, place::Index};
use crate::{plan::program::StageCode, task::CountedGroups, util::commas};

/// With more along an axis, an indirect dispatch need not run anything. So none does.
const MOST_WORKGROUPS: u32 = 65_535;

impl Module<'_> {
    /// A `vec3u` on which a barrier may depend: the counts lie in a buffer that the dispatch only reads.
    pub(super) fn counted_grid(&mut self, stage: &StageCode) -> Option<String> {
        let counted = stage.counted_groups?;
        let end = stage.end?;
        let [width, ..] = stage.workgroup?;
        let body = match counted {
            CountedGroups::Covering => format!("return vec3u(({} + {width} - 1) / {width}, 1, 1);", self.length(end)),
            CountedGroups::InLine => format!("return vec3u({}, 1, 1);", self.length(end)),
            CountedGroups::InGrid => {
                let counts = commas(3, &mut |axis| self.load_element(end, &Index::number(format!("{axis}u"))));
                let are_allowed = format!("all(counts <= vec3u({MOST_WORKGROUPS}))");
                format!("let counts = vec3u({counts}); return select(vec3u(), counts, {are_allowed});")
            }
        };
        Some(self.function("grid", format!("() -> vec3u {{ {body} }}")) + "()")
    }
}
