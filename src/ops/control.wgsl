// A test is a value, and whether the flag must differ from it.
fn passes(flag: u32, test: vec2u) -> bool {
  return (flag == test.x) != (test.y == 1);
}

@kernel fn open_gate(flag: u32, test: vec2u, outer: u32, outer_test: vec2u, gate: array<u32>) {
  gate[0] = u32(passes(flag, test) && passes(outer, outer_test));
}

// A loop's gate stays shut once its flag has been clear.
@kernel fn end_pass(flag: u32, count: array<u32>, gate: array<u32>) {
  count[0] += gate[0];
  gate[0] &= u32(flag != 0);
}
