// Motifs whose items reach elements other than their own.

import { isNarrow, layoutOf } from '../elements.js';
import { ROW } from '../kernels/indices.js';
import { PAST_ONE_GROUP } from '../scene.js';
import { copyOf, gathering, launchOf, link, outputs, reads, revalued, takes, writes } from './launch.js';

const STENCIL_STYLES = ['straight', 'straight', 'bounded', 'bounded', 'bounded', 'any'];
// A tile rewrites each of these, and runs it on cells that are no items.
const STENCIL_STATEMENTS = [
  'borderReturn',
  'ifElse',
  'offsetLoop',
  'coordinateLoop',
  'copyBetweenArrays',
  'zeroedVariable',
  'guardedConstantIndex',
  'loadingHelper',
];
const WALKING_LOOPS = ['namedBoundLoop', 'lengthLoop', 'pointerBoundLoop', 'shrinkingBoundLoop'];
const FEW_ITEMS = [[1], [7], [33], [9, 7], [18, 16]];
const GROUP_SIZES = [1, 3, 5, 7, 11, 15, 32, 60, 64];

const PLANES = [
  [12, 10, 14],
  [17, 9, 8],
  [35, 6, 7],
  [5, 34, 9],
  [19, 18, 17],
];

function stencilLaunch(scene, uses) {
  const { random } = scene;
  const wanted = random.several(0, 1, () => random.pick(STENCIL_STATEMENTS));
  const style = random.pick(STENCIL_STYLES);
  return launchOf(scene, uses, { range: scene.shape, style, wanted, takesSize: random.chance(0.2) });
}

function stencil(scene, from, output) {
  const { random } = scene;
  return stencilLaunch(scene, {
    x: reads(from, 'near'),
    ...(random.chance(0.4) && { z: reads(scene.field()) }),
    ...(random.chance(0.15) && { t: reads(scene.table(), 'any') }),
    y: output,
  });
}

function sweepsInTurn(scene) {
  const { random } = scene;
  const count = random.between(2, random.chance(0.15) && scene.length < 2500 ? 19 : 5);
  const type = scene.typeThat((each) => layoutOf(each).size <= 32);
  return scene.apart(() => {
    const ends = [scene.input(type), scene.field(type)];
    const models = random.several(1, random.chance(0.2) ? 2 : 1, () =>
      stencil(scene, ends[0], outputs(scene, ends[1], 0.5)),
    );
    return Array.from({ length: count }, (_, turn) => {
      const { args, ...model } = revalued(scene, models[turn % models.length]);
      return { ...model, args: { ...args, x: ends[turn % 2], y: scene.wrote(ends[1 - (turn % 2)]) } };
    });
  });
}

const sweeps = (scene) => scene.withItems(PAST_ONE_GROUP, () => sweepsInTurn(scene));

const sweepsOfPlanes = (scene) => scene.with({ shape: scene.random.pick(PLANES) }, () => sweepsInTurn(scene));

/** The colours of one buffer take turns, as red and black do. */
function coloursInTurn(scene) {
  const { random } = scene;
  const turnOf = (value) => ({ type: 'u32', value });
  const [model] = scene.apart(() =>
    stencilLaunch(scene, {
      turn: takes(turnOf(0)),
      u: writes(scene.wrote(scene.input(scene.typeThat((type) => layoutOf(type).size <= 32))), 'otherColour'),
      ...(random.chance(0.5) && { z: reads(scene.field()) }),
    }),
  );
  const turns = Array.from({ length: random.between(2, 5) }, (_, turn) => ({
    ...model,
    args: { ...model.args, turn: turnOf(turn) },
  }));
  const residual = () => stencil(scene, model.args.u, outputs(scene, scene.output()));
  return [...turns, ...(random.chance(0.4) ? scene.apart(residual) : [])];
}

const sweepsInPlace = (scene) => scene.withItems(PAST_ONE_GROUP, () => coloursInTurn(scene));

/** Commands that may write all of a temp between them. The last leaves it dirty, so a lost fill shows in the next run. */
function scatteredIntoTemp(scene) {
  const { random } = scene;
  const reach = random.pick(['mirror', 'transposed', 'wholeRow', 'own']);
  const length = scene.length * (reach === 'wholeRow' ? ROW : 1);
  const parts = random.between(1, 3);
  const spare = random.chance(0.2) ? 1 : 0;
  const temp = scene.create(scene.anyType(), [parts * length + spare], true);
  const writer = (part) => {
    const slice = { ...temp, slice: [part * length, (part + 1) * length] };
    const uses = { x: reads(scene.input()), y: writes(slice, reach, { isReplaced: true }) };
    const style = random.pick(['straight', 'straight', 'bounded']);
    const range = reach === 'own' ? [scene.length] : scene.anyRange();
    return launchOf(scene, uses, { range, style, takesSize: random.chance(0.3) });
  };
  const writers = random.shuffled(Array.from({ length: parts }, (_, part) => part)).map(writer);
  const kept = () => copyOf(temp, scene.create(scene.typeOf(temp), [parts * length + spare], false));
  const dirtying = launchOf(
    scene,
    { y: writes(temp) },
    { range: [parts * length + spare], style: 'straight' },
  );
  return [...writers, kept(), dirtying, kept()];
}

function stepAndCopyBack(scene) {
  const { random } = scene;
  const state = random.chance(0.5) ? scene.input() : scene.whole(scene.anyType());
  const next = scene.create(scene.typeOf(state), scene.shape, true);
  const y = outputs(scene, next, 0.85);
  const steps = [
    () => stencil(scene, state, y),
    () => launchOf(scene, { x: reads(state, random.pick(['any', 'own'])), y }, { range: [scene.length] }),
  ];
  const pair = [...scene.apart(random.pick(steps)), copyOf(next, scene.wrote(state))];
  return [...random.several(2, 5, () => pair), ...(random.chance(0.2) ? link(scene, { x: next }) : [])];
}

const lookups = (scene) => scene.random.several(1, 2, () => gathering(scene, scene.input(), 'any'));

/** Loops that walk a buffer, which may take several passes at a time. */
function walks(scene) {
  const walked = scene.random.chance(0.5) ? scene.input() : scene.table();
  return gathering(scene, walked, 'any', { style: 'looping', wanted: [scene.random.pick(WALKING_LOOPS)] });
}

/** Few items with long loops, as in a product of a matrix and a vector. */
function longWalks(scene) {
  const { random } = scene;
  const walked = () => reads(scene.whole(scene.anyType(), [random.pick([100, 256, 1100])]), 'any');
  return scene.with({ shape: random.pick(FEW_ITEMS) }, () =>
    scene.apart(() => {
      const uses = {
        x: walked(),
        ...(random.chance(0.5) && { t: walked() }),
        y: outputs(scene, scene.output()),
      };
      return launchOf(scene, uses, {
        range: scene.anyRange(),
        style: random.pick(['straight', 'any']),
        wanted: ['longLoop'],
      });
    }),
  );
}

/** An item loads what it has stored in its own row, and another kernel reads the rows. */
function ownRows(scene) {
  const rows = scene.whole(scene.anyType(), [ROW * scene.length]);
  return [
    launchOf(
      scene,
      { x: reads(scene.input()), y: writes(rows, 'row') },
      { range: [scene.length], style: 'looping' },
    ),
    ...gathering(scene, rows, scene.random.pick(['row', 'any'])),
  ];
}

const mirrored = (scene) =>
  scene.apart(() =>
    launchOf(
      scene,
      { x: reads(scene.input()), y: writes(scene.output(), 'mirror') },
      { range: scene.anyRange() },
    ),
  );

function atomics(scene) {
  const { random } = scene;
  const type = random.pick(['i32', 'u32']);
  const reach = random.pick(['any', 'own']);
  const traits = { isAtomic: true, operator: random.pick(['add', 'add', 'min', 'max', 'and', 'or', 'xor']) };
  const [counting] = scene.apart(() => {
    const counts = reach === 'own' ? scene.field(type) : scene.table(type);
    const uses = {
      x: reads(scene.input()),
      counts: writes(counts, reach, traits),
      y: writes(scene.output()),
    };
    return launchOf(scene, uses, { range: scene.anyRange(), wanted: ['atomicResult'] });
  });
  return [counting, ...gathering(scene, counting.args.counts, reach)];
}

export function groupedLaunch({ random, shape, length }) {
  const range = random.chance(0.4) ? shape : [length];
  const divisors = (extent) =>
    GROUP_SIZES.filter((size) => extent % size === 0 && size ** range.length <= 256);
  return {
    range,
    groupSize: range.map((extent) => random.pick(divisors(extent).slice(-2))),
    cooperates: random.chance(0.8),
  };
}

const grouped = (scene) => gathering(scene, scene.input(), 'own', groupedLaunch(scene));

function plainShader(scene) {
  const { random } = scene;
  const options = {
    range: [scene.length],
    groupSize: [random.pick([32, 48, 64])],
    cooperates: random.chance(0.3),
    isShader: true,
  };
  const wideType = () => scene.typeThat((type) => !isNarrow(type));
  return scene.apart(() => {
    const x = reads(scene.input(wideType()), random.pick(['own', 'own', 'any']));
    return launchOf(scene, { x, y: writes(scene.output(wideType())) }, options);
  });
}

/** A plain shader of one item, whose storage variable is a struct. */
function shaderOnStruct(scene) {
  const type = scene.random.pick(['Row', 'Header', 'Nest']);
  const words = scene.whole('i32', [layoutOf(type).size / 4]);
  const uses = { state: { argument: words, role: 'variable', type, writes: true } };
  const options = { range: [1], groupSize: [1], isShader: true, wanted: ['storageByValue'] };
  return [launchOf(scene, uses, options), ...gathering(scene, words, 'any')];
}

export const NEIGHBOURS = [
  [12, { sweeps }],
  [4, { stepAndCopyBack, walks, sweepsOfPlanes, sweepsInPlace, scatteredIntoTemp }],
  [2, { lookups, longWalks, atomics, grouped, plainShader }],
  [1, { ownRows, mirrored, shaderOnStruct }],
];
