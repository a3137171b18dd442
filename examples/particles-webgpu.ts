// Draws particles with raw WebGPU: the simulation's buffer is the vertex buffer.
import { init } from 'kernelgraph';
import { simulateParticles } from './particles.js';

const SHADER = `
  @vertex fn place(@location(0) position: vec2f) -> @builtin(position) vec4f { return vec4(position, 0, 1); }
  @fragment fn paint() -> @location(0) vec4f { return vec4(1); }`;

/** Gives the runtime, and a function that moves the particles on by some seconds and draws them. */
export async function drawWithWebGpu(canvas: HTMLCanvasElement, start: Float32Array) {
  const gpu = await init();
  const particles = gpu.buffer(start, { type: 'vec4f' });
  const step = await simulateParticles(gpu, particles);

  const { device } = gpu;
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const module = device.createShaderModule({ code: SHADER });
  const position: GPUVertexAttribute = { shaderLocation: 0, offset: 0, format: 'float32x2' };
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: particles.stride, attributes: [position] }] },
    fragment: { module, targets: [{ format }] },
    primitive: { topology: 'point-list' },
  });

  function frame(seconds: number) {
    step(seconds);
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, clearValue: [0, 0, 0, 1], loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, particles.gpuBuffer, particles.byteOffset);
    pass.draw(particles.length);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
  return { gpu, frame };
}
