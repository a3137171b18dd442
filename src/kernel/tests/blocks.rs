//! What is claimed of the blocks of a line must hold for every item.

use super::expressions::Expression;
use crate::{Shape, kernel::Definition, testing::Random};

/// The blocks that a kernel with this body keeps to in `x`, if its value is `j`.
fn blocks(body: &str, items: u32, length: u32, j: u32) -> u32 {
    let source = format!("@kernel fn probe(x: array<u32>, @index i: u32, j: u32) {{ {body} }}");
    let instance = Definition::parse(&source, None, false).and_then(|definition| definition.instance(&[], &[]));
    let instance = instance.unwrap_or_else(|error| panic!("{error}"));
    let shapes = vec![Some(length.into()), None, Some(j.into()), Some(Shape::from(items))];
    instance.rows(shapes, items.into())[0]
}

struct Writer<'a> {
    random: &'a mut Random,
    items: u32,
    j: u32,
}

impl Writer<'_> {
    fn leaf(&self, text: String, value: impl Fn(u32) -> u32) -> Expression {
        Expression { text, signed: false, bits: (0..self.items).map(value).collect() }
    }

    fn number(&mut self) -> Expression {
        let j = self.j;
        let literal = self.random.pick(&[1, 2, 2, 3, 4, 4, 6, 7, 8]);
        match self.random.below(8) {
            0 | 1 => self.leaf("j".into(), |_| j),
            2 => self.leaf("(j - 1)".into(), |_| j - 1),
            3 => self.leaf("~(j - 1)".into(), |_| !(j - 1)),
            _ => self.leaf(format!("{literal}u"), |_| literal),
        }
    }

    fn index(&mut self, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf("i".into(), |item| item);
        }
        let inner = self.index(depth - 1);
        let number = self.number();
        let remainder = self.index(0).apply(self.random.pick(&["%", "&"]), &number);
        match self.random.below(6) {
            0 => inner.apply("-", &remainder),
            1 => inner.apply(self.random.pick(&["+", "|", "^"]), &remainder),
            2 => inner.apply("/", &number).apply("*", &number),
            _ => inner.apply(self.random.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "^", ">>"]), &number),
        }
    }

    fn condition(&mut self) -> Expression {
        let place = self.index(0).apply("%", &self.number());
        let shifted = if self.random.one_in(2) { place.apply("+", &self.number()) } else { place };
        let comparison = self.random.pick(&["<", "<=", ">", ">="]);
        let limit = self.number();
        if self.random.one_in(2) { shifted.apply(comparison, &limit) } else { limit.apply(comparison, &shifted) }
    }
}

#[test]
fn the_claimed_blocks_hold_for_every_item() {
    let mut claims = 0;
    for seed in 0..6000 {
        let random = &mut Random(seed);
        let items = random.pick(&[24, 32, 48]);
        let length = items * random.pick(&[1, 1, 1, 2]);
        let j = random.pick(&[1, 2, 3, 4, 8]);
        let mut writer = Writer { random, items, j };
        let depth = 1 + writer.random.below(3);
        let index = writer.index(depth);
        let condition = writer.condition();
        let (load, test) = (format!("_ = x[{}];", index.text), &condition.text);
        let (body, skipped_outcome) = writer.random.pick(&[
            (load.clone(), None),
            (format!("if ({test}) {{ {load} }}"), Some(0)),
            (format!("if ({test}) {{ return; }} {load}"), Some(1)),
            (
                format!("if (j > 2) {{ if ({test}) {{ return; }} }} else {{ if (!({test})) {{ return; }} }} {load}"),
                Some((j > 2).into()),
            ),
        ]);
        let blocks = blocks(&body, items, length, j);
        claims += u32::from(blocks > 1);
        for item in (0..items).filter(|item| Some(condition.bits[*item as usize]) != skipped_outcome) {
            let element = index.bits[item as usize];
            let is_in_block = element >= length || element / (length / blocks) == item / (items / blocks);
            assert!(
                is_in_block,
                "seed {seed}: with j = {j}, item {item} of {items} leaves its block of {blocks}\n{body}"
            );
        }
    }
    assert!(claims > 500, "only {claims} kernels keep to blocks");
}

#[test]
fn the_usual_blocks_are_recognised() {
    for (body, length, expected) in [
        ("_ = x[i] + x[i ^ j];", 4096, 512),
        ("let low = 2 * j * (i / j) + i % j; _ = x[low] + x[low + j];", 8192, 1024),
        ("let k = i & (j - 1); let low = 2 * (i - k) + k; _ = x[low] + x[low + j];", 8192, 1024),
        ("let low = ((i & ~(j - 1)) << 1) | (i & (j - 1)); _ = x[low] + x[low | j];", 8192, 1024),
        ("let row = i / 64; let t = i % 64; let k = t % j; _ = x[row * 128 + 2 * (t - k) + k + j];", 8192, 64),
        ("if (i % 256 >= j) { _ = x[i - j]; }", 4096, 16),
        ("if (i % 256 + j >= 256) { return; } _ = x[i + j];", 4096, 16),
        ("if (i % 256 >= j - 1) { _ = x[i - j]; }", 4096, 1),
        ("if (i >= j) { _ = x[i - j]; }", 4096, 1),
        ("_ = x[i ^ j];", 8192, 1),
    ] {
        assert_eq!(blocks(body, 4096, length, 4), expected, "{body}");
    }
}
