// A post-processing pass for three.js: a kernel reads what it rendered, and writes a texture that it then samples.
import { init } from 'kernelgraph';
import * as THREE from 'three/webgpu';

// TypeScript's own declarations of WebGPU lack this.
declare const GPUTextureUsage: Record<'STORAGE_BINDING' | 'TEXTURE_BINDING', number>;

/** Gives the runtime, and a function that draws the outlines of a scene. */
export async function drawOutlines(canvas: HTMLCanvasElement) {
  const renderer = new THREE.WebGPURenderer({ canvas, alpha: false });
  await renderer.init();
  const backend = renderer.backend as unknown as Backend;
  const gpu = await init({ device: backend.device });

  const target = new THREE.RenderTarget(canvas.width, canvas.height);
  renderer.initRenderTarget(target);
  const rendered = backend.get(target.texture).texture;
  const outlines = gpu.device.createTexture({
    size: [canvas.width, canvas.height],
    format: 'rgba8unorm',
    usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING,
  });

  const outline = await gpu.kernel(`
    @kernel fn outline(@index p: vec2u, rendered: texture_2d<f32>, outlines: texture_storage_2d<rgba8unorm, write>) {
      let last = textureDimensions(rendered) - 1;
      let here = textureLoad(rendered, p, 0).rgb;
      let right = textureLoad(rendered, min(p + vec2u(1, 0), last), 0).rgb;
      let below = textureLoad(rendered, min(p + vec2u(0, 1), last), 0).rgb;
      textureStore(outlines, p, vec4(max(abs(right - here), abs(below - here)), 1));
    }`);
  const graph = gpu.graph();
  graph.add(outline({ rendered, outlines }, { range: outlines }));
  const filter = await graph.finalize();

  const map = new THREE.ExternalTexture(outlines);
  const screen = new THREE.QuadMesh(new THREE.MeshBasicNodeMaterial({ map }));

  function frame(scene: THREE.Scene, camera: THREE.Camera) {
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    gpu.submit(filter);
    // The filter must reach the queue before the draw that samples its result.
    gpu.flush();
    renderer.setRenderTarget(null);
    screen.render(renderer);
  }
  return { gpu, frame };
}

/** three.js has no public way to its device, or to the textures that it makes. */
interface Backend {
  device: GPUDevice;
  get(texture: THREE.Texture): { texture: GPUTexture };
}
