//! Compiles kernels, plain shaders and modules.

use std::rc::Rc;

use super::runtime::Runtime;
use crate::{
    Kernel, Module, Result, SourceOptions,
    device::signal::LocalFuture,
    kernel::{Definition, Unit},
    syntax,
    util::Shared,
};

impl Runtime {
    /// Starts to compile them all, and resolves once the browser has accepted each.
    fn try_out(&self, definitions: &[Shared<Definition>]) -> Result<LocalFuture<Result>> {
        let mut answers = Vec::new();
        for definition in definitions {
            answers.extend(self.engine().binder.compiler().try_out(definition)?);
        }
        let runtime = self.clone();
        Ok(Box::pin(async move {
            for answer in answers {
                answer.await?;
            }
            runtime.check()
        }))
    }

    pub(crate) fn define(
        &self,
        source: &str,
        entry: Option<&str>,
        options: &SourceOptions,
        is_shader: bool,
    ) -> impl Future<Output = Result<Kernel>> + use<> {
        let started = self.check().and_then(|()| {
            let file = options.file(source, Definition::default_file(is_shader), self.owner())?;
            let definition = Definition::new(syntax::parse_file(&file)?.into(), entry, is_shader)?;
            let accepted = self.try_out(std::slice::from_ref(&definition))?;
            Ok((Kernel { definition, home: self.home.clone() }, accepted))
        });
        async move {
            let (kernel, accepted) = started?;
            accepted.await.map(|()| kernel)
        }
    }

    /// Compiles a source in the kernel language. `entry` is needed if it has several `@kernel` functions.
    pub fn kernel(&self, source: &str, entry: Option<&str>) -> impl Future<Output = Result<Kernel>> + use<> {
        self.kernel_with(source, entry, &SourceOptions::new())
    }

    /// The same for a source with a name or imports.
    pub fn kernel_with(
        &self,
        source: &str,
        entry: Option<&str>,
        options: &SourceOptions,
    ) -> impl Future<Output = Result<Kernel>> + use<> {
        self.define(source, entry, options, false)
    }

    /// Compiles a plain WGSL compute shader. Its arguments go by variable name, and its range counts groups.
    pub fn shader(&self, source: &str, entry: Option<&str>) -> impl Future<Output = Result<Kernel>> + use<> {
        self.shader_with(source, entry, &SourceOptions::new())
    }

    /// The same for a source with a name or imports.
    pub fn shader_with(
        &self,
        source: &str,
        entry: Option<&str>,
        options: &SourceOptions,
    ) -> impl Future<Output = Result<Kernel>> + use<> {
        self.define(source, entry, options, true)
    }

    /// Compiles every kernel of a source. It may have none, and only declare things for others to import.
    pub fn module(&self, source: &str, options: &SourceOptions) -> impl Future<Output = Result<Module>> + use<> {
        let started = self.check().and_then(|()| {
            let unit = Unit::parse(options.file(source, Unit::DEFAULT_FILE, self.owner())?)?;
            let accepted = self.try_out(&unit.kernels)?;
            Ok((Module { unit: Rc::new(unit), owner: self.owner() }, accepted))
        });
        async move {
            let (module, accepted) = started?;
            accepted.await.map(|()| module)
        }
    }
}
