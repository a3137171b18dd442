import type { Written } from './call.js';
import { checkNoSurplus, optionalText, refuse } from './check.js';
import { KernelGraphError } from './error.js';
import type { Executable } from './executable.js';
import type { Graph } from './graph.js';
import { Tag } from './wasm/kernelgraph.js';
import { putText, type Wire } from './wire.js';

/** @internal Whatever has this can be submitted. */
export const SPELLING = Symbol('command');

/** @internal A command's own numbers. The number of its function or canvas, then its bodies, follow them on the wire. */
export interface Spelling extends Written {
  readonly attached?: object;
  /** The graph or executable that it is. */
  readonly holder?: object;
  readonly bodies?: readonly Spelling[];
  /** The levels of bodies in it, and the commands, counting each use. */
  readonly depth?: number;
  readonly size?: number;
}

declare const brand: unique symbol;

/** One piece of work: an immutable value, to submit or to add to a graph. */
export interface Operation {
  readonly [brand]: true;
}

/** What can be submitted or added. A graph, an executable and an array each become one `subgraph` node. */
export type Command = Operation | Graph | Executable | readonly Command[];

const MAX_DEPTH = 64;
const MAX_SIZE = 1_000_000;

function tooLarge(): never {
  throw new KernelGraphError('limit', `commands may nest ${MAX_DEPTH} deep, and hold ${MAX_SIZE} in all`);
}

/** @internal */
export function withBodies(written: Written, commands: readonly unknown[], level = 0): Spelling {
  const bodies: Spelling[] = [];
  let depth = 0;
  let size = 0;
  for (const command of commands) {
    const body = spell(command, level + 1);
    depth = Math.max(depth, 1 + (body.depth ?? 0));
    size += 1 + (body.size ?? 0);
    if (depth > MAX_DEPTH || size > MAX_SIZE) tooLarge();
    bodies.push(body);
  }
  return { ...written, bodies, depth, size };
}

function spell(command: unknown, level = 0): Spelling {
  if (level > MAX_DEPTH) tooLarge();
  if (Array.isArray(command)) return withBodies({ wire: [Tag.List], objects: [] }, command, level);
  return (command as { [SPELLING]?: Spelling } | null)?.[SPELLING] ?? refuse('this', 'a command', command);
}

class Spelled {
  static readonly what = 'a command';
  declare readonly [SPELLING]: Spelling;

  constructor(spelling: Spelling) {
    this[SPELLING] = spelling;
  }

  /** Keeps it from passing for options, or for a struct's value. */
  get [Symbol.toStringTag](): string {
    return 'Command';
  }
}

/** @internal */
export function operation(spelling: Spelling): Operation {
  return Object.freeze(new Spelled(spelling)) as unknown as Operation;
}

/** @internal */
export const USE_AN_ARRAY = 'to run several commands, put them in one array';

/** @internal For a call that takes a command and options, where a second command would stand in the options' place. */
export function checkOneCommand(signature: string, given: unknown, surplus: readonly unknown[]): void {
  const isCommand = Array.isArray(given) || (given as Partial<Spelled> | null)?.[SPELLING] !== undefined;
  checkNoSurplus(signature, isCommand ? [given] : surplus, USE_AN_ARRAY);
}

/** @internal The start of a command's wire. */
export function begin(tag: Tag | undefined, label?: unknown): Written {
  const wire: Wire = [];
  const text = optionalText('label', label);
  if (text !== undefined) {
    wire.push(Tag.Label);
    putText(wire, text);
  }
  if (tag !== undefined) wire.push(tag);
  return { wire, objects: [] };
}

const ids = new WeakMap<object, number>();
let lastId = 0;

/** @internal The runtime knows a second try at a failed command by the user's function. */
export function idOf(callback: object): number {
  if (!ids.has(callback)) ids.set(callback, ++lastId);
  return ids.get(callback) as number;
}

/** @internal A whole command. */
export interface Encoded {
  readonly wire: Wire;
  /** Its host tasks and canvases. The wasm holds them weakly, as they may refer to the graph that holds them. */
  attachments: WeakRef<object>[] | undefined;
  /** What a graph must therefore keep alive in its stead: those, and the graphs and executables that have more. */
  readonly kept: object[];
}

function put(encoded: Encoded, { wire: own, attached, holder, bodies }: Spelling): Encoded {
  const { wire, kept } = encoded;
  for (const number of own) wire.push(number);
  if (attached) wire.push((encoded.attachments ??= []).push(new WeakRef(attached)) - 1);
  if (attached ?? holder) kept.push((attached ?? holder) as object);
  if (bodies) wire.push(bodies.length);
  for (const body of bodies ?? []) put(encoded, body);
  return encoded;
}

/** @internal */
export function encode(command: unknown, label?: unknown): Encoded {
  const spelling = spell(command);
  const isWhole = label === undefined && !spelling.attached && !spelling.holder && !spelling.bodies;
  const encoded = {
    wire: isWhole ? spelling.wire : begin(undefined, label).wire,
    attachments: undefined,
    kept: [],
  };
  return isWhole ? encoded : put(encoded, spelling);
}
