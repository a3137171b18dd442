// Before this stand `IDENTITY`, `join`, `AXIS`, `moved`, and what `Combination` declares. TO_AXIS is replaced by a swizzle, and
// TOTAL_WITH_VALUE by the operator itself, which the loop passes must see.

fn total_of_line(source: array<Input>, p: vec2u) -> Partial {
  var total = IDENTITY;
  for (var k = 0u; k < shape(&source)[AXIS]; k++) {
    let value = enter(source[vec3(k, p).TO_AXIS]);
    total = TOTAL_WITH_VALUE;
  }
  return total;
}

@kernel fn reduce_lines(@index p: vec2u, @range size: vec2u, source: array<Input>, results: array<Output>) {
  let total = total_of_line(source, p);
  results[p.y * size.x + p.x] = leave(total);
}

@kernel fn accumulate_lines(@index p: vec2u, @range size: vec2u, source: array<Input>, results: array<Output>) {
  let total = total_of_line(source, p);
  results[p.y * size.x + p.x] = leave(join(enter_again(results[p.y * size.x + p.x]), total));
}

// These have an item for each chunk of a line.

@kernel fn sum_chunks(@index p: vec3u, length: u32, source: array<Input>, totals: array<Output>) {
  let start = p[AXIS] * length;
  let end = min(start + length, shape(&source)[AXIS]);
  var total = IDENTITY;
  for (var k = start; k < end; k++) {
    let value = enter(source[moved(p, k)]);
    total = TOTAL_WITH_VALUE;
  }
  totals[p] = leave(total);
}

override EXCLUSIVE = false;
// The elements that an item loads before it stores any, so that the loads overlap. It divides a chunk's length.
override AHEAD = 1u;

// `carries` has the inclusive scan of the chunks' totals.
@kernel fn scan_chunks(
  @index p: vec3u, length: u32, source: array<Input>, carries: array<Total>, results: array<Output>,
) {
  var total = select(IDENTITY, enter_total(carries[moved(p, p[AXIS] - 1)]), p[AXIS] > 0);
  for (var start = p[AXIS] * length; start < (p[AXIS] + 1) * length; start += AHEAD) {
    var values: array<Partial, AHEAD>;
    for (var k = 0u; k < AHEAD; k++) {
      values[k] = enter(source[moved(p, start + k)]);
    }
    for (var k = 0u; k < AHEAD; k++) {
      let before = total;
      total = join(total, values[k]);
      results[moved(p, start + k)] = leave(select(total, before, EXCLUSIVE));
    }
  }
}
