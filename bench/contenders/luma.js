// The plumbing of luma.gl's contenders: one compiled command graph, on a device of its own.
import { mapValues } from '../harness/data.js';
import { encodePass, WebGpu } from './webgpu.js';

const FORMATS = { f32: 'float32', u32: 'uint32', vec2f: 'float32x2' };

/** Makes a contender's set-up function from one that takes luma.gl's primitives and these helpers. */
export const withLuma = (setUp) => async (defer) => {
  const { Buffer, luma } = await import('@luma.gl/core');
  const { webgpuAdapter } = await import('@luma.gl/core/webgpu');
  const { GPUCommandGraph } = await import('@luma.gl/graph/api');
  const primitives = await import('@luma.gl/graph/gpu-primitives');
  const device = await luma.createDevice({
    type: 'webgpu',
    adapters: [webgpuAdapter],
    featureLevel: 'core-max',
  });
  defer(() => device.destroy());
  const graph = new GPUCommandGraph(device);

  /** `handle` is the `GPUBuffer`, and `view` is what the primitives take. */
  function array(id, type, length, data) {
    const byteLength = (type === 'vec2f' ? 8 : 4) * length;
    const layout = { id, byteLength, usage: Buffer.STORAGE | Buffer.COPY_SRC | Buffer.COPY_DST };
    const buffer = device.createBuffer(layout);
    if (data) buffer.write(data);
    const view = graph.createDataView(graph.importBuffer(layout, buffer), { format: FORMATS[type], length });
    return { handle: buffer.handle, view };
  }

  /** Gives a contender's `run`, which submits the hand-written dispatches `first` together with the primitive. */
  async function runnerOf(primitive, first = [], repeats = 1) {
    graph.add(primitive);
    const compiled = await graph.compileAsync();
    return () => {
      const encoder = device.createCommandEncoder();
      if (first.length > 0) encodePass(encoder.handle, first);
      for (let count = 0; count < repeats; count++) compiled.encode(encoder, { parameters: undefined });
      device.submit(encoder.finish());
    };
  }

  return setUp({ primitives, webgpu: new WebGpu(device.handle, defer), array, runnerOf });
};

/** luma.gl's sort of `length` pairs of u32 into other buffers, with the `GPUBuffer`s of both sides. */
export function sortOfPairs({ primitives, array }, length) {
  const names = ['keys', 'values', 'outputKeys', 'outputValues'];
  const arrays = Object.fromEntries(names.map((name) => [name, array(name, 'u32', length)]));
  const primitive = new primitives.GPUSort(mapValues(arrays, ({ view }) => view));
  return { primitive, ...mapValues(arrays, ({ handle }) => handle) };
}
