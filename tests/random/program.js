// A program is plain data: `{ buffers, params, commands, actions }`. Its graph is finalized once,
// and then each action is done in turn, with no waiting between them:
//   { kind: 'submit' }
//   { kind: 'set', param, value }
//   { kind: 'update', changed }   adopts the changed graph, or the first one again
//   { kind: 'updateNode', place, enabled? }   turns the node at this place in the schedule off or on, or else
//                                 gives it its `changedArgs`
//   { kind: 'read' }              adds the contents of every buffer to the result

import { argumentsOf, changed, scheduleOf } from './commands.js';

const keep = (object, names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => names.includes(name)));

/** Whether `changedArgs`, as it stands, is all that `updateNode` needs to be told. */
const takesChangedArgs = ({ kind, changedArgs, accumulates, launch }) =>
  changedArgs && !['fill', 'hostTask'].includes(kind) && !accumulates && !launch?.rangeOf;

/** Drops the buffers, params and actions that no command has a use for. */
export function withoutUnused({ buffers, params, commands, actions }) {
  const used = argumentsOf(commands).map((argument) => argument.buffer ?? argument.param);
  const nodes = scheduleOf(commands);
  const isUsed = ({ kind, param, place, enabled }) => {
    if (kind === 'set') return used.includes(param);
    return (
      kind !== 'updateNode' || (enabled === undefined ? takesChangedArgs(nodes[place] ?? {}) : nodes[place])
    );
  };
  return {
    buffers: keep(buffers, used),
    params: keep(params, used),
    commands,
    actions: actions.filter(isUsed),
  };
}

export const commandsAfter = (update, { commands }) => (update.changed ? changed(commands) : commands);

export function describeProgram({ buffers, params, commands, actions }) {
  const lines = (items) => items.map((item) => `  ${JSON.stringify(item)}`);
  return [
    'buffers:',
    ...lines(Object.entries(buffers)),
    `params: ${JSON.stringify(params)}`,
    'commands:',
    ...lines(commands),
    'actions:',
    ...lines(actions),
  ].join('\n');
}
