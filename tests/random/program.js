// A program is plain data: `{ buffers, params, kernels, commands, actions }`. A buffer is `{ type, shape, seed }`, with
// `isHosted` for host memory, `isViewed` if it is a view of words, or an `owner`, the name of the graph whose temp it
// is. The graph of the `commands` is finalized once.
//
// Then each action is done in turn, with no waiting but what it needs itself:
//   { kind: 'submit', body }                 submits commands, often just the executable
//   { kind: 'set', param, value }
//   { kind: 'update', isChanged }            adopts the changed graph, or the first one again
//   { kind: 'updateNode', id, enabled? }     turns a node off or on, or else gives it its `change`
//   { kind: 'write', part, seed }            writes noise
//   { kind: 'edit', buffer, seed, after? }   puts noise in a mapping, or in host memory after a 'read' or when 'done'
//   { kind: 'read' }                         adds the contents of every buffer to the result

import { argumentsOf, changed, flatten, mapCommands, ownArgumentsOf } from './commands/tree.js';
import { print } from './kernels/print.js';

/** The name of the outermost graph. */
export const MAIN = 'main';

const keep = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => names.has(name)));

export const allCommands = ({ commands, actions }) => [
  ...commands,
  ...actions.flatMap(({ body = [] }) => body),
];

export const commandsAfter = ({ isChanged }, { commands }) =>
  isChanged ? mapCommands(commands, changed) : commands;

/** A count and a host task can only be changed by a whole graph. */
export const takesChange = ({ kind, change }) => Boolean(change) && !['repeat', 'hostTask'].includes(kind);

const usesParam = (command, name) => ownArgumentsOf(command).some(({ param }) => param === name);

/** Whether the executable has the param whichever of its nodes are updated. Only then may it be set. */
const alwaysUses = (commands, param) =>
  flatten(commands).some((command) => usesParam(command, param) && usesParam(changed(command), param));

/** Drops the buffers, params, kernels and actions that no command has a use for. */
export function withoutUnused(program) {
  const used = new Set(argumentsOf(allCommands(program)).map(({ buffer, param }) => buffer ?? param));
  const nodeOf = (id) => flatten(program.commands).find((command) => command.id === id);
  const uses = {
    set: ({ param }) => alwaysUses(program.commands, param),
    updateNode: ({ id, enabled }) => nodeOf(id) && (enabled !== undefined || takesChange(nodeOf(id))),
    write: ({ part }) => used.has(part.buffer),
    edit: ({ buffer }) => used.has(buffer),
  };
  return {
    buffers: keep(program.buffers, used),
    params: keep(program.params, used),
    kernels: keep(program.kernels, new Set(flatten(allCommands(program)).map(({ name }) => name))),
    commands: program.commands,
    actions: program.actions.filter((action) => uses[action.kind]?.(action) ?? !(action.kind in uses)),
  };
}

export function describeProgram({ buffers, params, kernels, commands, actions }) {
  const lines = (items) => items.map((item) => `  ${JSON.stringify(item)}`);
  return [
    ...Object.entries(kernels).map(
      ([name, kernel]) => `kernel ${name}:\n${print(kernel).replace(/^/gm, '  ')}`,
    ),
    'buffers:',
    ...lines(Object.entries(buffers)),
    `params: ${JSON.stringify(params)}`,
    'commands:',
    ...lines(commands),
    'actions:',
    ...lines(actions),
  ].join('\n');
}
