// After PolyBench's nussinov: the most base pairs in each stretch of a strand of RNA, shortest stretches first.
import { times } from '../../harness/data.js';
import { integers } from '../arrays.js';

const FOLD = `
  fn pairs(first: i32, second: i32) -> i32 { return select(0, 1, first + second == 3); }

  @kernel fn fold(@index i: i32, span: i32, bases: array<i32>, table: array<i32>) {
    let j = i + span;
    var best = table[vec2i(j - 1, i + 1)];
    if (span > 1) {
      best += pairs(bases[i], bases[j]);
    }
    for (var k = i; k < j; k++) {
      best = max(best, table[vec2i(k, i)] + table[vec2i(j, k + 1)]);
    }
    table[vec2i(j, i)] = best;
  }`;

export const nussinov = {
  name: 'nussinov',
  tolerance: 0,
  sizes: { full: { n: 241 }, smoke: { n: 19 } },
  work: ({ n }) => `the folding of a strand of ${n} bases, a command for each diagonal`,
  inputs: ({ n }) => ({ bases: integers(n, 1, 4, Int32Array) }),

  async build({ kernel, buffer }, { n }, inputs) {
    const fold = await kernel(FOLD);
    const bases = buffer(inputs.bases);
    const table = buffer('i32', [n, n]);
    const commands = times(n - 1, (index) =>
      fold({ span: index + 1, bases, table }, { range: n - 1 - index }),
    );
    return { commands, outputs: { table } };
  },

  // Base i is either left alone or paired with some base k.
  onCpu({ n }, { bases }) {
    const table = new Int32Array(n * n);
    const most = (i, j) => (i < j ? table[i * n + j] : 0);
    for (let i = n - 2; i >= 0; i--) {
      for (let j = i + 1; j < n; j++) {
        let best = most(i + 1, j);
        for (let k = i + 2; k <= j; k++) {
          if (bases[i] + bases[k] === 3) best = Math.max(best, 1 + most(i + 1, k - 1) + most(k + 1, j));
        }
        table[i * n + j] = best;
      }
    }
    return { table };
  },
};
