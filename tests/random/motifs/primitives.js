// Motifs for the primitives, and for the slices that end at a count.

import { isFloat, isNumeric, isScalar, layoutOf, widened } from '../elements.js';
import { operatorsFor } from '../operators.js';
import { PADDING } from '../scene.js';
import {
  copyOf,
  fillOf,
  flagging,
  launchOf,
  link,
  perhapsAccumulating,
  reads,
  setBelow,
  writes,
} from './launch.js';
import { builtInTotal, kernelTotal } from './reductions.js';

const isKey = (type) => ['u32', 'i32', 'f32'].includes(type);

function scanOf(scene, from) {
  const { random } = scene;
  const type = scene.typeOf(from);
  const operator = random.pick(operatorsFor(layoutOf(widened(type)).scalar));
  const to = random.chance(0.3) && type === widened(type) ? from : scene.output(widened(type));
  // The identity of a float's `min` or `max` is infinite.
  const exclusive = random.chance(0.5) && (!isFloat(type) || operator === 'add');
  return { kind: 'scan', operator, options: { exclusive }, args: { from, to } };
}

/** Floats go alone, as the sign of a zero would decide the order of the values. */
function sortOf(scene, keys) {
  const hasValues = !isFloat(scene.typeOf(keys)) && scene.random.chance(0.6);
  return { kind: 'sort', args: { keys, ...(hasValues && { values: scene.output() }) } };
}

function histogramOf(scene, from) {
  const { random } = scene;
  const type = scene.typeOf(from);
  const limit = (low, high) => ({ type: widened(type), value: random.between(low, high), isFixed: true });
  const bins = perhapsAccumulating(scene, scene.whole('u32', [random.pick([2, 13, 256, 9001])]));
  const max =
    ['i32', 'u32'].includes(type) && random.chance(0.7) ? limit(2 ** 30, 2 ** 31 - 1) : limit(5, 120);
  return { kind: 'histogram', args: { from, bins, min: limit(-9, 4), max } };
}

const bestOf = (scene, from) => ({
  kind: scene.random.pick(['argmin', 'argmax']),
  args: { from, index: scene.scalar('u32') },
});

/** Often makes the input first, so that the primitive may fuse with that. */
const onInput = (suits, make) => (scene) => {
  const type = scene.typeThat(suits);
  const before = scene.random.several(0, 1, () => link(scene, { y: scene.field(type) }));
  return [...before, ...scene.apart(() => make(scene, scene.input(type)))];
};

/** Commands on slices that end at `end`, often those of `favourite`. */
function countedUses(scene, end, favourite) {
  const { random, length } = scene;
  const counted = (type = scene.typeThat(() => true)) => {
    if (favourite && scene.typeOf(favourite) === type && random.chance(0.6))
      return { ...favourite, slice: [0, length], end };
    if (random.chance(0.7)) return { ...scene.wrote(scene.whole(type)), slice: [0, length], end };
    return { ...scene.whole(type, [length + PADDING]), slice: [PADDING, length + PADDING], end };
  };
  const either = (type) => (random.chance(0.5) ? counted(type) : scene.input(type));
  const over = (part) => ({ range: random.chance(0.6) ? part : [length] });
  const pointwise = (x, y) => launchOf(scene, { x, y: writes(y) }, over(y));
  const reducing = (x) => kernelTotal(scene, x, over(x));
  const type = scene.anyType();
  const uses = [
    () => pointwise(reads(either()), counted()),
    () => pointwise(reads(counted(), 'any'), counted()),
    () => reducing(counted()),
    () => fillOf(scene, counted()),
    () => copyOf(counted(type), either(type)),
    () => copyOf(scene.input(type), counted(type)),
    () => builtInTotal(scene, counted(scene.typeThat(isNumeric))),
    () => scanOf(scene, counted(scene.typeThat(isNumeric))),
    () => sortOf(scene, counted(scene.typeThat(isKey))),
    () => random.pick([histogramOf, bestOf])(scene, counted(scene.typeThat(isScalar))),
  ];
  return random.several(1, 3, () => scene.apart(random.pick(uses)));
}

function countedSlices(scene) {
  const end = scene.whole('u32', [1]);
  return [
    setBelow(scene, end, scene.random.pick([3, scene.length + 1, 2 * scene.length + 9])),
    ...countedUses(scene, end),
  ];
}

function compacting(scene) {
  const from = scene.input();
  const flags = scene.field(scene.random.pick(['u8', 'u32', 'i16']));
  const setFlags = flagging(scene, flags);
  const to = scene.wrote(scene.whole(scene.typeOf(from)));
  const count = scene.create('u32', [1]);
  return [setFlags, { kind: 'compact', args: { from, flags, to, count } }, ...countedUses(scene, count, to)];
}

/** A scan takes several groups from 7,681 words on, and a sort sums its groups' counts in bands from 65,537. */
function longPrimitive(scene) {
  const make = scene.random.pick([scanOf, sortOf]);
  const shape = [scene.depth === 0 && scene.random.chance(0.3) ? 66_001 : 9001];
  const type = scene.random.pick(['u32', 'i32']);
  return scene.with({ shape, type, oddity: 0, latest: undefined }, () =>
    scene.apart(() => make(scene, scene.whole(type))),
  );
}

const scanning = onInput(isNumeric, scanOf);
const sorting = onInput(isKey, sortOf);
const counting = onInput(isScalar, histogramOf);
const findingBest = onInput(isScalar, bestOf);

export const PRIMITIVES = [
  [3, { countedSlices }],
  [1, { scanning, compacting, sorting, counting, findingBest, longPrimitive }],
];
