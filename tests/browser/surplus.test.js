// Nothing that a caller gives is ignored. stray-values.test.js sees to it that these calls are all there are.
import { expect } from 'chai';
import * as api from 'kernelgraph';
import { attempt, callsOn, placesIn, thingsOf } from './support/calls.js';
import { errorOf, expectContents, expectFailure, expectNoFaults, expectThrow } from './support/expect.js';
import { compile } from './support/graphs.js';
import { appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, ownRuntime, shader, word } from './support/runtime.js';

describe('every call refuses', () => {
  let own, things, calls, faults;

  beforeEach(async () => {
    own = await ownRuntime();
    things = await thingsOf(own);
    calls = callsOn(things).filter(({ isGetter }) => !isGetter);
    faults = [];
  });

  const errorOfCall = (entry, args) => errorOf(() => attempt(entry, (command) => own.submit(command), args));

  async function check(entry, args, description, pattern = /./) {
    const error = await errorOfCall(entry, args);
    if (!(error instanceof api.KernelGraphError && pattern.test(error.message))) {
      faults.push(`${entry.name} with ${description}: ${error ?? 'no error'}`);
    }
  }

  it('a surplus argument, unless it is undefined', async () => {
    const extras = { zero: 0, null: null, options: { axis: 0 }, command: things.command, buffer: things.y };
    for (const entry of calls) {
      for (const [kind, extra] of Object.entries(extras)) await check(entry, [...entry.args, extra], kind);
      await check(entry, [...entry.args, undefined, undefined, 7], 'a late number', /has no place for 7; \w/);
      expect(await errorOfCall(entry, [...entry.args, undefined]), entry.name).to.equal(undefined);
    }
    expectNoFaults(faults);
  });

  it('an unknown option, argument or member, by its name', async () => {
    for (const entry of calls) {
      for (const { path, value, put } of placesIn(entry.args)) {
        if (value?.constructor === Object)
          await check(entry, put({ ...value, unheardOf: 1 }), path, /unheardOf/);
      }
    }
    expectNoFaults(faults);
  });

  it('a value of the wrong kind, in every place', async () => {
    const { command, graph, executable, event, recorded } = things;
    const kinds = [
      { wrong: null },
      { wrong: new Map() },
      { wrong: Promise.resolve() },
      { wrong: Symbol('stray') },
      { wrong: '1', unless: (value) => typeof value === 'string' },
      { wrong: () => {}, unless: (value) => typeof value === 'function' },
      { wrong: event, unless: (value) => value === event },
      { wrong: recorded.node, unless: (value) => [recorded, recorded.node].includes(value) },
      {
        wrong: command,
        unless: (value) => [value].flat().some((item) => [command, graph, executable].includes(item)),
      },
    ];
    for (const entry of calls) {
      for (const { path, value, put } of placesIn(entry.args)) {
        for (const [place, { wrong, unless }] of kinds.entries()) {
          if (!unless?.(value)) await check(entry, put(wrong), `kind ${place} at ${path}`);
        }
      }
    }
    expectNoFaults(faults);
  });
});

describe('a buffer in the place of a size', () => {
  const COUNT = `
    @group(0) @binding(0) var<storage, read_write> y: atomic<u32>;
    @compute @workgroup_size(1) fn count() { atomicAdd(&y, 1u); }`;

  it("is refused as a shader's groups unless it counts them, at a launch and by updateNode", async () => {
    const [count, y, counts] = [await shader(COUNT), word(0), buffer(Uint32Array.of(6, 1, 1))];
    const executable = await compile([count({ y }, { groups: 2 })]);
    for (const groups of [counts.slice(0, 2), word(6)]) {
      expectThrow('argument', () => gpu.submit(count({ y }, { groups })), 'groups', 'buffer');
      expectThrow(
        'argument',
        () => executable.updateNode(executable.schedule[0], { range: groups }),
        'groups',
      );
    }
    gpu.submit(executable);
    await expectContents([y, [2]]);
  });

  it('is refused as any other size or count', async () => {
    const {
      gpu: own,
      kernel,
      sizes,
      step,
      y,
      word: size,
      executable,
      node,
    } = await thingsOf(await ownRuntime());
    const launch = (options) => own.submit(kernel({ a: 1, step, y }, { ...sizes, ...options }));
    const calls = [
      () => launch({ groupSize: size }),
      () => launch({ local: { tile: size } }),
      () => launch({ range: [size] }),
      () => launch({ constants: { BIAS: size } }),
      () => executable.updateNode(node, { groupSize: size }),
      () => own.buffer('i32', size),
      () => y.slice(size),
      () => api.repeat(size, []),
      () => api.loop({ while: size, max: size }, []),
    ];
    for (const call of calls) expectThrow('argument', call, 'not a buffer');
  });
});

describe('a surplus argument', () => {
  it('gets a message with the mend, and nothing runs', async () => {
    const [v, keys] = [ints(0), ints(2, 1)];
    const [a, b] = [appendDigit(v, 1), appendDigit(v, 2)];
    const withTwoCommands = [
      () => gpu.submit(a, b),
      () => gpu.submit(a, [b]),
      () => gpu.graph().add(a, gpu.graph()),
      () => api.repeat(2, a, b),
      () => api.loop({ while: word(1), max: 1 }, a, b),
      () => api.when(word(1), a, b, b),
    ];
    for (const call of withTwoCommands) expectThrow('argument', call, 'one array');
    expectThrow('argument', () => api.sort(keys, { descending: true }, v), 'sort', 'no place');
    expectThrow('argument', () => api.reduce('add', keys, v, {}, 0), 'reduce', 'no place');
    await expectFailure('argument', () => keys.read(0, 1), 'slice');
    await expectContents([v, [0]], [keys, [2, 1]]);
  });

  it('is refused by init, and by dispose, which then frees nothing', async () => {
    await expectFailure('argument', () => api.init({}, {}), 'init');
    await expectFailure('argument', () => api.init({ wasm: 5 }), 'wasm');
    const v = ints(0);
    const executable = await compile([api.hostTask((array) => array.fill(3), { writes: [v] })]);
    for (const resource of [gpu, executable, v])
      expectThrow('argument', () => resource.dispose(v), 'dispose');
    gpu.submit(executable);
    await expectContents([v, [3]]);
  });

  it('may be the index and the list that map passes', async () => {
    const totals = [ints(1), ints(2)];
    const params = [10, 20].map(gpu.param, gpu);
    const x = buffer('i32', 1);
    for (const [place, target] of totals.map(api.accumulate).entries()) {
      gpu.submit([api.fill(x, params[place]), api.reduce('add', x, target)]);
    }
    gpu.submit(Array.from({ length: 2 }, api.empty));
    await expectContents([totals[0], [11]], [totals[1], [22]]);
  });
});
