// Turns statements into closures over a frame. Each gives the jump that ends it early, if there is one.

import { zeroOf } from '../elements.js';
import { descendants } from '../kernels/syntax.js';
import { operation } from './arithmetic.js';
import { narrowing, reference, value, Variable } from './expressions.js';
import { demand } from './indefinite.js';

// Firefox on lavapipe ends a thread's loops after 65,535 passes in all, and a thread may run several items.
const MOST_PASSES = 500;

/** The names in reach, each with its place among the frame's `globals` or `locals`. */
export class Names {
  #declared = new Map();

  constructor(outer, places = outer.places) {
    this.outer = outer;
    this.places = places;
  }

  declare(name, meaning) {
    const place = this.places.count++;
    this.#declared.set(name, { place, isGlobal: !this.outer, ...meaning });
    return place;
  }

  find(name) {
    const found = this.#declared.get(name) ?? this.outer?.find(name);
    demand(found, 'a name is not declared');
    return found;
  }
}

function inTurn(statements, names) {
  const each = statements.map((node) => statement(node, names));
  return (frame) => {
    frame.running.steps += each.length;
    for (const run of each) {
      const jump = run(frame);
      if (jump) return jump;
    }
  };
}

export const block = (statements, names) => inTurn(statements, new Names(names));

/** `next` runs after each pass, and says whether there is another. */
function repeated(first, body, next) {
  return (frame) => {
    for (let goes = first(frame); goes; goes = next(frame)) {
      demand(++frame.item.passes < MOST_PASSES, 'an item makes too many passes');
      const jump = body(frame);
      if (jump === 'break') break;
      if (jump === 'return') return jump;
    }
  };
}

function update(target, change, names) {
  const placeIn = reference(target, names);
  const narrow = narrowing(target.type);
  return (frame) => {
    const place = placeIn(frame);
    place.set(narrow(change(place, frame)));
  };
}

function forClauses({ args, blocks: [start, next] }, names) {
  const [begin, advance] = [start, next].map((clause) => inTurn(clause, names));
  const test = value(args[0], names);
  return [begin, advance].map((clause) => (frame) => clause(frame) || test(frame));
}

const STATEMENTS = {
  declare({ keyword, name, type, args }, names) {
    const initial = args[0] ? value(args[0], names) : () => zeroOf(type);
    const isReference = keyword === 'var';
    const place = names.declare(name, { isReference });
    return (frame) => {
      frame.locals[place] = isReference ? new Variable(initial(frame)) : initial(frame);
    };
  },
  assign({ operator, args: [target, source] }, names) {
    const operand = value(source, names);
    if (operator === '=') return update(target, (place, frame) => operand(frame), names);
    const apply = operation(operator.slice(0, -1), target.type, target.type);
    return update(target, (place, frame) => apply(place.get(), operand(frame)), names);
  },
  step({ operator, args: [target] }, names) {
    const apply = operation(operator[0], target.type, target.type);
    return update(target, (place) => apply(place.get(), 1), names);
  },
  perform({ args }, names) {
    const evaluate = value(args[0], names);
    return (frame) => void evaluate(frame);
  },
  block: ({ blocks }, names) => block(blocks[0], names),
  if({ args, blocks }, names) {
    const test = value(args[0], names);
    const [taken, otherwise] = blocks.map((body) => block(body, names));
    return (frame) => (test(frame) ? taken(frame) : otherwise(frame));
  },
  switch({ args, cases, blocks }, names) {
    const selector = value(args[0], names);
    const bodies = new Map(
      cases.flatMap((selectors, k) => selectors.map((each) => [each, block(blocks[k], names)])),
    );
    return (frame) => {
      const jump = (bodies.get(selector(frame)) ?? bodies.get('default'))(frame);
      return jump === 'break' ? undefined : jump;
    };
  },
  for(node, outer) {
    const names = new Names(outer);
    const [first, next] = forClauses(node, names);
    return repeated(first, block(node.blocks[2], names), next);
  },
  while({ args, blocks }, names) {
    const test = value(args[0], names);
    return repeated(test, block(blocks[0], names), test);
  },
  loop({ args, blocks }, names) {
    const [body, continuing] = blocks.map((each) => block(each, names));
    const ends = value(args[0], names);
    return repeated(
      () => true,
      body,
      (frame) => continuing(frame) || !ends(frame),
    );
  },
  break: () => () => 'break',
  continue: () => () => 'continue',
  return({ args }, names) {
    const result = args[0] && value(args[0], names);
    return (frame) => {
      frame.result = result?.(frame);
      return 'return';
    };
  },
  comment: () => () => {},
};

function statement(node, names) {
  demand(node.kind in STATEMENTS, 'a barrier is not in uniform control flow');
  return STATEMENTS[node.kind](node, names);
}

const hasBarrier = (node) => descendants([node]).some(({ kind }) => kind === 'barrier');

/** Runs a closure for each item of a group that has not returned, and gives what each gave. */
function forEachItem(run) {
  return (frames) =>
    frames.map((frame) => {
      if (frame.hasReturned) return undefined;
      frame.running.item = frame.item.number;
      frame.running.steps += 1;
      const outcome = run(frame);
      frame.hasReturned = outcome === 'return';
      return outcome;
    });
}

function barrier(frames) {
  demand(!frames.some((frame) => frame.hasReturned), 'a barrier is missed');
  frames[0].running.meet();
}

function loopTogether(node, outer) {
  const names = new Names(outer);
  const [first, next] = forClauses(node, names).map(forEachItem);
  const agreed = (outcomes) => {
    demand(new Set(outcomes).size === 1, 'a barrier is missed');
    return outcomes[0];
  };
  const body = together(node.blocks[2], names);
  return (frames) => {
    for (let goes = first(frames); agreed(goes); goes = next(frames)) {
      demand(++frames[0].item.passes < MOST_PASSES, 'an item makes too many passes');
      body(frames);
    }
  };
}

/** Statements as a closure over the frames of a whole group. Barriers may stand among them, and in a `for`. */
export function together(statements, outer) {
  const names = new Names(outer);
  if (!statements.some(hasBarrier)) return forEachItem(inTurn(statements, names));
  const steps = statements.map((node) => {
    if (node.kind === 'barrier') return barrier;
    return node.kind === 'for' && hasBarrier(node)
      ? loopTogether(node, names)
      : forEachItem(statement(node, names));
  });
  return (frames) => steps.forEach((run) => run(frames));
}
