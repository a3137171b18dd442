// Indices that keep to the item's own row or its own place in each plane, and some that only nearly do.

import { vectorOf } from '../elements.js';
import { converted, small, variable } from './expressions.js';
import { address, binary, call, cast, construct, partOf, signed, unsigned } from './syntax.js';

const ownCoordinates = ({ draft: { item } }) =>
  item.range.map((_, axis) => cast('u32', item.rank === 1 ? item.p : partOf(item.p, axis)));

const extent = (buffer, axis) => partOf(call('shape', 'vec3u', address(buffer)), axis);

const vector = (nodes) => construct(vectorOf('u32', nodes.length), ...nodes);

const numberIn = (buffer, nodes) =>
  nodes.reduceRight((number, next, axis) => binary(binary(number, '*', extent(buffer, axis)), '+', next));

const anywhere = (scope) => binary(converted(scope, variable(scope), 'u32'), '+', ownCoordinates(scope)[0]);

/** Somewhere along an axis, or with `beyond` a little past its end too. */
const along = (scope, buffer, axis, beyond = 0) =>
  binary(anywhere(scope), '%', binary(extent(buffer, axis), '+', beyond));

/** Each takes the item's coordinates. */
export const ROW_LOOKUPS = {
  rowByVector: (scope, buffer, own) => vector(own.with(0, along(scope, buffer, 0, 2))),
  rowByNumber: (scope, buffer, own) => numberIn(buffer, own.with(0, along(scope, buffer, 0))),
  rowPartner: (scope, buffer, own) => vector(own.with(0, binary(own[0], '^', small(scope, 'u32', 31)))),
};

/** A few kernels stray into the next column. */
function inColumn(scope, buffer) {
  const [x, , ...z] = ownCoordinates(scope);
  const strays = scope.draft.item.radius > 1 && scope.draft.item.isLinear;
  return vector([strays ? binary(x, '^', 1) : x, along(scope, buffer, 1, 2), ...z]);
}

/** No two items have the same. */
function acrossColumn(scope, buffer) {
  const own = ownCoordinates(scope);
  return vector(own.with(1, binary(binary(extent(buffer, 1), '-', 1), '-', own[1])));
}

export const ROW_NEAR_MISSES = {
  rowOverrun: (scope, buffer, own) => numberIn(buffer, own.with(0, along(scope, buffer, 0, 1))),
  nextRow: (scope, buffer, [, y, ...z]) => vector([along(scope, buffer, 0), binary(y, '+', 1), ...z]),
  anyRowOfPlane: (scope, buffer, [x, , ...z]) => vector([x, along(scope, buffer, 1), ...z]),
};

/** Each takes the item's number and a stride. They keep to blocks only if that divides the range well. */
export const BLOCK_LOOKUPS = {
  blockPartner: (scope, item, stride) => binary(item, '^', stride),
  blockByQuotient: (scope, item, stride) =>
    binary(binary(binary(item, '/', stride), '*', stride), '+', binary(anywhere(scope), '%', stride)),
  blockByRemainder: (scope, item, stride) =>
    binary(binary(item, '-', binary(item, '%', stride)), '+', small(scope, 'u32', 3)),
};

/** The stride is the kernel's value. */
function inBlock(scope) {
  const value = scope.variables.find(({ node }) => node.name === 'a' && node.type === 'u32');
  return scope.choose(BLOCK_LOOKUPS, ownCoordinates(scope)[0], value?.node ?? unsigned(8));
}

const inRow = (table) => (scope, buffer) => scope.choose(table, buffer, ownCoordinates(scope));

/** No two items have the same. Swapping neighbours leaves out the last of an odd row. */
function acrossRow(scope, buffer) {
  const own = ownCoordinates(scope);
  const mirrored = binary(binary(extent(buffer, 0), '-', 1), '-', own[0]);
  return vector(own.with(0, scope.draft.item.isLinear ? binary(own[0], '^', 1) : mirrored));
}

/** Mostly a constant, which may lie past the last plane. */
function anyPlane(scope, buffer) {
  const { random, draft } = scope;
  if (random.chance(0.3)) return along(scope, buffer, draft.item.rank, 1);
  return cast('u32', signed(random.between(0, 3)));
}

export const inPlane = (scope, plane) => vector([...ownCoordinates(scope), cast('u32', plane)]);

function besideInPlane(scope, buffer) {
  const own = ownCoordinates(scope);
  const axis = scope.random.between(0, own.length - 1);
  const next = binary(binary(own[axis], '+', 1), '%', extent(buffer, axis));
  return vector([...own.with(axis, next), anyPlane(scope, buffer)]);
}

export const ROW_AND_PLANE_REACHES = {
  inRow: inRow(ROW_LOOKUPS),
  nearlyInRow: inRow(ROW_NEAR_MISSES),
  acrossRow,
  inColumn,
  acrossColumn,
  inBlock,
  planes: (scope, buffer) => inPlane(scope, anyPlane(scope, buffer)),
  besideInPlane,
};
