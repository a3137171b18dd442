// After Rodinia's nw: the scores of aligning two sequences, one antidiagonal after another.
import { times } from '../../harness/data.js';
import { integers, tabulate } from '../arrays.js';

const LETTERS = 24;
const GAP = 3;

const ALIGN = `
  @kernel fn align_cell(@index k: i32, diagonal: i32, first_row: i32, gap: i32,
                        a: array<i32>, b: array<i32>, likeness: array<i32>, scores: array<i32>) {
    let row = first_row + k;
    let column = diagonal - row;
    let paired = scores[vec2i(column - 1, row - 1)] + likeness[vec2i(a[column - 1], b[row - 1])];
    let skipped = max(scores[vec2i(column - 1, row)], scores[vec2i(column, row - 1)]) - gap;
    scores[vec2i(column, row)] = max(paired, skipped);
  }`;

export const needlemanWunsch = {
  name: 'needleman-wunsch',
  tolerance: 0,
  sizes: { full: { n: 500 }, smoke: { n: 11 } },
  work: ({ n }) => `the alignment of two sequences of ${n}, a command for each antidiagonal`,

  inputs: ({ n }) => ({
    a: integers(n, 1, LETTERS, Int32Array),
    b: integers(n, 2, LETTERS, Int32Array),
    likeness: integers([LETTERS, LETTERS], 3, 12, Int32Array).map((score) => score - 6),
    scores: tabulate([n + 1, n + 1], (x, y) => (x === 0 || y === 0 ? -GAP * (x + y) : 0), Int32Array),
  }),

  async build({ kernel, buffer }, { n }, inputs) {
    const align = await kernel(ALIGN);
    const likeness = buffer(inputs.likeness, { shape: [LETTERS, LETTERS] });
    const scores = buffer(inputs.scores, { shape: [n + 1, n + 1] });
    const common = { gap: GAP, a: buffer(inputs.a), b: buffer(inputs.b), likeness, scores };
    const commands = times(2 * n - 1, (index) => {
      const diagonal = index + 2;
      const firstRow = Math.max(1, diagonal - n);
      const lastRow = Math.min(n, diagonal - 1);
      return align({ ...common, diagonal, first_row: firstRow }, { range: lastRow - firstRow + 1 });
    });
    return { commands, outputs: { scores } };
  },

  onCpu({ n }, { a, b, likeness, scores: edges }) {
    const scores = edges.slice();
    for (let row = 1; row <= n; row++) {
      for (let column = 1; column <= n; column++) {
        const i = row * (n + 1) + column;
        const paired = scores[i - n - 2] + likeness[b[row - 1] * LETTERS + a[column - 1]];
        scores[i] = Math.max(paired, scores[i - 1] - GAP, scores[i - n - 1] - GAP);
      }
    }
    return { scores };
  },
};
