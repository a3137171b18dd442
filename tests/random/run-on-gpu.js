import * as api from 'kernelgraph';
import { buildCommands, flatten, mapValues, scheduleOf } from './commands.js';
import { initialContents } from './elements.js';
import { KERNELS } from './kernels/index.js';
import { isPart } from './parts.js';
import { commandsAfter } from './program.js';

/** Turns a program's plain data into real buffers, params and graphs, and owns them. */
class Builder {
  api = api;
  #owned = [];
  #temps = {};

  constructor({ gpu, program, kernels, optimize }) {
    Object.assign(this, { gpu, program, kernels, optimize });
    this.params = mapValues(program.params, (value) => gpu.param(value));
    this.buffers = {};
    for (const [label, buffer] of Object.entries(program.buffers)) {
      if (buffer.temp) continue;
      const options = { type: this.#type(buffer), shape: buffer.shape, label };
      this.buffers[label] = this.#own(gpu.buffer(initialContents(buffer), options));
    }
  }

  argument(argument, accumulates) {
    if (!isPart(argument)) return argument.param ? this.params[argument.param] : argument;
    const { buffer, view, slice, end, region } = argument;
    let part = this.buffers[buffer] ?? this.#temps[buffer];
    if (view) part = part.view(view.type, view.shape);
    if (slice) part = part.slice(slice[0], end ? this.argument(end) : slice[1]);
    if (region) part = part.region(region.origin, region.size);
    return accumulates ? api.accumulate(part) : part;
  }

  async graph(commands) {
    const graph = this.gpu.graph();
    this.#temps = mapValues(
      this.program.buffers,
      (buffer) => buffer.temp && graph.temp(this.#type(buffer), buffer.shape),
    );
    for (const command of await buildCommands(commands, this)) graph.add(command);
    return graph;
  }

  async finalize(graph) {
    return this.#own(await graph.finalize({ optimize: this.optimize }));
  }

  async readAll() {
    const reads = Object.entries(this.buffers).map(async ([name, buffer]) => [name, await buffer.read()]);
    return Object.fromEntries(await Promise.all(reads));
  }

  dispose() {
    for (const resource of this.#owned) resource.dispose();
  }

  #type({ type }) {
    return type === 'Record' ? this.kernels.pack.types.Record : type;
  }

  #own(resource) {
    this.#owned.push(resource);
    return resource;
  }
}

async function loadKernels({ commands }, { kernel, shader }) {
  const names = new Set(['pack', ...flatten(commands).flatMap(({ name }) => name ?? [])]);
  const load = ({ source, groupSize }) => (groupSize ? shader : kernel)(source);
  const loading = [...names].map(async (name) => [name, await load(KERNELS[name])]);
  return Object.fromEntries(await Promise.all(loading));
}

async function performActions(builder) {
  const { gpu, program, params } = builder;
  const executable = await builder.finalize(await builder.graph(program.commands));
  const graphs = new Map();
  for (const action of program.actions.filter(({ kind }) => kind === 'update')) {
    graphs.set(action, await builder.graph(commandsAfter(action, program)));
  }

  const { passes } = executable.plan;
  const { schedule } = executable;
  const values = { ...program.params };
  const runs = [];
  const reads = [];
  const perform = {
    submit: () => runs.push(gpu.submit(executable).done),
    set({ param, value }) {
      values[param] = value;
      executable.set(params[param], value);
    },
    update(action) {
      executable.update(graphs.get(action));
      // The model keeps the values that were set, whatever the adopted graph says.
      for (const [name, value] of Object.entries(values)) executable.set(params[name], value);
    },
    updateNode({ place, enabled }) {
      const { changedArgs } = scheduleOf(program.commands)[place];
      const changes =
        enabled === undefined
          ? { args: mapValues(changedArgs, (argument) => builder.argument(argument)) }
          : { enabled };
      executable.updateNode(schedule[place], changes);
    },
    read: () => reads.push(builder.readAll()),
  };
  for (const action of program.actions) perform[action.kind](action);
  await Promise.all([...runs, ...reads]);
  return { reads: await Promise.all(reads), passes };
}

/**
 * Gives the buffers' contents at each read, and the passes of the first plan.
 * `kernel` and `shader` are the runtime's, behind a cache.
 */
export async function runOnGpu(program, { gpu, optimize, ...compilers }) {
  const kernels = await loadKernels(program, compilers);
  const builder = new Builder({ gpu, program, kernels, optimize });
  try {
    return await performActions(builder);
  } finally {
    builder.dispose();
  }
}
