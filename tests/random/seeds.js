// The seeds that `npm test` runs: for each browser, the first few, and others that reach the rest of its goals in
// coverage.js. A change to the generator gives every seed another graph. This prints new lists:
//   node scripts/browser-tests.js --set graphs=2000 tests/browser/random.test.js

const FIRST = Array.from({ length: 30 }, (_, place) => place + 1);

const COVERING = [
  40, 48, 211, 277, 284, 326, 329, 415, 562, 679, 767, 786, 849, 866, 870, 874, 885, 903, 918, 989, 999, 1025,
  1106, 1120, 1176, 1206, 1220, 1246, 1266, 1274, 1324, 1338, 1344, 1369, 1518, 1522, 1550, 1565, 1584, 1592,
  1917,
];
// It streams several planes with a real GPU's own rules too, which no run on a software adapter finds out.
const COVERING_ON_A_GPU = [3059];
const COVERING_IN_FIREFOX = [205, 228, 292];

export const CHROMIUM_SEEDS = [...FIRST, ...COVERING, ...COVERING_ON_A_GPU];

export const FIREFOX_SEEDS = [...FIRST, ...COVERING_IN_FIREFOX];

export const RECIPE_SEEDS = FIRST.slice(0, 6);

export const DEBUG_SEEDS = FIRST.slice(0, 2);

export const APP_SEEDS = [7, 8, 9, 10, 11, 12];
