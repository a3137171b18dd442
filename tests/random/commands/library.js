// The commands that take shapes or segments. These kinds stand beside those for whole buffers.

import { dft, flaggedPlaces, linesAlong, segmentsOf } from '../../browser/support/on-cpu.js';
import { WRAPS } from '../model/arithmetic.js';
import { demand, exact } from '../model/indefinite.js';
import { monoid } from '../model/reduction.js';
import { mayOverlap } from '../parts.js';
import { calling } from './transfers.js';

/** The places of each line or segment. */
function partsOf({ options, args }, memory) {
  const from = memory.open(args.from);
  if (!args.offsets) return linesAlong(from.shape, options.axis);
  const offsets = memory.open(args.offsets).toArray();
  demand(
    offsets.length > 0 && offsets.every((offset, k) => k === 0 || offsets[k - 1] <= offset),
    'offsets decrease',
  );
  return segmentsOf(offsets, from.length);
}

const onParts = (name) => (command, builder) => {
  const { from, to, offsets } = builder.args(command);
  return builder.api[name](command.operator, from, to, { ...command.options, offsets });
};

function matmul({ options: { transposeA, transposeB }, args }, memory) {
  const [a, b, to] = [args.a, args.b, args.to].map((part) => memory.open(part));
  const [left, right] = [a.toArray(), b.toArray()];
  const [n, m] = to.shape;
  const terms = a.shape[transposeA ? 1 : 0];
  const multiply = to.type === 'f32' ? (x, y) => exact(x * y) : Math.imul;
  const at = ({ shape: [width, height, depth] }, [x, y], z, isTransposed) =>
    (Math.min(z, depth - 1) * height + (isTransposed ? x : y)) * width + (isTransposed ? y : x);
  memory.spend(to.length * terms);
  const results = to.toArray().map((old, place) => {
    const [x, y, z] = [place % n, Math.floor(place / n) % m, Math.floor(place / n / m)];
    const { apply } = monoid('add', to.type);
    let sum = args.to.accumulates ? old : 0;
    for (let k = 0; k < terms; k++) {
      sum = apply(sum, multiply(left[at(a, [k, y], z, transposeA)], right[at(b, [x, k], z, transposeB)]));
    }
    return WRAPS[to.type]?.(sum) ?? sum;
  });
  to.assign(results);
}

export const LIBRARY = {
  matmul: { run: matmul, build: calling('a', 'b', 'to', 'options') },
  // Only lengths of 2 and 4 are drawn, whose roots are exact.
  fft: {
    run({ options, args }, memory) {
      const from = memory.open(args.from);
      const signal = from.toArray().flat();
      signal.forEach((number) => exact(number * 64));
      const numbers = dft(signal, from.shape, options).map(
        (number) => Math.round(number * 2 ** 16) / 2 ** 16,
      );
      memory
        .open(args.to)
        .assign(from.toArray().map((_, k) => [numbers[2 * k], numbers[2 * k + 1]].map(exact)));
    },
    build: calling('from', 'to', 'options'),
  },
  reduceParts: {
    run(command, memory) {
      const { operator, args } = command;
      const [from, to] = [memory.open(args.from).toArray(), memory.open(args.to)];
      const totals = partsOf(command, memory).map((places, part) => {
        const { apply, identity } = monoid(operator, to.type);
        const first = args.to.accumulates ? to.part(part).get() : identity;
        return places.reduce((total, place) => apply(total, from[place]), first);
      });
      to.assign(totals);
    },
    build: onParts('reduce'),
  },
  scanParts: {
    run(command, memory) {
      const { operator, options, args } = command;
      const [from, to] = [memory.open(args.from).toArray(), memory.open(args.to)];
      for (const places of partsOf(command, memory)) {
        const { apply, identity } = monoid(operator, to.type);
        let total = identity;
        for (const place of places) {
          const next = apply(total, from[place]);
          to.part(place).set(options.exclusive ? total : next);
          total = next;
        }
      }
    },
    build: onParts('scan'),
  },
  compactTwo: {
    run({ args }, memory) {
      const places = flaggedPlaces(memory.open(args.flags).toArray());
      const inputs = [args.from, args.from1].map((part) => memory.open(part).toArray());
      [args.to, args.to1].forEach((part, k) =>
        memory.open(part).assign(places.map((place) => inputs[k][place])),
      );
      memory.open(args.count).assign([places.length]);
    },
    build(command, builder) {
      const { from, from1, flags, to, to1, count } = builder.args(command);
      return builder.api.compact([from, from1], flags, [to, to1], count);
    },
    clashes: ({ args: { to, to1, count } }, { buffers }) =>
      mayOverlap(to, to1, buffers) || [to, to1].some((part) => mayOverlap(part, count, buffers)),
  },
};
