import { ramp } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { ADD_VALUE } from './support/kernels.js';
import { buffer, ints, launch } from './support/runtime.js';

describe('an index outside a buffer', () => {
  const PROBE = `@kernel fn probe<T>(@index i: u32, places: array<i32>, x: array<T>, seen: array<T>, y: array<T>) {
    seen[i] = x[places[i]];
    y[places[i]] = T(5);
  }`;

  for (const type of ['i32', 'u8']) {
    it(`reads zero and writes nothing beside a slice of ${type}`, async () => {
      const [x, y, seen] = [7, 7, 6].map((length) => buffer(Array(length).fill(9), { type }));
      const places = ints(-1, 3, 1, 0x40000000, -0x80000000, 0x7fffffff);
      await launch(PROBE, { places, x: x.slice(2, 5), seen, y: y.slice(2, 5) }, { range: 6 });
      await expectContents([seen, [0, 0, 9, 0, 0, 0]], [y, [9, 9, 9, 5, 9, 9, 9]]);
    });
  }

  it('reads zero from an empty buffer', async () => {
    const seen = ints(9);
    await launch(PROBE, { places: ints(0), x: buffer('i32', 0), seen, y: buffer('i32', 0) }, { range: 1 });
    await expectContents([seen, [0]]);
  });

  it('is outside on any one axis, though the linear index would fit', async () => {
    const [whole, seen] = [buffer(ramp(16), { shape: [4, 4] }), buffer('i32', 5)];
    await launch(
      `@kernel fn probe(@index i: u32, places: array<vec2i>, x: array<i32>, seen: array<i32>) {
        seen[i] = x[places[i]];
        x[places[i]] = -1;
      }`,
      {
        places: buffer([2, 0, -1, 1, 0, 2, 1, -1, 1, 1], { type: 'vec2i' }),
        x: whole.region([1, 1], [2, 2]),
        seen,
      },
      { range: 5 },
    );
    await expectContents([seen, [0, 0, 0, 0, 10]], [whole, (i) => (i === 10 ? -1 : i)]);
  });

  it('leaves atomics alone', async () => {
    const counts = buffer(Uint32Array.of(9, 9, 9));
    const source =
      '@kernel fn count(@index i: i32, counts: array<atomic<u32>>) { atomicAdd(&counts[i - 1], 1u); }';
    await launch(source, { counts: counts.slice(1, 2) }, { range: 3 });
    await expectContents([counts, [9, 10, 9]]);
  });

  it('is refused when a bare index is sure to reach it', async () => {
    await expectFailure('range', () => launch(ADD_VALUE, { a: 1, y: ints(0, 0, 0) }, { range: 4 }), 'y');
  });

  it('is allowed in a grouped launch, and behind a test', async () => {
    const y = ints(0, 0, 0);
    await launch(ADD_VALUE, { a: 1, y }, { range: 8, groupSize: 4 });
    const guarded =
      '@kernel fn guarded(@index i: u32, y: array<i32>) { if (i >= 2u) { return; } y[i] += 10; }';
    await launch(guarded, { y }, { range: 8 });
    await expectContents([y, [11, 11, 1]]);
  });
});
