// Before this stand the type `Input`, and `enter`, which gives a key that is larger for a better value.

override IS_FLOAT = false;

// `best` is 64 bits: the key, and below it the index's complement, so that the first of a tie is the largest.
@kernel fn find_best(@index i: u32, source: array<Input>, @reduce(max) best: vec2u) {
  let key = enter(source[i]);
  // The two zeros have neighbouring keys, and tie.
  combine(best, vec2(~i, select(key, 0x80000000, IS_FLOAT && key == 0x7fffffff)));
}

@kernel fn index_of_best(best: vec2u, index: array<u32>) {
  index[0] = ~best.x;
}
