// A job is a feature that is only commands. One description gives three contenders: eager, graph and by hand.
//
//   reads, writes   the buffers' element types by name. The first of `writes` is checked
//   shapes, seeds   by name, for buffers that are not of the row's size, or not of the usual contents
//   temps           the names of buffers that are temps in a graph
//   values          `f32` arguments by name
//   body            a kernel over `range`, the row's size by default. It sees `i` in a line or `p` in a grid, and `n`
//   declarations, parameters, options   more for that kernel's source, its signature, and its launch
//   compile(gpu)    gives a kernel to use in its place
//   ours(buffers, { launch, gpu })   the commands, one `launch()` by default. `launch` takes changed arguments and options
//   hand            what differs in the hand-written kernel, or `(buffers, { dispatch, webgpu })` giving dispatches.
//                   `dispatch` takes what differs, and changed arguments
//   rust            the command's name in bench/rust, which then submits it eagerly too
//   references      contenders to use in place of the hand-written one
//   repeats         how often a submit holds the job, so that the browser's cost for a submit does not hide it
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { indexType, kernelSource, withLinearIndices } from '../contenders/port.js';
import { inRust } from '../contenders/rust.js';
import { byHand } from '../contenders/webgpu.js';
import { mapValues, mapValuesAsync, times } from '../harness/data.js';
import { feature, HAND } from './feature.js';
import { ourBuffer, plainBuffer, sample, sampleOurs, samplePlaces, seededFloats, TYPES } from './memory.js';

export const FLOATS = { reads: { x: 'f32' }, writes: { y: 'f32' } };

const picked = (object, body) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => new RegExp(`\\b${name}\\b`).test(body)));

/** Gives the buffers, and a function that makes the commands afresh, as an eager program does. */
async function prepare(kit, job, graph) {
  const { gpu } = kit;
  const { layouts, values, range, body, temps = [], ours = (_, { launch }) => launch() } = job;
  const buffers = await mapValuesAsync(layouts, (layout) =>
    graph && temps.includes(layout.name) ? graph.temp(layout.type, layout.shape) : ourBuffer(kit, layout),
  );
  const declared = (name) => job.parameters?.some((parameter) => parameter.includes(` ${name}:`));
  const used = Object.entries(picked({ ...job.reads, ...job.writes }, body));
  const arrays = Object.fromEntries(used.filter(([name]) => !declared(name)));
  const kernel = await (job.compile?.(gpu) ??
    (body &&
      gpu.kernel(
        kernelSource({ ...job, uniforms: mapValues(values, () => 'f32'), reads: {}, writes: arrays }),
      )));
  const args = { ...values, ...picked(buffers, body) };
  const options = job.compile
    ? job.options
    : { range: range.length === 1 ? range[0] : range, ...job.options };
  const launch = (changes, resized) =>
    kernel(changes ? { ...args, ...changes } : args, resized ? { ...options, ...resized } : options);
  const output = buffers[job.output.name];
  return {
    output,
    commands: () => [ours(buffers, { launch, gpu })].flat(),
    result: () => sampleOurs(kit, output, job.output),
  };
}

const eager = (job) =>
  withKernelgraph(async (kit) => {
    const { output, commands, result } = await prepare(kit, job);
    function run() {
      for (let count = 0; count < job.repeats; count++)
        for (const command of commands()) kit.gpu.submit(command);
      kit.gpu.flush();
    }
    return { ...kit.reading(output), run, result };
  });

const replayed = (job) =>
  withKernelgraph(async (kit) => {
    const graph = kit.gpu.graph();
    const { output, commands, result } = await prepare(kit, job, graph);
    return { ...(await kit.replay(commands(), output, graph, job.repeats)), result };
  });

const fromRust = (job) =>
  inRust((gpu, defer) => {
    const command = gpu.libraryCommand(job.rust);
    defer(() => command.dispose());
    for (const name of [job.output.name, ...Object.keys(job.reads)]) {
      const layout = job.layouts[name];
      command.addBuffer(layout.type, [layout.shape].flat(), seededFloats(layout));
    }
    async function result() {
      const all = await command.read();
      return samplePlaces(all.length).map((place) => all[place]);
    }
    return { run: () => command.submit(job.repeats), finish: () => gpu.finish(), result };
  });

const handWritten = (job) =>
  byHand(async (webgpu) => {
    const buffers = await mapValuesAsync(job.layouts, (layout) => plainBuffer(webgpu, layout));
    const names = Object.keys(job.values);
    const bindings = names.length > 0 ? webgpu.uniforms(Object.values(job.values)).bindings : [];
    const uniforms = Object.fromEntries(names.map((name, place) => [name, bindings[place]]));
    const plain = (types, body) => mapValues(picked(types, body), (type) => TYPES[type].plain ?? type);
    const sameBody = () =>
      job.range.length > 1 ? withLinearIndices(job.body, Object.keys(buffers)) : job.body;

    async function dispatch({ body = sameBody(), declarations = job.declarations, ...changes } = {}, args) {
      const kernel = await webgpu.kernel({
        uniforms: mapValues(picked(uniforms, body), () => 'f32'),
        reads: plain(job.reads, body),
        writes: plain(job.writes, body),
        range: job.range,
        declarations: `const n = ${indexType(job.range)}(${job.range}); ${declarations}`,
        body,
        ...changes,
      });
      return kernel({ ...uniforms, ...buffers, ...args });
    }

    const { hand, output } = job;
    const making = typeof hand === 'function' ? await hand(buffers, { dispatch, webgpu }) : dispatch(hand);
    const dispatches = (await Promise.all([making].flat(Infinity))).flat();
    return {
      ...webgpu.replay(
        times(job.repeats, () => dispatches),
        buffers[output.name],
      ),
      result: () => sample(webgpu, buffers[output.name], output),
      figures: () => ({ dispatches: dispatches.length }),
    };
  });

export function job(name, work, sizes, describe) {
  return feature(name, work, sizes, (size, { smoke }) => {
    const given = describe(size);
    const types = Object.entries({ ...given.writes, ...given.reads });
    const layouts = Object.fromEntries(
      types.map(([name, type], salt) => [
        name,
        { name, type, salt, shape: given.shapes?.[name] ?? size, seed: given.seeds?.[name] },
      ]),
    );
    const [output] = Object.values(layouts);
    const defaults = { reads: {}, values: {}, declarations: '', body: '', repeats: smoke ? 2 : 10 };
    const job = { ...defaults, ...given, range: [given.range ?? size].flat(), layouts, output };
    return {
      tolerance: { relative: TYPES[output.type].float ? 1e-4 : 0 },
      ours: { eager: eager(job), graph: replayed(job), ...(job.rust && fromRust(job)) },
      references: job.references?.(job) ?? { [HAND]: handWritten(job) },
      note: job.repeats > 1 ? `, ${job.repeats} times` : '',
    };
  });
}
