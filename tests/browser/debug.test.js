import { expect } from 'chai';
import { copy, fill, hostTask, init, reduce, repeat, when } from 'kernelgraph';
import { debugging, ofKind } from './support/debugging.js';
import { initAs } from './support/devices.js';
import { expectContents, expectFailure, expectMentions } from './support/expect.js';
import { intercepting } from './support/intercept.js';
import { device, forThisTest, kernel, gpu as plainGpu } from './support/runtime.js';

const SHIFT = `@kernel fn shift(@index i: i32, by: i32, x: array<f32>, y: array<f32>) {
  y[i] = 1 / x[i + by];
}`;

const PROBED = `@kernel fn probed(@index i: u32, limit: u32, y: array<u32>) {
  if (i == 1) { print("item {} has", i, vec2f(0.1, -2), -3, i > 0); }
  assert(i < limit);
  y[i] = i;
}`;

describe('debug mode', () => {
  let gpu, reports, reportsOf, shift;
  const ones = (length, options) => gpu.buffer(new Float32Array(length).fill(1), options);
  const floats = (shape) => gpu.buffer('f32', shape);
  const places = (found) => [...new Set(found.map(({ kind, line }) => `${kind} at ${line}`))];

  before(async () => {
    ({ gpu, reports, reportsOf } = await debugging());
    shift = await gpu.kernel(SHIFT);
  });
  after(() => gpu.dispose());

  describe('bounds', () => {
    it('reports a swapped index with its node, line, item, index and shape', async () => {
      const swapped = await gpu.kernel(`@kernel fn swapped(@index p: vec2u, x: array<f32>, y: array<f32>) {
        y[p] = x[p.yx];
      }`);
      const graph = gpu.graph();
      const x = ones(6, { shape: [3, 2], label: 'image' });
      const node = graph.add(swapped({ x, y: floats([3, 2]) }, { range: [3, 2] }), { label: 'flip' });
      const found = await reportsOf(await graph.finalize());
      expect(found).to.have.length(2);
      const report = found.find(({ item }) => item[1] === 1);
      expect(report.node).to.equal(node);
      expect(report).to.deep.include({ kind: 'bounds', file: '<kernel>', line: 2, column: 16, count: 2 });
      expect(report).to.deep.include({
        item: [2, 1],
        index: [1, 2],
        shape: [3, 2],
        access: 'load',
        name: 'x',
      });
      expectMentions(
        report.message,
        'flip',
        'line 2',
        '[2, 1]',
        '[1, 2]',
        '[3, 2]',
        'loads',
        'image',
        'x[p.yx]',
      );
    });

    it('gives the first few cases of a place, and counts all, at every run', async () => {
      const astray = await gpu.kernel(`@kernel fn astray(@index i: i32, y: array<f32>) { y[i - 1000] = 1; }`);
      const y = floats(1000);
      for (const range of [1000, 1000, 900]) {
        const found = await reportsOf(astray({ y }, { range, label: `${range}` }));
        expect(found).to.have.length(4);
        for (const { item, index, ...report } of found) {
          expect(report).to.include({ kind: 'bounds', access: 'store', count: range });
          expect(report.node).to.include({ type: 'kernel', label: `${range}` });
          expect(index).to.deep.equal([item[0] - 1000]);
        }
      }
    });

    it('checks arrays within elements, local arrays and slices that end on the GPU, in imports too', async () => {
      const imports = [
        await gpu.module(
          `struct Bag { things: array<u32, 2> }
        fn thing(bags: array<Bag>, k: u32) -> u32 { return bags[0].things[k]; }`,
          { name: 'bags.wgsl' },
        ),
      ];
      const nested = await gpu.kernel(
        `@kernel fn nested(k: u32, bags: array<Bag>, y: array<u32>) {
        var own = array(1u, 2);
        own[k] = thing(bags, k);
        y[k] = own[0];
      }`,
        { imports },
      );
      const y = gpu.buffer('u32', 9).slice(0, gpu.buffer(Uint32Array.of(1)));
      const found = await reportsOf(nested({ k: 2, bags: gpu.buffer(nested.types.Bag, 1), y }));
      expect(
        found.map(({ file, line, name, access, shape }) => [file, line, name, access, shape]),
      ).to.have.deep.members([
        ['bags.wgsl', 2, 'bags', 'load', [2]],
        ['<kernel>', 3, 'own', 'store', [2]],
        ['<kernel>', 4, 'y', 'store', [1]],
      ]);
    });
  });

  describe('races', () => {
    it('reports a stencil in place, also through two slices, and not one with two buffers', async () => {
      const x = ones(300);
      const race = ofKind(await reportsOf(shift({ by: 1, x, y: x }, { range: 299 })), 'race');
      expect(race).to.have.length.within(1, 8);
      for (const { access, item, otherItem, index, line } of race) {
        const [loader, storer] = access === 'load' ? [item, otherItem] : [otherItem, item];
        expect([line, loader[0] + 1, storer]).to.deep.equal([2, index[0], index]);
      }
      const overlapping = shift({ by: 0, x: x.slice(1, 300), y: x.slice(0, 299) }, { range: 299 });
      expect(places(await reportsOf(overlapping))).to.deep.equal(['race at 2']);
      expect(await reportsOf(shift({ by: 1, x, y: floats(299) }, { range: 299 }))).to.deep.equal([]);
      expect(await reportsOf(shift({ by: 150, x, y: x }, { range: 150 })), 'two halves').to.deep.equal([]);
    });

    it('tells members, bytes and atomics apart', async () => {
      const share = await gpu.kernel(`struct Body { place: f32, speed: f32 }
        @kernel fn share(@index i: u32, step: u32, bodies: array<Body>, bytes: array<u8>, n: array<atomic<u32>>) {
          bodies[i].speed = bodies[(i + 1) % 8].place;
          bytes[7 - i / step] = i;
          atomicAdd(&n[0], 1);
        }`);
      const args = {
        bodies: gpu.buffer(share.types.Body, 8),
        bytes: gpu.buffer('u8', 8),
        n: gpu.buffer('u32', 1),
      };
      expect(await reportsOf(share({ ...args, step: 1 }, { range: 8 }))).to.deep.equal([]);
      const found = await reportsOf(share({ ...args, step: 2 }, { range: 8 }));
      expect(places(found)).to.deep.equal(['race at 4']);
      expect(found[0].count).to.equal(4);
    });

    it('knows that a barrier orders the items of a group, and no others', async () => {
      const swap = await gpu.kernel(`var<workgroup> own: array<f32, 4>;
        @kernel fn swap(@index i: u32, fault: u32, @local tile: array<f32>, x: array<f32>) {
          let l = i % 4;
          tile[l] = x[i ^ select(1u, 4u, fault == 3)];
          if (fault != 1) { workgroupBarrier(); }
          own[l] = tile[3 - l];
          if (fault != 2) { workgroupBarrier(); }
          x[i] = own[3 - l];
        }`);
      const racesWith = async (fault) => {
        const found = await reportsOf(
          swap({ fault, x: ones(8) }, { range: 8, groupSize: 4, local: { tile: 4 } }),
        );
        return [...new Set(found.map(({ kind, name }) => `${kind} in ${name}`))];
      };
      expect(await racesWith(0)).to.deep.equal([]);
      expect(await racesWith(1)).to.deep.equal(['race in tile']);
      expect(await racesWith(2)).to.deep.equal(['race in own']);
      expect(await racesWith(3)).to.deep.equal(['race in x']);
    });

    it('checks a plain shader', async () => {
      const total = await gpu.shader(`struct Sum { total: f32, terms: array<f32> }
        @group(0) @binding(0) var<storage, read_write> sum: Sum;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
          let term = sum.terms[id.x];
          sum.total += term;
        }`);
      const found = await reportsOf(total({ sum: ones(8) }, { groups: 2 }));
      expect(places(found)).to.have.members(['bounds at 4', 'race at 5']);
      expect(ofKind(found, 'bounds')[0]).to.deep.include({
        file: '<shader>',
        item: [7],
        index: [7],
        shape: [7],
      });
      const counted = await reportsOf(
        total({ sum: ones(8) }, { groups: gpu.buffer(Uint32Array.of(3, 1, 1)) }),
      );
      expect(places(counted), 'with groups that the GPU counts').to.have.members(places(found));
      expect(ofKind(counted, 'bounds')[0].count).to.equal(5);
    });
  });

  describe('NaN and infinity', () => {
    it('names the first command of a run first', async () => {
      const graph = gpu.graph();
      const [x, y, z, total] = [gpu.buffer(Float32Array.of(1, 1, NaN)), floats(3), floats(3), floats(1)];
      const nodes = [
        shift({ by: 0, x: ones(3), y: z }, { range: 3 }),
        shift({ by: 0, x, y }, { range: 3 }),
        copy(y, z),
        shift({ by: 0, x: z, y }, { range: 3 }),
        reduce('add', y, total),
      ].map((command) => graph.add(command));
      const found = await reportsOf(await graph.finalize());
      expect(found.map(({ kind, node }) => [kind, nodes.indexOf(node)])).to.deep.equal(
        [1, 3, 4].map((k) => ['nan', k]),
      );
      expect(found[0]).to.deep.include({ line: 2, item: [2], index: [2], name: 'y' });
      expectMentions(found[0].message, 'NaN');
    });

    it('sees a sum overflow, and takes a fill for meant', async () => {
      const x = floats(4);
      expect(await reportsOf([fill(x, Infinity), fill(x, 3e38)])).to.deep.equal([]);
      const [report] = await reportsOf(reduce('add', x, floats(1)));
      expect(report).to.include({ kind: 'nan', line: undefined });
      expectMentions(report.message, 'reduce', 'infinity');
    });
  });

  describe('assert and print', () => {
    it('print, reject the event, and leave the results to be read', async () => {
      const probed = await gpu.kernel(PROBED);
      const y = gpu.buffer('u32', 4);
      const [printed, ...others] = await reportsOf(probed({ limit: 4, y }, { range: 4 }));
      expect(printed).to.deep.include({
        kind: 'print',
        line: 2,
        item: [1],
        message: 'item 1 has [0.1, -2] -3 true',
      });
      expect(others).to.deep.equal([]);

      const failing = () => gpu.submit(probed({ limit: 3, y }, { range: 4 })).done;
      const error = await expectFailure('assert', failing, 'probed', 'item 3', 'assert(i < limit)');
      expect(error.line).to.equal(3);
      expect(ofKind(reports, 'assert').map(({ item }) => item)).to.deep.equal([[3]]);
      await expectContents([y, [0, 1, 2, 3]]);
      await gpu.finish();
    });

    it('do nothing outside debug mode', async () => {
      const y = forThisTest(plainGpu.buffer('u32', 4));
      await plainGpu.submit((await kernel(PROBED))({ limit: 0, y }, { range: 4 })).done;
      await expectContents([y, [0, 1, 2, 3]]);
    });

    it('are refused if misused, and yield to a function of that name', async () => {
      const compile = (body, head = '') => plainGpu.kernel(`${head} @kernel fn k(y: array<u32>) { ${body} }`);
      await expectFailure('compile', () => compile('assert(y[0]);'), 'bool');
      await expectFailure('compile', () => compile('assert(true, "why");'), 'one condition');
      await expectFailure('compile', () => compile('print(y[0]);'), 'text');
      await expectFailure('compile', () => compile('print("open);'), 'no end');
      await expectFailure('compile', () => compile('y[0] = "seven";'), 'print');
      await compile('y[0] = print(2);', 'fn print(n: u32) -> u32 { return n; }');
    });
  });

  describe('graphs', () => {
    it('follow control flow, host tasks and updates, and count a loop as one place', async () => {
      const graph = gpu.graph();
      const [x, y, flag, by] = [ones(3), floats(2), gpu.buffer('u32', 1), gpu.param(0)];
      const step = shift({ by, x, y }, { range: 2 });
      const body = gpu.graph();
      const node = body.add(step);
      graph.add(repeat(5, body));
      graph.add(hostTask(() => {}, { reads: [y] }));
      graph.add(when(flag, step));
      const executable = await graph.finalize();
      const counts = async () => {
        const found = ofKind(await reportsOf(executable), 'bounds');
        return [...new Map(found.map(({ node, count }) => [node, count])).values()];
      };
      expect(await counts()).to.deep.equal([]);
      executable.set(by, 2);
      expect(await counts()).to.deep.equal([5]);
      flag.write([1]);
      expect(await counts()).to.deep.equal([5, 1]);
      executable.updateNode(node, { args: { by: 1 } });
      expect(await counts()).to.deep.equal([1]);
      expectMentions(executable.explain(), 'debug mode');
    });

    it('keep their temps, which start each run at zero', async () => {
      const graph = gpu.graph();
      const sums = graph.temp('f32', [2, 2], { label: 'sums' });
      const inverses = graph.temp('f32', 4);
      await expectFailure('argument', () => sums.read(), 'temp');
      const first = graph.add(fill(sums, 4));
      graph.add(shift({ by: 0, x: sums, y: inverses }, { range: 3 }));
      const executable = await graph.finalize();
      await reportsOf(executable);
      await expectContents([inverses, [0.25, 0.25, 0.25, 0]], [sums.region([1, 0], [1, 2]), [4, 4]]);
      await expectFailure('argument', () => sums.write([1, 2, 3, 4]), 'temp');
      executable.updateNode(first, { enabled: false });
      await reportsOf(executable);
      await expectContents([sums, 0]);
      sums.dispose();
      await expectFailure('disposed', () => sums.read(), "temp 'sums'");
      await reportsOf(executable);
      await expectContents([inverses.slice(3, 4), 0]);
    });

    it('may have a temp and no node', async () => {
      const [outer, inner] = [gpu.graph(), gpu.graph()];
      inner.temp('f32', 4);
      outer.add(inner);
      expect((await outer.finalize()).plan.dispatches).to.deep.equal([]);
    });

    it('pass a failure on only along the data', async () => {
      const [bad, good] = [ones(2), floats(2)];
      const throws = () => {
        throw new Error('no data');
      };
      const commands = [
        hostTask(throws, { writes: [bad] }),
        shift({ by: 0, x: bad, y: floats(2) }, { range: 2 }),
        shift({ by: 0, x: ones(2), y: good }, { range: 2 }),
      ];
      await expectFailure('host-task', () => gpu.submit(commands).done);
      await expectContents([good, 1]);
    });
  });

  it('checks a kernel that takes every binding', async () => {
    const found = [];
    const phone = forThisTest(await initAs('phone', { debug: (report) => found.push(report) }));
    const names = [...'abcdefgh'].slice(0, phone.limits.buffersPerKernel);
    const many =
      await phone.kernel(`@kernel fn many(@index i: u32, ${names.map((name) => `${name}: array<u8>`)}) {
      ${names.map((name) => `${name}[i] += 1;`).join(' ')} _ = a[i + 2];
    }`);
    const buffers = names.map((_, k) => phone.buffer(new Uint8Array(7).fill(k)));
    const args = Object.fromEntries(names.map((name, k) => [name, buffers[k].slice(1, k === 0 ? 5 : 6)]));
    await phone.submit(many(args, { range: 3 })).done;
    expect(ofKind(found, 'bounds').map(({ name, index }) => `${name}[${index}]`)).to.deep.equal(['a[4]']);
    await expectContents(...buffers.map((buffer, k) => [buffer, [k, k + 1, k + 1, k + 1, k, k, k]]));
  });

  it('logs to the console with `true`, and warns of each place only a few times', async () => {
    const logging = forThisTest(await initAs(device, { debug: true }));
    const [x, y] = [logging.buffer(Float32Array.of(1)), logging.buffer('f32', 1)];
    const command = (await logging.kernel(SHIFT))({ by: 1, x, y }, { range: 1 });
    const warnings = [];
    await intercepting(
      console,
      ['warn'],
      (_, [text]) => warnings.push(text),
      async () => {
        for (let run = 0; run < 9; run++) await logging.submit(command).done;
      },
    );
    expect(warnings.filter((text) => text.includes('bounds'))).to.have.length(4);
    await expectFailure('argument', () => init({ debug: 'yes' }), 'debug');
  });
});
