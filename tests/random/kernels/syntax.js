// A kernel is plain data: `{ parameters, globals, helpers, body, directive?, workgroupSize? }`. With a
// `workgroupSize` it is a plain shader. Every node of its tree is `{ kind, args?, blocks?, ... }`, with all its
// expressions in `args` and all its lists of statements in `blocks`, so walking and shrinking need not know its kind.
// An expression also has its `type`.
//
// To add a kind, make it here, print it in print.js, and run it in ../model/.

import { layoutOf, STRUCTS, vectorOf, widened } from '../elements.js';

export const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];
export const AXES = 'xyzw';

export const literal = (type, value) => ({ kind: 'literal', type, value });
export const signed = (value) => literal('i32', value);
export const unsigned = (value) => literal('u32', value);

export const named = (name, type) => ({ kind: 'name', type, name });

export const unary = (operator, operand) => ({
  kind: 'unary',
  type: widened(operand.type),
  operator,
  args: [operand],
});

/** A number on the right becomes a literal with no suffix, which takes its type from the left. */
export function binary(left, operator, right) {
  const { scalar, width } = layoutOf(widened(left.type));
  if (typeof right === 'number') {
    const number = literal(['<<', '>>'].includes(operator) ? 'u32' : scalar, right);
    return { ...binary(left, operator, number), isAbstract: true };
  }
  const type = vectorOf(
    COMPARISONS.includes(operator) ? 'bool' : scalar,
    Math.max(width, layoutOf(right.type).width),
  );
  return { kind: 'binary', type, operator, args: [left, right] };
}

/** A built-in function. */
export const call = (name, type, ...args) => ({ kind: 'call', type, name, args });

/** A built-in function that gives the type of its first argument. */
export const apply = (name, ...args) => call(name, widened(args[0].type), ...args);

export const invoke = ({ name, type }, args) => ({ kind: 'invoke', type, name, args });

export const construct = (type, ...args) => ({ kind: 'construct', type, args });

/** Converts between integers of the same width, if they differ. */
export const cast = (type, node) => (widened(node.type) === type ? node : construct(type, node));

export const index = (base, at) => ({ kind: 'index', type: layoutOf(base.type).element, args: [base, at] });

/** A struct's member, a vector's component or an array's element. */
export function partOf(base, place) {
  const { scalar, parts } = layoutOf(base.type);
  if (!scalar && !STRUCTS[base.type]) return index(base, signed(place));
  return {
    kind: 'member',
    type: parts[place].type,
    name: parts[place].name ?? AXES[place],
    place,
    args: [base],
  };
}

export function swizzle(base, places) {
  return { kind: 'swizzle', type: vectorOf(layoutOf(base.type).scalar, places.length), places, args: [base] };
}

export const pointerTo = (type) => `ptr<function, ${type}>`;

export const address = (target) => ({ kind: 'address', type: pointerTo(target.type), args: [target] });

/** What `copy`, `combine` and helpers take with no `&`, and yet do not load. */
export const byReference = (target) => ({ ...address(target), isImplicit: true });

export const dereference = (pointer, type) => ({ kind: 'dereference', type, args: [pointer] });

export const lengthOf = (buffer) => call('arrayLength', 'u32', address(buffer));

/** `keyword` is `let`, `var`, `const` or `override`, or `var<private>` or `var<workgroup>`. */
export function declare(keyword, { name, type }, initial, traits) {
  return { kind: 'declare', keyword, name, type, args: initial ? [initial] : [], ...traits };
}

export const assign = (target, operator, value) => ({ kind: 'assign', operator, args: [target, value] });

export const step = (target, operator) => ({ kind: 'step', operator, args: [target] });

/** Evaluates an expression for its effects alone. */
export const perform = (node) => ({ kind: 'perform', args: [node] });

export const block = (body) => ({ kind: 'block', blocks: [body] });

export const branch = (test, taken, otherwise = []) => ({
  kind: 'if',
  args: [test],
  blocks: [taken, otherwise],
});

/** `cases` has the selectors of each block, and one of them is 'default'. */
export const switchOn = (selector, cases, blocks) => ({ kind: 'switch', cases, args: [selector], blocks });

export const forLoop = (start, test, next, body) => ({
  kind: 'for',
  args: [test],
  blocks: [[start], [next], body],
});

export const whileLoop = (test, body) => ({ kind: 'while', args: [test], blocks: [body] });

export const loop = (body, continuing, breakIf) => ({
  kind: 'loop',
  args: [breakIf],
  blocks: [body, continuing],
});

/** `break`, `continue` or `return`. */
export const jump = (kind, value) => ({ kind, args: value ? [value] : [] });

export const barrier = () => ({ kind: 'barrier' });

export const comment = (text) => ({ kind: 'comment', text });

/** The nodes, and all that are nested in them. */
export const descendants = (nodes) =>
  nodes.flatMap((node) => [node, ...descendants([...(node.args ?? []), ...(node.blocks?.flat() ?? [])])]);

export const nodesOf = ({ globals, helpers, body }) =>
  descendants([...globals, ...helpers.flatMap((helper) => helper.body), ...body]);
