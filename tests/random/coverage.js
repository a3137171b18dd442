// What one checked graph has tried, as a set of names. CI's seeds must reach all of `GOALS` together.

import { KIND_NAMES } from './commands/index.js';
import { argumentsOf, flatten, paramsInside, scheduleOf } from './commands/tree.js';
import { familyOf, isNarrow, isTight, STRUCTS } from './elements.js';
import { ACCUMULATING_FEATURES } from './kernels/accumulating.js';
import { EDGES } from './kernels/indices.js';
import { FEATURES } from './kernels/make.js';
import { ACTION_NAMES } from './model/run.js';
import { MOTIFS } from './motifs/index.js';
import { allCommands } from './program.js';

const PASSES = [
  'fuse',
  'constant',
  'dead-store',
  'fold',
  'merge',
  'tile',
  'serial',
  'swap',
  'temp',
  'vectorize',
  'rows',
  'rename',
  'recompute',
  'split',
  'spread',
  'block',
];

/** The passes whose parts must also have shared a dispatch with others. */
const MERGED_PASSES = ['split', 'block'];

/** What the kernels of a dispatch must have had, by the pass that made it. */
const FEATURES_BY_PASS = {
  tile: [
    ...Object.keys(EDGES),
    'borderReturn',
    'offsetLoop',
    'coordinateLoop',
    'guardedConstantIndex',
    'loadingHelper',
    'ifElse',
    'zeroedVariable',
    'inPlace',
    'sizeAsValue',
  ],
  fuse: ['earlyReturn', 'privateState', 'switchStatement', 'storingHelper', 'partStore', 'namedBoundLoop'],
  vectorize: ['earlyReturn', 'privateState', 'elementPointer'],
  rows: ['rowByVector', 'rowByNumber', 'rowPartner', 'blockPartner', 'blockByQuotient', 'earlyReturn'],
  recompute: ['lookupInside', 'lookupOutside', 'nextRow'],
  serial: ['earlyReturn', 'privateState', 'lookupNext'],
  split: [
    'firstBestUpdate',
    'lastBestUpdate',
    'memoryUpdate',
    'rowUpdate',
    'loadedBounds',
    'loopsAfterReturn',
    'loopsInBranch',
  ],
  spread: ['addingUpdate', 'firstBestUpdate', 'lastBestUpdate', 'countingDown'],
  block: [
    'productTerm',
    'windowTerm',
    'clampedWindowTerm',
    'startByItem',
    'endByItem',
    'hornerUpdate',
    'loopsAfterReturn',
  ],
};

/** The paths that a size or a cost selects, each known by what it leaves in a dispatch's WGSL. */
const PATHS = {
  'four lanes': /first = block \* 4;/,
  'eight lanes': /first = block \* 8;/,
  'sixteen lanes': /first = block \* 16;/,
  'several rounds': /round < 4;/,
  'loads ahead': /let ahead\d/,
  'groups that take turns': /share \+= groups/,
  'a fixed shape': /^(?![^]*\/\/ tile \d)[^]*< (13|256)u\b/,
  'a fill in blocks': /fill_blocks/,
  'a copy in blocks': /copy_blocks/,
  'a loop over the table': /turn < \d+; turn\+\+\) \{\s+\{ let first/,
  'calls that the table chooses': /switch \(choice\)/,
  'a loop of four passes at a time': /\) >= 4\) \{/,
  'branches as a flag': /_active = \w+_outer & \w+_test/,
  'a tile of one cell to a thread': /, [23]\d\d>; \/\/ tile/,
  'a tile of strips': /, \d{4}>; \/\/ tile/,
  'a tile with one set of areas': /workgroupBarrier\(\); \w+_show\(/,
  'a tile that never looks outside': /kg_at = min\(cell.*kg_inside = true/,
  'a stream of planes': /plane < \d+; plane\+\+/,
  'a stream that shows several planes': /_show\(kg_cell - \d/,
  'turns up to a count': /share < \(min\(/,
  "an item's own bins": /var<private> \w+: array<.*, [2-9]>; \/\/ bins/,
  'bins in columns': /let k = bin \* \d+ \+ kg_thread/,
  'shared atomic bins': /array<atomic<u32>, \d+>; \/\/ bins/,
  'a copy of the bins for each item': /kg_copies = groups/,
  'atomic bins in memory': /bitcast<\w+>\(.* \^ bitcast<u32>\(.*\)\)\); \}/,
  'rows that are loaded into an area': /let number = kg_share[^{]*\{[^}]*\} \} workgroupBarrier/,
  'columns in an area': /kg_area0[^]*let column = kg_share/,
  'rows in two areas': /kg_area1/,
  'rows that pass through a buffer': /workgroupBarrier\(\); storageBarrier/,
  'planes in a register': /_register\[kg_lane\]\[min\(i\[/,
  'two producers': /_produce\(i: [^]*_produce\(i: /,
  'ways side by side': /let way = kg_thread % /,
  'items side by side': /let way = kg_thread \/ /,
  'panels of vectors': /array<vec4\w, \d+>; \/\/ panel/,
  'panels of scalars': /array<\w32, \d+>; \/\/ panel/,
  'checks before a loop': /_inside &= /,
  'loads ahead of their pass': /_ahead = /,
  'loads held through a loop': /_held = /,
  'checks before an inner loop': /\n {4,}var \w+_inside = /,
  'a sliding window': /var window\d/,
  'threads that run along y': /\)\.yxz;/,
  'a scan of several groups': /sum_spans/,
  'a sort of wide values': /_gather\b/,
  'a producer in a split loop': /^(?=[^]*_produce\(i: )[^]*let way = /,
  'segments of several groups': /sum_tails/,
  'a scan in chunks': /sum_chunks/,
};

/** The same, for a device whose groups may have 1,024 threads. SwiftShader's may not. */
const LARGE_GROUP_PATHS = {
  'shared bins in a large group': /array<atomic<u32>, \d+>; \/\/ bins[^]*workgroup_size\(1024/,
  'a tile in a large group': /\/\/ tile \d[^]*workgroup_size\((512|768|1024)/,
};

const ALL_PATHS = { ...PATHS, ...LARGE_GROUP_PATHS };

const typesOf = ({ buffers }) => Object.values(buffers).map(({ type }) => type);
const changesOf = ({ commands }) => flatten(commands).flatMap(({ change }) => change ?? []);
const hasAction = ({ actions }, test) => actions.some(test);
const holdsExecutable = ({ body = [] }) =>
  body.some((command) => flatten(command.body ?? []).some(({ kind }) => kind === 'executable'));
const holdsParam = (argument) => paramsInside(argument).length > 0;
const hasParamInside = ({ commands }, isWanted) =>
  argumentsOf(commands).some((argument) => holdsParam(argument) && isWanted(argument.type));

function setsInnerParam(program) {
  const inner = argumentsOf(program.commands).flatMap(paramsInside);
  return inner.some(({ param }) => hasAction(program, (action) => action.param === param));
}

/** Other things that a program may have. */
const TRAITS = {
  floats: (program) => typesOf(program).includes('f32'),
  vectors: (program) => typesOf(program).some((type) => type.startsWith('vec')),
  'narrow integers': (program) => typesOf(program).some((type) => isNarrow(type) && isTight(type)),
  'structs of floats and integers': (program) => typesOf(program).some((type) => familyOf(type) === type),
  'padding with noise': ({ buffers }) => Object.values(buffers).some(({ isViewed }) => isViewed),
  views: (program) => argumentsOf(allCommands(program)).some(({ view }) => view),
  regions: (program) => argumentsOf(allCommands(program)).some(({ region }) => region),
  'a value that holds an array': ({ kernels }) =>
    Object.values(kernels).some(({ parameters }) =>
      parameters.some(({ role, type }) => role === 'value' && /array|Row/.test(type)),
    ),
  'type parameters': ({ kernels }) =>
    Object.values(kernels).some(({ parameters }) => parameters.some(({ generic }) => generic)),
  'a param inside a struct': (program) => hasParamInside(program, (type) => type in STRUCTS),
  'a param inside a vector': (program) => hasParamInside(program, (type) => type.startsWith('vec')),
  'a set of a param inside a value': setsInnerParam,
  'an update to a value with a param inside': (program) =>
    changesOf(program).some(({ args = {} }) => Object.values(args).some(holdsParam)),
  'an update of a range': (program) => changesOf(program).some(({ launch }) => launch),
  'an update of a count': (program) => changesOf(program).some(({ count }) => count !== undefined),
  'host memory changed after a read': (program) => hasAction(program, ({ after }) => after === 'read'),
  'host memory changed after a wait': (program) => hasAction(program, ({ after }) => after === 'done'),
  'a set inside eager control': (program) =>
    hasAction(program, holdsExecutable) && hasAction(program, ({ kind }) => kind === 'set'),
  'an update inside eager control': (program) =>
    hasAction(program, holdsExecutable) && hasAction(program, ({ kind }) => kind.startsWith('update')),
};

const named = (group, names) => names.map((name) => `${group}: ${name}`);

const PROGRAM_GOALS = [
  ...named('motif', Object.keys(MOTIFS)),
  ...named('kernel', [...FEATURES, ...ACCUMULATING_FEATURES]),
  ...named('command', KIND_NAMES),
  ...named('action', ACTION_NAMES),
  ...named('trait', Object.keys(TRAITS)),
];

export const PASS_GOALS = named('pass', PASSES);

export const LARGE_GROUP_GOALS = named('path', Object.keys(LARGE_GROUP_PATHS));

export const GOALS = [
  ...PROGRAM_GOALS,
  ...PASS_GOALS,
  ...named('merged', MERGED_PASSES),
  ...named('path', Object.keys(PATHS)),
  ...Object.entries(FEATURES_BY_PASS).flatMap(([pass, features]) => named(pass, features)),
];

export const coverageOfProgram = ({ program, motifs }) => [
  ...named('motif', motifs),
  ...named(
    'kernel',
    Object.values(program.kernels).flatMap(({ features }) => features),
  ),
  ...named(
    'command',
    flatten(allCommands(program)).map(({ kind }) => kind),
  ),
  ...named(
    'action',
    program.actions.map(({ kind }) => kind),
  ),
  ...named(
    'trait',
    Object.keys(TRAITS).filter((trait) => TRAITS[trait](program)),
  ),
];

export function coverageOfPlan({ commands, kernels }, { plan, schedule }) {
  const scheduled = scheduleOf(commands);
  const featuresOf = (node) => kernels[scheduled[schedule.indexOf(node)]?.name]?.features ?? [];
  const ofDispatch = ({ wgsl, passes, nodes }) => [
    ...named(
      'path',
      Object.keys(ALL_PATHS).filter((path) => ALL_PATHS[path].test(wgsl)),
    ),
    ...named('merged', passes.includes('merge') ? passes : []),
    ...passes.flatMap((pass) => named(pass, [...new Set(nodes.flatMap(featuresOf))])),
  ];
  return [...named('pass', plan.passes), ...plan.dispatches.flatMap(ofDispatch)];
}

/** A few seeds that reach every goal that any does, the most useful first. `coverage` has a set for each seed. */
export function coveringSeeds(coverage, goals) {
  const gainOf = (seed) => goals.filter((goal) => coverage.get(seed).has(goal)).length;
  const best = [...coverage.keys()].reduce((a, b) => (gainOf(b) > gainOf(a) ? b : a));
  if (gainOf(best) === 0) return [];
  return [
    best,
    ...coveringSeeds(
      coverage,
      goals.filter((goal) => !coverage.get(best).has(goal)),
    ),
  ];
}
