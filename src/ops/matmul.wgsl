// Before this stand the types `Left`, `Right`, `Output` and `Sum`. LEFT_AXES and RIGHT_AXES are replaced by swizzles,
// which transpose or not.

fn product(a: array<Left>, b: array<Right>, p: vec3u) -> Sum {
  let a_size = shape(&a).LEFT_AXES;
  let b_size = shape(&b).RIGHT_AXES;
  var sum = Sum();
  for (var k = 0u; k < min(a_size.x, b_size.y); k++) {
    // One matrix may serve a whole batch.
    let left = a[vec3(k, p.y, min(p.z, a_size.z - 1)).LEFT_AXES];
    let right = b[vec3(p.x, k, min(p.z, b_size.z - 1)).RIGHT_AXES];
    sum += Sum(left) * Sum(right);
  }
  return sum;
}

// The result is indexed by number, so that a column and a row are alike.
fn number(p: vec3u, size: vec3u) -> u32 {
  return (p.z * size.y + p.y) * size.x + p.x;
}

@kernel fn multiply(@index p: vec3u, @range size: vec3u, a: array<Left>, b: array<Right>, results: array<Output>) {
  let sum = product(a, b, p);
  results[number(p, size)] = Output(sum);
}

@kernel fn multiply_add(@index p: vec3u, @range size: vec3u, a: array<Left>, b: array<Right>, results: array<Output>) {
  let sum = product(a, b, p);
  results[number(p, size)] = Output(Sum(results[number(p, size)]) + sum);
}
