import { expect } from 'chai';
import { copy, encode, fill, repeat, when } from 'kernelgraph';
import { volume } from '../random/elements.js';
import { appTexture, errorsHeard } from './support/app.js';
import { bareDevice } from './support/bare-webgpu.js';
import { debugging } from './support/debugging.js';
import { expectContents, expectFailure, expectNodes, expectThrow } from './support/expect.js';
import { expectDispatches, expectRefused, finalize, graphOf, replay, runToEnd } from './support/graphs.js';
import { countCalls, countCompiles } from './support/intercept.js';
import { buffer, forThisTest, gpu, ints, kernel, launch, shader, word } from './support/runtime.js';

const PAINT = `@kernel fn paint(@index p: vec2u, base: f32, to: texture_storage_2d<r32float, write>) {
  textureStore(to, p, vec4f(base + f32(p.x + 10 * p.y)));
}`;
const FETCH = `
  fn red(t: texture_2d<f32>, p: vec2u) -> f32 { return textureLoad(t, p, 0).r; }
  @kernel fn fetch(@index p: vec2u, picture: texture_2d<f32>, y: array<f32>) { y[p] = red(picture, p); }`;
const SCALE = '@kernel fn scale(@index p: vec2u, y: array<f32>) { y[p] *= 2; }';
const SHOW =
  '@kernel fn show(picture: texture_2d<f32>) { print("red", textureLoad(picture, vec2u(), 0).r); }';
const SAMPLE = `@kernel fn sample(picture: texture_2d<f32>, blend: sampler, y: array<f32>) {
  y[0] = textureSampleLevel(picture, blend, vec2f(0.5), 0).r;
}`;
const { TEXTURE_BINDING, RENDER_ATTACHMENT, COPY_DST } = GPUTextureUsage;

const painted = (width, base) => (i) => base + (i % width) + 10 * Math.floor(i / width);

function textureWith(format, size, data, more) {
  const texture = appTexture(format, size, more);
  gpu.submit(copy(buffer(data).view(format === 'rgba8unorm' ? 'u32' : 'f32'), texture));
  return texture;
}

describe('a texture', () => {
  let paint, fetch;
  before(async () => ([paint, fetch] = await Promise.all([kernel(PAINT), kernel(FETCH)])));

  it('gives a range, and orders what stores and loads it', async () => {
    const picture = appTexture('r32float', [5, 3]);
    const y = buffer('f32', [5, 3]);
    const graph = graphOf([
      paint({ base: 1, to: picture }, { range: picture }),
      fetch({ picture, y }, { range: y }),
    ]);
    expectNodes(graph.nodes[1].predecessors, [graph.nodes[0]]);
    expect(replay(await finalize(graph)).plan.outline[1].reasons[0].kind).to.equal('texture');
    await expectContents([y, painted(5, 1)]);
  });

  it('lets kernels fuse that only read it, or only store their own texel', async () => {
    const [picture, to] = [
      textureWith('r32float', [2, 2], Float32Array.of(1, 2, 3, 4)),
      appTexture('r32float', [2, 2]),
    ];
    const store =
      await kernel(`@kernel fn store(@index p: vec2u, y: array<f32>, to: texture_storage_2d<r32float, write>) {
      textureStore(to, p, vec4f(y[p]));
    }`);
    const graph = gpu.graph();
    const y = graph.temp('f32', [2, 2]);
    const range = { range: y };
    graph.add([fetch({ picture, y }, range), (await kernel(SCALE))({ y }, range), store({ y, to }, range)]);
    expectDispatches(replay(await finalize(graph)), 1);
    const result = buffer('f32', 4);
    gpu.submit(copy(to, result));
    await expectContents([result, [2, 4, 6, 8]]);
  });

  it('lets no more kernels fuse than a dispatch can have textures for', async function () {
    // There, the watch on indices takes one of the four storage textures.
    if (testOptions.device === 'phone') this.skip();
    const add =
      await kernel(`@kernel fn add(@index p: vec2u, y: array<f32>, picture: texture_2d<f32>, to: texture_storage_2d<r32float, write>) {
      y[p] += 1 + textureLoad(picture, p, 0).r;
      textureStore(to, p, vec4f(y[p]));
    }`);
    const count = gpu.device.limits.maxStorageTexturesPerShaderStage + 2;
    const y = buffer('f32', [2, 2]);
    const fresh = () => appTexture('r32float', [2, 2]);
    await runToEnd(
      Array.from({ length: count }, () => add({ y, picture: fresh(), to: fresh() }, { range: y })),
    );
    await expectContents([y, count]);
  });

  it('shares a submit among eager commands that swap the same two', async () => {
    const bump =
      await kernel(`@kernel fn bump(@index p: vec2u, picture: texture_2d<f32>, to: texture_storage_2d<r32float, write>) {
      textureStore(to, p, textureLoad(picture, p, 0) + 1);
    }`);
    const [a, b] = [appTexture('r32float', [2, 2]), appTexture('r32float', [2, 2])];
    function thereAndBack() {
      gpu.submit(bump({ picture: a, to: b }, { range: a }));
      gpu.submit(bump({ picture: b, to: a }, { range: a }));
      gpu.flush();
    }
    thereAndBack();
    await gpu.finish();
    expect(await countCalls(GPUDevice.prototype, ['createCommandEncoder'], thereAndBack)).to.equal(1);
    const y = buffer('f32', [2, 2]);
    gpu.submit(copy(a, y));
    await expectContents([y, 4]);
  });

  it('has hazards for each mip level and layer', async () => {
    const halve =
      await kernel(`@kernel fn halve(@index p: vec2u, fine: texture_2d<f32>, to: texture_storage_2d<r32float, write>) {
      textureStore(to, p, textureLoad(fine, 2 * p, 0) + textureLoad(fine, 2 * p + 1, 0));
    }`);
    const whole = appTexture('r32float', [4, 4, 2], { mipLevelCount: 3 });
    const part = (baseMipLevel, baseArrayLayer = 1) =>
      gpu.texture(whole, { baseMipLevel, mipLevelCount: 1, baseArrayLayer, arrayLayerCount: 1 });
    const y = buffer('f32', 1);
    const graph = graphOf([
      paint({ base: 0, to: part(0) }, { range: part(0) }),
      paint({ base: 7, to: part(0, 0) }, { range: part(0) }),
      ...[1, 2].map((level) => halve({ fine: part(level - 1), to: part(level) }, { range: part(level) })),
      copy(part(2), y),
    ]);
    expectNodes(graph.nodes[1].successors, []);
    await gpu.submit(await finalize(graph)).done;
    await expectContents([y, 66]);
    expectRefused('argument', () => halve({ fine: part(0), to: part(0) }, { range: [1, 1] }), 'fine', 'to');
  });

  it('is blended by a sampler, also in a plain shader', async () => {
    const picture = textureWith('rgba8unorm', [2, 1], Uint32Array.of(0, 255));
    const blend = gpu.device.createSampler({ magFilter: 'linear' });
    const [y, z] = [buffer('f32', 1), buffer('f32', 1)];
    await launch(SAMPLE, { picture, blend, y });
    const plain = await shader(`
      @group(0) @binding(0) var picture: texture_2d<f32>;
      @group(0) @binding(1) var blend: sampler;
      @group(1) @binding(0) var<storage, read_write> z: f32;
      @compute @workgroup_size(1) fn main() { z = textureGather(0, picture, blend, vec2f(0.5), vec2i(0, 0)).y; }`);
    gpu.submit(plain({ picture, blend, z }, { groups: 1 }));
    await expectContents([y, [0.5], 0.01], [z, 1]);
  });

  it('may be read and written in place, in a loop and under a flag', async () => {
    const bump = await kernel(`@kernel fn bump(@index p: vec3u, t: texture_storage_3d<r32sint, read_write>) {
      textureStore(t, p, textureLoad(t, p) + i32(p.z + textureDimensions(t).x));
    }`);
    const t = appTexture('r32sint', [3, 1, 2], { dimension: '3d' });
    const y = buffer('i32', [3, 1, 2]);
    const step = bump({ t }, { range: t });
    await runToEnd([repeat(3, [step]), when(word(0), [step]), when(word(1), [step]), copy(t, y)]);
    await expectContents([y, [12, 12, 12, 16, 16, 16]]);
  });

  it('may be a depth or multisampled attachment that the graph draws to', async () => {
    const usage = TEXTURE_BINDING | RENDER_ATTACHMENT;
    const depth = appTexture('depth24plus-stencil8', [1, 1], { usage });
    const samples = appTexture('rgba8unorm', [1, 1], { usage, sampleCount: 4 });
    const clear = { loadOp: 'clear', storeOp: 'store' };
    const draw = (encoder) => {
      const colorAttachments = [{ view: samples.createView(), clearValue: [1, 0, 0, 0], ...clear }];
      encoder.beginRenderPass({ colorAttachments }).end();
      const ops = {
        depthClearValue: 0.25,
        depthLoadOp: 'clear',
        depthStoreOp: 'store',
        stencilReadOnly: true,
      };
      encoder
        .beginRenderPass({
          colorAttachments: [],
          depthStencilAttachment: { view: depth.createView(), ...ops },
        })
        .end();
    };
    const look =
      await kernel(`@kernel fn look(depth: texture_depth_2d, samples: texture_multisampled_2d<f32>, less: sampler_comparison, y: array<f32>) {
      y[0] = textureLoad(depth, vec2u(), 0);
      y[1] = textureLoad(samples, vec2u(), 3).r * f32(textureNumSamples(samples));
      y[2] = textureSampleCompareLevel(depth, less, vec2f(0.5), 0.1);
    }`);
    const y = buffer('f32', 3);
    const less = gpu.device.createSampler({ compare: 'less' });
    await runToEnd([encode(draw, { writes: [depth, samples] }), look({ depth, samples, less, y })]);
    await expectContents([y, [0.25, 4, 1], 1e-4]);
  });

  it('may be a video frame', async function () {
    // Firefox has no texture_external.
    if (navigator.userAgent.includes('Firefox')) this.skip();
    const source = new VideoFrame(new Uint8Array(16).fill(255), {
      format: 'RGBA',
      codedWidth: 2,
      codedHeight: 2,
      timestamp: 0,
    });
    const look = await kernel(
      '@kernel fn look(frame: texture_external, y: array<f32>) { y[0] = textureLoad(frame, vec2u()).g; }',
    );
    const y = buffer('f32', 1);
    await gpu.submit(look({ frame: gpu.device.importExternalTexture({ source }), y })).done;
    source.close();
    await expectContents([y, [1], 0.02]);
  });

  it('is copied to and from buffers whose rows have any length', async () => {
    for (const shape of [
      [64, 2],
      [3, 5],
      [7, 2, 3],
    ]) {
      const length = volume(shape);
      const x = buffer(
        Uint8Array.from({ length }, (_, i) => i),
        { shape },
      );
      const y = buffer('u8', length + 1).slice(1);
      const texture = appTexture('r8uint', shape, { usage: COPY_DST | GPUTextureUsage.COPY_SRC });
      await runToEnd([copy(x, texture), copy(texture, y)]);
      await expectContents([y, (i) => i]);
    }
  });

  it('is swapped by an update, with no compile', async () => {
    const [first, second] = [appTexture('r32float', [2, 2]), appTexture('r32float', [2, 2])];
    const y = buffer('f32', 4);
    const graph = graphOf([paint({ base: 3, to: first }, { range: first })]);
    const executable = await finalize(graph);
    await gpu.submit(executable).done;
    executable.updateNode(graph.nodes[0], { args: { to: second } });
    expect(await countCompiles(() => gpu.submit(executable).done)).to.equal(0);
    gpu.submit(copy(second, y));
    await expectContents([y, painted(2, 3)]);
  });

  it('must suit its parameter', () => {
    const options = { range: [1, 1] };
    const y = buffer('f32', [1, 1]);
    const paintOn = (to) => () => paint({ base: 0, to }, options);
    expectRefused('type', paintOn(appTexture('rgba8unorm', [1, 1])), 'to', 'r32float', 'rgba8unorm');
    expectRefused(
      'argument',
      paintOn(appTexture('r32float', [1, 1], { usage: COPY_DST })),
      'STORAGE_BINDING',
    );
    expectRefused('argument', paintOn(appTexture('r32float', [1, 1]).createView()), 'gpu.texture');
    expectRefused('argument', paintOn(y), 'to');
    expectRefused('type', () => fetch({ picture: appTexture('r32uint', [1, 1]), y }, options), 'r32uint');
    expectRefused('type', () => copy(appTexture('rgba32float', [1, 1]), y), 16, 4);
    expectThrow('range', () => gpu.texture(appTexture('r32float', [1, 1]), { baseMipLevel: 1 }));
  });

  it('spoils no other work if it is destroyed or of another device', async () => {
    const other = await bareDevice();
    const destroyed = appTexture('r32float', [1, 1]);
    destroyed.destroy();
    const cases = { disposed: destroyed, foreign: appTexture('r32float', [1, 1], {}, other) };
    for (const [code, picture] of Object.entries(cases)) {
      const [before, y, after] = [ints(0), buffer('f32', [1, 1]), ints(0)];
      const heard = await errorsHeard(gpu.device, async () => {
        gpu.submit(fill(before, 1));
        const failure = expectFailure(
          [code, 'gpu'],
          () => gpu.submit(fetch({ picture, y }, { range: y })).done,
          'picture',
        );
        gpu.submit(fill(after, 2));
        await failure;
        await expectContents([before, 1], [after, 2]);
      });
      expect(heard, code).to.deep.equal([]);
    }
    other.destroy();
  });

  it('carries a failure on until it is written again', async () => {
    const picture = appTexture('r32float', [1, 1]);
    const y = buffer('f32', 1);
    const broken = encode(() => expect.fail('on purpose'), { writes: [picture] });
    await expectFailure('host-task', () => gpu.submit(broken).done);
    await expectFailure('host-task', () => gpu.submit(copy(picture, y)).done);
    await runToEnd([paint({ base: 2, to: picture }, { range: picture }), copy(picture, y)]);
    await expectContents([y, 2]);
  });

  it('works in debug mode', async () => {
    const { gpu: own, reports } = await debugging();
    forThisTest(own);
    const picture = appTexture('r32float', [2, 2], {}, own.device);
    const y = own.buffer('f32', [2, 2]);
    own.submit((await own.kernel(PAINT))({ base: 1, to: picture }, { range: picture }));
    await own.submit((await own.kernel(FETCH))({ picture, y }, { range: y })).done;
    await expectContents([y, painted(2, 1)]);
    await own.submit((await own.kernel(SHOW))({ picture })).done;
    expect(reports.map(({ kind }) => kind)).to.deep.equal(['print']);
  });
});
