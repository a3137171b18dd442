import { expect } from 'chai';
import * as api from 'kernelgraph';
import { expectContents } from './support/expect.js';
import { ADD_VALUE } from './support/kernels.js';
import { ownRuntime } from './support/runtime.js';

function strayValues() {
  const [detached, cyclic] = [new Int32Array(4), []];
  detached.buffer.transfer();
  cyclic.push(cyclic);
  const numbers = [NaN, -1, -0, 0, 0.5, 3, 2 ** 31, 2 ** 32 - 1, 2 ** 53, Infinity, 1n, -(2n ** 70n)];
  const lists = [[], [0], [NaN], [65_536, 65_536, 65_536], [1, 1, 1, 1], new Array(3), [null], cyclic];
  const arrays = [detached, new Float64Array(4), new DataView(new ArrayBuffer(4)), new ArrayBuffer(16)];
  const others = [undefined, null, true, '', 'f32', 'array<u8, 4000000000>', Symbol('stray'), () => {}];
  return [...numbers, ...lists, ...arrays, ...others, {}, Object.create(null), new Map(), Promise.resolve()];
}

/** Each call with arguments that are right. */
async function rightCalls(gpu) {
  const [x, grid, word] = [gpu.buffer('i32', 4), gpu.buffer('u32', [2, 2]), gpu.buffer('u32', 1)];
  const [kernel, param, graph] = [await gpu.kernel(ADD_VALUE), gpu.param(1), gpu.graph()];
  const nodes = [graph.add(kernel({ a: param, y: x }, { range: 4 })), graph.add(api.empty())];
  graph.addEdge(...nodes);
  const [executable, none] = [await graph.finalize(), api.empty()];
  const on = (target, method, ...args) => [method, (...given) => target[method](...given), args];
  const made = (name, make, ...args) => [name, (...given) => gpu.graph().add(make(...given)), args];
  const command = (name, ...args) => made(name, api[name], ...args);
  const calls = [
    on(gpu, 'buffer', 'f32', 4, { label: 'x' }),
    on(gpu, 'buffer', Int32Array.of(1), { type: 'i32', shape: 1, memory: 'host' }),
    on(gpu, 'kernel', ADD_VALUE, { entry: 'addValue' }),
    on(gpu, 'param', 1),
    on(gpu, 'record', () => {}),
    on(gpu, 'submit', none, { after: [] }),
    on(x, 'write', [1, 2, 3, 4]),
    on(x, 'slice', 0, 2),
    on(x, 'view', 'u8', 16),
    on(grid, 'region', [0, 0], [1, 1]),
    on(graph.clone(), 'add', none, { after: [], label: 'x' }),
    on(graph, 'addEdge', ...nodes),
    on(graph, 'temp', 'f32', 4),
    on(graph, 'finalize', { optimize: true }),
    on(executable, 'set', param, 2),
    on(executable, 'update', graph),
    on(executable, 'updateNode', nodes[0], { args: {}, range: 4, groupSize: 2, local: {}, enabled: true }),
    made(
      'a kernel',
      kernel,
      { a: 1, y: x },
      { range: 4, groupSize: 2, local: {}, constants: {}, label: 'x' },
    ),
    command('fill', x, 1),
    command('memset', x, 1),
    command('copy', x, x),
    command('reduce', 'add', grid, word),
    command('scan', 'add', x, x, { exclusive: true }),
    command('compact', x, grid, x, word),
    command('sort', x, grid),
    command('histogram', x, grid, { min: 0, max: 4 }),
    command('argmin', x, word),
    command('repeat', 2, none),
    command('when', word, none, none),
    command('loop', { while: word, max: 2, count: word }, none),
    command('choose', word, [none]),
    command('hostTask', () => {}, { reads: [x], writes: [] }),
  ];
  return { calls, ours: [x, word, kernel, param, graph, nodes[0], executable, none, gpu] };
}

/** The arguments with each one, and each option, replaced by `value` in turn. */
function* withStray(args, value) {
  for (const [place, argument] of args.entries()) {
    yield args.with(place, value);
    if (argument.constructor !== Object) continue;
    for (const name of Object.keys(argument)) yield args.with(place, { ...argument, [name]: value });
  }
}

describe('any value in any argument', () => {
  it('works or throws a KernelGraphError, and the runtime goes on', async () => {
    const gpu = await ownRuntime();
    const { calls, ours } = await rightCalls(gpu);
    const faults = [];
    for (const [name, call, args] of calls) {
      await call(...args);
      for (const [kind, value] of [...strayValues(), ...ours].entries()) {
        for (const stray of withStray(args, value)) {
          try {
            await call(...stray);
          } catch (error) {
            if (!(error instanceof api.KernelGraphError)) faults.push(`${name} with value ${kind}: ${error}`);
          }
        }
      }
    }
    expect(faults, faults.join('\n')).to.have.length(0);
    await expectContents([gpu.buffer(Int32Array.of(7)), [7]]);
  });
});
