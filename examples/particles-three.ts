// Draws particles with three.js's WebGPU renderer: the simulation runs on its device, in a buffer behind an attribute.
import { init } from 'kernelgraph';
import { attribute, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { simulateParticles } from './particles.js';

/** three.js has no public way to give its device, or to take a buffer that it did not make. */
interface Backend {
  device: GPUDevice;
  set(attribute: THREE.BufferAttribute, data: { buffer: GPUBuffer }): void;
}

/** Gives the runtime, and a function that moves the particles on by some seconds and draws them. */
export async function drawWithThree(canvas: HTMLCanvasElement, start: Float32Array) {
  const renderer = new THREE.WebGPURenderer({ canvas, alpha: false });
  await renderer.init();
  const backend = renderer.backend as unknown as Backend;
  const gpu = await init({ device: backend.device });
  const particles = gpu.buffer(start, { type: 'vec4f' });
  const step = await simulateParticles(gpu, particles);

  // The array gives only the type and the count: an attribute that has its buffer already is not uploaded.
  const state = new THREE.BufferAttribute(start, 4);
  backend.set(state, { buffer: particles.gpuBuffer });

  const material = new THREE.PointsNodeMaterial({ color: 'white' });
  material.positionNode = vec3(attribute('position', 'vec4').xy, 0);
  const points = new THREE.Points(new THREE.BufferGeometry().setAttribute('position', state), material);
  // three.js would work out the bounds from the array, which goes stale.
  points.frustumCulled = false;
  const scene = new THREE.Scene().add(points);
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);

  function frame(seconds: number) {
    step(seconds);
    renderer.render(scene, camera);
  }
  return { gpu, frame };
}
