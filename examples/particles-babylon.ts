// Draws particles with Babylon.js: the simulation runs on the engine's device, in the engine's own buffer.
import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { StorageBuffer } from '@babylonjs/core/Buffers/storageBuffer.js';
import { Camera } from '@babylonjs/core/Cameras/camera.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Geometry } from '@babylonjs/core/Meshes/geometry.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { Scene } from '@babylonjs/core/scene.js';
import { init } from 'kernelgraph';
import { simulateParticles } from './particles.js';

const vertexSource = `
  attribute position: vec4f;
  @vertex fn main(input: VertexInputs) -> FragmentInputs {
    vertexOutputs.position = vec4f(vertexInputs.position.xy, 0, 1);
  }`;
const fragmentSource = `
  @fragment fn main(input: FragmentInputs) -> FragmentOutputs {
    fragmentOutputs.color = vec4f(1);
  }`;

/** Gives the runtime, and a function that moves the particles on by some seconds and draws them. */
export async function drawWithBabylon(canvas: HTMLCanvasElement, start: Float32Array) {
  const engine = new WebGPUEngine(canvas, { antialias: false });
  await engine.initAsync();
  // Babylon.js has no public way to its device.
  const gpu = await init({ device: engine._device });

  const usage = Constants.BUFFER_CREATIONFLAG_VERTEX | Constants.BUFFER_CREATIONFLAG_READWRITE;
  const storage = new StorageBuffer(engine, start.byteLength, usage);
  storage.update(start);
  const particles = gpu.buffer(storage.getBuffer().underlyingResource as GPUBuffer, { type: 'vec4f' });
  const step = await simulateParticles(gpu, particles);

  const scene = new Scene(engine);
  scene.clearColor = new Color4(0, 0, 0, 1);
  scene.activeCamera = new Camera('camera', Vector3.Zero(), scene);
  const points = new Mesh('particles', scene);
  const geometry = new Geometry('particles', scene, undefined, false, points);
  const positions = new VertexBuffer(engine, storage.getBuffer(), 'position', { size: 4, stride: 4 });
  geometry.setVerticesBuffer(positions, particles.length);
  points.isUnIndexed = true;
  // Babylon.js has no copy of the positions to work out bounds from.
  points.alwaysSelectAsActiveMesh = true;
  const options = { attributes: ['position'], shaderLanguage: ShaderLanguage.WGSL };
  points.material = new ShaderMaterial('white', scene, { vertexSource, fragmentSource }, options);
  points.material.pointsCloud = true;
  await scene.whenReadyAsync();

  function frame(seconds: number) {
    step(seconds);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  }
  return { gpu, frame };
}
