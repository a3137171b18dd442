import { flaggedPlaces, histogramOnCpu, placeOfBest, sortedPlaces } from '../../browser/support/on-cpu.js';
import { ARRAYS } from '../elements.js';
import { monoid } from '../model/reduction.js';
import { mayOverlap } from '../parts.js';
import { calling } from './transfers.js';

const overlapping =
  (first, second) =>
  ({ args }, { buffers }) =>
    Boolean(args[second]) && mayOverlap(args[first], args[second], buffers);

const picked = (values, places) => places.map((place) => values[place]);

const placeOf = (operator) => ({
  run: ({ args }, memory) =>
    memory.open(args.index).assign([placeOfBest(operator, memory.open(args.from).toArray())]),
  build: calling('from', 'index'),
  clashes: overlapping('from', 'index'),
});

export const PRIMITIVES = {
  scan: {
    run({ operator, options, args }, memory) {
      const to = memory.open(args.to);
      const { apply, identity } = monoid(operator, to.type);
      const totals = [identity];
      for (const element of memory.open(args.from).toArray()) totals.push(apply(totals.at(-1), element));
      to.assign(options.exclusive ? totals.slice(0, -1) : totals.slice(1));
    },
    build: calling('operator', 'from', 'to', 'options'),
  },
  compact: {
    run({ args }, memory) {
      const from = memory.open(args.from).toArray();
      const places = flaggedPlaces(memory.open(args.flags).toArray().slice(0, from.length));
      memory.open(args.to).assign(picked(from, places));
      memory.open(args.count).assign([places.length]);
    },
    build: calling('from', 'flags', 'to', 'count'),
    clashes: overlapping('to', 'count'),
  },
  sort: {
    run({ options, args }, memory) {
      const sorted = Object.values(args).map((part) => memory.open(part));
      const places = sortedPlaces(memory.open(args.keys).toArray(), options?.descending);
      for (const elements of sorted) elements.assign(picked(elements.toArray(), places));
    },
    build: calling('keys', 'values', 'options'),
    clashes: overlapping('keys', 'values'),
  },
  histogram: {
    run({ args }, memory) {
      const [from, bins] = [args.from, args.bins].map((part) => memory.open(part));
      const limits = { min: memory.value(args.min), max: memory.value(args.max) };
      const counts = histogramOnCpu(ARRAYS[from.type].from(from.toArray()), bins.length, limits);
      bins.assign(bins.toArray().map((old, bin) => counts[bin] + (args.bins.accumulates ? old : 0)));
    },
    build(command, builder) {
      const { from, bins, ...limits } = builder.args(command);
      return builder.api.histogram(from, bins, limits);
    },
    clashes: overlapping('from', 'bins'),
  },
  argmin: placeOf('min'),
  argmax: placeOf('max'),
};
