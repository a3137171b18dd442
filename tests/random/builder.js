import * as api from 'kernelgraph';
import { buildCommands } from './commands/index.js';
import { argumentsOf, flatten, mapValues } from './commands/tree.js';
import { STRUCTS, toHost } from './elements.js';
import { print, printStructs } from './kernels/print.js';
import { bytesOf, hostArray, withNoise } from './model/contents.js';
import { isPart } from './parts.js';
import { MAIN } from './program.js';
import { makeTexture } from './textures.js';

const STRUCTS_SOURCE = `${printStructs(Object.keys(STRUCTS)).join('\n')} @kernel fn declare() {}`;

/** What every mode of a program shares on one runtime: its `compiled` kernels, and the `types` of structs. */
export async function compileKernels(gpu, { kernels }) {
  const compile = (kernel) => (kernel.workgroupSize ? gpu.shader(print(kernel)) : gpu.kernel(print(kernel)));
  const compiling = Object.entries(kernels).map(async ([name, kernel]) => [name, await compile(kernel)]);
  const [{ types }, ...entries] = await Promise.all([gpu.kernel(STRUCTS_SOURCE), ...compiling]);
  return { types, compiled: Object.fromEntries(entries) };
}

/** Turns a program's plain data into real buffers, params and graphs, and owns them. */
export class Builder {
  api = api;
  /** For each buffer, the one that was made for it, and the array that it was made from. */
  raw = {};
  arrays = {};
  /** The graphs and temps of the graph that is being built, or that the executable has now. */
  family = { graphs: {}, temps: {} };
  #buffers = {};
  #bufferParams = {};
  #owned = [];

  constructor({ gpu, program, compiled, types, optimize, tune }) {
    Object.assign(this, { gpu, program, compiled, types, optimize, tune });
    this.params = mapValues(program.params, ({ type, value }) => gpu.param(toHost(type, value)));
    for (const [name, buffer] of Object.entries(program.buffers)) {
      if (buffer.isTexture) this.#buffers[name] = this.#ownOfApp(makeTexture(gpu.device, buffer));
      else if (!buffer.owner) this.#create(name, buffer);
    }
  }

  #create(label, buffer) {
    const { shape, isHosted, isViewed } = buffer;
    const type = this.#type(buffer.type);
    this.arrays[label] = hostArray(buffer, withNoise(buffer));
    const options = { label, memory: isHosted ? 'host' : 'device', ...(!isViewed && { type, shape }) };
    const ours = this.#own(this.gpu.buffer(this.arrays[label], options));
    this.raw[label] = buffer.appOffset === undefined ? ours : this.#movedToApp(ours, buffer);
    this.#buffers[label] = isViewed ? this.raw[label].view(type, shape) : this.raw[label];
  }

  #movedToApp(ours, buffer) {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const byteOffset = buffer.appOffset;
    const size = byteOffset + bytesOf(buffer);
    const theirs = this.#ownOfApp(
      this.gpu.device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }),
    );
    const wrapper = this.gpu.buffer(theirs, { type: ours.type, shape: ours.shape, byteOffset });
    this.gpu.submit(api.copy(ours.view('u32'), wrapper.view('u32')));
    return wrapper;
  }

  #ownOfApp(resource) {
    this.#own({ dispose: () => resource.destroy() });
    return resource;
  }

  #type(type) {
    return this.types[type] ?? type;
  }

  #own(resource) {
    this.#owned.push(resource);
    return resource;
  }

  #graphNamed(name) {
    return (this.family.graphs[name] ??= this.gpu.graph());
  }

  #temp(name) {
    const { owner, type, shape } = this.program.buffers[name];
    return (this.family.temps[name] ??= this.#graphNamed(owner).temp(this.#type(type), shape));
  }

  argument(argument) {
    if (argument.param) return this.params[argument.param];
    if (!isPart(argument)) return toHost(argument.type, argument.value, this.params);
    const { buffer, view, slice, end, region, accumulates } = argument;
    let part = this.#buffers[buffer] ?? this.#temp(buffer);
    if (view) part = part.view(this.#type(view.type), view.shape);
    if (slice) part = part.slice(slice[0], end ? this.argument(end) : slice[1]);
    if (region) part = part.region(region.origin, region.size);
    return accumulates ? api.accumulate(part) : part;
  }

  args({ args = {} }) {
    return mapValues(args, (argument) => this.argument(argument));
  }

  /** The same for a kernel, which may take a param in a buffer's place. */
  kernelArgs({ args = {} }) {
    return mapValues(args, (argument) => {
      const given = this.argument(argument);
      if (!this.program.buffers[argument.buffer]?.isParam || argument.accumulates) return given;
      return (this.#bufferParams[JSON.stringify(argument)] ??= this.gpu.param(given));
    });
  }

  #counted(groups) {
    return this.#own(this.gpu.buffer(Uint32Array.from([groups, 1, 1].flat().slice(0, 3))));
  }

  launch({ name, launch, isCounted }) {
    const tile = this.program.kernels[name].parameters.find(({ role }) => role === 'local');
    return {
      ...launch,
      ...(isPart(launch.range) && { range: this.argument(launch.range) }),
      ...(isCounted && { groups: this.#counted(launch.groups) }),
      ...(tile && { local: { [tile.name]: tile.length } }),
    };
  }

  async #filled(name, commands) {
    const graph = this.#graphNamed(name);
    for (const command of await buildCommands(commands, this)) graph.add(command);
    return graph;
  }

  #usesOuterTemps(subgraph) {
    const inner = flatten([subgraph]).map(({ name }) => name);
    const owners = argumentsOf([subgraph]).flatMap(({ buffer }) => this.program.buffers[buffer]?.owner ?? []);
    return owners.some((owner) => !inner.includes(owner));
  }

  async subgraph(subgraph) {
    const { form, name, body } = subgraph;
    if (form === 'array') return buildCommands(body, this);
    const child = await this.#filled(name, body);
    if (form === 'executable' && !this.#usesOuterTemps(subgraph)) return this.finalize(child);
    return form === 'clone' ? child.clone() : child;
  }

  /** Builds with graphs and temps of its own, and gives the `built` thing with that `family`. */
  async #apart(build) {
    const family = { graphs: {}, temps: {} };
    this.family = family;
    return { built: await build(), family };
  }

  graph(commands) {
    return this.#apart(() => this.#filled(MAIN, commands));
  }

  eager(commands) {
    return this.#apart(() => buildCommands(commands, this));
  }

  async finalize(graph) {
    return this.#own(await graph.finalize({ optimize: this.optimize, tune: this.tune }));
  }

  dispose() {
    for (const resource of this.#owned) resource.dispose();
  }
}
