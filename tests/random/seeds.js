// The seeds that `npm test` runs: for each browser, some that reach its goals in coverage.js, and then as many of the
// first as there is time for. A change to the generator gives every seed another graph. This prints new lists:
//   node scripts/browser-tests.js --set graphs=400 tests/browser/random.test.js

const withFirst = (count, seeds) => [
  ...new Set([...seeds, ...Array.from({ length: count }, (_, place) => place + 1)]),
];

const COVERING = [
  96, 248, 267, 124, 304, 264, 74, 177, 52, 160, 169, 254, 108, 26, 105, 180, 393, 12, 36, 41, 321, 327, 5,
  43, 92, 170, 250, 308,
];
const COVERING_IN_FIREFOX = [145, 5, 31, 48, 123];

export const CHROMIUM_SEEDS = withFirst(60, COVERING);

export const FIREFOX_SEEDS = withFirst(30, [...COVERING, ...COVERING_IN_FIREFOX]);
