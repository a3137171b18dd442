// Turns expressions into closures over a frame: `{ locals, globals, item }`. It shares nothing with the printer.

import { layoutOf } from '../elements.js';
import { OPERATORS } from '../operators.js';
import { constructorOf, FOLDS, operation, WRAPS } from './arithmetic.js';
import { demand } from './indefinite.js';
import { ANY_ORDER } from './storage.js';

function pick(values, place) {
  demand(place >= 0 && place < values.length, 'an index is out of range');
  return values[place];
}

/** References have `get`, `set` and `part`, as a `Place` in memory does. Values are never changed in place. */
export class Variable {
  constructor(value) {
    this.value = value;
  }

  get() {
    return this.value;
  }

  set(value) {
    this.value = value;
  }

  part(place) {
    return new Part(this, place);
  }
}

class Part extends Variable {
  constructor(whole, place) {
    super();
    this.whole = whole;
    this.place = place;
    this.get();
  }

  get() {
    return pick(this.whole.get(), this.place);
  }

  set(value) {
    this.whole.set(this.whole.get().with(this.place, value));
  }
}

function isReference(node, names) {
  if (node.kind === 'name') return names.find(node.name).isReference;
  return (
    node.kind === 'dereference' ||
    (['index', 'member'].includes(node.kind) && isReference(node.args[0], names))
  );
}

function slot({ name }, names) {
  const { place, isGlobal } = names.find(name);
  return isGlobal ? (frame) => frame.globals[place] : (frame) => frame.locals[place];
}

const placeIn = (node, names) => (node.kind === 'member' ? () => node.place : value(node.args[1], names));

export function reference(node, names) {
  demand(isReference(node, names), 'a value stands for a reference');
  if (node.kind === 'name') return slot(node, names);
  if (node.kind === 'dereference') return value(node.args[0], names);
  const whole = reference(node.args[0], names);
  const place = placeIn(node, names);
  return (frame) => whole(frame).part(place(frame));
}

function blockCopy(from, fromStart, to, toStart, count) {
  const values = Array.from({ length: count }, (_, k) => from.part(fromStart + k).get());
  values.forEach((each, k) => to.part(toStart + k).set(each));
}

/** A call with no type drops its result, and then the order of items cannot matter. */
function atomic({ name, type }) {
  const { apply } = OPERATORS[name.slice('atomic'.length).toLowerCase()];
  return ([place, operand], { running }) => {
    const { item } = running;
    if (!type) running.item = ANY_ORDER;
    const old = place.get();
    place.set(apply(old, operand));
    running.item = item;
    return old;
  };
}

/** The functions that take references. */
const ON_REFERENCES = {
  arrayLength: ([buffer]) => buffer.length,
  shape: ([buffer]) => buffer.shape,
  combine: ([target, operand]) => target.combine(operand),
  copy: (args) => blockCopy(...args),
  atomicLoad: ([place]) => place.get(),
};

const values = (nodes, names) => {
  const each = nodes.map((node) => value(node, names));
  return (frame) => each.map((evaluate) => evaluate(frame));
};

function applied(apply, args, names) {
  const [a, b, c] = args.map((node) => value(node, names));
  if (c) return (frame) => apply(a(frame), b(frame), c(frame));
  return b ? (frame) => apply(a(frame), b(frame)) : (frame) => apply(a(frame));
}

function element(node, names) {
  const whole = value(node.args[0], names);
  const place = placeIn(node, names);
  return (frame) => pick(whole(frame), place(frame));
}

const EXPRESSIONS = {
  literal: (node) => () => node.value,
  name: slot,
  index: element,
  member: element,
  address: ({ args }, names) => reference(args[0], names),
  unary: ({ operator, type, args }, names) =>
    applied(operation(`unary ${operator}`, type, type), args, names),
  binary({ operator, type, args }, names) {
    if (!['&&', '||'].includes(operator))
      return applied(operation(operator, args[0].type, type), args, names);
    const [left, right] = args.map((node) => value(node, names));
    return operator === '&&'
      ? (frame) => left(frame) && right(frame)
      : (frame) => left(frame) || right(frame);
  },
  call(node, names) {
    const { name, type, args } = node;
    const run = ON_REFERENCES[name] ?? (name.startsWith('atomic') && atomic(node));
    if (!run) return applied(FOLDS[name]?.(type) ?? operation(name, args[0].type, type), args, names);
    const given = values(args, names);
    return (frame) => run(given(frame), frame);
  },
  invoke({ name, args }, names) {
    const { run } = names.find(name);
    const given = values(args, names);
    return (frame) => run(given(frame), frame);
  },
  construct({ type, args }, names) {
    const make = constructorOf(
      type,
      args.map((node) => node.type),
    );
    const given = values(args, names);
    return (frame) => make(given(frame));
  },
  swizzle: ({ places, args }, names) =>
    applied((vector) => places.map((place) => vector[place]), args, names),
};

export function value(node, names) {
  if (!isReference(node, names)) return EXPRESSIONS[node.kind](node, names);
  const target = reference(node, names);
  return (frame) => target(frame).get();
}

/** What a store to this type does to a value. */
export const narrowing = (type) => (layoutOf(type).size < 4 ? WRAPS[type] : (stored) => stored);
