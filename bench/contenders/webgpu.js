// The plumbing of the hand-written contenders: pipelines and bind groups made ahead, one pass and one submit.

const MOST_GROUPS_PER_AXIS = 65535;

const groupSizeFor = (range) => [[Math.min(256, range[0])], [32, 8], [32, 4, 2]][range.length - 1];

let sharedDevice;

export async function requestDevice() {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
}

/** The groups on each axis. A line of more groups than an axis holds is folded into rows. */
function groupCounts(range, groupSize) {
  const counts = range.map((size, axis) => Math.ceil(size / groupSize[axis]));
  if (range.length > 1) return counts;
  const rows = Math.ceil(counts[0] / MOST_GROUPS_PER_AXIS);
  return [Math.ceil(counts[0] / rows), rows];
}

/** Declares `i` and `p`, and turns away the items past the range, if there are any. */
function prologue(range, groupSize) {
  const [width, height] = groupCounts(range, groupSize).map((count, axis) => count * (groupSize[axis] ?? 1));
  if (range.length === 1) {
    const guard = width * height > range[0] ? `if (i >= ${range[0]}) { return; }` : '';
    return `let i = ${height > 1 ? `id.y * ${width} + id.x` : 'id.x'}; ${guard}`;
  }
  const guards = range.map((size, axis) =>
    size % groupSize[axis] === 0 ? '' : `if (id[${axis}] >= ${size}) { return; }`,
  );
  return `${guards.join(' ')} let p = ${range.length === 2 ? 'vec2i(id.xy)' : 'vec3i(id)'}; let i = u32(at(p));`;
}

export function shaderSource({
  uniforms = {},
  reads = {},
  writes,
  range,
  groupSize = groupSizeFor(range),
  declarations = '',
  body,
}) {
  const variables = [
    ...Object.entries(uniforms).map(([name, type]) => `var<uniform> ${name}: ${type}`),
    ...Object.entries(reads).map(([name, type]) => `var<storage, read> ${name}: array<${type}>`),
    ...Object.entries(writes).map(([name, type]) => `var<storage, read_write> ${name}: array<${type}>`),
  ];
  const [width, height, depth] = range;
  return `
    ${variables.map((variable, binding) => `@group(0) @binding(${binding}) ${variable};`).join('\n')}
    ${declarations}
    fn at(p: vec${depth ? 3 : 2}i) -> i32 { return ${depth ? `(p.z * ${height} + p.y)` : 'p.y'} * ${width} + p.x; }
    @compute @workgroup_size(${groupSize})
    fn main(
      @builtin(global_invocation_id) id: vec3u,
      @builtin(workgroup_id) group: vec3u,
      @builtin(local_invocation_index) lane: u32,
    ) {
      ${prologue(range, groupSize)}
      ${body}
    }`;
}

export const pipelineOf = (device, code) =>
  device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });

export function encodePass(encoder, dispatches) {
  const pass = encoder.beginComputePass();
  let current;
  for (const { pipeline, bindGroup, x, y, z } of dispatches) {
    if (pipeline !== current) pass.setPipeline((current = pipeline));
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(x, y, z);
  }
  pass.end();
}

export class WebGpu {
  #defer;
  #error;

  constructor(device, defer) {
    this.device = device;
    this.#defer = defer;
    const noteError = ({ error }) => (this.#error ??= new Error(error.message));
    device.addEventListener('uncapturederror', noteError);
    defer(() => device.removeEventListener('uncapturederror', noteError));
  }

  #allocate(size, usage) {
    const buffer = this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.#defer(() => buffer.destroy());
    return buffer;
  }

  /** A storage buffer that holds a typed array, or that many zeroed 32-bit words. */
  buffer(contents) {
    const { STORAGE, COPY_SRC } = GPUBufferUsage;
    const buffer = this.#allocate(contents.byteLength ?? 4 * contents, STORAGE | COPY_SRC);
    if (contents.byteLength) this.device.queue.writeBuffer(buffer, 0, contents);
    return buffer;
  }

  /** One `f32` uniform for each value, all in one buffer. `write` changes a run of them with one call. */
  uniforms(values) {
    const stride = this.device.limits.minUniformBufferOffsetAlignment;
    const buffer = this.#allocate(stride * values.length, GPUBufferUsage.UNIFORM);
    const table = new Float32Array(buffer.size / 4);
    const words = stride / 4;
    const write = (newValues, first = 0) => {
      newValues.forEach((value, index) => (table[index * words] = value));
      this.device.queue.writeBuffer(buffer, first * stride, table, 0, (newValues.length - 1) * words + 1);
    };
    write(values);
    return {
      bindings: Array.from(values, (_, index) => ({ buffer, offset: index * stride, size: 4 })),
      write,
    };
  }

  /** One uniform for each list of 32-bit words, all in one buffer. */
  uniformBlocks(blocks) {
    const stride = this.device.limits.minUniformBufferOffsetAlignment;
    const buffer = this.#allocate(stride * blocks.length, GPUBufferUsage.UNIFORM);
    const table = new Uint32Array(buffer.size / 4);
    blocks.forEach((words, index) => table.set(words, (index * stride) / 4));
    this.device.queue.writeBuffer(buffer, 0, table);
    return blocks.map((_, index) => ({ buffer, offset: index * stride, size: stride }));
  }

  /**
   * Compiles a kernel, and gives a function from its arguments to a ready dispatch. `uniforms`, `reads` and
   * `writes` map names to types. `body` sees its place in `range` as `i`, and in a grid also as `p`; `at(p)` converts.
   */
  async kernel({ range, groupSize = groupSizeFor(range), ...parts }) {
    const pipeline = await pipelineOf(this.device, shaderSource({ range, groupSize, ...parts }));
    const layout = pipeline.getBindGroupLayout(0);
    const names = Object.keys({ ...parts.uniforms, ...parts.reads, ...parts.writes });
    const [x, y, z = 1] = groupCounts(range, groupSize);
    return (args) => {
      const entries = names.map((name, binding) => ({
        binding,
        resource: args[name] instanceof GPUBuffer ? { buffer: args[name] } : args[name],
      }));
      return { pipeline, bindGroup: this.device.createBindGroup({ layout, entries }), x, y, z };
    };
  }

  submitEncoded(encode) {
    const encoder = this.device.createCommandEncoder();
    encode(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  submit(dispatches) {
    this.submitEncoded((encoder) => encodePass(encoder, dispatches));
  }

  async #readThrough(staging, buffer, offset) {
    this.submitEncoded((encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, staging.size));
    await staging.mapAsync(GPUMapMode.READ);
    const bytes = staging.getMappedRange().slice(0);
    staging.unmap();
    if (this.#error) throw this.#error;
    return bytes;
  }

  /** Gives a function that reads `size` bytes of `buffer`, always through the same staging buffer. */
  reader(buffer, offset = 0, size = buffer.size) {
    const staging = this.#allocate(size, GPUBufferUsage.MAP_READ);
    return () => this.#readThrough(staging, buffer, offset);
  }

  async read(buffer, ArrayType, offset, size) {
    return new ArrayType(await this.reader(buffer, offset, size)());
  }

  /** The part of a contender that reads `output`. */
  reading(output, ArrayType = Float32Array) {
    return { finish: this.reader(output, 0, 4), result: () => this.read(output, ArrayType) };
  }

  /** A contender that replays the dispatches, which may stand in nested lists. */
  replay(nestedDispatches, output, ArrayType) {
    const dispatches = nestedDispatches.flat(Infinity);
    return {
      ...this.reading(output, ArrayType),
      run: () => this.submit(dispatches),
      figures: () => ({ dispatches: dispatches.length }),
    };
  }
}

/** Makes a contender's set-up function from one that takes a `WebGpu` and `defer`. */
export const byHand = (setUp) => async (defer) => {
  sharedDevice ??= requestDevice();
  return setUp(new WebGpu(await sharedDevice, defer), defer);
};
