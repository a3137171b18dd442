// Random expressions. Each operator has an operand that is known only at run time, where WGSL defines overflow and
// division by zero; in a constant expression they would be errors.
//
// A float is "tame" if it is a small multiple of 1/4. Variables and memory hold only those, and an expression takes
// too few steps from them to round.

import {
  isFloat,
  isNarrow,
  isNumeric,
  isScalar,
  layoutOf,
  randomScalar,
  vectorOf,
  widened,
} from '../elements.js';
import {
  apply,
  binary,
  call,
  COMPARISONS,
  construct,
  index,
  literal,
  partOf,
  swizzle,
  unary,
} from './syntax.js';

const LOCAL_TYPES = ['f32', 'f32', 'f32', 'bool', 'vec2i', 'vec3f', 'vec4u', 'Header', 'Particle', 'mat2x3f'];
const INTEGERS = ['i32', 'u32'];
const SUMMARIZED_PARTS = 6;

export const localType = ({ random }) => random.pick(random.chance(0.35) ? INTEGERS : LOCAL_TYPES);

export const integerType = ({ random }) => random.pick(INTEGERS);

const scalarOf = (type) => layoutOf(type).scalar;

const withScalar = (type, scalar) => vectorOf(scalar, layoutOf(type).width);

/** A literal, or a constructor of literals. */
export function spelledOut(scope, stored) {
  const type = widened(stored);
  if (!isScalar(type))
    return construct(type, ...layoutOf(type).parts.map((part) => spelledOut(scope, part.type)));
  return literal(type, type === 'bool' ? scope.random.chance(0.5) : randomScalar(scope.random, type));
}

/** An override of at most 4, which the launch may set. */
export function override({ random, draft }, type) {
  const initial = random.chance(0.7) ? literal(type, random.between(0, 4)) : undefined;
  return draft.declareGlobal('override', type, initial, { isTyped: true, isAbstract: random.chance(0.5) });
}

export const CONSTANTS = {
  moduleConstant: (scope, type) =>
    isNarrow(type) ? undefined : scope.draft.declareGlobal('const', type, spelledOut(scope, type)),
  integerOverride: (scope, type) => (INTEGERS.includes(type) ? override(scope, type) : undefined),
  floatOverride: (scope, type) => (type === 'f32' ? override(scope, type) : undefined),
  roundedOverride({ draft }, type) {
    if (type !== 'f32') return undefined;
    return apply(
      'lostUnit',
      draft.declareGlobal('override', type, literal(type, 2 ** 24), { isAbstract: true }),
    );
  },
};

export const constant = (scope, type) =>
  (scope.random.chance(0.15) && scope.choose(CONSTANTS, widened(type))) || spelledOut(scope, type);

export const variable = (scope) => scope.random.pick(scope.variables).node;

/** A variable or a load, of any type. */
export function leaf(scope) {
  const loads = scope.ports.filter(({ load }) => load);
  return loads.length > 0 && scope.random.chance(0.4)
    ? scope.random.pick(loads).load(scope)
    : variable(scope);
}

/** One part of a composite, perhaps by an index that varies. */
export function anyPart(scope, node) {
  const { element, parts } = layoutOf(node.type);
  if (!element || scope.random.chance(0.75)) return partOf(node, scope.random.between(0, parts.length - 1));
  const integers = scope.variables.filter((each) => INTEGERS.includes(each.node.type));
  if (integers.length === 0) return partOf(node, 0);
  return index(node, binary(converted(scope, scope.random.pick(integers).node, 'u32'), '%', parts.length));
}

function convertedNumber(node, type) {
  const from = widened(node.type);
  if (isFloat(type)) return construct(type, scalarOf(from) === 'bool' ? node : binary(node, '%', 16));
  if (!isFloat(from)) return construct(type, node);
  const quarters = construct(withScalar(type, 'i32'), binary(node, '*', 4));
  return quarters.type === type ? quarters : construct(type, quarters);
}

function test(scope, node) {
  const { random } = scope;
  if (isFloat(node.type)) return binary(node, random.pick(['<', '>=']), random.between(-4, 4));
  return binary(binary(node, '&', random.pick([1, 3, 6])), random.pick(['==', '!=']), 0);
}

/** A value of `type` that depends on the node. */
export function converted(scope, node, type) {
  const from = widened(node.type);
  if (from === type) return node;
  const { width, parts } = layoutOf(type);
  if (width && width === layoutOf(from).width)
    return type === 'bool' ? test(scope, node) : convertedNumber(node, type);
  if (width === 1) return converted(scope, anyPart(scope, node), type);
  const chosen = scope.random.pick(parts);
  const partFrom = (part) => {
    if (part !== chosen && scope.random.chance(0.7)) return constant(scope, part.type);
    return tamed(converted(scope, part === chosen ? node : variable(scope), widened(part.type)));
  };
  return construct(type, ...parts.map(partFrom));
}

function isTame({ kind, args }) {
  if (kind === 'construct') return args.every((each) => !isFloat(each.type) || isTame(each));
  return !['unary', 'binary', 'call', 'swizzle'].includes(kind);
}

export function tamed(node) {
  if (!isFloat(node.type) || isTame(node)) return node;
  const halves = binary(construct(withScalar(node.type, 'i32'), binary(node, '*', 2)), '%', 32);
  return binary(construct(node.type, halves), '*', 0.5);
}

const operand = (scope, type, depth) =>
  scope.random.chance(0.4) ? constant(scope, type) : expression(scope, type, depth);

const operator =
  (...operators) =>
  (scope, type, depth) => {
    const { random } = scope;
    const left = expression(scope, type, depth);
    const right = isScalar(type) && random.chance(0.25) ? random.between(1, 9) : operand(scope, type, depth);
    return binary(left, random.pick(operators), right);
  };

const oneOf =
  (...names) =>
  (scope, type, depth) =>
    apply(scope.random.pick(names), expression(scope, type, depth));

const ON_NUMBERS = {
  sum: operator('+', '-'),
  extreme: (scope, type, depth) =>
    apply(scope.random.pick(['min', 'max']), expression(scope, type, depth), operand(scope, type, depth)),
  selection: (scope, type, depth) =>
    apply('select', operand(scope, type, depth), operand(scope, type, 0), expression(scope, 'bool', depth)),
  clamping(scope, type, depth) {
    const limit = (low, high) => construct(type, literal(scalarOf(type), scope.random.between(low, high)));
    return apply('clamp', expression(scope, type, depth), limit(0, 2), limit(3, 99));
  },
  negation(scope, type, depth) {
    if (scalarOf(type) === 'u32') return undefined;
    const inner = expression(scope, type, depth);
    return scope.random.chance(0.5) ? unary('-', inner) : apply(scope.random.pick(['abs', 'sign']), inner);
  },
  dotProduct(scope, type) {
    if (!isScalar(type)) return undefined;
    const vector = vectorOf(type, scope.random.between(2, 4));
    return call('dot', type, expression(scope, vector, 0), spelledOut(scope, vector));
  },
  swizzling(scope, type, depth) {
    if (isScalar(type)) return undefined;
    const { parts } = layoutOf(type);
    const places = parts.map(() => scope.random.between(0, parts.length - 1));
    return swizzle(expression(scope, type, depth), places);
  },
};

const ON_INTEGERS = {
  ...ON_NUMBERS,
  product: operator('*'),
  bitwise: operator('^', '^', '&', '|'),
  complement: (scope, type, depth) => unary('~', expression(scope, type, depth)),
  bitCount: oneOf('countOneBits', 'countLeadingZeros'),
  quotient(scope, type, depth) {
    const divisor = scope.random.chance(0.7)
      ? scope.random.between(1, 9)
      : binary(expression(scope, type, 0), '%', 5);
    return binary(expression(scope, type, depth), scope.random.pick(['/', '%']), divisor);
  },
  shift(scope, type, depth) {
    if (!isScalar(type)) return undefined;
    const bits = scope.random.chance(0.7)
      ? scope.random.between(0, 31)
      : binary(expression(scope, 'u32', 0), '&', 31);
    return binary(expression(scope, type, depth), scope.random.pick(['<<', '>>']), bits);
  },
  reinterpretation: (scope, type, depth) =>
    call(
      'bitcast',
      type,
      expression(scope, withScalar(type, scalarOf(type) === 'i32' ? 'u32' : 'i32'), depth),
    ),
};

const ON_FLOATS = {
  ...ON_NUMBERS,
  floatProduct: (scope, type) => binary(expression(scope, type, 0), '*', operand(scope, type, 0)),
  multiplyAdd: (scope, type, depth) =>
    apply('fma', expression(scope, type, 0), constant(scope, type), operand(scope, type, depth)),
  rounding: oneOf('floor', 'ceil', 'trunc'),
};

const ON_BOOLEANS = {
  comparison(scope, type, depth) {
    const compared = scope.random.pick([...INTEGERS, 'f32']);
    const small = () => binary(expression(scope, compared, depth), '%', 4);
    const side = () => (compared === 'f32' ? expression(scope, compared, depth) : small());
    return binary(side(), scope.random.pick(COMPARISONS), scope.random.chance(0.6) ? 1 : side());
  },
  logic: (scope, type, depth) =>
    binary(expression(scope, type, depth), scope.random.pick(['&&', '||']), expression(scope, type, depth)),
  denial: (scope, type, depth) => unary('!', expression(scope, type, depth)),
  vectorTest(scope) {
    const tests = binary(
      binary(expression(scope, 'vec2i', 0), '%', 3),
      '<',
      construct('vec2i', literal('i32', 1)),
    );
    return call(scope.random.pick(['any', 'all']), 'bool', tests);
  },
};

export const EXPRESSIONS = { ...ON_INTEGERS, ...ON_FLOATS, ...ON_BOOLEANS };

/** Never a constant expression, and tame at depth 0. */
export function expression(scope, type, depth = scope.random.between(0, 2)) {
  const makers = { i32: ON_INTEGERS, u32: ON_INTEGERS, f32: ON_FLOATS, bool: ON_BOOLEANS }[scalarOf(type)];
  return makers && depth > 0 ? scope.choose(makers, type, depth - 1) : converted(scope, leaf(scope), type);
}

/** An expression that may be kept in a variable. */
export const keepable = (scope, type) => tamed(expression(scope, type));

/** An integer from 0 to `most` that depends on the data. */
export function small(scope, type, most) {
  const remainder = binary(expression(scope, 'u32', 0), '%', most + 1);
  return converted(scope, remainder, type);
}

/** A number that depends on most of a composite, or the node itself if it needs no conversion. */
function summary(scope, node, type) {
  const { parts } = layoutOf(node.type);
  if (widened(node.type) === type || parts.length === 0) return converted(scope, node, type);
  const places = scope.random.shuffled([...parts.keys()]).slice(0, SUMMARIZED_PARTS);
  const scalars = places.map((place) => converted(scope, partOf(node, place), 'i32'));
  return converted(scope, blend(scope, scalars, 'i32'), type);
}

/** A value that depends on all the nodes, each in another way, so that a mix-up shows. */
export function blend(scope, nodes, type) {
  if (!isNumeric(type)) {
    const whole = nodes.find((node) => node.type === type);
    return whole && scope.random.chance(0.4) ? whole : converted(scope, blend(scope, nodes, 'i32'), type);
  }
  const weigh = (total, term) =>
    isFloat(type)
      ? binary(total, '+', binary(term, '*', scope.random.pick([-1, 2, 3, 0.5])))
      : binary(binary(total, '*', scope.random.pick([3, 5, 7])), scope.random.pick(['+', '-', '^']), term);
  return nodes.map((node) => summary(scope, node, type)).reduce(weigh);
}
