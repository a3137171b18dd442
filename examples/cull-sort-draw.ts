// One graph culls squares, sorts the rest from far to near, and draws them. Their number never leaves the GPU.
import { compact, encode, init, sort } from 'kernelgraph';

const DRAW = `
  @group(0) @binding(0) var<storage> squares: array<vec4f>;
  @group(0) @binding(1) var<storage> colours: array<u32>;
  struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec4f }
  @vertex fn place(@builtin(vertex_index) corner: u32, @location(0) id: u32) -> Corner {
    let side = vec2f(f32(corner & 1), f32(corner >> 1)) * 2 - 1;
    return Corner(vec4(squares[id].xy + squares[id].w * side, 0, 1), unpack4x8unorm(colours[id]));
  }
  @fragment fn paint(corner: Corner) -> @location(0) vec4f { return corner.colour; }`;

const KERNELS = `
  @kernel fn cull(@index i: u32, reach: f32, squares: array<vec4f>, ids: array<u32>, isSeen: array<u32>) {
    let square = squares[i];
    ids[i] = i;
    isSeen[i] = u32(square.z < reach && all(abs(square.xy) < vec2(1 + square.w)));
  }
  @kernel fn nearness(@index i: u32, squares: array<vec4f>, seen: array<u32>, keys: array<f32>) {
    keys[i] = -squares[seen[i]].z;
  }`;

/**
 * `shapes` has four numbers for each square: its x and y from -1 to 1, its distance, and half its side. `paints` has its
 * RGBA8 colour. Gives the runtime, and a function that draws those within some reach.
 */
export async function drawSquares(
  device: GPUDevice,
  canvas: HTMLCanvasElement,
  shapes: Float32Array,
  paints: Uint32Array,
) {
  const gpu = await init({ device });
  const squares = gpu.buffer(shapes, { type: 'vec4f' });
  const colours = gpu.buffer(paints);
  const seen = gpu.buffer('u32', squares.length);
  // The arguments of drawIndirect: vertices, instances, and the first of each.
  const drawn = gpu.buffer(Uint32Array.of(4, 0, 0, 0));
  const count = drawn.slice(1, 2);

  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const module = device.createShaderModule({ code: DRAW });
  const id: GPUVertexAttribute = { shaderLocation: 0, offset: 0, format: 'uint32' };
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 4, stepMode: 'instance', attributes: [id] }] },
    fragment: { module, targets: [{ format }] },
    primitive: { topology: 'triangle-strip' },
  });
  const bindGroup = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [squares, colours].map(({ gpuBuffer }, binding) => ({
      binding,
      resource: { buffer: gpuBuffer },
    })),
  });

  function draw(encoder: GPUCommandEncoder) {
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, clearValue: [0, 0, 0, 1], loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.setVertexBuffer(0, seen.gpuBuffer);
    pass.drawIndirect(drawn.gpuBuffer, 0);
    pass.end();
  }

  const { cull, nearness } = (await gpu.module(KERNELS)).kernels;
  const reach = gpu.param(1);
  const graph = gpu.graph();
  const ids = graph.temp('u32', squares.length);
  const isSeen = graph.temp('u32', squares.length);
  const keys = graph.temp('f32', squares.length).slice(0, count);
  graph.add(cull({ reach, squares, ids, isSeen }, { range: squares }));
  graph.add(compact(ids, isSeen, seen, count));
  graph.add(nearness({ squares, seen, keys }, { range: keys }));
  graph.add(sort(keys, seen.slice(0, count)));
  graph.add(encode(draw, { reads: [squares, colours, seen, drawn] }));
  const exec = await graph.finalize();

  function frame(within: number) {
    exec.set(reach, within);
    gpu.submit(exec);
  }
  return { gpu, frame };
}
