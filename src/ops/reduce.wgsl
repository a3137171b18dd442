// OPERATOR is replaced before this is parsed.
@kernel fn reduce<T>(@index i: u32, source: array<T>, @reduce(OPERATOR) total: T) {
  combine(total, source[i]);
}
