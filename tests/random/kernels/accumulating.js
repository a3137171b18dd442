// Kernels made around long loops: the shapes that threads can share, and their near misses. All values are integers.
//
// The parameters are `x` and `z`, which may be loaded anywhere, `y` with an element for each item, perhaps `rows` with
// `passes` elements for each, and the value `a`.

import { vectorOf } from '../elements.js';
import { coordinates, itemNumber } from './indices.js';
import { portOf } from './ports.js';
import { Draft, Scope } from './scope.js';
import {
  apply,
  assign,
  binary,
  branch,
  cast,
  construct,
  declare,
  forLoop,
  index,
  invoke,
  jump,
  named,
  partOf,
  signed,
  step,
} from './syntax.js';

const [X, Z, A] = ['x', 'z', 'a'];
const asInteger = (node) => cast('i32', node);
const portNamed = (scope, name) => scope.ports.find(({ node }) => node.name === name);
const load = (scope, name, at) => asInteger(index(portNamed(scope, name).node, at));
const axes = (scope) => coordinates(scope.draft.item).map(asInteger);
const anyAxis = (scope) => scope.random.pick(axes(scope));
// A launch that is sure to run past a buffer through its bare index would be refused.
const itemValue = (scope, name) => load(scope, name, binary(anyAxis(scope), '+', 1));
const value = named(A, 'i32');

/** Each gives a start and an end at most `passes` apart. */
const BOUNDS = {
  constantBounds: (scope, passes) => [signed(0), signed(passes)],
  valueBounds: (scope, passes) => [signed(0), binary(signed(passes), '-', binary(value, '&', 3))],
  centredBounds: (scope, passes) => [signed(-(passes >> 1)), signed(passes - (passes >> 1))],
  startByItem: (scope, passes) => [binary(anyAxis(scope), '%', passes + 2), signed(passes)],
  endByItem: (scope, passes) => [signed(0), apply('min', anyAxis(scope), signed(passes))],
  loadedBounds(scope, passes) {
    const start = binary(itemValue(scope, Z), '&', 7);
    return [start, apply('min', binary(itemValue(scope, X), '&', 127), signed(passes))];
  },
};
const { constantBounds, valueBounds, centredBounds } = BOUNDS;
const COMMON_BOUNDS = { constantBounds, valueBounds, centredBounds };

const HEADS = {
  countingUp: (scope, k, start, end) => [declare('var', k, start), binary(k, '<', end), step(k, '++')],
  countingUpThrough: (scope, k, start, end) => [
    declare('var', k, start),
    binary(k, '<=', binary(end, '-', 1)),
    step(k, '++'),
  ],
  countingDown: (scope, k, start, end) => [
    declare('var', k, binary(end, '-', 1)),
    binary(k, '>=', start),
    step(k, '--'),
  ],
};

const walk = (scope, axis, [k, other = signed(0)]) => {
  const along = binary(k, '+', binary(other, '*', 5));
  return scope.random.chance(0.5)
    ? binary(binary(axis, '*', 13), '+', along)
    : binary(binary(along, '*', 7), '+', axis);
};

function moved(scope, counters, sign) {
  const offsets = scope.random.shuffled([...counters, signed(0), signed(1)].slice(0, 3));
  const parts = axes(scope).map((axis, place) => binary(axis, sign, offsets[place]));
  return parts.length === 1 ? parts[0] : construct(vectorOf('i32', parts.length), ...parts);
}

/** What one pass contributes. */
const TERMS = {
  walkingTerm: (scope, counters) => load(scope, X, walk(scope, anyAxis(scope), counters)),
  productTerm(scope, counters) {
    const [first, second = signed(1)] = scope.random.shuffled(axes(scope).slice(0, 2));
    const right = load(scope, Z, walk(scope, second, counters));
    return binary(load(scope, X, walk(scope, first, counters)), scope.random.pick(['*', '+', '^']), right);
  },
  // An inner loop goes over the item's own vector.
  pairTerm(scope, [k, inner]) {
    const own = inner ? load(scope, Z, binary(anyAxis(scope), '+', inner)) : itemValue(scope, Z);
    return binary(load(scope, X, k), '^', own);
  },
  windowTerm(scope, counters) {
    const weight = load(scope, Z, binary(binary(counters[0], '+', counters.at(-1)), '+', 6));
    return binary(load(scope, X, moved(scope, counters, scope.random.pick(['+', '-']))), '*', weight);
  },
  clampedWindowTerm(scope, counters) {
    const at = moved(scope, counters, '+');
    const last = binary(cast(at.type, scope.draft.item.n), '-', 1);
    return binary(load(scope, X, apply('clamp', at, construct(at.type, signed(0)), last)), '*', counters[0]);
  },
  stridedWindowTerm: (scope, [k, ...others]) =>
    binary(load(scope, X, moved(scope, [binary(k, '*', 2), ...others], '+')), '+', load(scope, Z, k)),
};

const choosing =
  (comparison) =>
  (scope, { term, kept, place, counters }) => [
    branch(binary(term, comparison, kept), [assign(kept, '=', term), assign(place, '=', counters[0])]),
  ];

const ownRow = (scope, counter) =>
  index(
    portNamed(scope, 'rows').node,
    binary(binary(asInteger(itemNumber(scope)), '*', scope.rowLength), '+', counter),
  );

/** The body of a pass. */
const UPDATES = {
  addingUpdate: (scope, { term, kept }) => [
    assign(kept, scope.random.pick(['+=', '-=', '^=', '|=', '&=']), term),
  ],
  spelledOutUpdate: (scope, { term, kept }) => [
    assign(kept, '=', binary(binary(term, '+', kept), '-', value)),
  ],
  oddProductUpdate: (scope, { term, kept }) => [assign(kept, '*=', binary(term, '|', 1))],
  extremeUpdate: (scope, { term, kept, place }) => [
    assign(kept, '=', apply(scope.random.pick(['min', 'max']), kept, term)),
    assign(place, '+=', signed(1)),
  ],
  vectorUpdate: (scope, { term, pair, counters }) => [
    assign(partOf(pair, 1), '+=', term),
    assign(pair, '+=', construct('vec2i', term, counters[0])),
  ],
  firstBestUpdate: (scope, parts) => choosing(scope.random.pick(['<', '>']))(scope, parts),
  lastBestUpdate: (scope, parts) => choosing(scope.random.pick(['<=', '>=']))(scope, parts),
  skippingUpdate: (scope, { term, kept }) => [
    branch(binary(binary(term, '&', 3), '==', 1), [jump('continue')]),
    assign(kept, '+=', term),
  ],
  memoryUpdate: (scope, { term }) =>
    scope.output.type === 'i32' ? [assign(scope.output, '+=', term)] : undefined,
  rowUpdate(scope, { term, kept, counters }) {
    if (!scope.staysInRow) return undefined;
    const element = ownRow(scope, counters[0]);
    return [assign(element, scope.random.pick(['=', '+=']), term), assign(kept, '+=', element)];
  },
};

/** These must run in order. */
const NEAR_MISSES = {
  hornerUpdate: (scope, { term, kept }) => [assign(kept, '=', binary(binary(kept, '*', 3), '+', term))],
  mixedUpdate: (scope, { term, kept }) => [assign(kept, '+=', term), assign(kept, '^=', value)],
  seenUpdate: (scope, { term, kept, place }) => [assign(kept, '+=', term), assign(place, '^=', kept)],
  breakingUpdate: (scope, { term, kept }) => [
    branch(binary(binary(term, '&', 15), '==', 1), [jump('break')]),
    assign(kept, '+=', term),
  ],
  countingBestUpdate: (scope, { term, kept, place }) => [
    branch(binary(term, '<', kept), [assign(kept, '=', term), assign(place, '+=', signed(1))]),
  ],
  neighbourUpdate(scope, { term, counters: [k] }) {
    if (!scope.staysInRow) return undefined;
    const before = ownRow(scope, apply('max', binary(k, '-', 1), signed(0)));
    return [assign(ownRow(scope, k), '=', binary(before, '+', term))];
  },
};

const someItems = (scope) =>
  binary(binary(binary(anyAxis(scope), '+', anyAxis(scope)), '+', value), '%', scope.random.between(2, 5));

/** What stands around the loops. */
const SURROUNDINGS = {
  bareLoops: (scope, loops) => loops,
  loopsAfterReturn: (scope, loops) => [
    branch(binary(someItems(scope), '==', 1), [storeOutput(scope, value), jump('return')]),
    ...loops,
  ],
  loopsInBranch: (scope, loops) => [
    branch(binary(someItems(scope), '!=', 1), loops, [storeOutput(scope, value)]),
  ],
  loopsAfterStore: (scope, loops) => [assign(scope.output, '+=', cast(scope.output.type, value)), ...loops],
  loopsAfterLoadedTest: (scope, loops) => [
    branch(binary(binary(asInteger(scope.output), '&', 3), '!=', 0), loops),
  ],
};

export const ACCUMULATING_FEATURES = [BOUNDS, HEADS, TERMS, UPDATES, NEAR_MISSES, SURROUNDINGS].flatMap(
  Object.keys,
);

const storeOutput = (scope, node) => assign(scope.output, '^=', cast(scope.output.type, node));

/** The same value, from a helper. */
function throughHelper(scope, node) {
  const parameter = named('v', 'i32');
  const helper = { name: scope.draft.newName('f'), type: 'i32', parameters: [parameter] };
  scope.draft.helpers.push({ ...helper, body: [jump('return', binary(parameter, '+', 1))] });
  return invoke(helper, [node]);
}

/** One nest, with the variables that it carries. `earlier` is what the one before has given. */
function nest(scope, { levels, terms }, earlier) {
  const { random, draft } = scope;
  const counters = levels.map(() => named(draft.newName('k'), 'i32'));
  const [kept, place, term] = ['kept', 'place', 'term'].map((name) => named(draft.newName(name), 'i32'));
  const pair = named(draft.newName('pair'), 'vec2i');
  const bounds = levels.map((passes) => scope.choose(random.chance(0.6) ? COMMON_BOUNDS : BOUNDS, passes));
  scope.staysInRow = portNamed(scope, 'rows') && levels.length === 1 && bounds[0][0].value === 0;

  let contribution = scope.choose(Object.fromEntries(terms.map((name) => [name, TERMS[name]])), counters);
  if (earlier) contribution = binary(contribution, '+', earlier);
  if (random.chance(0.2)) contribution = throughHelper(scope, contribution);
  const update = scope.choose(random.chance(0.2) ? NEAR_MISSES : UPDATES, {
    term,
    kept,
    place,
    pair,
    counters,
  });
  const loops = counters.reduceRight(
    (body, k, level) => [forLoop(...scope.choose(HEADS, k, ...bounds[level]), body)],
    [declare('let', term, contribution), ...update],
  );
  const first = random.pick([signed(3), value, itemValue(scope, Z), asInteger(scope.output)]);
  const result = binary(
    binary(binary(kept, '*', 5), '+', place),
    '+',
    binary(partOf(pair, 0), '^', partOf(pair, 1)),
  );
  const declarations = [
    declare('var', kept, first),
    declare('var', place, signed(-1)),
    declare('var', pair, construct('vec2i', value)),
  ];
  return { statements: [...declarations, ...loops], result };
}

/** `levels` has the passes of each level of a nest, and `terms` the names of those that it may add up. */
export function makeAccumulatingKernel(random, { parameters, range, ...shape }) {
  const type = vectorOf(random.pick(['u32', 'i32']), range.length);
  const item = { rank: range.length, range, p: named('p', type), n: named('n', type) };
  const scope = new Scope(new Draft(random, { item }));
  scope.ports = parameters.filter(({ role }) => role === 'buffer').map(portOf);
  scope.output = portNamed(scope, 'y').place(scope);
  scope.rowLength = shape.levels[0];

  const first = nest(scope, shape);
  const last = random.chance(0.25) ? nest(scope, shape, first.result) : undefined;
  const { result } = last ?? first;
  const total = parameters.find(({ role }) => role === 'reduction');
  const ending = [storeOutput(scope, result), ...(total ? [portOf(total).store(scope, [result])] : [])];
  const body = scope.choose(SURROUNDINGS, [...first.statements, ...(last?.statements ?? []), ...ending]);
  const { globals, helpers, features } = scope.draft;
  const place = [
    { role: 'index', name: 'p', type },
    { role: 'range', name: 'n', type },
  ];
  return { parameters: [...place, ...parameters], globals, helpers, body, features: [...features] };
}
