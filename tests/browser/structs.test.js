import { expect } from 'chai';
import { copy, fill } from 'kernelgraph';
import { expectContents, expectThrow } from './support/expect.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const PARTICLES = `
  struct Flags { kind: u8, charge: i8, age: u16 }
  struct Particle { mass: f32, position: vec3f, flags: Flags, history: array<i32, 2> }
  @kernel fn advance(@index i: u32, push: Particle, particles: array<Particle>) {
    particles[i].position += push.position * particles[i].mass;
    particles[i].flags.charge -= push.flags.charge;
    particles[i].flags.age += 1u;
    particles[i].history[1] = particles[i].history[0] + push.history[1];
  }`;

const particle = (k) => ({
  mass: k,
  position: [k, 2 * k, 3 * k],
  flags: { kind: 200 + k, charge: -126 - k, age: 65533 + k },
  history: [10 * k, 7],
});

describe('structs', () => {
  let advance;
  before(async () => {
    advance = await kernel(PARTICLES);
  });
  const particlesOf = (...data) => buffer(data, { type: advance.types.Particle });

  it('are plain objects on the host', async () => {
    expect(await particlesOf(particle(1), particle(2)).read()).to.deep.equal([particle(1), particle(2)]);
  });

  it('may be written in any way that a value can, all through a long list', async () => {
    const { types } = await kernel(`
      struct Mixed { turn: mat2x3f, big: i64, bits: u32, pairs: array<vec2<i8>, 2> }
      @kernel fn touch(all: array<Mixed>) { all[0].bits = 0; }`);
    const plain = (k) => ({
      turn: [k, 2, 3, 4, 5, 6],
      big: BigInt(-k),
      bits: 2 ** 32 - 1,
      pairs: [
        [-1, 2],
        [3, -4],
      ],
    });
    const spellings = [
      plain,
      (k) => ({ ...plain(k), turn: [[k, 2, 3], Float32Array.of(4, 5, 6)] }),
      (k) => ({
        pairs: plain(k).pairs,
        bits: 2 ** 32 - 1,
        big: BigInt(-k),
        turn: [
          [k, 2, 3],
          [4, 5, 6],
        ],
      }),
      (k) => ({ ...plain(k), big: -k, bits: -1 }),
    ];
    const many = (make) => Array.from({ length: 20_000 }, (_, k) => make(k));
    const mixed = buffer(
      many((k) => spellings[k % 700 === 0 ? (k / 700) % 4 : 2](k)),
      { type: types.Mixed },
    );
    for (const wrong of [
      { bits: 0.5 },
      { big: 2n ** 63n },
      {
        pairs: [
          [128, 0],
          [0, 0],
        ],
      },
      { more: 1 },
    ]) {
      const last = { ...spellings[2](1), ...wrong };
      expectThrow('argument', () => mixed.write(many(spellings[2]).with(-1, last)), Object.keys(wrong)[0]);
    }
    expect(await mixed.read()).to.deep.equal(many(plain));
  });

  it('pass as values and change field by field, with narrow fields wrapping', async () => {
    const particles = particlesOf(particle(2));
    gpu.submit(advance({ push: particle(1), particles }, { range: 1 }));
    expect(await particles.read()).to.deep.equal([
      { mass: 2, position: [4, 8, 12], flags: { kind: 202, charge: -1, age: 0 }, history: [20, 27] },
    ]);
  });

  it('give any one member of any element, wherever it lies among the words', async () => {
    const pick = await kernel(`
      struct Pair { low: u8, high: u16 }
      struct Body { position: vec3f, mass: f32, pairs: array<Pair, 3>, age: i32, spin: vec2f }
      @kernel fn pick(@index i: u32, bodies: array<Body>, picked: array<f32>) {
        let k = 1 - i;
        picked[6 * i] = bodies[k].position.z;
        picked[6 * i + 1] = bodies[k].mass;
        picked[6 * i + 2] = f32(bodies[k].pairs[i + 1].high);
        picked[6 * i + 3] = f32(bodies[k].pairs[2].low);
        picked[6 * i + 4] = f32(bodies[k].age);
        picked[6 * i + 5] = bodies[k].spin.y;
      }`);
    const body = (n) => ({
      position: [n, n + 1, n + 2],
      mass: n + 3,
      pairs: [4, 6, 8].map((k) => ({ low: n + k, high: n + k + 1 })),
      age: -n,
      spin: [n + 10, n + 11],
    });
    const [bodies, picked] = [buffer([body(100), body(200)], { type: pick.types.Body }), buffer('f32', 12)];
    gpu.submit(pick({ bodies, picked }, { range: 2 }));
    await expectContents([picked, [202, 203, 207, 208, -200, 211, 102, 103, 109, 108, -100, 111]]);
  });

  it('fill, copy and write through slices', async () => {
    const particles = buffer(advance.types.Particle, 3);
    gpu.submit(fill(particles.slice(0, 1), particle(1)));
    gpu.submit(copy(particles.slice(0, 1), particles.slice(2, 3)));
    particles.slice(1, 2).write([particle(2)]);
    expect(await particles.read()).to.deep.equal([particle(1), particle(2), particle(1)]);
  });

  it('smaller than a word do not harm their neighbours', async () => {
    const paint = await kernel(`
      struct Rgb { r: u8, g: u8, b: u8 }
      @kernel fn paint(@index i: u32, pixels: array<Rgb>) { pixels[i] = Rgb(i, i + 1u, i + 2u); }`);
    const pixels = buffer(paint.types.Rgb, 1001);
    gpu.submit(paint({ pixels }, { range: 1001 }));
    await expectContents([pixels, (i) => ({ r: i % 256, g: (i + 1) % 256, b: (i + 2) % 256 })]);
  });

  it('name a field that is missing or does not fit', () => {
    expectThrow('argument', () => particlesOf({ ...particle(1), mass: undefined }), 'mass');
    expectThrow(
      'argument',
      () => particlesOf({ ...particle(1), flags: { kind: 256, charge: 0, age: 0 } }),
      'kind',
    );
  });

  it('refuse a buffer of another struct', () => {
    const particles = buffer(advance.types.Flags, 1);
    expectThrow(
      'type',
      () => gpu.submit(advance({ push: particle(1), particles }, { range: 1 })),
      'particles',
    );
  });
});
