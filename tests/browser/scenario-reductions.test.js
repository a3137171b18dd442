import { accumulate } from 'kernelgraph';
import { tabulate } from './support/data.js';
import { expectElements } from './support/expect.js';
import { finalize, itInBothStyles } from './support/graphs.js';
import { PLUS } from './support/kernels.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const PAIR = `
  struct Pair { a: i16, b: i16 }
  fn addPairs(p: Pair, q: Pair) -> Pair { return Pair(p.a + q.a, p.b + q.b); }`;
const MOVE = '@kernel fn moveOne<T>(x: array<T>, y: array<T>) { y[0] = x[0]; }';

const INPUTS = { mul: (i) => (i % 11 === 0 ? 2 : 1), min: (i, n) => n - i, max: (i) => i };
const usualInput = (i) => ((i + 1) % 5) + 1;

// A pair is given as its two halves, which start and end alike.
const pairs = { type: 'Pair', prelude: PAIR, initial: 77, group: 8, items: 24, result: 151 };
const CASES = [
  { type: 'i32', op: 'add', initial: 99, group: 49, items: 245, result: 834 },
  { type: 'i32', op: 'or', initial: 0xff00ff00, group: 7, items: 7, result: 0xff00ff07 | 0 },
  { type: 'i32', op: 'or', initial: 0x7f007f00, group: 4, items: 32, result: 0x7f007f07 },
  { type: 'f32', op: 'min', initial: -100, group: 17, items: 17, result: -100 },
  { type: 'f32', op: 'min', initial: 100, group: 17, items: 17, result: 1 },
  { type: 'f32', op: 'max', initial: 100, group: 4, items: 32, result: 100 },
  { type: 'f32', op: 'max', initial: -100, group: 4, items: 32, result: 31 },
  { type: 'i32', op: 'mul', initial: 5, group: 7, items: 7, result: 10 },
  { ...pairs, op: 'addPairs, Pair(0, 0)' },
  { ...pairs, op: 'addPairs' },
  { type: 'i32', prelude: PLUS, op: 'plus', initial: 77, group: 8, items: 24, result: 151 },
];

/**
 * Each takes the target's first value as a typed array, and gives a buffer that holds it when the
 * reduction starts, any commands to put around the reduction, and a way to fetch the result.
 */
const MEMORIES = {
  async device(start, typed) {
    const moveOne = await kernel(MOVE);
    const [source, target, fetched] = [start, start.map(() => 0), start.map(() => 0)].map((data) =>
      buffer(data),
    );
    const move = (x, y) => moveOne({ x: typed(x), y: typed(y) });
    return {
      target,
      prologue: [move(source, target)],
      epilogue: [move(target, fetched)],
      result: () => fetched.read(),
    };
  },
  async shared(start) {
    const target = buffer(start.map(() => 0));
    (await target.map()).set(start);
    return { target, result: () => target.map() };
  },
  host: (start) => ({ target: buffer(start, { memory: 'host' }), result: () => start }),
};

describe('scenario: reductions in a grouped kernel', () => {
  for (const { type, prelude = '', op, initial, group, items, result } of CASES) {
    const source = `${prelude}
      @kernel fn gather(@index i: u32, x: array<${type}>, @reduce(${op}) total: ${type}) { combine(total, x[i]); }`;
    const ArrayType = { i32: Int32Array, f32: Float32Array, Pair: Int16Array }[type];
    const lanes = type === 'Pair' ? 2 : 1;
    const inputAt = (lane) => (INPUTS[op] ?? usualInput)(Math.floor(lane / lanes), items);

    for (const [memory, prepare] of Object.entries(MEMORIES)) {
      itInBothStyles(
        `${type} ${op} from ${initial}, in groups of ${group}, on ${memory} memory`,
        async (chain) => {
          const gather = await kernel(source);
          const typed = (storage) => (type === 'Pair' ? storage.view(gather.types.Pair) : storage);
          const x = typed(buffer(tabulate(ArrayType, items * lanes, inputAt)));
          const place = await prepare(new ArrayType(lanes).fill(initial), typed);
          const { target, prologue = [], epilogue = [] } = place;
          const reduction = gather(
            { x, total: accumulate(typed(target)) },
            { range: items, groupSize: group },
          );

          await gpu.submit(await finalize(chain([...prologue, reduction, ...epilogue]).graph)).done;

          expectElements(await place.result(), Array(lanes).fill(result));
        },
      );
    }
  }
});
