import { expect } from 'chai';
import { copy, empty, fill, hostTask, loop, memset, reduce, repeat, when } from 'kernelgraph';
import { WIDE, ramp } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { finalize, graphOf, itInEveryMode, replay } from './support/graphs.js';
import { countCompiles, withBrokenPipelines } from './support/intercept.js';
import { addValue, affine, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, kernel, word } from './support/runtime.js';

async function prepare(commands, optimize) {
  const graph = graphOf(commands);
  return { graph, nodes: graph.nodes, executable: await finalize(graph, optimize) };
}

describe('updateNode', () => {
  itInEveryMode(
    'keeps what it does not name, spares earlier runs, and compiles nothing for a value',
    async (optimize) => {
      const [x, y] = [buffer(ramp(WIDE)), buffer('i32', WIDE)];
      const { nodes, executable } = await prepare([affine(x, y, 2, 1), addValue(y, 10)], optimize);
      const compiles = await countCompiles(async () => {
        replay(executable).updateNode(nodes[0], { args: { a: 3 } });
        const before = expectContents([y, (i) => 2 * i + 11]);
        replay(executable);
        await Promise.all([before, expectContents([y, (i) => 3 * i + 11])]);
      });
      expect(compiles).to.equal(0);
    },
  );

  itInEveryMode('changes the range, the group size and local sizes', async (optimize) => {
    const sizes = await kernel(`
      @kernel fn sizes(@index i: u32, @group_size size: u32, @local tile: array<u32>, y: array<u32>) {
        y[i] = 10u * size + arrayLength(&tile);
      }`);
    const y = buffer('u32', 8);
    const { nodes, executable } = await prepare(
      [sizes({ y }, { range: 8, groupSize: 2, local: { tile: 1 } })],
      optimize,
    );
    for (const changes of [{ groupSize: 1 }, { range: 6, groupSize: 3 }, { range: 3, local: { tile: 5 } }]) {
      executable.updateNode(nodes[0], changes);
      replay(executable);
    }
    await expectContents([y, [35, 35, 35, 31, 31, 31, 11, 11]]);
  });

  itInEveryMode('names the arguments of built-in and control commands', async (optimize) => {
    const [a, b, c, total, count, unused] = [
      ints(0, 0),
      ints(0, 0),
      ints(0, 0),
      ints(0),
      word(0),
      ints(0, 0),
    ];
    const changes = new Map([
      [fill(unused, 1), { buffer: a, value: 4 }],
      [memset(unused, 0), { buffer: b, byte: 255 }],
      [copy(b, unused), { from: a, to: c }],
      [reduce('add', b, ints(0)), { from: c, to: total }],
      [loop({ while: word(0), max: 3 }, addValue(total, 1)), { flag: word(1), count }],
    ]);
    const { nodes, executable } = await prepare([...changes.keys()], optimize);
    [...changes.values()].forEach((args, place) => executable.updateNode(nodes[place], { args }));
    replay(executable);
    await expectContents([b, -1], [c, 4], [total, [11]], [count, [3]], [unused, 0]);
  });

  itInEveryMode('turns any node off and on, and it keeps its arguments meanwhile', async (optimize) => {
    const v = ints(0);
    const onHost = hostTask((array) => void (array[0] = 10 * array[0] + 4), { writes: [v] });
    const { nodes, executable } = await prepare(
      [appendDigit(v, 1), [appendDigit(v, 2)], repeat(1, appendDigit(v, 3)), onHost],
      optimize,
    );
    for (const node of nodes) executable.updateNode(node, { enabled: false });
    executable.updateNode(nodes[0], { args: { k: 7 } });
    for (const node of nodes.toReversed()) replay(executable).updateNode(node, { enabled: true });
    await expectContents([v, [434234]]);
    v.write([0]);
    replay(executable);
    await expectContents([v, [7234]]);
  });

  itInEveryMode('reaches every use in subgraphs and bodies, in this executable alone', async (optimize) => {
    const v = ints(0);
    const child = await prepare([appendDigit(v, 1)], optimize);
    const { graph, executable } = await prepare(
      [child.graph, repeat(2, [child.graph]), child.executable],
      optimize,
    );
    executable.updateNode(child.nodes[0], { args: { k: 2 } });
    gpu.submit([executable, child.executable, graph]);
    await expectContents([v, [222211111]]);
  });

  it('refuses a change that does not fit, and keeps all of the node', async () => {
    const y = ints(0, 0);
    const { nodes, executable } = await prepare([addValue(y, 1), empty(), fill(ints(0), 1)]);
    const change =
      (changes, node = nodes[0]) =>
      () =>
        executable.updateNode(node, changes);
    expectThrow('argument', change({ args: { a: 5, other: 1 }, enabled: false }), 'other');
    expectThrow('type', change({ args: { a: 5, y: buffer('f32', 2) } }), 'y');
    expectThrow('range', change({ range: 3 }), 3);
    expectThrow('argument', change({ enabled: 0 }), 'enabled');
    expectThrow('argument', change({ args: { a: 1 } }, nodes[1]), 'empty');
    expectThrow('argument', change({ range: 1 }, nodes[2]), 'fill');
    expectThrow('foreign', change({ enabled: false }, graphOf([empty()]).nodes[0]));
    replay(executable);
    await expectContents([y, 1]);
  });

  it('refuses a buffer that would close a cycle', async () => {
    const [x, y] = [ints(0), ints(0)];
    const graph = graphOf([addValue(x, 1), addValue(y, 2)]);
    graph.addEdge(...graph.nodes.toReversed());
    const executable = await finalize(graph);
    expectThrow('cycle', () => executable.updateNode(graph.nodes[1], { args: { y: x } }));
    replay(executable);
    await expectContents([x, [1]], [y, [2]]);
  });

  it('refuses at the call a buffer as the flag over a host task', async () => {
    const [v, flag] = [ints(0), word(1)];
    const { nodes, executable } = await prepare([
      addValue(v, 1),
      when(
        gpu.param(1),
        hostTask(() => {}),
      ),
    ]);
    executable.updateNode(nodes[0], { args: { a: 2 } });
    expectThrow('argument', () => executable.updateNode(nodes[1], { args: { flag } }), 'host task');
    replay(executable);
    await expectContents([v, [2]]);
  });

  it('goes back to what it was if the change fails to compile', async () => {
    const tagged = await kernel('@kernel fn tagged<T>(y: array<T>) { y[0] += T(41); }');
    const y = ints(0);
    const { nodes, executable } = await prepare([tagged({ y })]);
    await withBrokenPipelines(() => {
      executable.updateNode(nodes[0], { args: { y: buffer('i16', 1) } });
      return expectFailure(['gpu', 'compile'], () => gpu.submit(executable).done);
    });
    replay(executable);
    await expectContents([y, [41]]);
  });
});
