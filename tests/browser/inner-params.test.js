import { expect } from 'chai';
import { fill } from 'kernelgraph';
import { expectContents, expectThrow } from './support/expect.js';
import { compile, graphOf } from './support/graphs.js';
import { buffer, forThisTest, gpu, kernel, ownRuntime } from './support/runtime.js';

const SOURCE = `
  struct Inner { low: u8, high: u8, turn: mat2x3f }
  struct Settings { place: vec3f, mass: f32, inner: Inner, taps: array<vec2i, 2> }
  @kernel fn store(settings: Settings, y: array<Settings>) { y[0] = settings; }`;

const settingsOf = ({ place = [1, 2, 3], mass = 4, high = 6, corner = 12, tap = 15 }) => ({
  taps: [
    [13, 14],
    [tap, 16],
  ],
  place,
  mass,
  inner: { low: 5, high, turn: [7, 8, 9, 10, 11, corner] },
});

describe('a param inside a value', () => {
  for (const optimize of [false, true]) {
    it(`changes its own bytes alone, with optimize: ${optimize}`, async () => {
      const store = await kernel(SOURCE);
      const y = buffer(store.types.Settings, 1);
      const values = { place: [-1, -2, -3], mass: -4, high: 200, corner: -12, tap: -15 };
      const params = Object.fromEntries(
        Object.entries(values).map(([name, value]) => [name, gpu.param(value)]),
      );
      const graph = gpu.graph();
      const node = graph.add(store({ settings: settingsOf(params), y }));
      const executable = forThisTest(await graph.finalize({ optimize }));
      const expectValues = async (command = executable, target = y) => {
        gpu.submit(command);
        expect(await target.read()).to.deep.equal([settingsOf(values)]);
      };
      await expectValues();
      for (const [name, value] of Object.entries({
        mass: 40,
        tap: 150,
        high: 60,
        corner: 120,
        place: [10, 20, 30],
      })) {
        executable.set(params[name], (values[name] = value));
        await expectValues();
      }
      expectThrow('argument', () => executable.set(params.high, 256), 'u8');
      await expectValues(await compile([executable]));
      const other = buffer(store.types.Settings, 1);
      executable.updateNode(node, { args: { y: other } });
      await expectValues(executable, other);
    });
  }

  it('may stand in a fill, and twice in one value', async () => {
    const y = buffer('vec3f', 2);
    const a = gpu.param(1);
    const executable = await compile([fill(y, [a, 2, a])]);
    executable.set(a, 7);
    gpu.submit(executable);
    await expectContents([y, [7, 2, 7, 7, 2, 7]]);
  });

  it('has its first value in an eager command, whose other parts may change', async () => {
    const y = buffer('vec2i', 1);
    const params = [gpu.param(5), gpu.param(6)];
    for (const [which, other] of [
      [0, -1],
      [0, -1],
      [0, -2],
      [1, -2],
      [0, -1],
    ]) {
      gpu.submit(fill(y, [other, params[which]]));
      await expectContents([y, [other, 5 + which]]);
    }
  });

  it("is refused if it does not fit or is another runtime's, as a buffer always is", async () => {
    const store = await kernel(SOURCE);
    const y = buffer(store.types.Settings, 1);
    const add = (parts) => () => graphOf([store({ settings: settingsOf(parts), y })]);
    expectThrow('argument', add({ high: gpu.param(0.5) }), 'high', 'u8');
    expectThrow('argument', add({ mass: buffer('f32', 1) }), 'mass', 'a buffer');
    expectThrow('foreign', add({ mass: (await ownRuntime()).param(1) }));
    expectThrow('argument', () => gpu.param([gpu.param(1), 2]), 'a param');
  });
});
