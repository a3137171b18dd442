//! Compiles a source once with stand-in arguments, so that its errors show before it is used.

use std::rc::Rc;

use super::Runtime;
use crate::{Kernel, Optimize, Result, codegen, kernel::Definition, plan, task::Script};

impl Runtime {
    pub(crate) fn define(
        &self,
        source: &str,
        entry: Option<&str>,
        is_shader: bool,
    ) -> impl Future<Output = Result<Kernel>> + use<> {
        let (runtime, target) = (self.clone(), &self.0.target);
        let started = self.check().and_then(|()| {
            let (definition, mut verdicts) = (Definition::parse(source, entry, is_shader)?, Vec::new());
            if definition.is_complete() {
                let within = |error: crate::Error| error.within(format_args!("kernel '{}'", definition.name()));
                let instance = definition.instance(&[], &[]).map_err(within)?;
                target.check_features(&instance).map_err(within)?;
                for program in plan::plan(&Script::trial(instance), target, Optimize::Off)?.programs {
                    verdicts.push(self.engine().module(Rc::new(codegen::generate(&program, target))).1);
                }
            }
            Ok((definition, verdicts))
        });
        async move {
            let (definition, verdicts) = started?;
            for verdict in verdicts {
                verdict.await?;
            }
            runtime.check()?;
            Ok(Kernel { definition, home: runtime.0 })
        }
    }

    /// Compiles a source in the kernel language. `entry` is needed if it has several `@kernel` functions.
    pub fn kernel(&self, source: &str, entry: Option<&str>) -> impl Future<Output = Result<Kernel>> + use<> {
        self.define(source, entry, false)
    }

    /// Compiles a plain WGSL compute shader. Its arguments go by variable name, and its range counts groups.
    pub fn shader(&self, source: &str, entry: Option<&str>) -> impl Future<Output = Result<Kernel>> + use<> {
        self.define(source, entry, true)
    }
}
