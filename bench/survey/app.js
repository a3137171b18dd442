// Inside an app: its buffers, textures and passes, groups that the GPU counts, and params of resources.
import { copy, encode, repeat } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand, encodePass, pipelineOf, WebGpu } from '../contenders/webgpu.js';
import { times } from '../harness/data.js';
import { feature, HAND } from './feature.js';
import { sampled } from './host.js';

const LENGTHS = [1009, 1_000_003, 16_000_057];
const PICTURES = [
  [37, 29],
  [1279, 719],
  [4093, 2251],
];
const GROUP_COUNTS = [7, 3001, 60_013];
const REPEATS = 10;

const ramp = (length) => Float32Array.from({ length }, (_, i) => i % 251);
const stepOf = (n) => `y[i] = x[${n - 1} - i] + 1;`;

/** One of ours, whose `setUp` also gets the helpers of the hand-written ones on the runtime's device. */
const inApp = (setUp) =>
  withKernelgraph((kit, defer) => setUp(kit, new WebGpu(kit.gpu.device, defer), defer));

const reading = (webgpu, output) => ({
  finish: webgpu.reader(output, 0, 4),
  result: async () => sampled(await webgpu.read(output, Uint32Array)),
});

/** Eager and graph contenders. `prepare` gives `commands()`, and the contender's `finish` and `result`. */
const bothWays = (prepare) => ({
  eager: inApp(async (kit, ...more) => {
    const { commands, ...rest } = await prepare(kit, ...more);
    function run() {
      for (const command of commands()) kit.gpu.submit(command);
      kit.gpu.flush();
    }
    return { ...rest, run };
  }),
  graph: replayed(prepare),
});

const replayed = (prepare, optimize) =>
  inApp(async (kit, ...more) => {
    const { commands, ...rest } = await prepare(kit, ...more);
    const exec = kit.disposedLater(await kit.graphOf(commands()).finalize({ optimize }));
    function run() {
      kit.gpu.submit(exec);
      kit.gpu.flush();
    }
    return { ...rest, run, explain: () => exec.explain() };
  });

/** Two buffers, a `step` from one to the other, and the `rest` of a contender. */
async function ourSteps({ gpu }, webgpu, n) {
  const theirs = [webgpu.buffer(ramp(n)), webgpu.buffer(n)];
  const [a, b] = theirs.map((buffer) => gpu.buffer(buffer, { type: 'f32' }));
  const kernel = await gpu.kernel(
    `@kernel fn step(@index i: u32, x: array<f32>, y: array<f32>) { ${stepOf(n)} }`,
  );
  return { a, b, step: (x, y) => kernel({ x, y }, { range: n }), rest: reading(webgpu, theirs[0]) };
}

async function handSteps(webgpu, n) {
  const [a, b] = [webgpu.buffer(ramp(n)), webgpu.buffer(n)];
  const kernel = await webgpu.kernel({
    reads: { x: 'f32' },
    writes: { y: 'f32' },
    range: [n],
    body: stepOf(n),
  });
  return { a, b, there: kernel({ x: a, y: b }), back: kernel({ x: b, y: a }), rest: reading(webgpu, a) };
}

const stepsByHand = (n, passes) =>
  byHand(async (webgpu) => {
    const { there, back, rest } = await handSteps(webgpu, n);
    const dispatches = times(passes, () => [there, back]).flat();
    return { ...rest, run: () => webgpu.submit(dispatches) };
  });

const BLUR = `
  let centre = (vec2f(p) + 0.5) / vec2f(textureDimensions(picture));
  let reach = 0.75 / vec2f(textureDimensions(picture));
  textureStore(blurred, p, (textureSampleLevel(picture, blend, centre + reach, 0) + textureSampleLevel(picture, blend, centre - reach, 0)) / 2);`;

/** Two textures, a sampler, and the `rest` of a contender that reads the first texture. */
function pictures(webgpu, defer, size) {
  const { device } = webgpu;
  const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_SRC | COPY_DST;
  const [a, b] = times(2, () => device.createTexture({ size, format: 'rgba8unorm', usage }));
  defer(() => [a, b].forEach((texture) => texture.destroy()));
  device.queue.writeTexture({ texture: a }, ramp(size[0] * size[1]), { bytesPerRow: 4 * size[0] }, size);
  const row = webgpu.buffer(size[0]);
  const read = webgpu.reader(row);
  function finish() {
    webgpu.submitEncoded((encoder) =>
      encoder.copyTextureToBuffer({ texture: a }, { buffer: row }, [size[0], 1]),
    );
    return read();
  }
  const blend = device.createSampler({ minFilter: 'linear', magFilter: 'linear' });
  return { a, b, blend, rest: { finish, result: async () => new Uint32Array(await finish()) } };
}

const COUNTED = `
  @group(0) @binding(0) var<storage, read_write> y: array<f32>;
  var<workgroup> tile: array<f32, 256>;
  @compute @workgroup_size(256)
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    tile[lane] = y[id.x];
    workgroupBarrier();
    y[id.x] = tile[255 - lane] + 1;
  }`;

const ourCounted = (count) => async (kit, webgpu) => {
  const y = kit.buffer(ramp(256 * count));
  const groups = kit.buffer(Uint32Array.of(count, 1, 1));
  const shader = await kit.gpu.shader(COUNTED);
  return { commands: () => times(REPEATS, () => shader({ y }, { groups })), ...reading(webgpu, y.gpuBuffer) };
};

const countedByHand = (count) =>
  byHand(async (webgpu, defer) => {
    const { device } = webgpu;
    const y = webgpu.buffer(ramp(256 * count));
    const groups = device.createBuffer({
      size: 12,
      usage: GPUBufferUsage.INDIRECT | GPUBufferUsage.COPY_DST,
    });
    defer(() => groups.destroy());
    device.queue.writeBuffer(groups, 0, Uint32Array.of(count, 1, 1));
    const pipeline = await pipelineOf(device, COUNTED);
    const entries = [{ binding: 0, resource: { buffer: y } }];
    const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    function record(encoder) {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      times(REPEATS, () => pass.dispatchWorkgroupsIndirect(groups, 0));
      pass.end();
    }
    return { ...reading(webgpu, y), run: () => webgpu.submitEncoded(record) };
  });

export const APP_FEATURES = [
  feature('app-buffers', `${2 * REPEATS} steps between the app's buffers`, LENGTHS, (n) => ({
    ours: bothWays(async (kit, webgpu) => {
      const { a, b, step, rest } = await ourSteps(kit, webgpu, n);
      return { ...rest, commands: () => times(REPEATS, () => [step(a, b), step(b, a)]).flat() };
    }),
    references: { [HAND]: stepsByHand(n, REPEATS) },
  })),
  feature('app-encode', "a step, the app's own copy, and a step", LENGTHS, (n) => {
    const copying = (from, to) => (encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, 4 * n);
    return {
      ours: bothWays(async (kit, webgpu) => {
        const { a, b, step, rest } = await ourSteps(kit, webgpu, n);
        const theirs = encode(copying(a.gpuBuffer, b.gpuBuffer), { reads: [a], writes: [b] });
        return { ...rest, commands: () => [step(b, a), theirs, step(b, a)] };
      }),
      references: {
        [HAND]: byHand(async (webgpu) => {
          const { a, b, back, rest } = await handSteps(webgpu, n);
          function record(encoder) {
            encodePass(encoder, [back]);
            copying(a, b)(encoder);
            encodePass(encoder, [back]);
          }
          return { ...rest, run: () => webgpu.submitEncoded(record) };
        }),
      },
    };
  }),
  feature('app-textures', `${2 * REPEATS} blurs between two textures`, PICTURES, (size) => ({
    ours: bothWays(async ({ gpu }, webgpu, defer) => {
      const { a, b, blend, rest } = pictures(webgpu, defer, size);
      const kernel = await gpu.kernel(`@kernel fn blur(
        @index p: vec2u, picture: texture_2d<f32>, blend: sampler, blurred: texture_storage_2d<rgba8unorm, write>,
      ) { ${BLUR} }`);
      const blur = (picture, blurred) => kernel({ picture, blend, blurred }, { range: blurred });
      return { ...rest, commands: () => times(REPEATS, () => [blur(a, b), blur(b, a)]).flat() };
    }),
    references: {
      [HAND]: byHand(async (webgpu, defer) => {
        const { a, b, blend, rest } = pictures(webgpu, defer, size);
        const pipeline = await pipelineOf(
          webgpu.device,
          `
          @group(0) @binding(0) var picture: texture_2d<f32>;
          @group(0) @binding(1) var blend: sampler;
          @group(0) @binding(2) var blurred: texture_storage_2d<rgba8unorm, write>;
          @compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) id: vec3u) {
            let p = id.xy;
            if (all(p < vec2u(${size}))) { ${BLUR} }
          }`,
        );
        function blur(from, to) {
          const entries = [from.createView(), blend, to.createView()].map((resource, binding) => ({
            binding,
            resource,
          }));
          const bindGroup = webgpu.device.createBindGroup({
            layout: pipeline.getBindGroupLayout(0),
            entries,
          });
          return { pipeline, bindGroup, x: Math.ceil(size[0] / 16), y: Math.ceil(size[1] / 16), z: 1 };
        }
        const dispatches = Array(REPEATS)
          .fill([blur(a, b), blur(b, a)])
          .flat();
        return { ...rest, run: () => webgpu.submit(dispatches) };
      }),
    },
  })),
  feature('app-texture-copy', 'a buffer into a texture; by hand from padded rows', PICTURES, (size) => ({
    ours: bothWays(({ buffer }, webgpu, defer) => {
      const { a, rest } = pictures(webgpu, defer, size);
      const texels = buffer(new Uint32Array(size[0] * size[1]).fill(7), { shape: size });
      return { ...rest, commands: () => [copy(texels, a)] };
    }),
    references: {
      [HAND]: byHand((webgpu, defer) => {
        const { a, rest } = pictures(webgpu, defer, size);
        const width = 64 * Math.ceil(size[0] / 64);
        const rows = {
          buffer: webgpu.buffer(new Uint32Array(width * size[1]).fill(7)),
          bytesPerRow: 4 * width,
        };
        const record = (encoder) => encoder.copyBufferToTexture(rows, { texture: a }, size);
        return { ...rest, run: () => webgpu.submitEncoded(record) };
      }),
    },
  })),
  feature('app-buffer-params', 'a step there and back, by swapping two params', LENGTHS, (n) => ({
    ours: {
      graph: inApp(async (kit, webgpu) => {
        const { a, b, step, rest } = await ourSteps(kit, webgpu, n);
        const [x, y] = [kit.gpu.param(a), kit.gpu.param(b)];
        const { exec } = await kit.replay([step(x, y)], a);
        function stepFrom(from, to) {
          exec.set(x, from);
          exec.set(y, to);
          kit.gpu.submit(exec);
        }
        function run() {
          stepFrom(a, b);
          stepFrom(b, a);
          kit.gpu.flush();
        }
        return { ...rest, run };
      }),
    },
    references: { [HAND]: stepsByHand(n, 1) },
  })),
  feature('app-repeat-param', `${2 * REPEATS} steps, counted by a param`, LENGTHS, (n) => ({
    ours: {
      graph: replayed(async (kit, webgpu) => {
        const { a, b, step, rest } = await ourSteps(kit, webgpu, n);
        return { ...rest, commands: () => [repeat(kit.gpu.param(REPEATS), [step(a, b), step(b, a)])] };
      }),
    },
    references: { [HAND]: stepsByHand(n, REPEATS) },
  })),
  // Unoptimized, ours is an indirect dispatch too.
  feature(
    'counted-groups',
    `${REPEATS} shaders whose groups of 256 a buffer counts`,
    GROUP_COUNTS,
    (count) => ({
      ours: { ...bothWays(ourCounted(count)), unoptimized: replayed(ourCounted(count), false) },
      references: { [HAND]: countedByHand(count) },
    }),
  ),
];
