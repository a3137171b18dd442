// Motifs whose values could stay in workgroup memory or in registers, though their items do not keep to own elements.

import { layoutOf } from '../elements.js';
import { PAST_ONE_GROUP } from '../scene.js';
import {
  copyOf,
  fillOf,
  gathering,
  launchOf,
  link,
  outputs,
  reads,
  revalued,
  takes,
  writes,
} from './launch.js';

// Rows that share a workgroup, that take several rounds, and that outgrow its memory.
const ROW_SHAPES = [
  [9, 140],
  [41, 35],
  [64, 20],
  [300, 5],
  [1100, 2],
  [12, 10, 14],
];
const PLANE_SHAPES = [[60], [1100], [9, 7], [41, 35]];
const STYLES = ['straight', 'straight', 'straight', 'bounded', 'bounded'];

const simply = ({ random }, range) => ({ range, style: random.pick(STYLES) });

const ALONG_ROWS = { axis: 0, reading: 'inRow', writing: 'acrossRow' };
const ALONG_COLUMNS = { axis: 1, reading: 'inColumn', writing: 'acrossColumn' };

function rowStep(scene, from, to, { axis, reading, writing }) {
  const { random, shape } = scene;
  if (random.chance(0.1)) return link(scene, { x: from, y: to });
  if (random.chance(0.05)) return [copyOf(from, to)];
  const x = reads(from, random.chance(0.12) ? 'nearlyInRow' : reading);
  const isReplaced = random.chance(0.6);
  const y = writes(to, random.chance(0.4) ? writing : 'own', { isReplaced });
  const isNarrower = y.reach === writing && random.chance(0.3);
  const range = isNarrower ? shape.with(axis, Math.ceil(shape[axis] / 2)) : shape;
  return [launchOf(scene, { x, y }, simply(scene, range))];
}

function stepsAlongRows(scene) {
  const { random } = scene;
  const type = scene.anyType();
  const direction = random.pick([ALONG_ROWS, ALONG_ROWS, ALONG_COLUMNS]);
  const isFresh = random.chance(0.3);
  const inTurn = random.several(2, 2, () => scene.create(type, scene.shape, random.chance(0.5)));
  const nextBuffer = (turn) => {
    if (random.chance(scene.oddity / 2))
      return scene.windowOf(
        scene.create(
          type,
          scene.shape.map((size) => size + 3),
        ),
      );
    return isFresh ? scene.create(type, scene.shape, true) : inTurn[turn % 2];
  };
  let from = scene.input(type);
  const steps = random.several(2, 5, (turn) => {
    const to = scene.wrote(nextBuffer(turn));
    const commands = [
      ...(random.chance(0.1) ? [fillOf(scene, to)] : []),
      ...rowStep(scene, from, to, direction),
    ];
    from = to;
    return commands;
  });
  return random.chance(0.2) ? [...steps, ...steps.map((step) => revalued(scene, step))] : steps;
}

const rowSteps = (scene) => scene.with({ shape: scene.random.pick(ROW_SHAPES) }, () => stepsAlongRows(scene));

/** As in a sorting network: one kernel in a line, with another stride for each step. */
function stepsInBlocks(scene) {
  const { random, shape } = scene;
  const type = scene.anyType();
  const ends = [scene.create(type), scene.create(type, shape, random.chance(0.5))];
  const stride = () => ({ type: 'u32', value: random.pick([1, 2, 4, 4, 8, 8, 12, 32, 7]) });
  const uses = { x: reads(ends[0], 'inBlock'), y: outputs(scene, ends[1], 0.6), a: takes(stride()) };
  const step = launchOf(scene, uses, simply(scene, shape));
  return random.several(2, 6, (turn) => ({
    ...step,
    args: { x: ends[turn % 2], y: scene.wrote(ends[1 - (turn % 2)]), a: stride() },
  }));
}

const blockSteps = (scene) =>
  scene.with({ shape: [scene.random.pick([1152, 1056, 2048])] }, () => stepsInBlocks(scene));

/** As in lattice Boltzmann: one kernel works on the item's planes, and the next fetches them from neighbours. */
function stepsThroughPlanes(scene) {
  const { random, shape } = scene;
  const planes = random.pick([2, 3, 4]);
  const type = scene.typeThat((each) => layoutOf(each).size <= 16);
  const create = (isTemp) => scene.create(type, [...shape, planes], isTemp);
  const state = create(false);
  const between = create(random.chance(0.7));
  const output = (part) => {
    const storedPlanes = random.chance(0.85) ? planes : planes - 1;
    return writes(part, 'planes', random.chance(0.85) ? { isReplaced: true, storedPlanes } : {});
  };
  const step = (from, reach, to) => {
    const uses = {
      x: reads(from, reach),
      y: output(to),
      ...(random.chance(0.2) && { z: writes(scene.output()) }),
    };
    return launchOf(scene, uses, simply(scene, shape));
  };
  const pair = [
    step(state, 'planes', between),
    step(between, random.chance(0.75) ? 'besideInPlane' : 'planes', state),
  ];
  return random.several(1, 3, () => pair.map((command) => revalued(scene, command)));
}

const planeSteps = (scene) =>
  scene.with({ shape: scene.random.pick(PLANE_SHAPES) }, () => stepsThroughPlanes(scene));

/** What is gathered from is replaced at once, from what was gathered. */
function gatherAndReplace(scene) {
  const { random, shape } = scene;
  const gathered = scene.create(scene.anyType(), shape, random.chance(0.5));
  const result = scene.create(scene.anyType());
  const pair = [
    launchOf(scene, { x: reads(result), y: outputs(scene, gathered, 0.9) }, simply(scene, shape)),
    launchOf(
      scene,
      { x: reads(gathered, 'any'), y: outputs(scene, scene.wrote(result), 0.7) },
      simply(scene, shape),
    ),
  ];
  return random.several(2, 4, () => pair.map((command) => revalued(scene, command)));
}

/** A temp is made and then looked up. Now and then its input changes first, or something else needs it too. */
function produceThenLookUp(scene) {
  const { random, shape } = scene;
  const input = scene.input();
  const produce = (from, reach) => {
    const made = scene.create(scene.anyType(), shape, random.chance(0.92));
    return launchOf(scene, { x: reads(from, reach), y: outputs(scene, made, 0.92) }, simply(scene, shape));
  };
  const producers = [produce(input, random.pick(['own', 'own', 'near', 'any']))];
  if (random.chance(0.3)) producers.push(produce(producers[0].args.y, 'own'));
  if (random.chance(0.3)) producers.push(produce(scene.field(), 'own'));
  const made = producers.at(-1).args.y;
  const spoiling = random.chance(0.15) ? link(scene, { x: input, y: input }) : [];

  const consume = (reach, y) => {
    const uses = { x: reads(made, reach), y: outputs(scene, scene.wrote(y)) };
    if (producers.length > 1 && random.chance(0.6)) uses.t = reads(producers.at(-2).args.y, 'any');
    return launchOf(scene, uses, simply(scene, scene.shape));
  };
  const intoNew = (reach) => consume(reach, scene.create(scene.anyType(), scene.shape, false));
  const consumers = [
    () => scene.with({ shape: random.pick([[33], [1300], [40, 31]]) }, () => intoNew('any')),
    () => intoNew(shape.length > 1 ? 'nearlyInRow' : 'any'),
    () => intoNew(random.pick(['any', 'near'])),
    () => consume('any', random.chance(0.5) ? input : scene.create(scene.anyType())),
  ];
  const consumer = random.pick(consumers)();
  return [...producers, ...spoiling, consumer, ...(random.chance(0.1) ? gathering(scene, made, 'any') : [])];
}

const cheapProducer = (scene) => scene.withItems(PAST_ONE_GROUP, () => produceThenLookUp(scene));

export const LOCALITY = [
  [4, { rowSteps, cheapProducer }],
  [3, { planeSteps, blockSteps }],
  [1, { gatherAndReplace }],
];
