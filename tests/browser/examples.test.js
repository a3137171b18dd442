import { expect } from 'chai';
import * as THREE from 'three/webgpu';
import { drawSquares } from '../../examples/cull-sort-draw.ts';
import { drawWithBabylon } from '../../examples/particles-babylon.ts';
import { drawWithThree } from '../../examples/particles-three.ts';
import { drawWithWebGpu } from '../../examples/particles-webgpu.ts';
import { drawOutlines } from '../../examples/texture-filter.ts';
import { expectElements } from './support/expect.js';
import { countCalls } from './support/intercept.js';
import { canvasOf, pixelsOf, rgba } from './support/pixels.js';
import { forThisTest, gpu } from './support/runtime.js';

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
  const RENDERERS = {
    'raw WebGPU': drawWithWebGpu,
    'three.js': drawWithThree,
    'Babylon.js': drawWithBabylon,
  };
  for (const [name, start] of Object.entries(RENDERERS)) {
    it(`draw each step with ${name}, and read nothing back`, async () => {
      const canvas = canvasOf(SIZE, SIZE);
      const { gpu, frame } = await start(canvas, Float32Array.from(PARTICLES.flatMap(inClipSpace)));
      forThisTest(gpu);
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

const BLACK = rgba(0, 0, 0);
const RED = rgba(255, 0, 0);
const GREEN = rgba(0, 255, 0);
const BLUE = rgba(0, 0, 255);

const picture = (colourAt) => (index) => colourAt(index % SIZE, Math.floor(index / SIZE));

describe('the filter example', () => {
  it('draws the outlines of what three.js has just rendered', async () => {
    const canvas = canvasOf(SIZE, SIZE);
    const example = await drawOutlines(canvas);
    forThisTest(example.gpu);
    const square = new THREE.Mesh(
      new THREE.PlaneGeometry(4, 4),
      new THREE.MeshBasicNodeMaterial({ color: 'red' }),
    );
    const scene = new THREE.Scene().add(square);
    const camera = new THREE.OrthographicCamera(0, SIZE, 0, -SIZE, -1, 1);
    for (const left of [2, 9]) {
      square.position.set(left + 2, -5, 0);
      example.frame(scene, camera);
      const isIn = (x, y) => x >= left && x < left + 4 && y >= 3 && y < 7;
      const isEdge = (x, y) => isIn(x, y) !== isIn(x + 1, y) || isIn(x, y) !== isIn(x, y + 1);
      expectElements(
        pixelsOf(canvas),
        picture((x, y) => (isEdge(x, y) ? RED : BLACK)),
      );
    }
  });
});

describe('the example that culls, sorts and draws', () => {
  it('paints near squares over far ones, and leaves out those past the reach', async () => {
    const squares = [
      { distance: 1, half: 2, colour: RED },
      { distance: 5, half: 6, colour: BLUE },
      { distance: 3, half: 4, colour: GREEN },
    ];
    const shapes = Float32Array.from(
      squares.flatMap(({ distance, half }) => [0, 0, distance, (2 * half) / SIZE]),
    );
    const canvas = canvasOf(SIZE, SIZE);
    const example = await drawSquares(
      gpu.device,
      canvas,
      shapes,
      Uint32Array.from(squares, ({ colour }) => colour),
    );
    forThisTest(example.gpu);
    const nearestFirst = squares.toSorted((a, b) => a.distance - b.distance);
    for (const reach of [9, 4, 0]) {
      example.frame(reach);
      const fromCentre = (x, y) => Math.max(Math.abs(x + 0.5 - SIZE / 2), Math.abs(y + 0.5 - SIZE / 2));
      const topAt = (x, y) =>
        nearestFirst.find(({ distance, half }) => distance < reach && fromCentre(x, y) < half);
      expectElements(
        pixelsOf(canvas),
        picture((x, y) => topAt(x, y)?.colour ?? BLACK),
        { name: `reach ${reach}` },
      );
    }
  });
});
