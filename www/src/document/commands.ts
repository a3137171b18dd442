// The commands that a document can hold. The schema, the forms, the runner and the exporter all read this table.
// A command's call is its operator, its `inOrder` arguments, one object of its `options`, and then its bodies.

export interface Slot {
  /** What its field shows while it is empty. */
  readonly hint: string;
  readonly optional?: boolean;
  /** A `flag` is ticked, and a `list` of one needs no brackets. */
  readonly form?: 'flag' | 'list';
  /** What a new node has. */
  readonly start?: number;
}

type Slots = Readonly<Record<string, Slot>>;

interface Bodies {
  readonly min: number;
  readonly max: number;
  /** Whether the call takes them as one list. */
  readonly listed?: boolean;
  caption(position: number): string;
}

interface CommandFacts {
  readonly group: 'Compute' | 'Memory' | 'Primitives' | 'Structure';
  readonly summary: string;
  readonly hasOperator?: boolean;
  /** A kernel or shader has none: its source names them. */
  readonly inOrder?: Slots;
  readonly options?: Slots;
  readonly bodies?: Bodies;
}

const needed = (hint: string, start?: number): Slot => ({ hint, start });
const optional = (hint: string, form?: Slot['form']): Slot => ({ hint, form, optional: true });

const BUFFER = needed('buffer');
const ONE_U32 = needed('one u32');
const FLAG = optional('', 'flag');
const PARTS = { axis: optional('none; 0 is x'), offsets: optional('no segments') };
const ONE_BODY = { min: 1, max: 1, caption: () => 'body' };

const table = {
  kernel: { group: 'Compute', summary: 'Runs a kernel over a range.' },
  shader: { group: 'Compute', summary: 'Dispatches a plain WGSL compute shader.' },
  fill: {
    group: 'Memory',
    summary: 'Sets every element.',
    inOrder: { buffer: BUFFER, value: needed('value', 0) },
  },
  memset: {
    group: 'Memory',
    summary: 'Sets every byte.',
    inOrder: { buffer: BUFFER, byte: needed('0 to 255', 0) },
  },
  copy: { group: 'Memory', summary: 'Copies elements in order.', inOrder: { from: BUFFER, to: BUFFER } },
  reduce: {
    group: 'Primitives',
    summary: 'Combines all elements, or each line or segment.',
    hasOperator: true,
    inOrder: { from: BUFFER, to: BUFFER },
    options: PARTS,
  },
  scan: {
    group: 'Primitives',
    summary: 'Writes running totals.',
    hasOperator: true,
    inOrder: { from: BUFFER, to: BUFFER },
    options: { ...PARTS, exclusive: FLAG },
  },
  compact: {
    group: 'Primitives',
    summary: 'Keeps the flagged elements, and counts them.',
    inOrder: { from: needed('x, or x, y'), flags: BUFFER, to: needed('as many'), count: ONE_U32 },
  },
  sort: {
    group: 'Primitives',
    summary: 'Sorts in place, and stably.',
    inOrder: { keys: BUFFER, values: optional('none') },
    options: { bits: optional('all'), descending: FLAG },
  },
  histogram: {
    group: 'Primitives',
    summary: 'Counts elements into even bins.',
    inOrder: { from: BUFFER, bins: needed('u32 buffer') },
    options: { min: needed('value', 0), max: needed('value', 1) },
  },
  argmin: {
    group: 'Primitives',
    summary: 'Finds where the least element is.',
    inOrder: { from: BUFFER, index: ONE_U32 },
  },
  argmax: {
    group: 'Primitives',
    summary: 'Finds where the greatest element is.',
    inOrder: { from: BUFFER, index: ONE_U32 },
  },
  matmul: {
    group: 'Primitives',
    summary: 'Multiplies matrices, or a batch of them.',
    inOrder: { a: needed('shape k, m'), b: needed('shape n, k'), to: needed('shape n, m') },
    options: { transposeA: FLAG, transposeB: FLAG },
  },
  fft: {
    group: 'Primitives',
    summary: 'Takes a Fourier transform of any length.',
    inOrder: { from: needed('vec2f buffer'), to: needed('vec2f buffer') },
    options: { axes: optional('all', 'list'), inverse: FLAG },
  },
  empty: { group: 'Structure', summary: 'Does nothing: a place to join edges.' },
  subgraph: { group: 'Structure', summary: 'Holds a graph as one node.', bodies: ONE_BODY },
  repeat: {
    group: 'Structure',
    summary: 'Runs its body a number of times.',
    inOrder: { count: needed('number', 2) },
    bodies: ONE_BODY,
  },
  when: {
    group: 'Structure',
    summary: 'Runs one body if the flag is not zero, and else the other.',
    inOrder: { flag: needed('buffer or param') },
    bodies: { min: 1, max: 2, caption: (position) => (position === 0 ? 'then' : 'otherwise') },
  },
  loop: {
    group: 'Structure',
    summary: 'Runs its body while a flag is not zero, with no read-back.',
    options: { while: BUFFER, max: needed('number', 16), count: optional('none') },
    bodies: ONE_BODY,
  },
  choose: {
    group: 'Structure',
    summary: 'Runs the body that the selector numbers.',
    inOrder: { selector: needed('buffer or param') },
    bodies: { min: 1, max: 16, listed: true, caption: (position) => `case ${position}` },
  },
} satisfies Record<string, CommandFacts>;

export type CommandType = keyof typeof table;
export const COMMANDS: Readonly<Record<CommandType, CommandFacts>> = table;
export const COMMAND_TYPES = Object.keys(table) as CommandType[];
export const OPERATORS = ['add', 'mul', 'min', 'max', 'and', 'or', 'xor'] as const;

export const runsSource = (type: CommandType): type is 'kernel' | 'shader' =>
  COMMANDS[type].group === 'Compute';

/** All that a node of this type may have in its `args`, by name. */
export function slotsOf(type: CommandType): Map<string, Slot> {
  const { inOrder, options } = COMMANDS[type];
  return new Map(Object.entries({ ...inOrder, ...options }));
}
