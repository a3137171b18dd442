import { runCommands, scheduleOf } from './commands.js';
import { Memory } from './memory.js';
import { commandsAfter } from './program.js';

// Unlike `structuredClone`, this parts the uses of one object, which are separate nodes.
const copied = (commands) => JSON.parse(JSON.stringify(commands));

/** The reference: runs commands one by one, and gives the buffers' contents at each read. */
export function runOnCpu(program) {
  const memory = new Memory(program);
  const reads = [];
  let commands = copied(program.commands);
  const perform = {
    submit() {
      memory.clearTemps();
      runCommands(commands, memory);
    },
    set({ param, value }) {
      memory.params[param] = value;
    },
    update(action) {
      const before = scheduleOf(commands);
      commands = copied(commandsAfter(action, program));
      scheduleOf(commands).forEach((node, place) => (node.isOff = before[place].isOff));
    },
    updateNode({ place, enabled }) {
      const node = scheduleOf(commands)[place];
      if (enabled === undefined) Object.assign(node.args, node.changedArgs);
      else node.isOff = !enabled;
    },
    read: () => reads.push(memory.snapshot()),
  };
  for (const action of program.actions) perform[action.kind](action);
  return reads;
}
