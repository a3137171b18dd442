import { runCommands } from './commands.js';
import { Memory } from './memory.js';
import { commandsAfter } from './program.js';

/** The reference: runs commands one by one, and gives the buffers' contents at each read. */
export function runOnCpu(program) {
  const memory = new Memory(program);
  const reads = [];
  let { commands } = program;
  const perform = {
    submit() {
      memory.clearTemps();
      runCommands(commands, memory);
    },
    set({ param, value }) {
      memory.params[param] = value;
    },
    update(action) {
      commands = commandsAfter(action, program);
    },
    read: () => reads.push(memory.snapshot()),
  };
  for (const action of program.actions) perform[action.kind](action);
  return reads;
}
