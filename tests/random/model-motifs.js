// Motifs for the rest of the graph model: control flow, counted slices, host tasks and plain shaders.

import { INDIRECT } from './kernels/indirect.js';
import { POINTWISE } from './kernels/pointwise.js';
import { TOTALS } from './kernels/reductions.js';
import { SHADERS } from './kernels/shaders.js';
import { copyOf, fillOf, launchOf, link, nameFrom } from './motifs.js';
import { BUILT_IN_OPERATORS } from './operators.js';

// Passes multiply with each level.
const MAX_DEPTH = 3;

const setBelow = (scene, c, limit) => launchOf('wrapInto', { a: scene.value(), limit, c });

/** A flag, and the commands that give it a small value first. */
function makeFlag(scene) {
  const { random } = scene;
  if (random.chance(0.3)) return [scene.flagParam(), []];
  const flag = scene.scalar('u32');
  return [flag, random.chance(0.85) ? [setBelow(scene, flag, random.between(2, 4))] : []];
}

/** Any commands, and often one among them that changes the flag. */
function bodyUnder(scene, flag) {
  const { random, depth, isGated } = scene;
  const isBuffer = Boolean(flag?.buffer);
  Object.assign(scene, { depth: depth + 1, isGated: isGated || isBuffer });
  const body = random.several(1, 2, () => (scene.depth < MAX_DEPTH ? scene.anyMotif() : link(scene)));
  Object.assign(scene, { depth, isGated });
  if (!isBuffer || random.chance(0.4)) return body;
  const change = random.chance(0.5)
    ? launchOf('countDown', { c: flag })
    : random.pick([setBelow(scene, flag, 3), { ...fillOf(scene, flag), element: random.between(0, 1) }]);
  return body.toSpliced(random.between(0, body.length), 0, change);
}

const repeat = (scene) => [{ kind: 'repeat', count: scene.random.between(0, 5), body: bodyUnder(scene) }];

function branching(scene) {
  const { random } = scene;
  const [flag, before] = makeFlag(scene);
  const kind = random.pick(['when', 'when', 'choose']);
  const branch = () => ({
    kind: 'subgraph',
    form: random.pick(['array', 'graph']),
    body: bodyUnder(scene, flag),
  });
  return [...before, { kind, args: { flag }, body: random.several(1, kind === 'when' ? 2 : 3, branch) }];
}

function loop(scene) {
  const { random } = scene;
  const [flag, before] = makeFlag(scene);
  const args = { flag, ...(random.chance(0.6) && { count: scene.scalar('u32') }) };
  return [...before, { kind: 'loop', args, max: random.between(0, 4), body: bodyUnder(scene, flag) }];
}

function countedSlices(scene) {
  const { random, length } = scene;
  const end = scene.scalar('u32');
  const counted = (type = 'i32') => {
    if (random.chance(0.7)) return { ...scene.wrote(scene.whole(type), type), slice: [0, length], end };
    return { ...scene.whole(type, [length + 3]), slice: [3, length + 3], end };
  };
  const either = (type = 'i32') => (random.chance(0.5) ? counted(type) : scene.input(type));
  const over = (argument) => (random.chance(0.6) ? { rangeOf: argument } : scene.linearLaunch());
  const uses = [
    () => {
      const args = { a: scene.value(), x: either(), y: counted(scene.integerType()) };
      return launchOf(nameFrom(POINTWISE, scene), args, over('y'));
    },
    () => launchOf(nameFrom(INDIRECT, scene), { x: counted(), y: scene.output() }, over('x')),
    () => launchOf(nameFrom(TOTALS, scene), { x: counted(), total: scene.scalar() }, over('x')),
    () => fillOf(scene, counted(scene.integerType())),
    () => copyOf(counted(), either()),
    () => copyOf(scene.input(), counted()),
    () => ({
      kind: 'reduce',
      operator: random.pick(BUILT_IN_OPERATORS),
      args: { from: counted(), to: scene.scalar() },
    }),
  ];
  const limit = random.pick([3, length, 2 * length + 9]);
  return [setBelow(scene, end, limit), ...random.several(1, 4, () => scene.raceFree(random.pick(uses)))];
}

function hostTask(scene) {
  if (scene.isGated) return link(scene);
  return [{ kind: 'hostTask', args: { x: scene.anyInput(), y: scene.output(scene.integerType()) } }];
}

const plainShaders = (scene) =>
  scene.random.several(1, 3, () =>
    scene.raceFree(() => {
      const name = nameFrom(SHADERS, scene);
      const groups = Math.ceil(scene.length / SHADERS[name].groupSize);
      return launchOf(name, { a: scene.value(), x: scene.input(), y: scene.output() }, { groups });
    }),
  );

export const MODEL_WEIGHTS = new Map([
  [branching, 4],
  [loop, 3],
  [repeat, 2],
  [countedSlices, 3],
  [hostTask, 2],
  [plainShaders, 2],
]);
