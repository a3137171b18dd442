// Makers of statements with no loop and no call. Each gives a list, or nothing where it cannot be used.

import { isNarrow, layoutOf, widened } from '../elements.js';
import { anyStore, body, canNest, gather, statements, storesOf } from './blocks.js';
import {
  expression,
  integerType,
  keepable,
  leaf,
  localType,
  override,
  small,
  spelledOut,
} from './expressions.js';
import { coordinates } from './indices.js';
import { assignment } from './ports.js';
import {
  address,
  binary,
  block,
  branch,
  byReference,
  call,
  comment,
  dereference,
  index,
  jump,
  partOf,
  perform,
  step,
  switchOn,
  unsigned,
} from './syntax.js';

const ARRAY_LENGTH = 4;
const COMMENTS = [
  '// s = 0;\n',
  '// s = 0;\r',
  '// s = 0;\u2028',
  '// s = 0;\u0085',
  '/* /* s = 0; */ s = 0; */',
];

export const condition = (scope) => expression(scope, 'bool', scope.random.between(0, 1));

const mutableIn = (scope) => scope.random.pick(scope.variables.filter(({ isMutable }) => isMutable)).node;

const anyOf = (scope, choices) => (choices.length > 0 ? scope.random.pick(choices) : undefined);

function declaration(scope, keyword, traits) {
  const type = localType(scope);
  return [scope.declare(keyword, type, keepable(scope, type), traits)[1]];
}

/** Names a pointer, through which later statements read and perhaps write. */
function pointTo(scope, target, isMutable) {
  const [pointer, declared] = scope.declare('let', address(target).type, address(target));
  scope.variables.pop();
  const node = dereference(pointer, target.type);
  scope.variables.push({ node, isMutable });
  return [{ ...declared, isTyped: false }, ...(isMutable ? [assignment(scope, node, [leaf(scope)])] : [])];
}

function declareArray(scope, element) {
  const type = `array<${element}, ${ARRAY_LENGTH}>`;
  const hasInitial = !isNarrow(element) && scope.random.chance(0.5);
  return scope.declare('var', type, hasInitial ? expression(scope, type) : undefined);
}

const blockCopy = (from, fromStart, to, toStart, count) =>
  perform(call('copy', undefined, byReference(from), fromStart, byReference(to), toStart, count));

const atMost = (scope, most) =>
  scope.random.chance(0.6) ? unsigned(scope.random.between(0, most)) : small(scope, 'u32', most);

const perhaps = (scope, statement) =>
  scope.random.chance(0.5) ? branch(condition(scope), [statement]) : statement;

function leaving(scope, test) {
  const inner = scope.inner();
  return [branch(test, [...(scope.random.chance(0.5) ? [anyStore(inner)] : []), scope.leave(inner)])];
}

function switchCases(scope) {
  const selectors = scope.random.shuffled([0, 1, 2, 3, 'default']);
  const cuts = [0, ...[1, 2, 3, 4].filter(() => scope.random.chance(0.5))];
  return cuts.map((start, place) => selectors.slice(start, cuts[place + 1]));
}

export const STATEMENTS = {
  letDeclaration: (scope) => declaration(scope, 'let'),
  varDeclaration: (scope) => declaration(scope, 'var'),
  assignVariable: (scope) => [assignment(scope, mutableIn(scope), [expression(scope, 'i32'), leaf(scope)])],
  increment: (scope) => [step(scope.total, scope.random.pick(['++', '--']))],
  extraStore: (scope) => [anyStore(scope)],
  phonyAssignment: (scope) => [perform(expression(scope, 'i32'))],
  commented: (scope) => [comment(scope.random.pick(COMMENTS)), gather(scope, [leaf(scope)])],

  zeroedVariable(scope) {
    const ingredients = [leaf(scope)];
    const [node, declared] = scope.declare('var', localType(scope));
    return [declared, assignment(scope, node, [node, ...ingredients])];
  },
  /** The copy must not follow what happens to the element later. */
  snapshot(scope) {
    const port = anyOf(
      scope,
      storesOf(scope).filter(({ load }) => load),
    );
    if (!port) return undefined;
    const loaded = port.load(scope);
    return [scope.declare('let', widened(loaded.type), loaded)[1], port.store(scope, [leaf(scope)])];
  },
  privateState(scope) {
    const type = localType(scope);
    const node = scope.draft.declareGlobal(
      'var<private>',
      type,
      scope.random.chance(0.5) ? spelledOut(scope, type) : undefined,
    );
    scope.variables.push({ node, isMutable: true, isGlobal: true });
    return [assignment(scope, node, [node, leaf(scope)])];
  },
  shadowing(scope) {
    if (!canNest(scope)) return undefined;
    const [hidden] = declaration(scope, scope.random.pick(['let', 'var']));
    const inner = scope.inner();
    return [
      hidden,
      block(
        body(inner, () => [...declaration(inner, 'let', { name: hidden.name }), ...statements(inner, 0, 1)]),
      ),
    ];
  },

  variablePointer: (scope) => pointTo(scope, mutableIn(scope), true),
  elementPointer(scope) {
    const port = anyOf(
      scope,
      scope.ports.filter(({ place, load }) => place && load),
    );
    return port && pointTo(scope, port.place(scope), Boolean(port.store));
  },
  atomicResult(scope) {
    const updated = anyOf(
      scope,
      scope.ports.filter(({ update }) => update),
    )?.update(scope, [leaf(scope)]);
    return updated && [scope.declare('let', updated.type, updated)[1]];
  },

  ownArray(scope) {
    const [array, declared] = declareArray(scope, scope.random.pick(['i32', 'u32', 'f32', 'vec2i']));
    return [declared, assignment(scope, index(array, small(scope, 'u32', ARRAY_LENGTH - 1)), [leaf(scope)])];
  },
  copyBetweenArrays(scope) {
    const element = integerType(scope);
    const [[from, first], [to, second]] = [declareArray(scope, element), declareArray(scope, element)];
    const filled = assignment(scope, partOf(from, 1), [leaf(scope)]);
    const target = scope.random.chance(0.3) ? from : to;
    return [
      first,
      second,
      filled,
      perhaps(scope, blockCopy(from, atMost(scope, 1), target, atMost(scope, 1), atMost(scope, 3))),
    ];
  },
  copyFromBuffer(scope) {
    const port = anyOf(
      scope,
      scope.ports.filter(({ reach }) => reach === 'any'),
    );
    if (!port || scope.draft.isShader || layoutOf(port.node.type).element === 'Nest') return undefined;
    const start = atMost(scope, 20);
    const [array, declared] = declareArray(scope, layoutOf(port.node.type).element);
    const there = blockCopy(
      port.node,
      start,
      array,
      unsigned(0),
      unsigned(scope.random.between(1, ARRAY_LENGTH)),
    );
    const back = port.store
      ? [blockCopy(array, unsigned(0), port.node, atMost(scope, 20), atMost(scope, ARRAY_LENGTH))]
      : [];
    return [declared, perhaps(scope, there), ...back];
  },
  copyBetweenBuffers(scope) {
    const buffers = scope.ports.filter(({ reach }) => reach === 'any');
    const to = anyOf(
      scope,
      buffers.filter(({ store }) => store),
    )?.node;
    if (!to || scope.draft.isShader) return undefined;
    const from = scope.random.pick(buffers.filter(({ node }) => node.type === to.type)).node;
    return [perhaps(scope, blockCopy(from, atMost(scope, 9), to, atMost(scope, 9), atMost(scope, 14)))];
  },

  ifElse(scope) {
    if (!canNest(scope)) return undefined;
    const test = condition(scope);
    return [branch(test, body(scope.inner()), scope.random.chance(0.5) ? body(scope.inner()) : [])];
  },
  switchStatement(scope) {
    if (!canNest(scope)) return undefined;
    const cases = switchCases(scope);
    const breaking = () => scope.random.several(0, 1, () => branch(condition(scope), [jump('break')]));
    const blocks = cases.map(() => [...breaking(), ...body(scope.inner({ depth: scope.depth + 2 }))]);
    return [switchOn(small(scope, integerType(scope), 4), cases, blocks)];
  },
  earlyReturn: (scope) => scope.leave && leaving(scope, condition(scope)),
  borderReturn(scope) {
    const { item } = scope.draft;
    if (!scope.leave || !item.n || !scope.seesItem) return undefined;
    const tests = coordinates(item).flatMap((p, axis) => [
      binary(p, '==', 0),
      binary(binary(p, '+', 1), '==', item.rank === 1 ? item.n : partOf(item.n, axis)),
    ]);
    return leaving(
      scope,
      tests.reduce((either, test) => binary(either, '||', test)),
    );
  },
  /** With an override of 0 the index is -1, and only the `&&` keeps it from being an error. */
  guardedConstantIndex(scope) {
    const count = override(scope, 'i32');
    const type = `array<i32, ${ARRAY_LENGTH}>`;
    const table = scope.draft.declareGlobal('const', type, spelledOut(scope, type));
    const test = binary(binary(count, '>', 0), '&&', binary(index(table, binary(count, '-', 1)), '>', 99));
    return [branch(test, [gather(scope, [leaf(scope)])])];
  },
};
