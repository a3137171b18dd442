// The indices of a kernel's buffers. They go by the draft's `item`: `{ rank, p, n, isLinear, edge, radius }`, where `p`
// and `n` are the nodes of the index and the range, and `edge` names how a stencil meets the border.

import { layoutOf, vectorOf } from '../elements.js';
import { converted, leaf, small, variable } from './expressions.js';
import { ROW_AND_PLANE_REACHES } from './rows-and-planes.js';
import {
  address,
  apply,
  binary,
  call,
  cast,
  construct,
  index,
  lengthOf,
  partOf,
  signed,
  swizzle,
  unsigned,
} from './syntax.js';

/** The elements that each item owns in a buffer of rows. */
export const ROW = 3;

const axesOf = ({ rank }) => [0, 1, 2].slice(0, rank);

const along = (node, axis) => (layoutOf(node.type).width === 1 ? node : partOf(node, axis));

const joined = (nodes) =>
  nodes.length === 1 ? nodes[0] : construct(vectorOf(nodes[0].type, nodes.length), ...nodes);

/** The number of the element at these coordinates, in a range of `n`. */
const numberOf = (coordinates, n) =>
  coordinates.reduceRight((number, next, axis) => binary(binary(number, '*', along(n, axis)), '+', next));

export const coordinates = (item) => axesOf(item).map((axis) => along(item.p, axis));

export const itemNumber = ({ draft: { item } }) =>
  item.rank === 0 ? unsigned(0) : numberOf(coordinates(item), item.n);

const own = (scope) =>
  scope.draft.item.isLinear || !scope.draft.item.p ? itemNumber(scope) : scope.draft.item.p;

const shifted = (node, offset) =>
  offset === 0 ? node : binary(node, offset < 0 ? '-' : '+', Math.abs(offset));

/** A literal, or the counter of a loop around this place. */
function offsetNode(scope, offset) {
  const counters = scope.variables.filter(({ isOffset }) => isOffset);
  return counters.length > 0 && scope.random.chance(0.7) ? scope.random.pick(counters).node : signed(offset);
}

function extentsOf(scope, buffer) {
  const { item } = scope.draft;
  if (scope.random.chance(0.6)) return item.n;
  return item.rank === 1 ? lengthOf(buffer) : swizzle(call('shape', 'vec3u', address(buffer)), axesOf(item));
}

/** Works on whole signed vectors: `meet` takes the neighbour's coordinates and the extents. */
const asVectors = (meet) => (scope, offsets, buffer) => {
  const type = vectorOf('i32', offsets.length);
  const neighbour = binary(
    cast(type, scope.draft.item.p),
    '+',
    joined(offsets.map((each) => offsetNode(scope, each))),
  );
  return meet(neighbour, cast(type, extentsOf(scope, buffer)), construct(type, signed(0)));
};

/** Works on one coordinate at a time, in the index's own type: `meet` takes it, its offset and its extent. */
const byAxis = (meet) => (scope, offsets) => {
  const { item } = scope.draft;
  const met = coordinates(item).map((p, axis) =>
    offsets[axis] === 0 ? p : meet(p, offsets[axis], along(item.n, axis)),
  );
  return item.isLinear ? numberOf(met, item.n) : joined(met);
};

function wrapBySelecting(p, offset, n) {
  const last = binary(n, '-', 1);
  if (offset < 0) return apply('select', binary(p, '-', 1), last, binary(p, '==', 0));
  return apply('select', binary(p, '+', 1), cast(p.type, signed(0)), binary(p, '==', last));
}

function clampOneSide(p, offset, n) {
  if (offset > 0) return apply('min', shifted(p, offset), binary(n, '-', 1));
  return shifted(apply('max', p, cast(p.type, signed(-offset))), offset);
}

/** The item picks one of two offsets from a constant. */
function shiftedByTable(p, offset) {
  const table = construct('array<i32, 2>', signed(offset), signed(-offset));
  return binary(p, '+', cast(p.type, index(table, binary(cast('u32', p), '%', 2))));
}

export const EDGES = {
  zeroOutsideByTable: byAxis(shiftedByTable),
  zeroOutside: asVectors((at) => at),
  zeroOutsideByAxis: byAxis(shifted),
  clamped: asVectors((at, n, zero) => apply('clamp', at, zero, binary(n, '-', 1))),
  clampedByAxis: byAxis(clampOneSide),
  wrapped: asVectors((at, n) => binary(binary(at, '+', n), '%', n)),
  wrappedByAxis: byAxis((p, offset, n) => binary(shifted(binary(p, '+', n), offset), '%', n)),
  wrappedBySelect: byAxis(wrapBySelecting),
  acrossRows(scope, [x, y = 0]) {
    const beside = shifted(itemNumber(scope), x);
    return y === 0 ? beside : binary(beside, y < 0 ? '-' : '+', along(scope.draft.item.n, 0));
  },
};

function near(scope, buffer) {
  const { random, draft } = scope;
  const { radius, edge } = draft.item;
  const offsets = axesOf(draft.item).map(() => random.between(-radius, radius));
  if (offsets.every((offset) => offset === 0) && random.chance(0.5)) return own(scope);
  return scope.choose(random.chance(0.03) ? EDGES : { [edge]: EDGES[edge] }, offsets, buffer);
}

/** Items take turns by their x, so in one launch no item stores what another of them loads. */
export const colourCount = ({ radius }) => radius + 1;

/** A neighbour whose x has another colour, or at a clamped edge the item's own element. */
function otherColour(scope) {
  const { random, draft } = scope;
  const { radius, edge, range } = draft.item;
  const x = random.pick([-1, 1]) * random.between(1, radius);
  const offsets = (across) => axesOf(draft.item).map((axis) => (axis === 0 ? x : across()));
  const around = offsets(() => random.between(-radius, radius));
  if (edge.startsWith('clamped'))
    return EDGES.clampedByAxis(
      scope,
      offsets(() => 0),
    );
  const wraps = edge.startsWith('wrapped') && range[0] % colourCount(draft.item) === 0;
  if (wraps) return EDGES.wrappedByAxis(scope, around);
  return joined(coordinates(draft.item).map((p, axis) => shifted(p, around[axis])));
}

/** The item's number if its axes ran the other way. */
function transposed({ draft: { item } }) {
  const step = (number, next, axis) => binary(binary(number, '*', along(item.n, axis)), '+', next);
  return coordinates(item).reduce(step);
}

/** Far from the bare index, with which a launch that runs past its buffer would be refused. */
const scattered = (scope) =>
  binary(
    binary(converted(scope, (scope.random.chance(0.5) ? leaf : variable)(scope), 'u32'), '*', 7),
    '+',
    1,
  );

export const LOOKUPS = {
  lookupInside: (scope, buffer) => binary(scattered(scope), '%', lengthOf(buffer)),
  lookupOutside: (scope, buffer) => binary(scattered(scope), '%', binary(lengthOf(buffer), '+', 2)),
  lookupClamped: (scope, buffer) =>
    apply('min', binary(scattered(scope), '&', 63), binary(lengthOf(buffer), '-', 1)),
  lookupMasked: (scope) => binary(scattered(scope), '&', scope.random.pick([1, 7, 255])),
  lookupFixed: ({ random }) => signed(random.between(0, 13)),
  lookupLast: (scope, buffer) => binary(lengthOf(buffer), '-', 1),
  lookupNext: (scope) =>
    scope.draft.item.rank === 0 ? undefined : shifted(itemNumber(scope), scope.random.pick([-1, 5])),
};

const acrossItems = (make) => (scope, counter) => {
  const { item } = scope.draft;
  if (item.rank === 0) return undefined;
  return make(
    cast(counter.type, scope.random.pick(coordinates(item))),
    counter,
    scope.random.pick([2, 7, 16]),
  );
};

/** Indices that move with a loop's counter, as in a sum over all elements or a product of matrices. */
export const WALKS = {
  walkFromStart: (scope, counter) => counter,
  walkRow: acrossItems((coordinate, counter, width) => binary(binary(coordinate, '*', width), '+', counter)),
  walkColumn: acrossItems((coordinate, counter, width) =>
    binary(binary(counter, '*', width), '+', binary(coordinate, '%', width)),
  ),
};

const counterIn = (scope) => scope.variables.findLast(({ isCounter }) => isCounter)?.node;

/** For each reach that a buffer may have, an index with that reach. Only `any` may name another item's element. */
export const REACHES = {
  ...ROW_AND_PLANE_REACHES,
  own,
  near,
  otherColour,
  transposed,
  any: (scope, buffer) =>
    counterIn(scope) && scope.random.chance(0.7)
      ? scope.choose(WALKS, counterIn(scope))
      : scope.choose(LOOKUPS, buffer),
  mirror: (scope, buffer) => binary(binary(lengthOf(buffer), '-', 1), '-', cast('u32', itemNumber(scope))),
  rowStart: (scope) => binary(cast('u32', itemNumber(scope)), '*', ROW),
  row(scope) {
    const column = counterIn(scope)
      ? binary(cast('u32', counterIn(scope)), '%', ROW)
      : small(scope, 'u32', ROW - 1);
    return binary(binary(cast('u32', itemNumber(scope)), '*', ROW), '+', column);
  },
};
