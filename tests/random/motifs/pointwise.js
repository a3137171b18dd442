// Motifs that tempt fusion, forwarding and the dropping of stores.

import { familyOf } from '../elements.js';
import { MANY, NARROW_TYPES } from '../scene.js';
import { copyOf, fillOf, launchOf, link, reads, revalued, takes, writes } from './launch.js';

/** Each type with padding, and one that has data in its place. */
const PADDED_VIEWS = [
  ['vec3f', 'vec4f'],
  ['vec3f', 'Particle'],
  ['vec3i', 'vec4u'],
  ['Header', 'vec4u'],
  ['Record', 'vec2u'],
];

const chain = (scene) => scene.random.several(2, 4, () => link(scene));

const fillThenUse = (scene) => [
  fillOf(scene, scene.output()),
  ...scene.motif(scene.random.pick(['link', 'lookups', 'lookups', 'sweeps', 'total'])),
];

/** The second store may be partial or conditional, so the first is not always dead. */
function overwrite(scene) {
  const y = scene.output();
  return [
    fillOf(scene, y),
    ...scene.random.several(1, 2, () => link(scene, { x: scene.create(scene.anyType()), y })),
    ...link(scene, { x: y }),
  ];
}

/** The same index names another element, or another byte of the same word. */
function shiftedAlias(scene) {
  const y = scene.window(scene.anyType());
  return [...link(scene, { y }), ...link(scene, { x: scene.windowOf(y) })];
}

function narrowRoundTrip(scene) {
  const narrow = scene.field(scene.random.pick(NARROW_TYPES));
  return [...link(scene, { y: narrow }), ...link(scene, { x: narrow })];
}

/** With no wider element beside them, a thread takes up to sixteen. */
const narrowOnly = (scene) =>
  scene.withItems(MANY, () => {
    const type = scene.random.pick(NARROW_TYPES);
    const uses = {
      a: takes(scene.literal('i32')),
      x: reads(scene.whole(type)),
      y: writes(scene.wrote(scene.whole(type))),
    };
    return [
      launchOf(scene, uses, { range: [scene.length], style: scene.random.pick(['straight', 'bounded']) }),
    ];
  });

function inPlaceTwice(scene) {
  const part = scene.input();
  const [command] = link(scene, { x: part, y: part });
  return [command, command];
}

/** What one view leaves alone as padding, the other reads and writes. */
function paddingInUse(scene) {
  const { random } = scene;
  const [padded, full] = random.pick(PADDED_VIEWS);
  const whole = scene.whole(full);
  const view = scene.viewOf(whole, padded);
  const steps = [
    () => link(scene, { x: view, y: view }),
    () => link(scene, { y: view }),
    () => link(scene, { x: whole, y: whole }),
    () => fillOf(scene, view),
    () => copyOf(scene.field(padded), view),
  ];
  return [...random.several(1, 3, () => random.pick(steps)()), ...link(scene, { x: whole })];
}

function overlappingCopy(scene) {
  const from = scene.window(scene.anyType());
  return [copyOf(from, scene.wrote(scene.windowOf(from)))];
}

function plainCopy(scene) {
  const from = scene.input();
  return [copyOf(from, scene.output(scene.typeOf(from)))];
}

function memset(scene) {
  const buffer = scene.output();
  const value = familyOf(scene.typeOf(buffer)) === 'integer' ? scene.random.between(0, 255) : 0;
  return [{ kind: 'memset', args: { buffer, byte: { type: 'u8', value, isFixed: true } } }];
}

/** Commands that share nothing, on enough buffers to pass the device's limit on bindings. */
function independent(scene) {
  const { random } = scene;
  const type = scene.anyType();
  const models = random.several(1, 2, () =>
    launchOf(scene, { y: writes(scene.create(type, [1100], false)) }, { range: [1100] }),
  );
  const others = random.several(1, random.chance(0.3) ? 20 : 3, () => {
    const range = [random.pick([1, 33, 300, 1100])];
    const y = scene.create(type, range, false);
    const { args, launch, ...model } = revalued(scene, random.pick(models));
    return random.chance(0.2)
      ? fillOf(scene, y)
      : { ...model, args: { ...args, y }, launch: { ...launch, range } };
  });
  return [...models, ...others];
}

/** A long run would take the model too long on many items. */
const periodicRun = (scene) =>
  scene.with({ shape: scene.length > 1100 ? [scene.random.pick([33, 1030])] : scene.shape }, () => {
    const period = scene.motif(scene.random.pick(['link', 'link', 'chain', 'reduceThenUse', 'lookups']));
    return scene.random.several(12, 30, (turn) => revalued(scene, period[turn % period.length]));
  });

/** Past 64 calls with no period, a table chooses each. */
const irregularRun = (scene) =>
  scene.with({ shape: [scene.random.pick([7, 33, 60])] }, () => {
    const y = scene.output();
    const inPlace = () =>
      link(scene, { x: y, y, range: scene.shape, style: scene.random.pick(['straight', 'bounded']) });
    const choices = [...scene.random.several(2, 3, inPlace), ...link(scene)].slice(
      0,
      scene.random.between(2, 4),
    );
    return scene.random.several(60, 200, () => revalued(scene, scene.random.pick(choices)));
  });

export const POINTWISE = [
  [5, { chain }],
  [3, { fillThenUse }],
  [2, { overwrite, shiftedAlias, paddingInUse, independent, narrowOnly }],
  [
    1,
    {
      link,
      narrowRoundTrip,
      inPlaceTwice,
      overlappingCopy,
      plainCopy,
      memset,
      periodicRun,
      irregularRun,
    },
  ],
];
