import { argmax, compact, copy, fft, fill, histogram, matmul, reduce, scan, sort } from 'kernelgraph';
import { expectContents } from './support/expect.js';
import { itEagerlyAndInGraphs } from './support/graphs.js';
import { buffer, word } from './support/runtime.js';

const LENGTH = 9000;
const COUNT = 7001;

const scrambled = (length = LENGTH) => Uint32Array.from({ length }, (_, i) => Math.imul(i + 1, 0x9e3779b1));
const source = () => buffer(scrambled());
const halves = () => buffer(Uint32Array.from(scrambled(), (value) => value % 2));
const starts = () => buffer(Uint32Array.of(0, 5, 3000, 3000, LENGTH));
const wide = (out) => out.slice(0, 2 * LENGTH).view('u64');
const signal = () => buffer(Float32Array.from(scrambled(2 * LENGTH)), { type: 'vec2f' });

// Each writes `out`, and uses a slice that ends at `n`.
const COMMANDS = {
  fill: (out, n) => fill(out.slice(0, n), 3),
  'fill of bytes': (out, n) => fill(out.view('u8').slice(1, n), 3),
  'overlapping copy': (out, n) => copy(out.slice(1, n), out),
  'overlapping copy of bytes': (out, n) => copy(out.view('u8').slice(1, n), out.view('u8')),
  reduce: (out, n) => reduce('add', source().slice(0, n), out.slice(0, 1)),
  'reduce along an axis': (out, n) => reduce('add', source().slice(0, n), out.slice(0, 1), { axis: 0 }),
  'reduce by segments': (out, n) =>
    reduce('add', source().slice(0, n), out.slice(0, 4), { offsets: starts() }),
  scan: (out, n) => scan('add', out.slice(0, n), out),
  'scan along an axis': (out, n) => scan('add', source().slice(0, n), out, { axis: 0 }),
  'scan by segments': (out, n) => scan('add', source().slice(0, n), out, { offsets: starts() }),
  compact: (out, n) => compact(source().slice(0, n), halves(), out, word(0)),
  'sort of keys': (out, n) => sort(out.slice(0, n)),
  'sort of narrow keys': (out, n) => sort(out.view('u16').slice(0, n), source()),
  'sort of values': (out, n) => sort(source(), out.slice(0, n)),
  'sort of wide keys': (out, n) => sort(wide(out).slice(0, n), out.slice(2 * LENGTH)),
  histogram: (out, n) => histogram(source().slice(0, n), out.slice(0, 64), { min: 0, max: 2 ** 32 }),
  argmax: (out, n) => argmax(source().slice(0, n), out.slice(0, 1)),
  matmul: (out, n) => matmul(source().slice(0, n), source(), out.slice(0, 1)),
  fft: (out, n) => fft(signal().slice(0, n), out.view('vec2f')),
};
const WORDS_PER_ITEM = { fft: 2, 'sort of wide keys': 3 };

describe('a count that lies within the output is read when the command starts', () => {
  for (const [name, command] of Object.entries(COMMANDS)) {
    itEagerlyAndInGraphs(name, async (perform) => {
      const data = scrambled((WORDS_PER_ITEM[name] ?? 1) * LENGTH).with(0, COUNT);
      const [apart, within] = [buffer(data), buffer(data)];
      await perform([command(apart, word(COUNT)), command(within, within.slice(0, 1))]);
      await expectContents([within, [...(await apart.read())]]);
    });
  }
});
