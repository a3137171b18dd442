// Motifs that gather many items into few elements, and go on from there.

import { isFloat, isNumeric, isScalar, layoutOf, widened } from '../elements.js';
import { JOINS, operatorsFor } from '../operators.js';
import { MANY } from '../scene.js';
import { gathering, launchOf, link, perhapsAccumulating, reads, reduces, takes, writes } from './launch.js';
import { groupedLaunch } from './neighbours.js';

// With the operators, these reach each way to keep bins: an item's own, columns, shared atomics, a copy for each item,
// and atomics in memory.
const BIN_COUNTS = [2, 3, 4, 13, 40, 256];
const BINS_PAST_WORKGROUP_MEMORY = 20011;
const TOTAL_TYPES = ['i32', 'i32', 'u32', 'f32', 'f32', 'vec2i', 'vec3f'];

function reducer({ random }) {
  if (random.chance(0.25)) {
    const operator = random.pick(Object.keys(JOINS));
    return { operator, type: JOINS[operator].type };
  }
  const type = random.pick(TOTAL_TYPES);
  return { operator: random.pick(['add', ...operatorsFor(layoutOf(type).scalar)]), type };
}

/** A `min` or `max` of no floats would leave an infinity, which no kernel may meet. */
const target = (scene, part, { operator, type }) =>
  isFloat(type) && operator !== 'add' ? { ...part, accumulates: true } : perhapsAccumulating(scene, part);

const anyLaunch = (scene) => (scene.random.chance(0.12) ? groupedLaunch(scene) : { range: scene.anyRange() });

export function builtInTotal(scene, from = scene.input(scene.typeThat(isNumeric))) {
  const type = widened(scene.typeOf(from));
  const operator = scene.random.pick(operatorsFor(layoutOf(type).scalar));
  return {
    kind: 'reduce',
    operator,
    args: { from, to: target(scene, scene.scalar(type), { operator, type }) },
  };
}

const emptyTotal = (scene) => builtInTotal(scene, { ...scene.whole('i32'), slice: [0, 0] });

export function kernelTotal(scene, x = scene.input(), options = anyLaunch(scene)) {
  const totalUse = () => {
    const chosen = reducer(scene);
    return reduces(target(scene, scene.scalar(chosen.type), chosen), chosen.operator);
  };
  const uses = {
    x: reads(x),
    to: totalUse(),
    ...(scene.random.chance(0.25) && { also: totalUse() }),
    ...(scene.random.chance(0.25) && { y: writes(scene.output()) }),
  };
  return launchOf(scene, uses, options);
}

function total(scene) {
  const make = scene.random.chance(0.03) ? emptyTotal : scene.random.pick([builtInTotal, kernelTotal]);
  return scene.apart(() => make(scene));
}

/** One-item kernels that start from the value `a`, and then a wide kernel that uses their result. */
function scalarSteps(scene, a = scene.value()) {
  let latest = a;
  const steps = scene.random.several(0, 2, () => {
    const uses = { a: takes(latest), c: writes(scene.scalar(scene.random.pick(['i32', 'f32']))) };
    latest = uses.c.argument;
    return launchOf(scene, uses);
  });
  return [...steps, ...link(scene, { a: latest })];
}

function reduceThenUse(scene) {
  const producers = [...scene.random.several(0, 1, () => link(scene)), ...total(scene)];
  const others = scene.random.several(0, 1, () => total(scene));
  return [
    ...producers,
    ...others,
    ...scalarSteps(scene, { ...producers.at(-1).args.to, accumulates: undefined }),
  ];
}

function sampleThenUse(scene) {
  const [sample] = scene.apart(() =>
    launchOf(scene, { x: reads(scene.input(), 'any'), c: writes(scene.scalar()) }),
  );
  return [sample, ...scalarSteps(scene, sample.args.c)];
}

/** One item may store anywhere, and copy blocks. */
function loneItem(scene) {
  const type = scene.anyType();
  const options = { style: 'any', wanted: [scene.random.pick(['copyBetweenBuffers', 'copyFromBuffer'])] };
  const uses = () => ({ x: reads(scene.table(type), 'any'), y: writes(scene.output(type), 'any') });
  return [...scene.apart(() => launchOf(scene, uses(), options)), ...link(scene)];
}

/** With nothing to store, a thread loads for several steps at once. */
const lightTotal = (scene) =>
  scene.withItems(MANY, () => scene.apart(() => builtInTotal(scene, scene.whole(scene.typeThat(isNumeric)))));

function binsOfAnySize(scene) {
  const { random } = scene;
  const chosen = reducer(scene);
  const isVast = isScalar(chosen.type) && !JOINS[chosen.operator] && random.chance(0.25);
  const shape = [isVast ? BINS_PAST_WORKGROUP_MEMORY : random.pick(BIN_COUNTS)];
  const bins = scene.whole(chosen.type, shape);
  const uses = () => ({
    x: reads(scene.input()),
    bins: reduces(target(scene, bins, chosen), chosen.operator, true),
  });
  const binning = scene.apart(() => launchOf(scene, uses(), anyLaunch(scene)));
  const usesEachBin = !isVast && random.chance(0.4);
  return [
    ...binning,
    ...(usesEachBin ? scene.with({ shape }, () => link(scene, { x: bins })) : gathering(scene, bins, 'any')),
  ];
}

const binThenUse = (scene) =>
  scene.random.chance(0.4) ? scene.withItems(MANY, () => binsOfAnySize(scene)) : binsOfAnySize(scene);

export const REDUCTIONS = [
  [5, { reduceThenUse }],
  [4, { binThenUse }],
  [2, { scalarSteps }],
  [1, { total, lightTotal, sampleThenUse, loneItem }],
];
