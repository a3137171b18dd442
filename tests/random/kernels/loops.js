// Makers of loops, and of the bodies that tempt a compiler to reorder or split them.

import { volume } from '../elements.js';
import { anyStore, body, canNest, gather, statements } from './blocks.js';
import { blend, converted, integerType, leaf, override, small, tamed } from './expressions.js';
import { coordinates } from './indices.js';
import { condition } from './statements.js';
import {
  apply,
  assign,
  binary,
  block,
  branch,
  cast,
  forLoop,
  jump,
  lengthOf,
  literal,
  loop,
  step,
  unsigned,
  whileLoop,
} from './syntax.js';

const MOST_PASSES = 30;
const LONG_PASSES = 150;
const FEW_ITEMS = 300;

const hasRoom = (scope, passes) => canNest(scope) && scope.passes * passes <= MOST_PASSES;

/** A load that moves with the counter, where the kernel has one. */
function walked(scope) {
  const moving = scope.ports.filter(({ load, reach }) => load && ['any', 'near', 'row'].includes(reach));
  return moving.length > 0 ? scope.random.pick(moving).load(scope) : leaf(scope);
}

const added = (scope, target, node) => assign(target, '+=', tamed(converted(scope, node, target.type)));

const jumping = (kind) => (scope) => [
  branch(condition(scope), [jump(kind)]),
  added(scope, scope.total, walked(scope)),
];

/** Each takes the loop's scope, and the variables declared for it just outside. */
export const PASSES = {
  randomPass: (scope) => [...statements(scope, 1, 2), gather(scope, [walked(scope)])],
  summing: (scope, { kept }) => [added(scope, kept, walked(scope))],
  horner: (scope) => [gather(scope, [walked(scope)])],
  runningTotal: (scope, { kept }) => [added(scope, kept, walked(scope)), anyStore(scope, [kept])],
  breaking: jumping('break'),
  continuing: jumping('continue'),
  freshInEachPass(scope, { kept }) {
    const term = walked(scope);
    const [part, declared] = scope.declare('var', kept.type);
    return [declared, added(scope, part, term)];
  },
  firstLeast(scope, { kept, counter }) {
    const term = converted(scope, walked(scope), kept.type);
    const [candidate, declared] = scope.declare('let', kept.type, tamed(term));
    const taken = [
      assign(kept, '=', candidate),
      assign(scope.total, '=', blend(scope, [counter], scope.total.type)),
    ];
    return [declared, branch(binary(candidate, '<', kept), taken)];
  },
};

/**
 * Gives a loop of at most `passes` with the variables that it needs. `assemble` takes the counter, its declaration
 * and the body.
 */
function counted(scope, { passes, first, isOffset }, assemble) {
  const type = scope.random.pick(['i32', 'u32', 'f32']);
  const [kept, keptDeclaration] = scope.declare('var', type, tamed(converted(scope, leaf(scope), type)));
  const inner = scope.inner({ passes: scope.passes * passes });
  const [counter, start] = inner.declare('var', first.type, first, {
    name: scope.draft.newName('k'),
    isCounter: true,
    isOffset,
  });
  const made = body(inner, () => inner.choose(PASSES, { kept, counter }));
  return [keptDeclaration, assemble(counter, start, made)];
}

/** `for (var k = first; k < end; k++)`. */
const upTo = (scope, end, passes, first = literal(end.type, 0)) =>
  counted(scope, { passes, first }, (k, start, made) =>
    forLoop(start, binary(k, '<', end), step(k, '++'), made),
  );

/** As `upTo`, with the end in a `let`, so that the loop may take several passes at a time. */
function upToNamed(scope, end, passes) {
  const [name, declared] = scope.declare('let', end.type, end);
  return [
    declared,
    ...upTo(scope, name, passes, scope.random.chance(0.3) ? small(scope, end.type, 3) : undefined),
  ];
}

const needing = (passes, make) => (scope) => (hasRoom(scope, passes) ? make(scope, passes) : undefined);

const zero = (scope) => literal(integerType(scope), 0);

/** A kernel with only these can still be tiled. */
export const BOUNDED_LOOPS = {
  fixedLoop: needing(5, (scope, passes) =>
    upTo(scope, literal(integerType(scope), scope.random.between(0, passes)), passes),
  ),
  overrideLoop: needing(4, (scope, passes) => upTo(scope, override(scope, integerType(scope)), passes)),
  offsetLoop: needing(3, (scope, passes) =>
    counted(scope, { passes, first: literal('i32', -1), isOffset: true }, (k, start, made) =>
      forLoop(start, binary(k, '<=', 1), step(k, '++'), made),
    ),
  ),
  stridedLoop: needing(4, (scope, passes) =>
    counted(scope, { passes, first: zero(scope) }, (k, start, made) =>
      forLoop(start, binary(k, '<', scope.random.between(5, 8)), assign(k, '+=', literal(k.type, 2)), made),
    ),
  ),
  /** Past the edge of the range, a coordinate is huge. */
  coordinateLoop: needing(12, (scope, passes) => {
    const { item } = scope.draft;
    if (!scope.seesItem || item.rank === 0) return undefined;
    const last = coordinates(item).at(-1);
    return upTo(scope, binary(last, '/', Math.ceil(item.range.at(-1) / passes)), passes);
  }),
};

export const LOOPS = {
  ...BOUNDED_LOOPS,
  namedBoundLoop: needing(10, (scope, passes) =>
    upToNamed(scope, small(scope, integerType(scope), passes), passes),
  ),
  dataBoundLoop: needing(4, (scope, passes) => upTo(scope, small(scope, integerType(scope), passes), passes)),
  lengthLoop: needing(14, (scope, passes) => {
    const port = scope.ports.find(({ reach }) => reach === 'any');
    return port && upToNamed(scope, apply('min', lengthOf(port.node), unsigned(passes)), passes);
  }),
  /** Long enough to share among threads. Only few items can afford it. */
  longLoop(scope) {
    const { random, draft } = scope;
    const port = scope.ports.find(({ reach }) => reach === 'any');
    if (!port || scope.passes > 1 || !canNest(scope) || volume(draft.item.range) > FEW_ITEMS)
      return undefined;
    const ends = [
      () => apply('min', lengthOf(port.node), unsigned(LONG_PASSES)),
      () => literal(integerType(scope), random.between(33, LONG_PASSES)),
      () => small(scope, integerType(scope), LONG_PASSES),
    ];
    return upToNamed(scope, random.pick(ends)(), LONG_PASSES);
  },
  downwardLoop: needing(5, (scope, passes) =>
    counted(scope, { passes, first: small(scope, 'i32', passes - 1) }, (k, start, made) =>
      forLoop(start, binary(k, '>=', 0), step(k, '--'), made),
    ),
  ),
  skippingLoop: needing(6, (scope, passes) =>
    counted(scope, { passes, first: zero(scope) }, (k, start, made) =>
      forLoop(start, binary(k, '<', passes), step(k, '++'), [
        assign(k, '+=', cast(k.type, condition(scope))),
        ...made,
      ]),
    ),
  ),
  shrinkingBoundLoop: needing(9, (scope, passes) => {
    const [end, declared] = scope.declare('var', 'u32', small(scope, 'u32', passes), { isMutable: false });
    return [declared, ...lowering(scope, end, passes)];
  }),
  whileLoop: needing(4, (scope, passes) =>
    counted(scope, { passes, first: small(scope, integerType(scope), passes) }, (k, start, made) =>
      block([start, whileLoop(binary(k, '>', 0), [step(k, '--'), ...made])]),
    ),
  ),
  continuingLoop: needing(4, (scope, passes) =>
    counted(scope, { passes, first: small(scope, integerType(scope), passes - 1) }, (k, start, made) =>
      block([start, loop(made, [step(k, '++')], binary(k, '>=', passes))]),
    ),
  ),
};

/** A loop up to `end`, which each pass lowers. */
export function lowering(scope, end, passes) {
  const [declared, { blocks, ...rest }] = upTo(scope, end, passes);
  return [declared, { ...rest, blocks: blocks.with(2, [step(end, '--'), ...blocks[2]]) }];
}
