// A program's careful twin: the same kernels in raw WebGPU, a dispatch for each launch and two for a reduction or a
// scan. Pipelines, uniforms and bind groups are made ahead, and a run is one pass in one submit.
import { twoPassReduction } from '../contenders/reduction.js';
import { twoPassScan } from '../contenders/scan.js';
import { byHand } from '../contenders/webgpu.js';
import { mapValues, mapValuesAsync } from '../harness/data.js';
import { lengthOf } from './arrays.js';
import { parametersOf, plainWgsl, threeAxes } from './plain-wgsl.js';

// Fewer items than this leave much of a large GPU idle in groups of 256.
const SHORT_RANGE = 65536;

// Past this, nobody would compile a kernel anew for each of its ranges.
const MOST_FIXED_RANGES = 8;

const ARRAY_TYPES = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };

const scalarOf = (type) => (type.startsWith('vec') ? `${type.at(-1)}32` : type);

const componentsOf = (type) => (type.startsWith('vec') ? Number(type[3]) : 1);

const typeOfArray = (array) => Object.keys(ARRAY_TYPES).find((type) => array instanceof ARRAY_TYPES[type]);

/** 256 items, or 64 for a short range, with up to 32 of them along the x of a grid. */
function groupSizeFor(range) {
  const items = lengthOf(range) < SHORT_RANGE ? 64 : 256;
  if (range.length === 1) return [items];
  const width = Math.min(32, 2 ** Math.ceil(Math.log2(range[0])));
  return range.length === 2 ? [width, items / width] : [width, items / width / 2, 2];
}

const copySource = (type) =>
  `@kernel fn copy(@index i: u32, x: array<${type}>, y: array<${type}>) { y[i] = x[i]; }`;

const fillSource = (type) =>
  `@kernel fn fill(@index i: u32, value: ${type}, y: array<${type}>) { y[i] = value; }`;

const flattened = (buffer) => ({ ...buffer, shape: [buffer.length] });

const launchOf = (source, args, { range = 1, constants } = {}) => ({
  source,
  args,
  range: range.shape ?? [range].flat(),
  constants,
});

function onlyAdding(makePasses) {
  return (operator, from, to) => {
    if (operator !== 'add') throw new Error(`The careful twin can only add, not '${operator}'.`);
    const passes = makePasses({
      type: from.type,
      count: from.length,
      reads: { terms: from.type },
      term: 'terms[k]',
    });
    return { dispatches: passes.then((bind) => bind({ terms: from.gpuBuffer, total: to.gpuBuffer })) };
  };
}

/** What a program builds with. A command is a launch, or has its own `dispatches`. */
function makeTools(webgpu) {
  function allocate(type, extents, contents) {
    const length = lengthOf(extents);
    return {
      type,
      shape: [extents].flat(),
      length,
      gpuBuffer: webgpu.buffer(contents ?? length * componentsOf(type)),
    };
  }
  function upload(data, { type = typeOfArray(data), shape = data.length / componentsOf(type) } = {}) {
    return allocate(type, shape, data);
  }
  return {
    kernel: async (source) => (args, options) => launchOf(source, args, options),
    buffer: (typeOrData, rest) => (typeof typeOrData === 'string' ? allocate : upload)(typeOrData, rest),
    temp: allocate,
    copy: (x, y) => launchOf(copySource(x.type), { x: flattened(x), y: flattened(y) }, { range: x.length }),
    fill: (y, value) => launchOf(fillSource(y.type), { value, y: flattened(y) }, { range: y.length }),
    reduce: onlyAdding((terms) => twoPassReduction(webgpu, terms)),
    scan: onlyAdding((terms) =>
      twoPassScan(webgpu, { ...terms, writes: { total: terms.type }, store: 'total[k] = sum;' }),
    ),
  };
}

/** The contents of a launch's uniform, as 32-bit words. */
function valueWords({ source, args, range }, { isRangeFixed, fixedValues }) {
  const isInUniform = ({ name }) => typeof args[name] === 'number' && !fixedValues.includes(name);
  const numbers = parametersOf(source).filter(isInUniform);
  const bits = numbers.map(({ name, type }) => new Uint32Array(ARRAY_TYPES[type].of(args[name]).buffer)[0]);
  return isRangeFixed ? bits : [...threeAxes(range), ...bits];
}

/** The names of the integers that are the same in all these launches of a source. Most are sizes. */
function steadyIntegers(source, launches) {
  const isSteady = (name) =>
    launches.every(({ args }) => typeof args[name] === 'number' && args[name] === launches[0].args[name]);
  const integers = parametersOf(source).filter(({ type }) => type === 'i32' || type === 'u32');
  return integers.map(({ name }) => name).filter(isSteady);
}

/** Gives a map from each launch to its dispatch. Launches with the same code share a pipeline. */
async function prepare(webgpu, launches) {
  const layouts = new Map();
  for (const [source, own] of Map.groupBy(launches, ({ source }) => source)) {
    const ranges = new Set(own.map(({ range }) => range.join()));
    layouts.set(source, {
      isRangeFixed: ranges.size <= MOST_FIXED_RANGES,
      fixedValues: steadyIntegers(source, own),
    });
  }
  const uniforms = webgpu.uniformBlocks(
    launches.map((launch) => valueWords(launch, layouts.get(launch.source))),
  );
  const kernels = new Map();

  async function dispatchOf(launch, values) {
    const layout = layouts.get(launch.source);
    const groupSize = groupSizeFor(launch.range);
    const parts = {
      ...plainWgsl(launch, layout),
      groupSize,
      range: layout.isRangeFixed ? launch.range : groupSize,
    };
    const key = JSON.stringify(parts);
    if (!kernels.has(key)) kernels.set(key, webgpu.kernel(parts));
    const bind = await kernels.get(key);
    const dispatch = bind({ ...mapValues(launch.args, ({ gpuBuffer }) => gpuBuffer), values });
    if (layout.isRangeFixed) return dispatch;
    const [x, y, z] = threeAxes(launch.range.map((extent, axis) => Math.ceil(extent / groupSize[axis])));
    return { ...dispatch, x, y, z };
  }

  const dispatches = await Promise.all(launches.map((launch, index) => dispatchOf(launch, uniforms[index])));
  return new Map(launches.map((launch, index) => [launch, dispatches[index]]));
}

/** The contender for `build`, which takes the tools and gives `commands` and `outputs`. */
export const carefulTwin = (build) =>
  byHand(async (webgpu) => {
    const { commands: nested, outputs } = await build(makeTools(webgpu));
    const commands = nested.flat(Infinity);
    const prepared = await prepare(webgpu, [...new Set(commands.filter(({ source }) => source))]);
    const dispatches = await Promise.all(
      commands.map((command) => command.dispatches ?? prepared.get(command)),
    );
    const read = ({ gpuBuffer, type }) => webgpu.read(gpuBuffer, ARRAY_TYPES[scalarOf(type)]);
    return {
      ...webgpu.replay(dispatches, Object.values(outputs)[0].gpuBuffer),
      result: () => mapValuesAsync(outputs, read),
    };
  });
