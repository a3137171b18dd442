// Generated code relies on nothing that WGSL leaves open, or that some browser lacks.
import { expect } from 'chai';
import { copy, fill } from 'kernelgraph';
import { WIDE, ramp, sum, tabulate } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { itInEveryMode, run } from './support/graphs.js';
import { intercepting } from './support/intercept.js';
import { buffer, gpu, ints, kernel, ownRuntime, shader } from './support/runtime.js';

const shadersOf = ({ plan }) => plan.dispatches.map(({ wgsl }) => wgsl);

describe('generated code', () => {
  itInEveryMode('keeps the private variables of joined kernels within 8,192 bytes', async (optimize) => {
    const hoarder = (amount) =>
      kernel(`var<private> hoard: array<i32, 1024>;
        @kernel fn add(@index i: u32, y: array<i32>) { hoard[i % 1024] = ${amount}; y[i] += hoard[i % 1024]; }`);
    const [y, z] = [buffer('i32', 300), buffer('i32', 300)];
    const kernels = await Promise.all([1, 10, 100].map(hoarder));
    const executable = await run(
      [y, z].flatMap((y) => kernels.map((add) => add({ y }, { range: y }))),
      optimize,
    );
    await expectContents([y, 111], [z, 111]);
    for (const wgsl of shadersOf(executable)) expect(wgsl.match(/array<i32, 1024>;/g)).to.have.length(1);
  });

  itInEveryMode('keeps the negation of an abs within a max or a min', async (optimize) => {
    const magnitudes = await kernel(`@kernel fn magnitudes(@index i: u32, x: array<i32>, y: array<vec4i>) {
      const ONE = abs(-1i);
      let pair = abs(vec2(x[i], x[i] + ONE));
      y[i] = vec4(max(i32(i), abs(x[i])), max(pair.x, pair.y), min(-i32(i), -abs(x[i])), abs(x[i]));
    }`);
    const LEAST = -(2 ** 31);
    const [x, y] = [ints(-7, 9, LEAST), buffer('vec4i', 3)];
    await run([magnitudes({ x, y }, { range: 3 })], optimize);
    await expectContents([y, [7, 7, -7, 7, 9, 10, -9, 9, 2, 2 ** 31 - 1, LEAST, LEAST]]);
  });

  itInEveryMode('takes signed minima and maxima with no compare-exchange', async (optimize) => {
    const [signed, unsigned] = await Promise.all(
      ['i32', 'u32'].map((type) =>
        kernel(`@kernel fn extremes(@index i: i32, ends: array<atomic<${type}>>) {
          atomicMin(&ends[0], ${type}(i - 100));
          atomicMax(&ends[1], ${type}(i - 100));
          atomicAdd(&ends[2], 1);
        }`),
      ),
    );
    const ends = ints(5, -500, 0, 5, 5, 0);
    const halves = [
      signed({ ends: ends.slice(0, 3) }, { range: 300 }),
      unsigned({ ends: ends.view('u32').slice(3, 6) }, { range: 300 }),
    ];
    const executable = await run(halves, optimize);
    await expectContents([ends, [-100, 199, 300, 0, -1, 300]]);
    expect(shadersOf(executable).join()).not.to.include('CompareExchange');
  });

  it('is right where one kernel orders signed and unsigned words of one buffer', async () => {
    const both = await kernel(`struct Ends { low: atomic<i32>, high: atomic<u32> }
      @kernel fn both(@index i: i32, ends: array<Ends>) {
        atomicMin(&ends[0].low, i - 100);
        atomicMax(&ends[0].high, u32(i - 100));
      }`);
    const words = ints(5, 5);
    gpu.submit(both({ ends: words.view(both.types.Ends) }, { range: 300 }));
    await expectContents([words, [-100, -1]]);
  });

  for (const [operator, value, expected] of [
    ['add', 1, 1000],
    ['mul', -1, 1],
  ]) {
    itInEveryMode(`joins many float bins by ${operator} with no compare-exchange`, async (optimize) => {
      const spread = await kernel(`@kernel fn spread(@index i: u32, @reduce(${operator}) bins: array<f32>) {
        combine(bins[i % 7 * 9000], ${value});
      }`);
      const bins = buffer('f32', 60_000);
      const executable = await run([spread({ bins }, { range: 7000 })], optimize);
      await expectContents([bins, (i) => (i % 9000 === 0 ? expected : Number(operator === 'mul'))]);
      expect(shadersOf(executable).join()).not.to.include('CompareExchange');
    });
  }

  itInEveryMode('fills and copies subnormal floats where bitcast flushes them', async (optimize) => {
    const FLUSH = `
      fn kg_flush(b: u32) -> f32 { return bitcast<f32>(select(b, 0, (b & 0x7f800000) == 0)); }`;
    const flushing = (create, [{ code }]) =>
      create({ code: code.replaceAll('bitcast<f32>(', 'kg_flush(') + FLUSH });
    const runtime = await ownRuntime();
    const [x, y, z, seen] = tabulate(Array, 4, () => runtime.buffer('f32', 300));
    await intercepting(GPUDevice.prototype, ['createShaderModule'], flushing, async () => {
      const look = await runtime.kernel(
        '@kernel fn look(@index i: u32, y: array<f32>, seen: array<f32>) { seen[i] = y[i]; }',
      );
      const graph = runtime.graph();
      for (const command of [fill(x, 2 ** -149), copy(x, y), look({ y, seen }, { range: y }), copy(y, z)])
        graph.add(command);
      await runtime.submit(await graph.finalize({ optimize })).done;
    });
    await expectContents([x.view('u32'), 1], [y.view('u32'), 1], [z.view('u32'), 1], [seen, 0]);
  });
});

describe('a value that holds an array', () => {
  for (const length of [512, 4096]) {
    itInEveryMode(`is indexed in place, with ${length} elements`, async (optimize) => {
      const look = await kernel(`
        fn at(table: array<f32, ${length}>, k: u32) -> f32 { return table[k]; }
        @kernel fn look(@index i: u32, scale: f32, table: array<f32, ${length}>, y: array<f32>) {
          y[i] += scale * at(table, i % ${length}) + table[1];
        }`);
      const [y, table] = [buffer('f32', WIDE), ramp(length, Float32Array)];
      const held = buffer(table).view(`array<f32, ${length}>`);
      const tables = [table, table.map((value) => 2 * value), held];
      const executable = await run(
        tables.map((table) => look({ scale: 3, table, y }, { range: y })),
        optimize,
      );
      await expectContents([y, (i) => 4 * (3 * (i % length) + 1)]);
      for (const wgsl of shadersOf(executable)) expect(wgsl.length).to.be.below(8000);
    });
  }

  itInEveryMode('differs in each of many joined commands', async (optimize) => {
    const [add, plain] = await Promise.all([
      kernel('@kernel fn add(@index i: u32, by: array<i32, 2>, y: array<i32>) { y[i] += by[i % 2]; }'),
      shader(`@group(0) @binding(0) var<uniform> by: vec2i;
        @group(0) @binding(1) var<storage, read_write> y: array<i32>;
        @compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) { y[id.x] += by[id.x % 2]; }`),
    ]);
    const [y, amounts] = [buffer('i32', 128), [...ramp(optimize ? 700 : 3)]];
    const commands = amounts.flatMap((k) => [
      add({ by: [k, 1], y }, { range: y }),
      plain({ by: [k, 1], y }, { groups: 2 }),
    ]);
    const executable = await run(commands, optimize);
    await expectContents([y, (i) => 2 * (i % 2 ? amounts.length : sum(amounts))]);
    for (const wgsl of shadersOf(executable)) expect(wgsl.length).to.be.below(8000);
  });

  itInEveryMode('moves whole in a loop, and may bound a loop with a barrier', async (optimize) => {
    const take = await kernel(`struct Table { count: u32, rows: array<vec3i, 70> }
      @kernel fn take(@index i: u32, table: Table, tables: array<Table>, y: array<vec3i>) {
        var mine = table;
        mine.rows[1].x += 5;
        for (var k = 0u; k < table.count; k++) { workgroupBarrier(); }
        tables[i] = mine;
        copy(table.rows, 68, y, 0, 2);
      }`);
    const rows = tabulate(Array, 70, (k) => [k, 0, -k]);
    const [tables, y] = [buffer(take.types.Table, 1), buffer('vec3i', 2)];
    const executable = await run(
      [take({ table: { count: 2, rows }, tables, y }, { range: 1, groupSize: 1 })],
      optimize,
    );
    await expectContents([y, [68, 0, -68, 69, 0, -69]]);
    const [{ rows: stored }] = await tables.read();
    expect(stored.map((row) => [...row])).to.deep.equal(
      rows.with(1, [6, 0, -1]).map((row) => row.map((n) => n + 0 || 0)),
    );
    expect(shadersOf(executable)[0].length).to.be.below(10_000);
  });

  it('cannot be changed, nor copied whole past the limits of WGSL', async () => {
    const source = (body) => `@kernel fn k(table: array<f32, 4096>, y: array<f32>) { ${body} }`;
    await expectFailure('compile', () => gpu.kernel(source('table[0] = 1;')), 'read-only');
    await expectFailure('compile', () => gpu.kernel(source('let all = table; y[0] = all[0];')), 'index it');
  });
});
