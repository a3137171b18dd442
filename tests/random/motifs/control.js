// Motifs for subgraphs, control flow and host tasks.

import { INTEGER_ARRAYS } from '../elements.js';
import { fillOf, link, setBelow } from './launch.js';

// Passes multiply with each level.
const DEEPEST = 2;

const setFlag = (scene, flag) =>
  scene.random.chance(0.4)
    ? fillOf(scene, flag, { type: 'u32', value: scene.random.between(0, 2) })
    : setBelow(scene, flag, scene.random.between(2, 4));

/** A flag, and the commands that give it a small value first. */
function makeFlag(scene) {
  if (scene.random.chance(0.3)) return [scene.flagParam(), []];
  const flag = scene.scalar('u32');
  return [flag, scene.random.chance(0.85) ? [setFlag(scene, flag)] : []];
}

const anyBody = (scene) => [
  ...(scene.depth <= DEEPEST ? scene.motif() : link(scene)),
  ...(scene.random.chance(0.3) ? link(scene) : []),
];

/** The commands that `make` gives, and often one among them that changes the flag. */
function bodyUnder(scene, flag, make) {
  const { random } = scene;
  const isBuffer = Boolean(flag?.buffer);
  const body = scene.with({ depth: scene.depth + 1, isGated: scene.isGated || isBuffer }, () => make(scene));
  return isBuffer && random.chance(0.6)
    ? body.toSpliced(random.between(0, body.length), 0, setFlag(scene, flag))
    : body;
}

/** A child graph has temps of its own. */
function subgraphOf(scene, form, make) {
  const name = scene.newGraphName();
  const graphs = form === 'array' ? scene.graphs : [...scene.graphs, name];
  return { kind: 'subgraph', form, name, body: scene.with({ graphs }, make) };
}

export const repeating = (scene, make = anyBody) => [
  { kind: 'repeat', count: scene.random.pick([0, 1, 2, 2, 3, 4]), body: bodyUnder(scene, undefined, make) },
];

export function branching(scene, make = anyBody) {
  const { random } = scene;
  const [flag, before] = makeFlag(scene);
  const kind = random.pick(['when', 'when', 'choose']);
  const branch = () => subgraphOf(scene, random.pick(['array', 'graph']), () => bodyUnder(scene, flag, make));
  return [...before, { kind, args: { flag }, body: random.several(1, kind === 'when' ? 2 : 3, branch) }];
}

export function looping(scene, make = anyBody) {
  const { random } = scene;
  const [flag, before] = makeFlag(scene);
  const args = { flag, ...(random.chance(0.6) && { count: scene.scalar('u32') }) };
  return [...before, { kind: 'loop', args, max: random.between(0, 4), body: bodyUnder(scene, flag, make) }];
}

/** More passes than the compiler writes out. */
function longRepeat(scene) {
  if (scene.depth > 0) return link(scene);
  const motif = scene.random.pick(['chain', 'lookups', 'scalarSteps']);
  const body = scene.with({ shape: [3], type: 'i32', oddity: 0, latest: undefined }, () =>
    scene.motif(motif),
  );
  return [{ kind: 'repeat', count: Math.ceil(scene.random.between(1030, 2300) / body.length), body }];
}

function subgraph(scene) {
  const form = scene.random.pick(['array', 'graph', 'clone', 'executable']);
  const make = () => (scene.random.chance(0.1) ? [] : bodyUnder(scene, undefined, anyBody));
  // Each use of an array would make nodes of its own.
  return [{ ...subgraphOf(scene, form, make), isUsedTwice: scene.random.chance(0.2) && form !== 'array' }];
}

/** A body's own temp is zero at each pass, even if a node that never runs has named it before. */
function ownTemp(scene) {
  const { random } = scene;
  const body = subgraphOf(scene, 'graph', () => {
    const temp = scene.create(scene.anyType(), scene.shape, true);
    return [
      ...link(scene, { x: temp, y: temp }),
      ...link(scene, { x: temp, y: scene.create(scene.anyType(), scene.shape, false) }),
    ];
  });
  const skipped = random.several(0, 1, () => ({
    kind: 'repeat',
    count: 0,
    body: [fillOf(scene, body.body[0].args.y)],
  }));
  return [...skipped, { kind: 'repeat', count: random.between(2, 3), body: [body] }];
}

function hostTask(scene) {
  if (scene.isGated) return link(scene);
  const integerType = () => scene.typeThat((type) => type in INTEGER_ARRAYS);
  return [
    {
      kind: 'hostTask',
      isSlow: scene.random.chance(0.5),
      args: { x: scene.input(integerType()), y: scene.output(integerType()) },
    },
  ];
}

const emptyNode = () => [{ kind: 'empty' }];

export const CONTROL = [
  [4, { branching }],
  [3, { looping, subgraph }],
  [2, { repeating, hostTask }],
  [1, { ownTemp, longRepeat, emptyNode }],
];
