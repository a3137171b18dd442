// Motifs for the commands that take shapes or segments. Each often has a pointwise kernel before and after it.

import { isFloat, isNumeric, isScalar, layoutOf, widened } from '../elements.js';
import { operatorsFor } from '../operators.js';
import { flagging, launchOf, link, perhapsAccumulating, writes } from './launch.js';

const perhaps = ({ random }, make) => (random.chance(0.6) ? make() : []);

const fieldOf = (scene, type, shape) => scene.with({ shape }, () => scene.field(type));

/** Gives an input of this shape, and the commands that make it. Often it is a temp, which need not be stored. */
function made(scene, type, shape) {
  return scene.with({ shape }, () => {
    const part = scene.random.chance(0.5) ? scene.create(type, shape, true) : scene.field(type);
    return { part, commands: link(scene, { y: part, style: 'straight' }) };
  });
}

/** `make` takes the output, and gives the command. */
function followed(scene, type, shape, make, to) {
  return scene.with({ shape }, () => [
    make(to ? scene.wrote(to) : scene.output(type)),
    ...perhaps(scene, () => link(scene)),
  ]);
}

function multiplying(scene) {
  const { random } = scene;
  const type = random.pick(['i32', 'i32', 'u32', 'u8', 'i16', 'f32']);
  const [m, k, n] = random.pick([
    [17, 9, 21],
    [35, 19, 6],
    [70, 27, 1],
    [1, 40, 33],
    [2, 300, 3],
    [5, 3, 4],
  ]);
  const options = { transposeA: random.chance(0.4), transposeB: random.chance(0.4) };
  const batch = random.chance(0.25) ? [2] : [];
  const a = made(scene, type, [...(options.transposeA ? [m, k] : [k, m]), ...batch]);
  const b = fieldOf(scene, type, [
    ...(options.transposeB ? [k, n] : [n, k]),
    ...(random.chance(0.5) ? batch : []),
  ]);
  const product = (to) => ({
    kind: 'matmul',
    options,
    args: { a: a.part, b, to: perhapsAccumulating(scene, to) },
  });
  return [...a.commands, ...followed(scene, widened(type), [n, m, ...batch], product)];
}

function transforming(scene) {
  const { random } = scene;
  const shape = random.pick([[4], [4, 300], [2, 4], [290, 4], [4, 4, 70], [2, 130, 4]]);
  const axes = [...shape.keys()].filter((axis) => shape[axis] <= 4);
  const options = { axes, inverse: axes.length === 1 && random.chance(0.4) };
  const from = made(scene, 'vec2f', shape);
  const transform = (to) => ({ kind: 'fft', options, args: { from: from.part, to } });
  return [...from.commands, ...followed(scene, 'vec2f', shape, transform, random.chance(0.3) && from.part)];
}

/** The identity of a float's `min` or `max` is infinite. */
function combining(scene) {
  const type = scene.typeThat(isNumeric);
  const operator = isFloat(type) ? 'add' : scene.random.pick(operatorsFor(layoutOf(widened(type)).scalar));
  return { type, operator, exclusive: scene.random.chance(0.5) };
}

function alongAxis(scene) {
  const shape = scene.random.pick([
    [41, 35],
    [3, 700],
    [600, 2],
    [131, 9],
    [12, 10, 14],
    [5, 70, 3],
  ]);
  const axis = scene.random.between(0, shape.length - 1);
  return { shape, reduced: shape.toSpliced(axis, 1), options: { axis }, commands: [] };
}

function bySegments(scene) {
  const { random } = scene;
  const shape = [random.pick([60, 1540, 8295])];
  const count = random.pick([1, 13, 600]);
  const offsets = scene.create('u32', [count + 1]);
  const drawing = launchOf(
    scene,
    { y: writes(offsets, 'own', { below: shape[0] + 9 }) },
    { range: [count + 1], style: 'straight' },
  );
  return {
    shape,
    reduced: [count],
    args: { offsets },
    commands: [drawing, { kind: 'sort', args: { keys: offsets } }],
  };
}

const reducing = (cut) => (scene) => {
  const { type, operator } = combining(scene);
  const { shape, reduced, options, args, commands } = cut(scene);
  const from = made(scene, type, shape);
  const reduction = (to) => ({
    kind: 'reduceParts',
    operator,
    options,
    args: { from: from.part, to: perhapsAccumulating(scene, to), ...args },
  });
  return [...commands, ...from.commands, ...followed(scene, widened(type), reduced, reduction)];
};

const scanning = (cut) => (scene) => {
  const { type, operator, exclusive } = combining(scene);
  const { shape, options, args, commands } = cut(scene);
  const from = made(scene, type, shape);
  const scan = (to) => ({
    kind: 'scanParts',
    operator,
    options: { ...options, exclusive },
    args: { from: from.part, to, ...args },
  });
  const inPlace = type === widened(type) && scene.random.chance(0.3) && from.part;
  return [...commands, ...from.commands, ...followed(scene, widened(type), shape, scan, inPlace)];
};

function sortingEitherWay(scene) {
  const type = scene.typeThat((type) => isScalar(type) && !isFloat(type));
  const options = { descending: scene.random.chance(0.7) };
  return scene.apart(() => ({
    kind: 'sort',
    options,
    args: { keys: scene.input(type), values: scene.output() },
  }));
}

function compactingTwo(scene) {
  const flags = scene.field(scene.random.pick(['u8', 'u32']));
  const setFlags = flagging(scene, flags);
  const compacting = scene.apart(() => {
    const [from, from1] = [scene.input(), scene.field()];
    const [to, to1] = [from, from1].map((part) => scene.wrote(scene.whole(scene.typeOf(part))));
    return { kind: 'compactTwo', args: { from, flags, to, count: scene.create('u32', [1]), from1, to1 } };
  });
  return [setFlags, ...compacting];
}

export const LIBRARY_MOTIFS = [
  [3, { multiplying, reducingAlongAxis: reducing(alongAxis) }],
  [
    1,
    {
      transforming,
      scanningAlongAxis: scanning(alongAxis),
      reducingSegments: reducing(bySegments),
      scanningSegments: scanning(bySegments),
      sortingEitherWay,
      compactingTwo,
    },
  ],
];
