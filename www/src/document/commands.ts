// The commands that a document can hold. The schema, the inspector, the runner and the exporter all read this table.

type Inputs = Readonly<Record<string, unknown>>;

interface CommandFacts {
  readonly group: 'Compute' | 'Memory' | 'Primitives' | 'Structure';
  readonly summary: string;
  /** A kernel or shader lists none: its source names them. */
  readonly required?: readonly string[];
  readonly optional?: readonly string[];
  readonly hasOperator?: boolean;
  readonly bodies?: { readonly min: number; readonly max: number; caption(position: number): string };
  /** The arguments of the package's function of this name, where they are not simply the above in order. */
  readonly arrange?: (args: Inputs, bodies: readonly unknown[]) => unknown[];
}

const oneBody = { min: 1, max: 1, caption: () => 'body' };

const table = {
  kernel: { group: 'Compute', summary: 'Runs a kernel over a range.' },
  shader: { group: 'Compute', summary: 'Dispatches a plain WGSL compute shader.' },
  fill: { group: 'Memory', summary: 'Sets every element.', required: ['buffer', 'value'] },
  memset: { group: 'Memory', summary: 'Sets every byte.', required: ['buffer', 'byte'] },
  copy: { group: 'Memory', summary: 'Copies elements in order.', required: ['from', 'to'] },
  reduce: {
    group: 'Primitives',
    summary: 'Combines all elements into one.',
    required: ['from', 'to'],
    hasOperator: true,
  },
  scan: {
    group: 'Primitives',
    summary: 'Writes running totals.',
    required: ['from', 'to'],
    optional: ['exclusive'],
    hasOperator: true,
    arrange: ({ from, to, ...options }) => [from, to, options],
  },
  compact: {
    group: 'Primitives',
    summary: 'Keeps the flagged elements, and counts them.',
    required: ['from', 'flags', 'to', 'count'],
  },
  sort: {
    group: 'Primitives',
    summary: 'Sorts in place, ascending.',
    required: ['keys'],
    optional: ['values'],
  },
  histogram: {
    group: 'Primitives',
    summary: 'Counts elements into even bins.',
    required: ['from', 'bins', 'min', 'max'],
    arrange: ({ from, bins, ...options }) => [from, bins, options],
  },
  argmin: { group: 'Primitives', summary: 'Finds where the least element is.', required: ['from', 'index'] },
  argmax: {
    group: 'Primitives',
    summary: 'Finds where the greatest element is.',
    required: ['from', 'index'],
  },
  empty: { group: 'Structure', summary: 'Does nothing: a place to join edges.' },
  subgraph: { group: 'Structure', summary: 'Holds a graph as one node.', bodies: oneBody },
  repeat: {
    group: 'Structure',
    summary: 'Runs its body a number of times.',
    required: ['count'],
    bodies: oneBody,
  },
  when: {
    group: 'Structure',
    summary: 'Runs one body if the flag is not zero, and else the other.',
    required: ['flag'],
    bodies: { min: 1, max: 2, caption: (position) => (position === 0 ? 'then' : 'otherwise') },
  },
  loop: {
    group: 'Structure',
    summary: 'Runs its body while a flag is not zero, with no read-back.',
    required: ['while', 'max'],
    optional: ['count'],
    bodies: oneBody,
    arrange: (options, [body]) => [options, body],
  },
  choose: {
    group: 'Structure',
    summary: 'Runs the body that the selector numbers.',
    required: ['selector'],
    bodies: { min: 1, max: 16, caption: (position) => `case ${position}` },
    arrange: ({ selector }, bodies) => [selector, bodies],
  },
} satisfies Record<string, CommandFacts>;

export type CommandType = keyof typeof table;
export const COMMANDS: Readonly<Record<CommandType, CommandFacts>> = table;
export const COMMAND_TYPES = Object.keys(table) as CommandType[];
export const OPERATORS = ['add', 'mul', 'min', 'max', 'and', 'or', 'xor'] as const;

export const runsSource = (type: CommandType): type is 'kernel' | 'shader' =>
  COMMANDS[type].group === 'Compute';

export function argumentNames(type: CommandType): string[] {
  const { required = [], optional = [] } = COMMANDS[type];
  return [...required, ...optional];
}
