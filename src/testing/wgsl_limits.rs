//! WGSL's table of limits. Browsers may allow more, and those that run the tests do.
//!
//! naga's parser refuses more than 127 levels of braces by itself, and workgroup memory is a limit of the device.

use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Statement, Type, TypeInner};

use super::without_subgroup_directive;

fn nesting(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        TypeInner::Vector { .. } => 1,
        TypeInner::Matrix { .. } => 2,
        TypeInner::Array { base, .. } => 1 + nesting(module, *base),
        TypeInner::Struct { members, .. } => 1 + members.iter().map(|m| nesting(module, m.ty)).max().unwrap_or(0),
        _ => 0,
    }
}

/// As WGSL counts, where a `bool` takes four bytes.
fn bytes(module: &Module, ty: Handle<Type>) -> usize {
    let inner = &module.types[ty].inner;
    let scalar = match inner {
        TypeInner::Array { base, .. } => module.types[*base].inner.scalar_kind(),
        _ => inner.scalar_kind(),
    };
    let has_bools = scalar == Some(naga::ScalarKind::Bool);
    inner.size(module.to_ctx()) as usize * if has_bools { 4 } else { 1 }
}

fn most_cases(block: &Block) -> usize {
    let of_statement = |statement: &Statement| match statement {
        Statement::Block(inner) => most_cases(inner),
        Statement::If { accept, reject, .. } => most_cases(accept).max(most_cases(reject)),
        Statement::Loop { body, continuing, .. } => most_cases(body).max(most_cases(continuing)),
        Statement::Switch { cases, .. } => {
            cases.iter().map(|case| most_cases(&case.body)).fold(cases.len(), usize::max)
        }
        _ => 0,
    };
    block.iter().map(of_statement).max().unwrap_or(0)
}

/// The limits that a module passes, each with the module's figure.
pub fn breaches(module: &Module) -> Vec<String> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions: Vec<&Function> = module.functions.iter().map(|(_, function)| function).chain(entry_points).collect();
    let of_functions = |measure: &dyn Fn(&Function) -> usize| functions.iter().map(|function| measure(function)).max();
    let members = module.types.iter().map(|(_, ty)| match &ty.inner {
        TypeInner::Struct { members, .. } => members.len(),
        _ => 0,
    });
    let private = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::Private);
    let variable_bytes = |function: &Function| function.local_variables.iter().map(|(_, v)| bytes(module, v.ty)).sum();
    let arenas = functions.iter().map(|function| &function.expressions).chain([&module.global_expressions]);
    let arguments = arenas.flat_map(|arena| arena.iter()).map(|(_, expression)| match expression {
        Expression::Compose { components, .. } => components.len(),
        _ => 0,
    });
    let private_bytes = private.map(|(_, variable)| bytes(module, variable.ty)).sum();

    let mut found = Vec::new();
    let mut check = |what: &str, figure: Option<usize>, limit: usize| {
        if let Some(figure) = figure.filter(|figure| *figure > limit) {
            found.push(format!("{figure} {what}, past {limit}"));
        }
    };
    check("members of a struct", members.max(), 1023);
    check("nesting of a type", module.types.iter().map(|(ty, _)| nesting(module, ty)).max(), 15);
    check("parameters of a function", of_functions(&|function| function.arguments.len()), 255);
    check("cases of a switch", of_functions(&|function| most_cases(&function.body)), 1023);
    check("bytes of private variables", Some(private_bytes), 8192);
    check("bytes of a function's variables", of_functions(&variable_bytes), 8192);
    check("arguments of a constructor", arguments.max(), 2047);
    found
}

fn breaches_in(wgsl: &str) -> Vec<String> {
    match naga::front::wgsl::parse_str(&without_subgroup_directive(wgsl)) {
        Ok(module) => breaches(&module),
        Err(error) => vec![error.to_string()],
    }
}

#[test]
fn each_limit_is_found_just_past_it() {
    let listed = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    let sources: [(usize, &dyn Fn(usize) -> String); 8] = [
        (1023, &|n| format!("struct S {{ {} }}", listed(n, &|k| format!("m{k}: u32, ")))),
        (15, &|n| format!("alias A = {}u32{};", "array<".repeat(n), ", 1>".repeat(n))),
        (127, &|n| format!("fn f() {}{}", "{".repeat(n), "}".repeat(n))),
        (255, &|n| format!("fn f({}) {{}}", listed(n, &|k| format!("p{k}: u32, ")))),
        (1023, &|n| format!("fn f() {{ switch 0 {{ case {} default {{}} }} }}", listed(n - 1, &|k| format!("{k}, ")))),
        (2048, &|n| format!("var<private> a: array<u32, {}>; var<private> b: bool;", n - 1)),
        (2048, &|n| format!("fn f() {{ var a = array<u32, {}>(); {{ var b = 1; }} }}", n - 1)),
        (2047, &|n| format!("fn f(a: u32) {{ _ = array({}); }}", "a, ".repeat(n))),
    ];
    // naga's parser recurses deeply.
    let found = |wgsl: String| {
        std::thread::Builder::new().stack_size(64 << 20).spawn(move || breaches_in(&wgsl)).unwrap().join().unwrap()
    };
    for (limit, source) in sources {
        assert_eq!(found(source(limit)), [""; 0], "{:.80}", source(limit));
        assert_eq!(found(source(limit + 1)).len(), 1, "{:.80}", source(limit + 1));
    }
}

#[test]
#[ignore = "`npm test` runs it on the shaders that the browser tests have left"]
fn the_shaders_of_the_browser_tests_keep_the_limits() {
    let folder = std::env::var("KERNELGRAPH_SHADERS").expect("a folder that browser-tests.js filled with --shaders");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let shaders: Vec<String> = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    assert!(!shaders.is_empty());
    // A shader's first line names its test.
    let describe = |wgsl: &String| {
        let title = wgsl.lines().next().unwrap_or_default().to_owned();
        // naga cannot measure a shader with a constant that it cannot work out, which one test of the grammar has.
        let is_real = |breach: &String| !breach.starts_with("Not implemented as constant expression: Modf");
        breaches_in(wgsl).into_iter().filter(is_real).map(move |breach| format!("{title}: {breach}"))
    };
    let faults: Vec<String> = shaders.iter().flat_map(describe).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
