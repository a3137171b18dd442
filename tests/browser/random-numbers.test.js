import { expect } from 'chai';
import { sum } from './support/data.js';
import { expectContents } from './support/expect.js';
import { buffer, gpu, launch } from './support/runtime.js';

const mean = (values) => sum(values) / values.length;

describe('random numbers in kernels', () => {
  it('are those of Threefry-2x32 with 20 rounds, by the test vectors of Random123', async () => {
    const starts = [
      [0, 0, 0, 0],
      [0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff],
      [0x13198a2e, 0x03707344, 0x243f6a88, 0x85a308d3],
    ];
    const words = buffer('vec2u', 3);
    await launch(
      `@kernel fn draw(@index i: u32, starts: array<vec4u>, words: array<vec2u>) {
        var r = random_stream(starts[i].x, starts[i].y);
        r.counter = starts[i].zw;
        words[i] = vec2(random_u32(&r), random_u32(&r));
      }`,
      { starts: buffer(starts, { type: 'vec4u' }), words },
      { range: 3 },
    );
    await expectContents([words, [0x6b200159, 0x99ba4efe, 0x1cb996fc, 0xbb002be7, 0xc4923a9c, 0x483df7a0]]);
  });

  it('come block by block, and the counter carries', async () => {
    const [drawn, blocks] = [buffer('vec4u', 1), buffer('vec4u', 1)];
    await launch(
      `@kernel fn draw(drawn: array<vec4u>, blocks: array<vec4u>) {
        var r = random_stream(7, 9);
        r.counter.x = 0xffffffff;
        drawn[0] = vec4(random_u32(&r), random_u32(&r), random_u32(&r), random_u32(&r));
        blocks[0] = vec4(random_block(vec2(7, 9), vec2(0xffffffff, 0)), random_block(vec2(7, 9), vec2(0, 1)));
      }`,
      { drawn, blocks },
    );
    await expectContents([drawn, await blocks.read()]);
  });

  it('are uniform in [0, 1), or normal', async () => {
    const count = 40_000;
    const [even, normal] = [buffer('f32', count), buffer('f32', count)];
    await launch(
      `fn draw(r: ptr<function, RandomStream>) -> f32 { return random_normal(r); }
      @kernel fn sample(@index i: u32, seed: u32, even: array<f32>, normal: array<f32>) {
        var r = random_stream(seed, i);
        even[i] = random_f32(&r);
        normal[i] = draw(&r);
      }`,
      { seed: 1, even, normal },
      { range: count },
    );
    const [u, z] = await Promise.all([even.read(), normal.read()]);
    expect(u.every((value) => value >= 0 && value < 1)).to.equal(true);
    // Each bound is about four standard errors.
    expect(mean(u)).to.be.closeTo(1 / 2, 0.006);
    expect(mean(u.map((value) => value ** 2))).to.be.closeTo(1 / 3, 0.006);
    expect(mean(z)).to.be.closeTo(0, 0.02);
    expect(mean(z.map((value) => value ** 2))).to.be.closeTo(1, 0.03);
    expect(mean(z.map((value) => Math.abs(value) > 2))).to.be.closeTo(0.0455, 0.004);
    expect(mean(z.map((value, i) => value * (u[i] - 0.5)))).to.be.closeTo(0, 0.006);
  });

  it("give way to the source's own function of such a name, and do not call it", async () => {
    const own = await gpu.kernel(`
      fn random_u32(x: u32) -> u32 { return x + 1; }
      @kernel fn own(y: array<u32>) {
        var r = random_stream(0, 0);
        y[0] = random_u32(4);
        y[1] = u32(random_f32(&r) * 0x1p24);
      }`);
    const y = buffer('u32', 2);
    gpu.submit(own({ y }));
    await expectContents([y, [5, 0x6b2001]]);
    expect(own.types).to.deep.equal({});
  });
});
