use super::{source::*, *};
use crate::{Code, Error, Result};

fn parse(text: &str) -> Result<Tree> {
    super::parse(text, "<kernel>")
}

/// An expression with a bracket around each node that has children.
fn shape(tree: &Tree, id: NodeId) -> String {
    let children: Vec<String> = tree[id].children.iter().map(|child| shape(tree, *child)).collect();
    match tree[id].kind {
        Kind::Name if !children.is_empty() => format!("{}<{}>", tree.word(id), children.join(", ")),
        _ if children.is_empty() => tree.word(id).into(),
        kind @ (Kind::Call | Kind::Index | Kind::Paren) => format!("({kind:?} {})", children.join(" ")),
        _ => format!("({} {})", tree.word(id), children.join(" ")),
    }
}

#[track_caller]
fn assert_parses(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        let tree = parse(&format!("const value = {expression};")).unwrap();
        assert_eq!(shape(&tree, tree.declared_value(tree.declarations[0]).unwrap()), *expected);
    }
}

#[test]
fn tells_template_brackets_from_comparisons() {
    assert_parses(&[
        ("array<vec2<f32>, 2>()", "(Call array<vec2<f32>, 2>)"),
        ("array<vec2<u32>>(a)", "(Call array<vec2<u32>> a)"),
        ("array<f32, (a > b)>()", "(Call array<f32, (Paren (> a b))>)"),
        ("array<f32, 1 << 2>()", "(Call array<f32, (<< 1 2)>)"),
        ("a < b || c > d", "(|| (< a b) (> c d))"),
        ("f(a < b) > c", "(> (Call f (< a b)) c)"),
        ("x[a < b] >> c", "(>> (Index x (< a b)) c)"),
        ("a <= b", "(<= a b)"),
    ]);
    let tree = parse("var<private> v: vec2<f32>= vec2f();").unwrap();
    assert_eq!(tree.text(tree.declared_type(tree.declarations[0]).unwrap()), "vec2<f32>");
}

#[test]
fn a_sign_belongs_to_a_literal_only_in_its_exponent() {
    assert_parses(&[
        ("b * 0x1p-3f - c", "(- (* b 0x1p-3f) c)"),
        ("0x1e-3", "(- 0x1e 3)"),
        ("1e-3-.5", "(- 1e-3 .5)"),
        ("0x1p4+1.f", "(+ 0x1p4 1.f)"),
    ]);
}

#[test]
fn operators_bind_as_in_wgsl() {
    assert_parses(&[
        ("- -b", "(- (- b))"),
        ("a--1 * 2", "(- a (* (- 1) 2))"),
        ("a---b", "(- a (- (- b)))"),
        ("a - -b", "(- a (- b))"),
        ("a - b - c * d", "(- (- a b) (* c d))"),
        ("-a.x[1] * *p", "(* (- (Index (x a) 1)) (* p))"),
        ("a + 1 == b && !c", "(&& (== (+ a 1) b) (! c))"),
    ]);
}

#[test]
fn comments_nest_and_keep_their_lines() {
    assert_parses(&[("a /* é /* b */ // */ + // /* c\n größe", "(+ a größe)")]);
    let tree = parse("/* one\n/* two\n*/ */\nconst a = 1;").unwrap();
    assert_eq!(tree.source.line_of(tree[tree.declarations[0]].span), 4);
}

#[test]
fn a_name_refers_to_the_nearest_earlier_declaration_or_to_a_global() {
    let tree = parse("fn f() {\n{ let a = a;\n_ = a; }\n_ = a; }\nconst a = 1;").unwrap();
    let uses = (0..tree.nodes.len()).filter(|id| tree[*id].kind == Kind::Name && tree.word(*id) == "a");
    let lines: Vec<_> = uses.map(|id| tree.source.line_of(tree[tree[id].declaration.unwrap()].span)).collect();
    assert_eq!(lines, [5, 2, 5]);
}

#[test]
fn errors_quote_the_line_and_say_what_was_wanted() {
    for (source, message) in [
        ("fn f() {\n  let a = 1\n  let b = 2;\n}", "line 2: expected ';', found 'let'\n    let a = 1"),
        ("fn f() {\n  let a = 1;\n", "line 2: expected '}', found the end\n    let a = 1;"),
        ("fn f(a: f32 b: f32) {}", "line 1: expected ',' or ')', found 'b'\n    fn f(a: f32 b: f32) {}"),
        ("fn f() { a + 1; }", "line 1: expected an assignment or a call, found '+'\n    fn f() { a + 1; }"),
        ("const a = ;", "line 1: expected an expression, found ';'\n    const a = ;"),
        ("const loop = 1;", "line 1: expected a name, found 'loop'\n    const loop = 1;"),
        ("let a = 1;", "line 1: expected a declaration, found 'let'\n    let a = 1;"),
        ("\n/* a /* b */", "line 2: this comment has no end\n    /* a /* b */"),
        ("const a = 1 & 2 | 3;", "line 1: mixing '&' and '|' needs parentheses\n    const a = 1 & 2 | 3;"),
        ("const a = 1 << 2 + 3;", "line 1: mixing '+' and '<<' needs parentheses\n    const a = 1 << 2 + 3;"),
        ("fn f() { let a = 1; var a = 2; }", "line 1: 'a' is declared twice\n    fn f() { let a = 1; var a = 2; }"),
        ("const a = $;", "line 1: unexpected character '$'\n    const a = $;"),
        ("const a = −1;", "line 1: unexpected character '−' (U+2212)\n    const a = −1;"),
        ("const kg_a = 1;", "line 1: names that start with 'kg_' are reserved\n    const kg_a = 1;"),
        ("const a = 1;\nconst a = 2;", "line 2: 'a' is declared twice\n    const a = 2;"),
    ] {
        assert_eq!(parse(source).unwrap_err(), Error::new(Code::Compile, message));
    }
}

#[test]
fn deep_input_is_an_error_and_not_a_stack_overflow() {
    for (before, open, middle, close, after) in [
        ("const a = ", "(", "1", ")", ";"),
        ("const a = ", "- ", "1", "", ";"),
        ("const a = ", "1 + ", "1", "", ";"),
        ("const a = ", "", "b", ".x", ";"),
        ("alias a = ", "array<", "f32", ", 1>", ";"),
        ("fn f() ", "{", "", "}", ""),
        ("fn f() { ", "if a {} else ", "{}", "", " }"),
    ] {
        let nest = |depth| parse(&[before, &open.repeat(depth), middle, &close.repeat(depth), after].concat());
        assert!(nest(MAX_DEPTH as usize - 8).is_ok(), "{open}{close}");
        assert!(nest(10_000).unwrap_err().message().contains("nests more than 256 levels"), "{open}{close}");
    }
}

#[test]
fn a_source_has_limits_on_its_bytes_and_lines() {
    for (filler, most) in [(" ", MAX_SOURCE_BYTES), ("\n", MAX_LINES - 1)] {
        assert!(parse(&filler.repeat(most)).is_ok());
        assert_eq!(parse(&filler.repeat(most + 1)).unwrap_err().code(), Code::Limit);
    }
}

#[test]
fn a_source_that_is_cut_short_is_an_error() {
    let source = "@kernel fn f<T>(@index i: u32, x: array<T>) { switch i { case 1, default: { x[i].é += 0x1p-3f; } }
        for (var k = 0; k < 2; k++) { loop { continuing { break if !(k > 1); } } } /* end */ }";
    assert!(parse(source).is_ok());
    for (end, _) in source.char_indices().skip(1) {
        assert_eq!(parse(&source[..end]).unwrap_err().code(), Code::Compile);
    }
}
