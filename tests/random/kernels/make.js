// Makes a random kernel for a given signature. No item stores outside the reach of its parameters.

import { isNumeric, vectorOf, volume, widened } from '../elements.js';
import { startTotal, statements, storesOf, withDeclared } from './blocks.js';
import { CONSTANTS, expression, EXPRESSIONS, localType, tamed, variable } from './expressions.js';
import { EXCHANGES, LANE, SHARED_MEMORIES } from './groups.js';
import { CALLS, LOOPING_CALLS } from './helpers.js';
import { colourCount, coordinates, EDGES, LOOKUPS, WALKS } from './indices.js';
import { BOUNDED_LOOPS, LOOPS, PASSES } from './loops.js';
import { ASSIGNMENTS, portOf, PORTS } from './ports.js';
import { BLOCK_LOOKUPS, ROW_LOOKUPS, ROW_NEAR_MISSES } from './rows-and-planes.js';
import { Draft, Scope } from './scope.js';
import { STATEMENTS } from './statements.js';
import { binary, branch, cast, declare, jump, lengthOf, named, partOf } from './syntax.js';

const ALL = { ...STATEMENTS, ...CALLS, ...LOOPS, ...LOOPING_CALLS };
const { ifElse, earlyReturn, switchStatement, extraStore, assignVariable } = STATEMENTS;

/** These decide which stores happen, and every pass must know that. */
const COMMON = { ifElse, earlyReturn, switchStatement, extraStore, assignVariable };

/** The statements that a kernel may have. Most passes need a kernel that is simple enough. */
const STYLES = {
  straight: [],
  bounded: [COMMON, { ...STATEMENTS, ...CALLS, ...BOUNDED_LOOPS }],
  looping: [{ ...LOOPS, ...LOOPING_CALLS }, COMMON, ALL],
  any: [COMMON, ALL, ALL],
};

const TABLES = [
  ALL,
  PASSES,
  EXPRESSIONS,
  CONSTANTS,
  ASSIGNMENTS,
  EDGES,
  LOOKUPS,
  WALKS,
  ROW_LOOKUPS,
  ROW_NEAR_MISSES,
  BLOCK_LOOKUPS,
  SHARED_MEMORIES,
  EXCHANGES,
];

/** All that a kernel's `features` may list. */
export const FEATURES = [...TABLES.flatMap(Object.keys), 'inPlace', 'sizeAsValue'];

const DIRECTIVES = ['off', 'warning'].map((severity) => `diagnostic(${severity}, derivative_uniformity);`);
const GROUP_BUILT_INS = { workgroup_id: 'group', num_workgroups: 'groups', local_invocation_id: 'inGroup' };

/** A few makers from each table. A kernel with few kinds of statement has each of them often. */
function someMakers(random, tables, wanted) {
  const drawFrom = (table) =>
    random.shuffled(Object.keys(table)).slice(0, table === COMMON ? 1 : random.between(1, 3));
  const drawn = tables.flatMap(drawFrom);
  return Object.fromEntries([...drawn, ...wanted].map((name) => [name, ALL[name]]));
}

function describeItem(random, range, isShader) {
  const rank = range.length;
  const type = vectorOf(isShader ? 'u32' : random.pick(['u32', 'i32']), rank);
  return {
    rank,
    range,
    p: rank > 0 ? named('p', type) : undefined,
    n: rank > 0 && !isShader ? named('n', type) : undefined,
    isLinear: random.chance(0.3),
    edge: random.pick(Object.keys(EDGES)),
    radius: random.chance(0.8) ? 1 : 2,
  };
}

function groupParameters(random) {
  const builtin = random.pick(Object.keys(GROUP_BUILT_INS));
  return [LANE, { role: 'builtin', builtin, name: GROUP_BUILT_INS[builtin], type: 'vec3u' }];
}

function placeParameters({ random, item, isShader, features }, groupSize, takesSize) {
  const grouped = groupSize ? groupParameters(random) : [];
  if (isShader)
    return [{ role: 'builtin', builtin: 'global_invocation_id', name: 'id', type: 'vec3u' }, ...grouped];
  if (item.rank === 0) return [];
  const parameter = (role, { name, type }) => ({ role, name, type });
  const size = groupSize ? [parameter('groupSize', named('size', item.p.type))] : [];
  if (takesSize) features.add('sizeAsValue');
  return [parameter('index', item.p), parameter(takesSize ? 'value' : 'range', item.n), ...size, ...grouped];
}

/** A shader's last group may hang over the end of its buffers. */
function shaderStart(scope, mayReturn) {
  const { p } = scope.draft.item;
  const output = storesOf(scope).find(({ reach }) => reach === 'own');
  const isGuarded = output && mayReturn && scope.random.chance(0.6);
  const guard = isGuarded
    ? [branch(binary(cast('u32', p), '>=', lengthOf(output.node)), [jump('return')])]
    : [];
  return [declare('let', p, partOf(named('id', 'vec3u'), 0)), ...guard];
}

/** Only the items of one colour go on. */
function colourTest({ draft: { item }, ports }) {
  if (!ports.some(({ isInPlace }) => isInPlace)) return [];
  const colourOf = (node) => binary(cast('u32', node), '%', colourCount(item));
  return [
    branch(binary(colourOf(coordinates(item)[0]), '!=', colourOf(named('turn', 'u32'))), [jump('return')]),
  ];
}

/** Each output depends on each input, and on all that the kernel has worked out. */
function finalStores(scope, declared, isStraight) {
  const { random } = scope;
  const inputs = scope.ports.filter(({ load, store }) => load && (!store || random.chance(0.3)));
  const loadsOf = ({ load, reach }) =>
    random.several(...(['near', 'planes'].includes(reach) ? [2, 4] : [1, 1]), () => load(scope));
  const extra = ({ element }) => {
    if (isStraight && random.chance(0.3)) return variable(scope);
    return tamed(expression(scope, isNumeric(element) ? widened(element) : localType(scope)));
  };
  return storesOf(scope).map((port) =>
    port.store(scope, [...inputs.flatMap(loadsOf), ...declared, extra(port)]),
  );
}

/**
 * `parameters` are the arguments: `{ role, name, type, ... }`, with at least one value. `range` is empty for one item.
 * `wanted` names makers that it must try. With `cooperates` it has barriers, and needs its `groupSize`.
 * With `takesSize`, its `n` is a value like any other.
 */
export function makeKernel(
  random,
  { parameters, range, groupSize, style, wanted = [], cooperates, isShader, takesSize },
) {
  const draft = new Draft(random, { item: describeItem(random, range, isShader), isShader });
  const scope = new Scope(draft);
  const all = [...placeParameters(draft, groupSize, takesSize), ...parameters];
  const isValue = ({ role }) => !(role in PORTS);
  scope.variables = all.filter(isValue).map(({ name, type }) => ({ node: named(name, type) }));
  scope.ports = parameters.filter(({ role }) => role in PORTS).map(portOf);
  scope.makers = someMakers(random, STYLES[style], wanted);
  scope.leave = () => jump('return');
  scope.seesItem = true;

  const memory = cooperates && scope.choose(SHARED_MEMORIES, volume(groupSize));
  const isStraight = Object.keys(scope.makers).length === 0 && !memory;
  const start = isShader ? shaderStart(scope, !memory) : colourTest(scope);
  const middle = () => [
    startTotal(scope),
    ...(memory ? scope.choose(EXCHANGES, memory) : []),
    ...wanted.flatMap((name) => scope.choose({ [name]: ALL[name] }) ?? []),
    ...statements(scope, ...(wanted.length > 0 || memory ? [0, 2] : [1, 3])),
  ];
  const [made, declared] = withDeclared(scope, () => (isStraight ? [] : middle()));
  const body = [...start, ...made, ...finalStores(scope, declared, isStraight)];
  return {
    parameters: memory?.parameter ? [...all, memory.parameter] : all,
    globals: draft.globals,
    helpers: draft.helpers,
    body,
    directive: random.chance(0.1) ? random.pick(DIRECTIVES) : undefined,
    workgroupSize: isShader ? groupSize[0] : undefined,
    features: [...draft.features],
  };
}
