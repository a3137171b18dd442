// The seeds that `npm test` runs, chosen to reach every goal of coverage.js. A change to the generator gives each seed
// another graph. Then run `npm run fuzz`, and put here the seeds that it prints at its end.
export const SEEDS = [
  184, 122, 118, 213, 61, 109, 141, 146, 85, 205, 12, 57, 11, 32, 86, 160, 181, 3, 5, 37, 207, 7, 28, 39, 49,
  166, 143, 362,
];
