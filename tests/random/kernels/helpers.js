// Makers of calls. Each call has a new helper, or one that the kernel has already.

import { anyStore, canNest, startTotal, statements, withDeclared } from './blocks.js';
import { blend, expression, integerType, keepable, leaf, localType, small, tamed } from './expressions.js';
import { lowering } from './loops.js';
import { assignment } from './ports.js';
import { condition } from './statements.js';
import {
  address,
  binary,
  branch,
  byReference,
  dereference,
  invoke,
  jump,
  named,
  perform,
  pointerTo,
} from './syntax.js';

const POINTER_BOUND = 9;

/** A helper reaches buffers by the kernel's own names, so it takes those as parameters, with the item's place. */
function passedOn(scope, ports) {
  const { item, isShader } = scope.draft;
  const buffers = isShader ? [] : ports.map(({ node }) => node);
  const place = ports.length > 0 ? [item.p, item.n].filter(Boolean) : [];
  return {
    parameters: [...place, ...buffers.map(({ name, type }) => ({ name, type, isBuffer: true }))],
    args: [...place, ...buffers.map(byReference)],
    seesItem: ports.length > 0,
  };
}

/**
 * Adds a helper to the kernel, and gives a call of it. Each of `given` is `{ argument, parameter, variable }`.
 * `middle` makes its statements, and has the variables' nodes.
 */
function callOfNew(scope, { type, ports = [], given = [], middle = (inner) => statements(inner, 0, 2) }) {
  const passed = passedOn(scope, ports);
  const all = [...given, byValue(scope, integerType(scope))];
  const variables = [
    ...scope.variables.filter(({ isGlobal }) => isGlobal),
    ...all.map(({ variable }) => variable),
  ];
  const result = (inner, nodes) => jump('return', type && tamed(blend(inner, nodes, type)));
  const inner = scope.inner({
    variables,
    ports,
    seesItem: passed.seesItem,
    leave: (at) => result(at, [at.total]),
  });

  const [made, declared] = withDeclared(inner, () => [startTotal(inner), ...middle(inner)]);
  const ingredients = [...declared, ...all.map(({ variable }) => variable.node)];
  const last = type ? result(inner, ingredients) : anyStore(inner, ingredients);
  const parameters = [...passed.parameters, ...all.map(({ parameter }) => parameter)];
  const helper = { name: scope.draft.newName('f'), parameters, type, body: [...made, last] };
  scope.draft.helpers.push(helper);
  return invoke(helper, [...passed.args, ...all.map(({ argument }) => argument)]);
}

function byValue(scope, type, argument = keepable(scope, type)) {
  const parameter = named(scope.draft.newName('b'), type);
  return { argument, parameter, variable: { node: parameter } };
}

function byPointer(scope, target, isMutable) {
  const { draft, random } = scope;
  const pointer = named(draft.newName('q'), pointerTo(target.type));
  const parameter = { ...pointer, alias: random.chance(0.5) ? draft.newName('Pointer') : undefined };
  return {
    argument: address(target),
    parameter,
    variable: { node: dereference(pointer, target.type), isMutable },
  };
}

const buffersOf = (scope) => (scope.seesItem ? scope.ports.filter(({ isBuffer }) => isBuffer) : []);

const kept = (scope, called) => scope.declare('let', called.type, called)[1];

/** A call with effects, where the order of evaluation or a short circuit decides the result. */
function inExpression(scope, called) {
  const uses = [
    () => kept(scope, called),
    () => kept(scope, binary(expression(scope, called.type, 0), '-', called)),
    () => kept(scope, binary(condition(scope), scope.random.pick(['&&', '||']), binary(called, '>', 0))),
    () => branch(condition(scope), [perform(called)]),
  ];
  return scope.random.pick(uses)();
}

const nesting = (make) => (scope) => (canNest(scope) ? make(scope) : undefined);

export const CALLS = {
  pureHelper: nesting((scope) => {
    const called = callOfNew(scope, { type: localType(scope), given: [byValue(scope, localType(scope))] });
    const again = invoke(
      called,
      called.args.map(({ type }) => keepable(scope, type)),
    );
    return [called, again].slice(0, scope.random.between(1, 2)).map((each) => kept(scope, each));
  }),
  loadingHelper: nesting((scope) => {
    const ports = buffersOf(scope)
      .filter(({ load }) => load)
      .map((port) => ({ ...port, store: undefined }));
    const middle = (inner) => [
      ...statements(inner, 0, 1),
      anyStore(
        inner,
        ports.map(({ load }) => load(inner)),
      ),
    ];
    return ports.length > 0
      ? [kept(scope, callOfNew(scope, { type: integerType(scope), ports, middle }))]
      : undefined;
  }),
  storingHelper: nesting((scope) => {
    const ports = buffersOf(scope);
    if (!ports.some(({ store }) => store)) return undefined;
    if (scope.random.chance(0.5)) return [perform(callOfNew(scope, { ports }))];
    const middle = (inner) => [...statements(inner, 0, 1), anyStore(inner)];
    return [inExpression(scope, callOfNew(scope, { type: integerType(scope), ports, middle }))];
  }),
  pointerHelper: nesting((scope) => {
    const pointed = byPointer(scope, scope.total, true);
    const middle = (inner) => [
      assignment(inner, pointed.variable.node, [leaf(inner)]),
      ...statements(inner, 0, 1),
    ];
    return [inExpression(scope, callOfNew(scope, { type: integerType(scope), given: [pointed], middle }))];
  }),
  /** The helper must see the struct as it was at the call, whatever it then stores to it. */
  storageByValue: nesting((scope) => {
    const port = scope.ports.find(({ isVariable, store }) => isVariable && store);
    if (!port) return undefined;
    const given = [byValue(scope, port.node.type, port.node)];
    const middle = (inner) => [port.store(inner, [leaf(inner)])];
    return [kept(scope, callOfNew(scope, { type: 'i32', ports: [port], given, middle }))];
  }),
};

export const LOOPING_CALLS = {
  pointerBoundLoop(scope) {
    if (scope.depth > 0) return undefined;
    const [left, declared] = scope.declare('var', 'u32', small(scope, 'u32', POINTER_BOUND));
    const pointed = byPointer(scope, left, false);
    const middle = (inner) => lowering(inner, pointed.variable.node, POINTER_BOUND);
    const called = callOfNew(scope, { type: 'i32', ports: buffersOf(scope), given: [pointed], middle });
    return [declared, kept(scope, called)];
  },
};
