// A motif makes a few commands that tempt one pass, or one kind of fault, and links them to what
// came before through the scene.

import { elementFromBits } from './elements.js';
import { INDIRECT } from './kernels/indirect.js';
import { ONE_ITEM } from './kernels/one-item.js';
import { POINTWISE } from './kernels/pointwise.js';
import { BINS, TOTALS } from './kernels/reductions.js';
import { STENCILS } from './kernels/stencils.js';
import { BUILT_IN_OPERATORS } from './operators.js';
import { typeOf } from './parts.js';

export const nameFrom = (pool, { random }) => random.pick(Object.keys(pool));

export const launchOf = (name, args, options, accumulates) => ({
  kind: 'kernel',
  name,
  args,
  launch: options,
  ...(accumulates && { accumulates }),
});

export const copyOf = (from, to) => ({ kind: 'copy', args: { from, to } });

export function fillOf(scene, to) {
  const element = elementFromBits(typeOf(to, scene.buffers), scene.literal());
  return { kind: 'fill', args: { to }, element };
}

/** One pointwise kernel, with the given arguments and random ones for the rest. */
function pointwise(scene, given = {}) {
  const args = {
    a: given.a ?? scene.value(),
    x: given.x ?? scene.anyInput(),
    y: given.y ?? scene.output(scene.integerType()),
  };
  return launchOf(nameFrom(POINTWISE, scene), args, scene.linearLaunch());
}

export const link = (scene, given) => scene.raceFree(() => pointwise(scene, given));

const chain = (scene) => scene.random.several(2, 5, () => link(scene));

const fillThenUse = (scene) => [
  fillOf(scene, scene.output(scene.integerType())),
  ...scene.random.pick([link, indirect, sweeps, total])(scene),
];

/** The second store may be partial or conditional, so the first is not always dead. */
function overwrite(scene) {
  const y = scene.output(scene.integerType());
  return [fillOf(scene, y), ...link(scene, { y }), ...link(scene, { y }), ...link(scene, { x: y })];
}

/** The same index names another element, or another byte of the same word. */
function shiftedAlias(scene) {
  const y = scene.window(scene.integerType());
  return [...link(scene, { y }), ...link(scene, { x: scene.windowOf(y) })];
}

function narrowRoundTrip(scene) {
  const narrow = scene.field(scene.random.pick(['u8', 'i8', 'u16', 'i16']));
  return [...link(scene, { y: narrow }), ...link(scene, { x: narrow })];
}

function inPlaceTwice(scene) {
  const part = scene.wrote(scene.input());
  const command = pointwise(scene, { x: part, y: part });
  return [command, { ...command }];
}

function overlappingCopy(scene) {
  const type = scene.random.chance(0.15) ? 'Record' : scene.integerType();
  const from = scene.window(type);
  return [copyOf(from, scene.wrote(scene.windowOf(from), type))];
}

function plainCopy(scene) {
  const from = scene.anyInput();
  return [copyOf(from, scene.output(typeOf(from, scene.buffers)))];
}

function records(scene) {
  const part = scene.field('Record');
  const steps = [
    () => launchOf('pack', { x: scene.input(), records: part }, scene.linearLaunch()),
    () => launchOf('changeField', { a: scene.value(), records: part }, scene.linearLaunch()),
    () => fillOf(scene, part),
  ];
  return [
    ...scene.random.several(1, 3, () => scene.random.pick(steps)()),
    launchOf('unpack', { records: part, y: scene.output() }, scene.linearLaunch()),
  ];
}

const indirect = (scene) =>
  scene.random.several(1, 3, () => {
    const x = scene.anyInput();
    return scene.raceFree(() =>
      launchOf(nameFrom(INDIRECT, scene), { x, y: scene.output() }, scene.linearLaunch()),
    );
  });

function grouped(scene) {
  const sizes = [1, 3, 7, 15, 32, 60, 64].filter((size) => scene.length % size === 0);
  const groupSize = scene.random.pick(sizes);
  const options = { range: [scene.length], groupSize, local: { tile: groupSize } };
  return scene.raceFree(() => launchOf('reverseGroups', { x: scene.input(), y: scene.output() }, options));
}

function stencilName(scene) {
  const fits = (name) => STENCILS[name].dimensions === scene.shape.length;
  return scene.random.pick(Object.keys(STENCILS).filter(fits));
}

function sweeps(scene) {
  const { random, shape } = scene;
  const names = random.several(1, random.chance(0.2) ? 2 : 1, () => stencilName(scene));
  return scene.raceFree(() => {
    const ends = [scene.input(), scene.field()];
    const f = scene.field();
    return random.several(2, random.chance(0.15) ? 19 : 6, (turn) => {
      const args = { a: ends[turn % 2], f, b: scene.wrote(ends[1 - (turn % 2)]) };
      return launchOf(names[turn % names.length], args, { range: shape });
    });
  });
}

function stepAndCopyBack(scene) {
  const { random } = scene;
  const state = scene.wrote(scene.input());
  const next = scene.create('i32', scene.shape, true);
  const step = random.pick([
    () => launchOf(stencilName(scene), { a: state, f: scene.field(), b: next }, { range: scene.shape }),
    () => launchOf('readNext', { x: state, y: next }, scene.linearLaunch()),
    () => pointwise(scene, { x: state, y: next }),
  ]);
  const pair = [...scene.raceFree(step), copyOf(next, state)];
  return [
    ...random.several(1, 5, () => structuredClone(pair)),
    ...(random.chance(0.2) ? link(scene, { x: next }) : []),
  ];
}

function builtInReduction(scene, accumulates) {
  const from = scene.anyInput();
  const type = typeOf(from, scene.buffers);
  const isEmpty = type === 'i32' && scene.random.chance(0.05);
  const args = {
    from: isEmpty ? { ...scene.whole(type), slice: [0, 0] } : from,
    to: scene.scalar(type.startsWith('u') ? 'u32' : 'i32'),
  };
  return { kind: 'reduce', operator: scene.random.pick(BUILT_IN_OPERATORS), args, accumulates };
}

function total(scene) {
  const accumulates = scene.random.chance(0.3);
  const inKernel = (name, args) => launchOf(name, args, scene.linearLaunch(), accumulates);
  const makers = [
    () => builtInReduction(scene, accumulates),
    () => builtInReduction(scene, accumulates),
    () => inKernel(nameFrom(TOTALS, scene), { x: scene.input(), total: scene.scalar() }),
    () =>
      inKernel('storeAndBound', {
        a: scene.value(),
        y: scene.wrote(scene.input()),
        low: scene.scalar(),
        parity: scene.scalar(),
      }),
  ];
  return scene.raceFree(scene.random.pick(makers));
}

/** One-item kernels that start from the value `a`, and then a wide kernel that uses their result. */
function scalarSteps(scene, a = scene.value()) {
  let latest = a;
  const steps = scene.random.several(0, 2, () => {
    const args = { a: latest, c: scene.scalar() };
    latest = args.c;
    return launchOf(nameFrom(ONE_ITEM, scene), args);
  });
  return [...steps, ...link(scene, { a: latest })];
}

function reduceThenUse(scene) {
  const producers = [...scene.random.several(0, 1, () => link(scene)), ...total(scene)];
  const { to, total: sum, low } = producers.at(-1).args;
  const result = to ?? sum ?? low;
  const others = scene.random.several(0, 1, () => total(scene));
  const isSigned = typeOf(result, scene.buffers) === 'i32';
  return [...producers, ...others, ...scalarSteps(scene, isSigned ? result : undefined)];
}

function sampleThenUse(scene) {
  const [sample] = scene.raceFree(() => launchOf('sampleEnds', { x: scene.input(), c: scene.scalar() }));
  return [sample, ...scalarSteps(scene, sample.args.c)];
}

function binThenGather(scene) {
  const { random } = scene;
  const bins = scene.whole('i32', [random.pick([2, 13, 256, 20011])]);
  const args = { x: scene.input(), bins };
  return [
    launchOf(nameFrom(BINS, scene), args, scene.linearLaunch(), random.chance(0.3)),
    launchOf('gather', { x: bins, y: scene.output() }, scene.linearLaunch()),
  ];
}

/** Commands that share nothing, on enough buffers to pass the device's limit on bindings. */
const independent = (scene) =>
  scene.random.several(2, scene.random.chance(0.2) ? 24 : 5, () => {
    const range = [scene.random.pick([1, 33, 300, 1500])];
    const part = scene.create('i32', range, false);
    if (scene.random.chance(0.2)) return fillOf(scene, part);
    return launchOf(nameFrom(POINTWISE, scene), { a: scene.literal(), x: part, y: part }, { range });
  });

/** A copy of the command, with new literals. */
function revalued(scene, command) {
  const again = structuredClone(command);
  if (typeof again.args?.a === 'number') again.args.a = scene.literal();
  return again;
}

function periodicRun(scene) {
  const period = scene.random.pick([link, link, chain, reduceThenUse, indirect])(scene);
  const length = scene.random.between(12, 48);
  return Array.from({ length }, (_, index) => revalued(scene, period[index % period.length]));
}

function irregularRun(scene) {
  const choices = chain(scene);
  return scene.random.several(12, 40, () => revalued(scene, scene.random.pick(choices)));
}

function subgraph(scene) {
  const { random } = scene;
  const body = random.several(0, 2, () => scene.anyMotif());
  const node = { kind: 'subgraph', form: random.pick(['array', 'graph', 'clone', 'executable']), body };
  return random.chance(0.2) ? [node, structuredClone(node)] : [node];
}

const emptyNode = () => [{ kind: 'empty' }];

export const WEIGHTS = new Map([
  [chain, 5],
  [sweeps, 5],
  [reduceThenUse, 5],
  [stepAndCopyBack, 3],
  [fillThenUse, 3],
  [subgraph, 3],
  [overwrite, 2],
  [shiftedAlias, 2],
  [indirect, 2],
  [scalarSteps, 2],
  [independent, 2],
  [narrowRoundTrip, 1],
  [inPlaceTwice, 1],
  [overlappingCopy, 1],
  [plainCopy, 1],
  [records, 1],
  [grouped, 1],
  [sampleThenUse, 1],
  [binThenGather, 1],
  [periodicRun, 1],
  [irregularRun, 1],
  [emptyNode, 1],
]);

/** Brings the last result out of any temp, so that a fault in it shows. */
export function keepResult(scene) {
  const from = scene.written[scene.writtenType];
  if (!from || !scene.buffers[from.buffer].temp) return [];
  return [copyOf(from, scene.create(scene.writtenType, scene.shape, false))];
}
