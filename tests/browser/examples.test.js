import { expect } from 'chai';
import { drawWithThree } from '../../examples/particles-three.ts';
import { drawWithWebGpu } from '../../examples/particles-webgpu.ts';
import { expectElements } from './support/expect.js';
import { countCalls } from './support/intercept.js';
import { canvasOf, pixelsOf, rgba } from './support/pixels.js';
import { ownRuntime } from './support/runtime.js';

const SIZE = 16;

// In pixels, with y down. Each particle stands at a pixel's centre after every step.
const PARTICLES = [
  { x: 2, y: 3, dx: 1, dy: 0 },
  { x: 12, y: 9, dx: -2, dy: 1 },
  { x: 15, y: 1, dx: 1, dy: -1 },
];

const inClipSpace = ({ x, y, dx, dy }) => [
  (2 * x + 1) / SIZE - 1,
  1 - (2 * y + 1) / SIZE,
  (2 * dx) / SIZE,
  (-2 * dy) / SIZE,
];

function expectedPixels(steps) {
  const wrapped = (place) => (place + SIZE) % SIZE;
  const pixels = new Uint32Array(SIZE * SIZE).fill(rgba(0, 0, 0));
  for (const { x, y, dx, dy } of PARTICLES)
    pixels[wrapped(y + steps * dy) * SIZE + wrapped(x + steps * dx)] = rgba(255, 255, 255);
  return pixels;
}

describe('the particle examples', () => {
  for (const [name, start] of Object.entries({ 'raw WebGPU': drawWithWebGpu, 'three.js': drawWithThree })) {
    it(`draw each step with ${name}, and read nothing back`, async () => {
      const [gpu, canvas] = [await ownRuntime(), canvasOf(SIZE, SIZE)];
      const frame = await start(gpu, canvas, Float32Array.from(PARTICLES.flatMap(inClipSpace)));
      const mappings = await countCalls(GPUBuffer.prototype, ['mapAsync'], async () => {
        for (const steps of [1, 2, 3]) {
          frame(1);
          expectElements(pixelsOf(canvas), expectedPixels(steps), { name: `frame ${steps}` });
          await gpu.finish();
        }
      });
      expect(mappings).to.equal(0);
    });
  }
});
