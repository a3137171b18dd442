// A port is a kernel's way to some memory: `{ node, element, place?, load?, store? }`. `place(scope)` makes a
// reference to an element, `load(scope)` an expression, and `store(scope, ingredients)` a statement whose value
// depends on those nodes.

import { isFloat, isNumeric, isScalar, layoutOf, widened } from '../elements.js';
import { anyPart, blend, tamed } from './expressions.js';
import { REACHES, ROW } from './indices.js';
import { inPlane } from './rows-and-planes.js';
import {
  address,
  assign,
  binary,
  block,
  byReference,
  call,
  declare,
  forLoop,
  index,
  named,
  perform,
  signed,
  step,
  unsigned,
} from './syntax.js';

export const ASSIGNMENTS = {
  wholeStore: (scope, target, ingredients) =>
    assign(target, '=', tamed(blend(scope, ingredients, widened(target.type)))),
  partStore: (scope, target, ingredients) =>
    isScalar(target.type) ? undefined : assignment(scope, anyPart(scope, target), ingredients),
  compoundStore(scope, target, ingredients) {
    if (!isNumeric(target.type)) return undefined;
    const operator = scope.random.pick(isFloat(target.type) ? ['+=', '-='] : ['+=', '+=', '-=', '^=', '*=']);
    return { ...ASSIGNMENTS.wholeStore(scope, target, ingredients), operator };
  },
};

export const assignment = (scope, target, ingredients) =>
  scope.random.chance(0.4)
    ? ASSIGNMENTS.wholeStore(scope, target, ingredients)
    : scope.choose(ASSIGNMENTS, target, ingredients);

export function plainPort(node, place, { writes }) {
  const store = (scope, ingredients) => assignment(scope, place(scope), ingredients);
  return { node, place, load: place, store: writes ? store : undefined };
}

/** With `usesResults`, each item must have its element to itself. Else all use one operator, so any order will do. */
export function atomicPort(node, place, { operator, usesResults }) {
  const type = layoutOf(node.type).element;
  const name = `atomic${operator[0].toUpperCase()}${operator.slice(1)}`;
  const update = (scope, ingredients) =>
    call(name, usesResults ? type : undefined, address(place(scope)), blend(scope, ingredients, type));
  return {
    node,
    update: usesResults ? update : undefined,
    load: usesResults ? (scope) => call('atomicLoad', type, address(place(scope))) : undefined,
    store: (scope, ingredients) => perform(update(scope, ingredients)),
  };
}

function reductionPort({ name, type, hasBins, operator }) {
  const node = named(name, hasBins ? `array<${type}>` : type);
  return {
    node,
    store(scope, ingredients) {
      const target = hasBins ? index(node, REACHES.any(scope, node)) : node;
      const value = tamed(blend(scope, ingredients, type));
      // A product of many even numbers is zero, whatever they were.
      return perform(
        call('combine', undefined, byReference(target), operator === 'mul' ? odd(value) : value),
      );
    },
  };
}

const odd = (node) => binary(binary(node, '*', 2), '+', 1);

/** It loads neighbours, and stores the item's own element. */
function inPlacePort(node) {
  const [place, load] = [REACHES.own, REACHES.otherColour].map(
    (reach) => (scope) => index(node, reach(scope)),
  );
  function store(scope, ingredients) {
    scope.draft.features.add('inPlace');
    const neighbours = scope.random.several(1, 3, () => load(scope));
    return assignment(scope, place(scope), [...ingredients, ...neighbours]);
  }
  return { node, place, load, store, isBuffer: true, isInPlace: true };
}

/** It stores the item's row in a loop, which now and then leaves out an element. */
function wholeRowPort(node) {
  function store(scope, ingredients) {
    const column = named(scope.draft.newName('column'), 'u32');
    const [first, end] = scope.random.pick([
      [0, ROW],
      [0, ROW],
      [0, ROW],
      [1, ROW],
      [0, ROW - 1],
    ]);
    const target = index(node, binary(REACHES.rowStart(scope), '+', column));
    const body = [ASSIGNMENTS.wholeStore(scope, target, [...ingredients, column])];
    return forLoop(
      declare('var', column, unsigned(first)),
      binary(column, '<', end),
      step(column, '++'),
      body,
    );
  }
  return { node, store };
}

/** Stores the item's element of the first so many planes, in a loop or one by one. */
const planeStores = (node, count) => (scope, ingredients) => {
  const store = (plane, ...more) =>
    ASSIGNMENTS.wholeStore(scope, index(node, inPlane(scope, plane)), [...ingredients, ...more]);
  if (scope.random.chance(0.4))
    return block(Array.from({ length: count }, (_, plane) => store(signed(plane))));
  const plane = named(scope.draft.newName('plane'), 'i32');
  return forLoop(declare('var', plane, signed(0)), binary(plane, '<', count), step(plane, '++'), [
    store(plane, plane),
  ]);
};

function bufferPort(parameter) {
  const { name, type, reach, operator, below, wrapper } = parameter;
  const node = { ...named(name, `array<${type}>`), wrapper };
  if (reach === 'otherColour') return inPlacePort(node);
  if (reach === 'wholeRow') return wholeRowPort(node);
  const place = (scope) => index(node, REACHES[reach](scope, node));
  if (parameter.isAtomic) return atomicPort(node, place, { operator, usesResults: reach === 'own' });
  const port = { ...plainPort(node, place, parameter), reach, isBuffer: true };
  if (parameter.storedPlanes)
    return { node, store: planeStores(node, parameter.storedPlanes), reach, isBuffer: true };
  if (parameter.isReplaced) {
    const store = (scope, ingredients) => ASSIGNMENTS.wholeStore(scope, place(scope), ingredients);
    return { node, store, reach, isBuffer: true };
  }
  if (!below) return port;
  const store = (scope, ingredients) =>
    assign(place(scope), '=', binary(blend(scope, ingredients, type), '%', below));
  return { node, load: place, store };
}

function variablePort({ name, type, writes }) {
  const node = named(name, type);
  return { ...plainPort(node, () => node, { writes }), isVariable: true };
}

/** By the role of a parameter. */
export const PORTS = { buffer: bufferPort, reduction: reductionPort, variable: variablePort };

export const portOf = (parameter) => ({ ...PORTS[parameter.role](parameter), element: parameter.type });
