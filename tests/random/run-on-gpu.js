import { Builder } from './builder.js';
import { flatten, scheduleOf } from './commands/tree.js';
import { toHost } from './elements.js';
import { hostArray, hostData, noisyValues, withNoise } from './model/contents.js';
import { lengthOf, typeOf } from './parts.js';
import { commandsAfter } from './program.js';

/** One run of a program's actions. */
class Run {
  pending = [];
  reads = [];
  paramsSet = {};
  /** The commands or the graph of each action that has some. */
  prepared = new Map();

  constructor(builder) {
    this.builder = builder;
    this.program = builder.program;
  }

  /** Builds all ahead, so that nothing is awaited between actions. */
  async prepare() {
    const { builder, program } = this;
    const { built, family } = await builder.graph(program.commands);
    this.executable = builder.executable = await builder.finalize(built);
    this.schedule = this.executable.schedule;
    for (const action of program.actions) {
      if (action.kind === 'submit') this.prepared.set(action, await builder.eager(action.body));
      if (action.kind === 'update')
        this.prepared.set(action, await builder.graph(commandsAfter(action, program)));
    }
    builder.family = family;
  }

  /** A rejection is reported at the end, and must not count as unhandled until then. */
  later(promise, list = this.pending) {
    promise.catch(() => {});
    list.push(promise);
  }
}

const WAITS = {
  read: (buffer) => buffer.read(),
  done: (buffer, run) => Promise.all(run.pending),
};

const ACTIONS = {
  submit(action, run) {
    const { built } = run.prepared.get(action);
    run.later(run.builder.gpu.submit(built.length === 1 ? built[0] : built).done);
  },
  set({ param, value }, run) {
    run.paramsSet[param] = value;
    run.executable.set(run.builder.params[param], toHost(run.program.params[param].type, value));
  },
  update(action, run) {
    const { built, family } = run.prepared.get(action);
    run.executable.update(built);
    run.builder.family = family;
    // The model keeps the values that were set, whatever the adopted graph says.
    for (const [param, value] of Object.entries(run.paramsSet)) ACTIONS.set({ param, value }, run);
  },
  updateNode({ id, enabled }, { builder, program, executable, schedule }) {
    const node = schedule[scheduleOf(program.commands).findIndex((command) => command.id === id)];
    const { change } = flatten(program.commands).find((command) => command.id === id);
    executable.updateNode(
      node,
      enabled === undefined ? { args: builder.args(change), ...change.launch } : { enabled },
    );
  },
  write({ part, seed }, { builder, program }) {
    const type = typeOf(part, program.buffers);
    const values = noisyValues({ type, length: lengthOf(part, program.buffers) }, seed);
    builder.argument(part).write(hostData(type, values));
  },
  async edit({ buffer: name, seed, after }, run) {
    const { raw, arrays } = run.builder;
    const buffer = run.program.buffers[name];
    if (buffer.isHosted) await WAITS[after](raw[name], run);
    const array = buffer.isHosted ? arrays[name] : await raw[name].map();
    hostArray(buffer, withNoise({ ...buffer, seed })).forEach((element, index) => (array[index] = element));
  },
  read(action, run) {
    const reads = Object.entries(run.builder.raw).map(async ([name, buffer]) => [name, await buffer.read()]);
    const all = Promise.all(reads).then(Object.fromEntries);
    run.later(all, run.reads);
    run.later(all);
  },
};

/** Gives the buffers' contents at each read, the `hosted` arrays at the end, and the first `plan` and `schedule`. */
export async function runOnGpu(program, options) {
  const builder = new Builder({ ...options, program });
  try {
    const run = new Run(builder);
    await run.prepare();
    const { plan } = run.executable;
    for (const action of program.actions) {
      const waiting = ACTIONS[action.kind](action, run);
      if (waiting) await waiting;
    }
    await Promise.all(run.pending);
    const hosted = Object.entries(builder.arrays).filter(([name]) => program.buffers[name].isHosted);
    return {
      reads: await Promise.all(run.reads),
      hosted: Object.fromEntries(hosted),
      plan,
      schedule: run.schedule,
    };
  } finally {
    builder.dispose();
  }
}
