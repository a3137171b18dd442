// Loops that threads share: split among the threads of one item, spread over workgroups, or run for blocks of items.
import { expect } from 'chai';
import { tabulate } from './support/data.js';
import { expectContents, expectMentions } from './support/expect.js';
import { compile, expectDispatches, itEagerlyAndInGraphs, run, runWithPass } from './support/graphs.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const noise = (length, seed = 1) => tabulate(Int32Array, length, (k) => ((k * k + 7 * k * seed) % 23) - 9);
const upTo = (count) => tabulate(Array, count, (k) => k);
const sumOf = (count, term) => upTo(count).reduce((sum, k) => (sum + term(k)) | 0, 0);

const [ROWS, COLUMNS] = [37, 150];
const DATA = noise(ROWS * COLUMNS);
const rowOf = (i) => [...DATA.subarray(i * COLUMNS, (i + 1) * COLUMNS)];

/** A command with an item for each row of `DATA`. `at(k)` is an element of its row, and `EACH` loops over those. */
async function overRows(body, y = buffer('i32', ROWS)) {
  const source = `
    @kernel fn rows(@index i: u32, n: u32, x: array<i32>, y: array<i32>) {
      ${body.replaceAll('EACH', 'for (var k = 0u; k < n; k++)').replaceAll('at(k)', 'x[i * n + k]')}
    }`;
  return { y, command: (await kernel(source))({ n: COLUMNS, x: buffer(DATA), y }, { range: ROWS }) };
}

const sum = (row) => sumOf(row.length, (k) => row[k]);
const runningSums = (row) => row.map((_, k) => sum(row.slice(0, k + 1)));

const SPLIT = {
  'a sum': ['var s = 5; EACH { s += at(k); } y[i] = s;', (row) => 5 + sum(row)],
  'a sum into memory': ['y[i] = 2; EACH { y[i] += at(k); }', (row) => 2 + sum(row)],
  'several totals at once': [
    `var most = -99; var bits = 0; var product = 1; var any = false;
     EACH { most = max(most, at(k)); bits ^= at(k); product *= at(k) | 1; any = any || at(k) == 13; }
     y[i] = most + bits + product + i32(any);`,
    (row) =>
      (Math.max(...row) +
        row.reduce((a, b) => a ^ b) +
        row.reduce((a, b) => Math.imul(a, b | 1), 1) +
        row.includes(13)) |
      0,
  ],
  'the first least and its place': [
    'var least = 99; var place = 0u; EACH { if (at(k) < least) { least = at(k); place = k; } } y[i] = i32(place);',
    (row) => row.indexOf(Math.min(...row)),
  ],
  'the last greatest and its place': [
    'var most = -99; var place = 0u; EACH { if (most <= at(k)) { most = at(k); place = k; } } y[i] = i32(place);',
    (row) => row.lastIndexOf(Math.max(...row)),
  ],
  'loops in sequence': [
    'var most = -99; EACH { most = max(most, at(k)); } var s = 0; EACH { s += most - at(k); } y[i] = s;',
    (row) => COLUMNS * Math.max(...row) - sum(row),
  ],
  'a loop that counts down and skips': [
    'var s = 0; for (var k = n; k > 0; k--) { if (k % 2 == 0) { continue; } s += at(k); } y[i] = s;',
    (row) => sum(row.filter((_, k) => k % 2 === 1)),
  ],
  'a loop that starts from its own total': [
    'var s = 3; for (var k = u32(s); k < n; k++) { s += at(k); } y[i] = s;',
    (row) => 3 + sum(row.slice(3)),
  ],
  'the rest of the item, once': [
    'y[i] += 1; var s = 0; EACH { s += at(k); } y[i] += 1000 * s;',
    (row) => 1 + 1000 * sum(row),
  ],
  'items that never get to the loop': [
    `if (i % 3 == 0) { y[i] = -1; return; }
     if (i % 3 == 1) { var s = 0; EACH { s += at(k); } y[i] = s; } else { y[i] = -2; }`,
    (row, i) => [-1, sum(row), -2][i % 3],
  ],
};

const AS_WRITTEN = {
  'it only looks like a sum': [
    'var s = 0; EACH { s = 2 * s + at(k); } y[i] = s;',
    (row) => row.reduce((s, x) => (2 * s + x) | 0, 0),
    'line 3 uses what an earlier pass',
  ],
  'the total is seen on the way': [
    'var s = 0; var most = -99; EACH { s += at(k); most = max(most, s); } y[i] = most;',
    (row) => Math.max(...runningSums(row)),
    'line 3 uses what an earlier pass',
  ],
  'it may end early': [
    'var s = 0;\n EACH {\n if (at(k) > 12) { break; }\n s += at(k); } y[i] = s;',
    (row) =>
      sum(
        row.slice(
          0,
          [...row, 13].findIndex((x) => x > 12),
        ),
      ),
    'line 5 leaves a loop early',
  ],
  'each pass stores to one element': [
    'EACH { y[i] = at(k); }',
    (row) => row.at(-1),
    'line 3 may touch an element that another pass stores',
  ],
  'it needs what the item has stored': [
    'y[i] = 3; let factor = y[i]; var s = 0; EACH { s += factor * at(k); } y[i] = s;',
    (row) => 3 * sum(row),
    'a buffer that the kernel also writes',
  ],
};

describe('a loop that threads share', () => {
  for (const [name, [body, expected]] of Object.entries(SPLIT)) {
    it(`gives ${name}`, async () => {
      const { y, command } = await overRows(body);
      const executable = await runWithPass('split', [command]);
      expectMentions(executable.explain(), "threads share each item's passes");
      expect(executable.plan.outline[0].loops.map(({ treatment }) => treatment)).to.include('split');
      await expectContents([y, upTo(ROWS).map((i) => expected(rowOf(i), i))]);
    });
  }

  for (const [name, [body, expected, reason]] of Object.entries(AS_WRITTEN)) {
    it(`runs as written if ${name}`, async () => {
      const { y, command } = await overRows(body);
      expectMentions((await run([command], 'always')).explain(), 'runs as written', reason);
      await expectContents([y, upTo(ROWS).map((i) => expected(rowOf(i), i))]);
    });
  }

  it("stores each pass's own element, and a later loop sees them all", async () => {
    const body = `EACH { y[i * n + k] = 2 * at(k); }
      var s = 0; EACH { s += y[i * n + n - 1 - k]; }
      EACH { y[i * n + k] += s; }`;
    const { y, command } = await overRows(body, buffer('i32', DATA.length));
    await runWithPass('split', [command]);
    await expectContents([y, upTo(ROWS).flatMap((i) => rowOf(i).map((x) => 2 * x + 2 * sum(rowOf(i))))]);
  });

  for (const stride of [0, 2 ** 31]) {
    it(`keeps the last store where a stride of ${stride} brings passes to one element`, async () => {
      const store = await kernel(`@kernel fn store(stride: u32, x: array<i32>, y: array<i32>) {
        for (var k = 0u; k < 99; k++) { y[k * stride] = x[k]; }
      }`);
      const y = buffer('i32', 99);
      await runWithPass('split', [store({ stride, x: buffer(Int32Array.from(upTo(99))), y })]);
      await expectContents([y.slice(0, 1), [98]]);
    });
  }

  itEagerlyAndInGraphs('runs in order if one buffer is two arguments', async (perform) => {
    const shift = await kernel(`@kernel fn shift(x: array<i32>, y: array<i32>) {
      for (var k = 1u; k < 300; k++) { y[k] = x[k - 1] + 1; }
    }`);
    const x = buffer('i32', 300);
    await perform([shift({ x, y: x })]);
    await expectContents([x, upTo(300)]);
  });

  it('leaves compensated summation alone', async () => {
    const kahan = await kernel(`@kernel fn kahan(x: array<f32>, y: array<f32>) {
      var s = 0.0; var lost = 0.0;
      for (var k = 0u; k < arrayLength(&x); k++) { let v = x[k] - lost; let t = s + v; lost = (t - s) - v; s = t; }
      y[0] = s;
    }`);
    const { plan } = await compile([kahan({ x: buffer('f32', 5000), y: buffer('f32', 1) })], 'always');
    expect(plan.passes).to.deep.equal([]);
  });

  itEagerlyAndInGraphs('takes its bounds from a buffer, and may stand in a helper', async (perform) => {
    const product = await kernel(`
      fn total(x: array<i32>, start: u32, end: u32) -> i32 {
        var s = 0;
        for (var k = start; k < end; k++) { s += x[k]; }
        return s;
      }
      @kernel fn product(@index i: u32, starts: array<u32>, x: array<i32>, y: array<i32>) {
        y[i] = total(x, starts[i], starts[i + 1]);
      }`);
    const starts = [0, 0, 3, 900, 901, 850, 5550];
    const y = buffer('i32', 6);
    await perform([product({ starts: buffer(Uint32Array.from(starts)), x: buffer(DATA), y }, { range: y })]);
    await expectContents([y, upTo(6).map((i) => sum([...DATA.subarray(starts[i], starts[i + 1])]))]);
  });

  it('keeps a pointwise command that follows in its dispatch', async () => {
    const { y, command } = await overRows(SPLIT['a sum'][0]);
    const twice = await kernel('@kernel fn twice(@index i: u32, y: array<i32>) { y[i] *= 2; }');
    const { plan } = await runWithPass('split', [command, twice({ y }, { range: y })]);
    expect(plan.dispatches.at(-1).passes).to.include('fuse');
    await expectContents([y, upTo(ROWS).map((i) => 2 * (5 + sum(rowOf(i))))]);
  });

  it('is spread over workgroups where there are few items, with the same bits at each run', async () => {
    const mean = await kernel(`@kernel fn mean(@index j: u32, @range n: u32, x: array<f32>, y: array<f32>) {
      var s = 0.0;
      for (var k = 0u; k < arrayLength(&x) / n; k++) { s += x[k * n + j]; }
      y[j] = s / f32(arrayLength(&x) / n);
    }`);
    const [x, y] = [buffer(tabulate(Float32Array, 30_003, (k) => (k % 3) + Math.sin(k))), buffer('f32', 3)];
    const executable = await runWithPass('spread', [mean({ x, y }, { range: y })]);
    expectDispatches(executable, 2);
    const first = await y.read();
    first.forEach((value, j) => expect(value).to.be.closeTo(j, 1e-3));
    gpu.submit(executable);
    expect(await y.read()).to.deep.equal(first);
  });

  it('is spread from the start that its total had', async () => {
    const tail = await kernel(`@kernel fn tail(@index j: u32, x: array<i32>, y: array<i32>) {
      var s = 3 + i32(j);
      for (var k = u32(s); k < arrayLength(&x); k++) { s += x[k]; }
      y[j] = s;
    }`);
    const y = buffer('i32', 2);
    await runWithPass('spread', [tail({ x: buffer(DATA), y }, { range: y })]);
    await expectContents([y, [3, 4].map((start) => start + sum(DATA.subarray(start)))]);
  });
});

const [WIDTH, HEIGHT, DEPTH] = [75, 41, 37];
const [A, B] = [noise(DEPTH * HEIGHT, 2), noise(WIDTH * DEPTH, 3)];
const term = (x, y) => (k) => A[y * DEPTH + k] * B[k * WIDTH + x];
const TERM = 'a[vec2(k, p.y)] * b[vec2(p.x, k)]';

const PRODUCTS = {
  'a product of matrices': [
    `var s = 0; EACH { s += ${TERM}; } c[p] = s;`,
    (x, y) => sumOf(DEPTH, term(x, y)),
  ],
  'one that accumulates in memory': [
    `c[p] = 7; EACH { c[p] += ${TERM}; }`,
    (x, y) => 7 + sumOf(DEPTH, term(x, y)),
  ],
  'one with another operator': [
    'var s = 99; EACH { s = min(s, a[vec2(k, p.y)] + b[vec2(p.x, k)]); } c[p] = s;',
    (x, y) => Math.min(...upTo(DEPTH).map((k) => A[y * DEPTH + k] + B[k * WIDTH + x])),
  ],
  'one whose order matters': [
    `var s = 1; EACH { s = 3 * s + ${TERM}; } c[p] = s;`,
    (x, y) => upTo(DEPTH).reduce((s, k) => (3 * s + term(x, y)(k)) | 0, 1),
  ],
  'a triangle of results': [
    `if (p.x < p.y) { return; } var s = 0; EACH { s += ${TERM}; } c[p] = s;`,
    (x, y) => (x < y ? 0 : sumOf(DEPTH, term(x, y))),
  ],
  'a triangle of passes': [
    `var s = 0; for (var k = p.y; k < n; k++) { s += ${TERM}; } c[p] = s;`,
    (x, y) => sumOf(DEPTH, (k) => (k < y ? 0 : term(x, y)(k))),
  ],
  'nothing where a test keeps the loop from running for ever': [
    `var s = 4; if (n > 99) { for (var k = 0u; k < n - 99; k++) { s += ${TERM}; } } c[p] = s;`,
    () => 4,
  ],
};

const IMAGE = noise(WIDTH * HEIGHT);
const WEIGHTS = noise(25, 5);
const pixel = (x, y) => (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT ? IMAGE[y * WIDTH + x] : 0);
const clamp = (value, end) => Math.min(Math.max(value, 0), end - 1);
const weighted = (at) => sumOf(25, (k) => WEIGHTS[k] * at((k % 5) - 2, Math.floor(k / 5) - 2));

const WINDOWS = {
  'that reads zero outside': [
    's += w * image[p + d];',
    (x, y) => weighted((dx, dy) => pixel(x + dx, y + dy)),
  ],
  'that is clamped and mirrored': [
    's += w * image[clamp(p - d, vec2(0), n - 1)];',
    (x, y) => weighted((dx, dy) => pixel(clamp(x - dx, WIDTH), clamp(y - dy, HEIGHT))),
  ],
  'that tests each place, and looks at its centre': [
    'if (any(p + d >= n)) { continue; } s += w * (image[p + d] - image[p]);',
    (x, y) =>
      weighted((dx, dy) => (x + dx >= WIDTH || y + dy >= HEIGHT ? 0 : pixel(x + dx, y + dy) - pixel(x, y))),
  ],
  'that does not slide': [
    's += w * image[p + 2 * d];',
    (x, y) => weighted((dx, dy) => pixel(x + 2 * dx, y + 2 * dy)),
  ],
};

describe('a loop that runs for a block of items', () => {
  const everyItem = (value) => upTo(WIDTH * HEIGHT).map((k) => value(k % WIDTH, Math.floor(k / WIDTH)));

  for (const [name, [body, expected]] of Object.entries(PRODUCTS)) {
    it(`gives ${name}`, async () => {
      const multiply = await kernel(`
        @kernel fn multiply(@index p: vec2u, n: u32, a: array<i32>, b: array<i32>, c: array<i32>) {
          ${body.replace('EACH', 'for (var k = 0u; k < n; k++)')}
        }`);
      const [a, b] = [buffer(A, { shape: [DEPTH, HEIGHT] }), buffer(B, { shape: [WIDTH, DEPTH] })];
      const c = buffer('i32', [WIDTH, HEIGHT]);
      await runWithPass('block', [multiply({ n: DEPTH, a, b, c }, { range: c })]);
      await expectContents([c, everyItem(expected)]);
    });
  }

  for (const [name, [pass, expected]] of Object.entries(WINDOWS)) {
    for (const radius of ['2', 'radius']) {
      it(`gives a window ${name}, up to ${radius}`, async () => {
        const convolve = await kernel(`
          @kernel fn convolve(@index p: vec2i, @range n: vec2i, radius: i32,
                              image: array<i32>, weights: array<i32>, result: array<i32>) {
            var s = 0;
            for (var dy = -${radius}; dy <= ${radius}; dy++) {
              for (var dx = -${radius}; dx <= ${radius}; dx++) {
                let d = vec2(dx, dy);
                let w = weights[5 * dy + dx + 12];
                ${pass}
              }
            }
            result[p] = s;
          }`);
        const image = buffer(IMAGE, { shape: [WIDTH, HEIGHT] });
        const result = buffer('i32', [WIDTH, HEIGHT]);
        const command = convolve({ radius: 2, image, weights: buffer(WEIGHTS), result }, { range: image });
        await runWithPass('block', [command]);
        await expectContents([result, everyItem(expected)]);
      });
    }
  }
});

describe("a loop within a loop, over the item's own vector", () => {
  const SIZE = 12;
  const distance = (row, k) => sumOf(SIZE, (j) => (row[j] - DATA[k * SIZE + j]) ** 2);

  it('loads that once', async () => {
    const { y, command } = await overRows(`
      var s = 0;
      EACH {
        s *= 3;
        for (var j = 0u; j < ${SIZE}; j++) { let gap = x[i * n + j] - x[k * ${SIZE} + j]; s += gap * gap; }
      }
      y[i] = s;`);
    const { plan } = await run([command], 'always');
    expect(plan.dispatches[0].wgsl).to.include('_held = ').and.include('_inside &= ');
    const expected = (i) => upTo(COLUMNS).reduce((s, k) => (3 * s + distance(rowOf(i), k)) | 0, 0);
    await expectContents([y, upTo(ROWS).map(expected)]);
  });
});
