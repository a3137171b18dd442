// Random problems for the primitives. Each gives its `command`, that command's `args` by name, and a `check`.
import { argmax, argmin, compact, histogram, scan, sort } from 'kernelgraph';
import { Random } from '../../random/random.js';
import { tabulate } from './data.js';
import { factsOf, LAYOUTS } from './layouts.js';
import * as cpu from './on-cpu.js';
import { gpu } from './runtime.js';

const around = (...lengths) => lengths.flatMap((length) => [length - 1, length, length + 1]);

/** On both sides of a vector, a subgroup, a group, and the tiles of sort (2,048) and of scan (3,840). */
export const EDGE_LENGTHS = [
  0,
  1,
  2,
  ...around(4, 32, 256, 512, 2048, 3840, 4096, 7680, 3 * 3840),
  2 ** 16 + 1,
];

/** Within one group's work, and across several. */
export const TWO_LENGTHS = [37, 9009];

const SPECIAL_FLOATS = [0, -0, Infinity, -Infinity, NaN];

/** Random bits, which as floats include NaNs of both signs and subnormals. */
export function noise(random, type, length) {
  const { ArrayType, width } = factsOf(type);
  const words = new Int32Array(Math.ceil((length * width * ArrayType.BYTES_PER_ELEMENT) / 4));
  return new ArrayType(words.map(() => random.bits()).buffer, 0, length * width);
}

/** Noise of which half repeats a few values, the type's extremes among them. */
function noiseWithTies(random, type, length) {
  const data = noise(random, type, length);
  const special = cpu.isFloat(data.constructor) ? SPECIAL_FLOATS : cpu.extremesOf(data.constructor);
  const common = [...special, ...data.subarray(0, 3)];
  for (let i = 0; i < length; i++) if (random.chance(0.5)) data[i] = random.pick(common);
  return data;
}

/** Data whose totals keep changing, and as floats are exact in any order. */
export function scanInput(random, operator, type, length) {
  const { ArrayType, width } = factsOf(type);
  const count = length * width;
  const convert = cpu.isBig(ArrayType) ? BigInt : Number;
  const rareBit = () => (random.between(0, length >> 4) === 0 ? 1 << random.between(0, 31) : 0);
  const drift = (i) => Math.round((100 * i) / count) + random.between(-20, 20);
  const [onFloats, onIntegers] = [
    { add: (i) => (i % 53 === 0 ? random.between(-8, 8) / 4 : 0), mul: () => random.pick([1, -1]) },
    { mul: () => random.bits() | 1, and: () => ~rareBit(), or: rareBit },
  ];
  const valueAt =
    { min: (i) => 20 - drift(i), max: (i) => drift(i) - 20 }[operator] ??
    (cpu.isFloat(ArrayType) ? onFloats : onIntegers)[operator];
  return valueAt ? tabulate(ArrayType, count, (i) => convert(valueAt(i))) : noise(random, type, length);
}

const single = (length) => LAYOUTS.slices(length)('u32');

const MAKERS = {
  scan({
    random,
    place,
    length,
    type = 'u32',
    target = type,
    operator = 'add',
    exclusive = false,
    inPlace,
    data,
  }) {
    data ??= scanInput(random, operator, type, length);
    const from = place(type, data);
    const to = inPlace ? from : place(target);
    const { ArrayType: Target, width } = factsOf(target);
    to.becomes(cpu.scanOnCpu(operator, data, { exclusive, Target, width }));
    return { arrays: { from, to }, command: scan(operator, from.part, to.part, { exclusive }) };
  },

  compact({ random, place, length, type = 'u32', flagType = 'u32', share = 0.5, inPlace, data }) {
    const values = noise(random, type, length);
    const flagAt = () => (random.chance(share) ? random.pick([1, 2, -1, 128]) : 0);
    data ??= tabulate(factsOf(flagType).ArrayType, length, flagAt);
    const [from, flags, count] = [place(type, values), place(flagType, data), single(1)];
    const to = inPlace ? from : place(type);
    const places = cpu.flaggedPlaces(data);
    to.becomes(cpu.gather(values, places, factsOf(type).width));
    count.becomes(Uint32Array.of(places.length));
    const command = compact(from.part, flags.part, to.part, count.part);
    return { arrays: { from, flags, to, count }, command, bitwise: true };
  },

  sort({ random, place, length, type = 'u32', valueType = 'u32', descending, bits, data }) {
    data ??= noiseWithTies(random, type, length);
    const places = cpu.sortedPlaces(data, descending);
    const arrays = { keys: place(type, data).becomes(cpu.gather(data, places)) };
    if (valueType) {
      const values = noise(random, valueType, length);
      arrays.values = place(valueType, values).becomes(cpu.gather(values, places, factsOf(valueType).width));
    }
    return {
      arrays,
      command: sort(arrays.keys.part, arrays.values?.part, { descending, bits }),
      bitwise: true,
    };
  },

  histogram({ random, place, length, type = 'f32', count = 37, min = 3, max = 100, data }) {
    const nearAnEdge = () =>
      min + ((max - min) * (random.between(-2, count + 2) + random.pick([0, 0, 1e-6, -1e-6, 0.4]))) / count;
    data ??= tabulate(factsOf(type).ArrayType, length, nearAnEdge);
    const [from, bins] = [
      place(type, data),
      single(count).becomes(cpu.histogramOnCpu(data, count, { min, max })),
    ];
    return { arrays: { from, bins }, command: histogram(from.part, bins.part, { min, max }) };
  },

  ...Object.fromEntries(
    Object.entries({ argmin, argmax }).map(([name, find]) => [
      name,
      ({ random, place, length, type = 'f32', data }) => {
        // Few enough values that the best occurs more than once.
        const spread = 1 + (length >> 3);
        data ??= tabulate(factsOf(type).ArrayType, length, () => random.between(-spread, spread));
        const [from, index] = [place(type, data), single(1)];
        index.becomes(Uint32Array.of(cpu.placeOfBest(name.slice(3), data)));
        return { arrays: { from, index }, command: find(from.part, index.part) };
      },
    ]),
  ),
};

export const PRIMITIVES = Object.keys(MAKERS);

/** A command with its `args` by name, and a `check` of all its `arrays`. */
export function problemOf(title, { arrays, command, bitwise }) {
  const named = Object.entries(arrays);
  return {
    command,
    args: Object.fromEntries(named.map(([name, { part }]) => [name, part])),
    check: () => Promise.all(named.map(([name, array]) => array.check(`'${name}' of ${title}`, { bitwise }))),
  };
}

/** `settings` has a `length` or the main input's `data`, and whatever else the primitive's maker takes. */
export function problem(primitive, settings) {
  const { data, length = data.length, layout = 'whole buffers', seed = length } = settings;
  const scene = { ...settings, length, random: new Random(seed), place: LAYOUTS[layout](length) };
  const title = `${primitive} ${JSON.stringify({ ...settings, length, data: undefined })}`;
  return problemOf(title, MAKERS[primitive](scene));
}

export const checkAll = (problems) => Promise.all(problems.map(({ check }) => check()));

/** Submits the problems one by one, and checks them all. */
export function expectAllSolved(problems) {
  for (const { command } of problems) gpu.submit(command);
  return checkAll(problems);
}

/** The same with a problem for each of the settings. */
export const expectSolved = (primitive, settingsList) =>
  expectAllSolved(settingsList.map((settings) => problem(primitive, settings)));

/** Every way to pick one value for each name. */
export const combinations = (choices) =>
  Object.entries(choices).reduce(
    (partial, [name, values]) =>
      partial.flatMap((some) => values.map((value) => ({ ...some, [name]: value }))),
    [{}],
  );

/** The scalars of up to 32 bits that the device has. */
export const smallScalars = () => [
  'u8',
  'i8',
  'u16',
  'i16',
  'u32',
  'i32',
  'f32',
  ...(gpu.info.f16 ? ['f16'] : []),
];
