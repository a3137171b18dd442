// Images into buffers, and buffers onto canvases.
import { copy } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand, pipelineOf } from '../contenders/webgpu.js';
import { feature, HAND } from './feature.js';
import { ourBuffer, plainBuffer } from './memory.js';
import { sampled, writes } from './host.js';

const PICTURES = [
  [37, 29],
  [1279, 719],
  [4093, 2251],
];

const pixels = (shape) => ({ type: 'u32', shape, seed: { mask: 0x00ffffff, set: 0xff000000 } });

function gradient([width, height]) {
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.fillStyle = context.createLinearGradient(0, 0, width, height);
  ['red', 'blue'].forEach((colour, place) => context.fillStyle.addColorStop(place, colour));
  context.fillRect(0, 0, width, height);
  return context.canvas.transferToImageBitmap();
}

/** Gives a function from a texture to a dispatch of `body`, which moves the pixel at `id.xy` to or from `words[i]`. */
async function pixelMover({ device }, words, [width, height], textureType, body) {
  const pipeline = await pipelineOf(
    device,
    `
    @group(0) @binding(0) var picture: ${textureType};
    @group(0) @binding(1) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(32, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.y * ${width} + id.x;
      if (id.x < ${width} && id.y < ${height}) { ${body} }
    }`,
  );
  const layout = pipeline.getBindGroupLayout(0);
  return (texture) => {
    const entries = [texture.createView(), { buffer: words }].map((resource, binding) => ({
      binding,
      resource,
    }));
    const bindGroup = device.createBindGroup({ layout, entries });
    return { pipeline, bindGroup, x: Math.ceil(width / 32), y: Math.ceil(height / 8), z: 1 };
  };
}

const writeImageByHand = (shape) => async (words, webgpu, defer) => {
  const { COPY_DST, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
  const usage = COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING;
  const [source, texture] = [
    gradient(shape),
    webgpu.device.createTexture({ size: shape, format: 'rgba8unorm', usage }),
  ];
  defer(() => texture.destroy());
  const load = 'words[i] = pack4x8unorm(textureLoad(picture, id.xy, 0));';
  const dispatch = (await pixelMover(webgpu, words, shape, 'texture_2d<f32>', load))(texture);
  return () => {
    webgpu.device.queue.copyExternalImageToTexture({ source }, { texture }, shape);
    webgpu.submit([dispatch]);
  };
};

/** A contender that draws on `canvas`. The result draws again, since a canvas may be cleared between tasks. */
const drawing = (canvas, run, { finish }) => ({
  run,
  finish,
  result() {
    run();
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    context.drawImage(canvas, 0, 0);
    return sampled(new Uint32Array(context.getImageData(0, 0, canvas.width, canvas.height).data.buffer));
  },
});

const showOurs = (shape, makeRun) =>
  withKernelgraph(async (kit) => {
    const [image, canvas] = [await ourBuffer(kit, pixels(shape)), new OffscreenCanvas(...shape)];
    return drawing(canvas, await makeRun(() => copy(image, canvas), image, kit), kit.reading(image));
  });

const showByHand = (shape) =>
  byHand(async (webgpu) => {
    const [words, canvas] = [await plainBuffer(webgpu, pixels(shape)), new OffscreenCanvas(...shape)];
    const context = canvas.getContext('webgpu');
    context.configure({
      device: webgpu.device,
      format: 'rgba8unorm',
      usage: GPUTextureUsage.STORAGE_BINDING,
    });
    const store = 'textureStore(picture, id.xy, unpack4x8unorm(words[i]));';
    const onto = await pixelMover(webgpu, words, shape, 'texture_storage_2d<rgba8unorm, write>', store);
    return drawing(canvas, () => webgpu.submit([onto(context.getCurrentTexture())]), webgpu.reading(words));
  });

export const PICTURE_FEATURES = [
  feature('image-in', 'write an ImageBitmap', PICTURES, (shape) => {
    const ours = (buffer) => {
      const bitmap = gradient(shape);
      return () => buffer.write(bitmap);
    };
    return writes(pixels(shape), ours, writeImageByHand(shape), true);
  }),
  feature('canvas-out', 'copy RGBA8 to a canvas', PICTURES, (shape) => ({
    ours: {
      eager: showOurs(shape, (show, _, { gpu }) => () => {
        gpu.submit(show());
        gpu.flush();
      }),
      graph: showOurs(shape, async (show, image, { replay }) => (await replay([show()], image)).run),
    },
    references: { [HAND]: showByHand(shape) },
  })),
];
