//! Kernels as IR, and as WGSL with no runtime around them.

use crate::{
    Type,
    ir::{self, Access, Action, FunctionId, Indexing, Kernel, Linker},
    lower::{self, Choices, Signature},
    syntax,
    util::{intern, put},
};

pub fn try_lowered(source: &str) -> crate::Result<Kernel> {
    let tree = syntax::parse(source, "<kernel>")?;
    let signature = Signature::find(&tree, None, source.contains("@compute"))?;
    Ok(lower::lower(&tree, &signature, &Choices::default())?.kernel)
}

pub fn lowered(source: &str) -> Kernel {
    try_lowered(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

#[derive(Default)]
struct Stubs(Vec<Access>);

impl Linker for Stubs {
    fn texture(&mut self, parameter: usize) -> String {
        format!("texture{parameter}")
    }

    fn global(&mut self, name: &str) -> String {
        name.into()
    }

    fn function(&mut self, function: FunctionId) -> String {
        format!("function{}", function.position())
    }

    fn join(&mut self, _: FunctionId) -> String {
        String::new()
    }

    fn accessor(&mut self, access: &Access) -> String {
        format!("access{}", intern(&mut self.0, access.clone()))
    }

    fn signed_abs(&mut self, _: u32) -> String {
        "abs".into()
    }

    fn spell(&mut self, ty: &Type) -> String {
        ty.wgsl()
    }
}

fn stub(access: &Access) -> String {
    assert_ne!(access.index, Indexing::Vector);
    let indices: String = (0..access.index_count()).map(|position| format!("i{position}: u32, ")).collect();
    let ty = match access.action {
        Action::LoadWord | Action::StoreWord => access.word_type().wgsl(),
        Action::Contains => "bool".into(),
        action if action.measures() => "u32".into(),
        _ => access.ty.wgsl(),
    };
    match access.action.writes() {
        true => format!("({indices}value: {ty}{}) {{}}", if access.is_guarded { ", enabled: bool" } else { "" }),
        false => format!("({indices}) -> {ty} {{ return {ty}(); }}"),
    }
}

/// A module for a kernel with no structs, in which accesses do nothing.
pub fn printed(kernel: &Kernel) -> String {
    let mut stubs = Stubs::default();
    let mut text = ir::print_globals(kernel, &mut stubs).text;
    for function in kernel.functions.handles() {
        put!(text, "fn function{}{}\n", function.position(), ir::print_function(kernel, function, &mut stubs).text);
    }
    for (number, access) in stubs.0.iter().enumerate() {
        put!(text, "fn access{number}{}\n", stub(access));
    }
    text
}

/// A number from the environment, for longer runs of a property test.
pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok()
}
