// The seeds that `npm test` runs: for each browser, the first few, and others that reach the rest of its goals in
// coverage.js. A change to the generator gives every seed another graph. This prints new lists:
//   node scripts/browser-tests.js --set graphs=1600 tests/browser/random.test.js

const FIRST = Array.from({ length: 30 }, (_, place) => place + 1);

const COVERING = [
  257, 326, 494, 510, 523, 544, 589, 596, 617, 707, 715, 721, 758, 767, 786, 808, 826, 837, 849, 870, 873,
  874, 878, 884, 904, 915, 928, 956, 975, 1005, 1025,
];
const OF_THE_LIBRARY = [1132, 1244, 1272, 1928];
const COVERING_IN_FIREFOX = [205, 228, 292];

export const CHROMIUM_SEEDS = [...FIRST, ...COVERING, ...OF_THE_LIBRARY];

export const FIREFOX_SEEDS = [...FIRST, ...COVERING_IN_FIREFOX];

export const RECIPE_SEEDS = FIRST.slice(0, 6);

export const APP_SEEDS = [7, 8, 9, 10, 11, 12];
