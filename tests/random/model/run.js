import { runCommands } from '../commands/index.js';
import { changed, flatten, mapCommands } from '../commands/tree.js';
import { commandsAfter, MAIN } from '../program.js';
import { noisyValues, withNoise } from './contents.js';
import { compile } from './launch.js';
import { Memory } from './memory.js';

/** The memory, with the executable as its updates have left it. */
class Model extends Memory {
  reads = [];

  constructor(program) {
    super(program);
    this.program = program;
    this.commands = program.commands;
    this.paramsSet = {};
  }

  /** What was set holds in the executable alone. */
  runExecutable() {
    this.params = { ...this.program.params, ...this.paramsSet };
    this.clearTempsOf(MAIN);
    runCommands(this.commands, this);
    this.params = this.program.params;
  }
}

const ACTIONS = {
  submit: ({ body }, model) => runCommands(body, model),
  set({ param, value }, model) {
    model.paramsSet[param] = { value };
  },
  update(action, model) {
    const off = flatten(model.commands).flatMap(({ id, isOff }) => (isOff ? id : []));
    const adopted = commandsAfter(action, model.program);
    model.commands = mapCommands(adopted, (command) => ({ ...command, isOff: off.includes(command.id) }));
  },
  updateNode({ id, enabled }, model) {
    const update = (command) => (enabled === undefined ? changed(command) : { ...command, isOff: !enabled });
    model.commands = mapCommands(model.commands, (command) =>
      command.id === id ? update(command) : command,
    );
  },
  write({ part, seed }, model) {
    const elements = model.open(part);
    elements.assign(noisyValues(elements, seed));
  },
  edit({ buffer, seed }, model) {
    withNoise({ ...model.buffers[buffer], seed }, model.storages[buffer]);
  },
  read: (action, model) => model.reads.push(model.snapshot()),
};

export const ACTION_NAMES = Object.keys(ACTIONS);

/** The reference: runs commands one by one, and gives the buffers' contents at each read. It may throw `Indefinite`. */
export function runOnCpu(program) {
  // Even a kernel that never runs must be sound, as the browser compiles it.
  Object.values(program.kernels).forEach(compile);
  const model = new Model(program);
  for (const action of program.actions) ACTIONS[action.kind](action, model);
  return model.reads;
}
