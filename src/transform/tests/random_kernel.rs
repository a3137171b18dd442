//! Sources of random kernels, with all that the transforms must look out for.

use crate::{
    ir::{
        Constant,
        interpreter::{Buffers, ROW_LENGTH},
    },
    testing::Random,
};

pub const ITEMS: u32 = ROW_LENGTH;
pub const LENGTH: u32 = 12;

const HELPERS: &str = "
    alias Cursor = ptr<function, u32>;
    const TABLE = array(3u, 1u, 4u, 1u);
    fn bump(counter: Cursor) { *counter += 1; }
    fn put(to: array<u32>, at: u32, value: u32) -> u32 { if (value % 3 == 0) { return 1; } to[at] = value; return value; }
    fn sum(x: array<u32>, count: u32) -> u32 { var s = 0u; for (var k = 0u; k < count; k++) { s = 2 * s + x[k]; } return s; }
    fn drain(left: Cursor, x: array<u32>) -> u32 {
        var s = 0u;
        for (var k = 0u; k < *left; k++) { s += x[k]; *left -= 1; }
        return s;
    }";

pub fn with_body(body: &str) -> String {
    format!(
        "{HELPERS}
        @kernel fn random(@index i: u32, n: u32, x: array<u32>, y: array<u32>, bytes: array<u8>, v: array<vec3u>) {{
            var a = 0u; var b = i; var w: array<u32, 4>; var narrow: array<u8, 6>; var u = vec3(i);
            {body}
        }}"
    )
}

/// The value `n`, and the buffers.
pub fn inputs(seed: u64) -> (Constant, Buffers) {
    let random = &mut Random(seed);
    let mut noise = |limit: u32| Constant::Integer(random.below(limit).into());
    let count = noise(12);
    let mut buffers: Buffers = vec![Vec::new(); 2];
    buffers.extend([9, 9, 256].map(|limit| (0..LENGTH).map(|_| noise(limit)).collect()));
    buffers.push((0..LENGTH).map(|_| Constant::Composite([noise(9), noise(9), noise(9)].into())).collect());
    (count, buffers)
}

pub fn random_kernel(random: &mut Random) -> String {
    // Half of the kernels keep to what can be predicated.
    let is_tame = random.one_in(2);
    let mut writer = Writer { random, is_tame, counters: Vec::new(), names: 0 };
    let body = writer.block(3) + &writer.block(2);
    with_body(&format!("{body} y[i + 6] += a + 3 * b + w[0] + 5 * w[3] + narrow[1] + narrow[4] + u.x + 7 * u.z;"))
}

struct Writer<'a> {
    random: &'a mut Random,
    is_tame: bool,
    /// Of the enclosing loops, as unsigned values.
    counters: Vec<String>,
    names: u32,
}

impl Writer<'_> {
    /// Never a constant, as those may overflow at compile time.
    fn atom(&mut self) -> String {
        if !self.counters.is_empty() && self.random.one_in(2) {
            return self.random.pick(&self.counters);
        }
        self.random.pick(&["i", "n", "a", "b", "u.y"]).into()
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.atom();
        }
        let first = self.value(depth - 1);
        match self.random.below(11) {
            0..3 => format!("{}[{first} % 14]", self.random.pick(&["x", "y", "bytes"])),
            3 => format!("{}[{first} % 4]", self.random.pick(&["w", "TABLE"])),
            4 => format!("select({first}, {}, {})", self.value(depth - 1), self.condition(depth - 1)),
            5 => format!("put(y, {}, {first})", self.atom()),
            6 if !self.is_tame => format!("sum(x, {first} % 11)"),
            7 => format!("({first} + {})", self.random.below(5)),
            _ => format!(
                "({first} {} {})",
                self.random.pick(&["+", "-", "*", "/", "%", "^", ">>"]),
                self.value(depth - 1)
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let comparison = format!(
            "{} % 4 {} {}",
            self.value(depth),
            self.random.pick(&["<", "==", ">=", "!="]),
            1 + self.random.below(3)
        );
        match self.random.below(6) {
            0 | 1 if depth > 0 => {
                format!("({comparison} {} {})", self.random.pick(&["&&", "||"]), self.condition(depth))
            }
            // Only the test keeps the index inside.
            2 => format!("({0} < 4 && w[{0}] > 1)", self.atom()),
            _ => format!("({comparison})"),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..=self.random.below(3)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn assignment(&mut self) -> String {
        let index = self.value(1);
        let target = match self.random.below(9) {
            0 => format!("w[{index} % 4]"),
            1 => format!("narrow[{index} % 6]"),
            2 | 3 => format!("{}[{index} % 14]", self.random.pick(&["y", "bytes"])),
            4 => {
                return format!(
                    "{}.zx += vec2({index}, {});",
                    self.random.pick(&["u", "v[i]", "v[v[0].z % 9]"]),
                    self.atom()
                );
            }
            _ => self.random.pick(&["a", "b", "u.x"]).into(),
        };
        format!("{target} {} {};", self.random.pick(&["=", "+=", "^="]), self.value(2))
    }

    fn counted_loop(&mut self, depth: u32) -> String {
        self.names += 1;
        let k = format!("k{}", self.names);
        let heads = [
            format!("var {k} = 0u; {k} < {}; {k}++", self.random.below(4)),
            format!("var {k} = 2; {k} >= -1; {k} -= 2"),
            format!("var {k} = 0u; {k} < i; {k}++"),
            format!("var {k} = 1u; {k} < arrayLength(&x); {k}++"),
            format!("var {k} = 0u; {k} < n; {k}++"),
            format!("var {k} = i32(n) - 9; {k} < i32(i); {k}++"),
            format!("var {k} = 0u; {k} < a % 9; {k}++"),
            format!("var {k} = 0u; {k} < y[0] % 9; {k}++"),
            format!("var {k} = (a + y[0]) % 5; {k} < n; {k}++"),
        ];
        let head = self.random.pick(&heads[..if self.is_tame { 4 } else { heads.len() }]);
        self.counters.push(format!("u32({k})"));
        let mut body =
            format!("a += x[{k}]; {}", if self.random.one_in(2) { self.block(depth - 1) } else { self.assignment() });
        if self.random.one_in(4) {
            body = format!("if {} {{ {}; }} {body}", self.condition(1), self.random.pick(&["break", "continue"]));
        }
        self.counters.pop();
        format!("for ({head}) {{ {body} }}")
    }

    fn block_copy(&mut self) -> String {
        let ends: &[&str] = self.random.pick(&[&["x", "y", "w"][..], &["bytes", "narrow"]]);
        let [from, to] = [(); 2].map(|()| self.random.pick(ends));
        format!("copy({from}, {} % 7, {to}, {} % 7, {} % 11);", self.value(1), self.value(1), self.value(1))
    }

    fn statement(&mut self, depth: u32) -> String {
        match if depth == 0 { 0 } else { self.random.below(if self.is_tame { 11 } else { 15 }) } {
            0..3 => self.assignment(),
            3 => format!("if {} {{ {} }}", self.condition(1), self.block(depth - 1)),
            4 => {
                format!("if {} {{ {} }} else {{ {} }}", self.condition(1), self.block(depth - 1), self.block(depth - 1))
            }
            5 => format!("if {} {{ {} return; }}", self.condition(1), self.block(depth - 1)),
            6 => format!(
                "{{ var a = {}; let p = &b; if {} {{ *p += a; }} {} }}",
                self.value(1),
                self.condition(1),
                self.block(depth - 1)
            ),
            7 => {
                let (first, second) = (self.block(depth - 1), self.block(depth - 1));
                let selector = self.value(1);
                format!(
                    "switch {selector} % 4 {{ case 0u, 2u: {{ if {} {{ break; }} {first} }} default: {{ {second} }} }}",
                    self.condition(0)
                )
            }
            8..11 => self.counted_loop(depth),
            11 | 12 => self.block_copy(),
            13 => "{ var left = n; b += drain(&left, x); bump(&a); }".into(),
            _ => format!("{{ var left = n % 4; while (left > 0) {{ left--; {} }} }}", self.block(depth - 1)),
        }
    }
}
