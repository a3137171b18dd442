// Draws particles with three.js's WebGPU renderer: the simulation's buffer stands behind an attribute.
import type { Runtime } from 'kernelgraph';
import { attribute, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { simulateParticles } from './particles.js';

/** The back end's table of GPU objects. three.js has no public way to take a buffer that it did not make. */
interface BackendTable {
  set(attribute: THREE.BufferAttribute, data: { buffer: GPUBuffer }): void;
}

/** Gives a function that moves the particles on by some seconds, and draws them. */
export async function drawWithThree(gpu: Runtime, canvas: HTMLCanvasElement, start: Float32Array) {
  const { particles, step } = await simulateParticles(gpu, start);

  const renderer = new THREE.WebGPURenderer({ canvas, device: gpu.device, alpha: false });
  await renderer.init();

  // The array gives only the type and the count: an attribute that has its buffer already is not uploaded.
  const state = new THREE.BufferAttribute(start, 4);
  (renderer.backend as unknown as BackendTable).set(state, { buffer: particles.gpuBuffer });

  const material = new THREE.PointsNodeMaterial({ color: 'white' });
  material.positionNode = vec3(attribute('position', 'vec4').xy, 0);
  const points = new THREE.Points(new THREE.BufferGeometry().setAttribute('position', state), material);
  // three.js would work out the bounds from the array, which goes stale.
  points.frustumCulled = false;
  const scene = new THREE.Scene().add(points);
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);

  return (seconds: number) => {
    step(seconds);
    renderer.render(scene, camera);
  };
}
