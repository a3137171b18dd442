// The runtime remembers eager commands, and must not mistake one for another.
import { expect } from 'chai';
import { choose, fill, histogram, loop, memset, repeat, when } from 'kernelgraph';
import { ramp } from './support/data.js';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { compile, finalize, graphOf } from './support/graphs.js';
import { countCalls, withBrokenPipelines } from './support/intercept.js';
import { addValue, appendDigit } from './support/kernels.js';
import { buffer, gpu, ints, kernel, word } from './support/runtime.js';

describe('an eager command that comes again', () => {
  it('takes its new literals, in lists and under control flow too', async () => {
    const [v, flag] = [ints(0), word(1)];
    for (const k of [1, 3]) gpu.submit([appendDigit(v, k), when(flag, repeat(2, appendDigit(v, k + 1)))]);
    for (const k of [5, -1, 7]) gpu.submit(appendDigit(v, k));
    await expectContents([v, [122344497]]);
  });

  it('keeps -0, vectors and narrow values', async () => {
    const [floats, points, bytes] = [buffer('f32', 1), buffer('vec3f', 1), buffer('u8', 1)];
    for (const k of [1, 0, -0, 255]) {
      gpu.submit([fill(floats, k), fill(points, [k, -1, 2]), fill(bytes, k)]);
      expect(Object.is((await floats.read())[0], k)).to.equal(true);
      await expectContents([points, [k, -1, 2]], [bytes, [Math.abs(k)]]);
    }
  });

  it('heeds literals that are not just values: constants, limits and bytes', async () => {
    const scale = await kernel('override K = 1; @kernel fn scale(y: array<i32>) { y[0] *= K; }');
    const [y, bins, x, words] = [ints(1), buffer('u32', 2), ints(0, 1, 2, 3), buffer('u32', 1)];
    for (const K of [2, 3, 3]) gpu.submit(scale({ y }, { constants: { K } }));
    for (const max of [3, 6]) gpu.submit([histogram(x, bins, { min: 0, max }), memset(words, max)]);
    expectThrow('argument', () => gpu.submit([histogram(x, bins, { min: 0, max: 0 }), memset(words, 6)]));
    await expectContents([y, [18]], [bins, [3, 1]], [words, [0x06060606]]);
  });

  it('is refused as it would be the first time', async () => {
    const [y, none] = [ints(0), buffer('i32', 0)];
    for (const target of [y, none]) {
      gpu.submit(addValue(target, 1));
      expectThrow('argument', () => gpu.submit(addValue(target, 0.5)), 'addValue', "'a'");
    }
    await expectContents([y, [1]]);
    const command = addValue(y, 1);
    y.dispose();
    expectThrow('disposed', () => gpu.submit(command));
  });

  it('sees a graph grow, and is recorded while one records', async () => {
    const v = ints(0);
    const graph = graphOf([appendDigit(v, 1)]);
    gpu.submit([graph]);
    graph.add(appendDigit(v, 2));
    gpu.submit([graph]);
    gpu.submit(appendDigit(v, 3));
    expect(gpu.record(() => gpu.submit(appendDigit(v, 3))).nodes).to.have.length(1);
    await expectContents([v, [1123]]);
  });

  it('sees the params and the end of an executable in a graph', async () => {
    const [v, k] = [ints(0), gpu.param(1)];
    const child = await compile([appendDigit(v, k)]);
    const parent = graphOf([child]);
    gpu.submit(parent);
    child.set(k, 2);
    gpu.submit(parent);
    child.dispose();
    expectThrow('disposed', () => gpu.submit(parent));
    await expectContents([v, [12]]);
  });

  it('finds the same slice, until its buffer or its count is disposed', () => {
    const [x, count] = [ints(1, 2, 3), word(2)];
    expect(x.slice(1, 2).length + x.slice(1, 3).length + x.slice(1, count).length).to.equal(5);
    count.slice().dispose();
    expectThrow('disposed', () => x.slice(1, count));
    x.view('u32').dispose();
    expectThrow('disposed', () => x.slice(1, 2));
  });

  it('makes no buffer for its scratch or its stand-ins', async () => {
    const grid = buffer(ramp(12), { shape: [4, 3] });
    async function round(k) {
      grid.region([1, 0], [1, 3]).write([k, k + 1, k + 2]);
      grid.region([2, 0], [1, 3]).write([9, 9, 9]);
      await expectContents([grid.region([1, 1], [2, 2]), [k + 1, 9, k + 2, 9]]);
    }
    await round(1);
    expect(await countCalls(GPUDevice.prototype, ['createBuffer'], () => round(4))).to.equal(0);
  });
});

describe('an executable inside an eager command', () => {
  /** Each runs the executable once. */
  const HOLDERS = {
    repeat: (executable) => repeat(1, executable),
    when: (executable) => when(word(1), executable),
    loop: (executable) => loop({ while: gpu.param(1), max: 1 }, executable),
    choose: (executable) => choose(word(0), [[executable]]),
    'a list in a list': (executable) => [[executable]],
    'a graph': (executable) => graphOf([executable]),
  };
  const TALLY = '@kernel fn tally<T>(y: array<T>) { y[0] += T(SALT); }';
  let salts = 0;

  for (const [name, hold] of Object.entries(HOLDERS)) {
    it(`shows each change at the next submit: ${name}`, async () => {
      const [v, k] = [ints(0), gpu.param(1)];
      const graph = graphOf([appendDigit(v, k)]);
      const executable = await finalize(graph);
      const command = hold(executable);
      const changes = [
        () => {},
        () => executable.set(k, 2),
        () => executable.updateNode(graph.nodes[0], { args: { k: 3 } }),
        () => executable.update(graphOf([appendDigit(v, 4)])),
        () => executable.updateNode(graph.nodes[0], { enabled: false }),
      ];
      for (const change of changes) {
        change();
        gpu.submit(command);
        gpu.submit(command);
      }
      executable.dispose();
      expectThrow('disposed', () => gpu.submit(command));
      await expectContents([v, [11223344]]);
    });
  }

  for (const failing of ['alone', 'inside the command']) {
    it(`goes back to what it was when an update fails ${failing}`, async () => {
      const [y, salt] = [ints(0), ++salts];
      const graph = graphOf([(await kernel(TALLY.replace('SALT', salt)))({ y })]);
      const executable = await finalize(graph);
      const command = repeat(2, executable);
      gpu.submit(command);
      await withBrokenPipelines(() => {
        executable.updateNode(graph.nodes[0], { args: { y: buffer('i16', 1) } });
        const { done } = gpu.submit(failing === 'alone' ? executable : command);
        return expectFailure(['gpu', 'compile'], () => done);
      });
      await gpu.submit(command).done;
      await expectContents([y, [4 * salt]]);
    });
  }

  it('goes back when an update names a buffer that is then disposed', async () => {
    const [v, gone] = [ints(0), ints(0)];
    const graph = graphOf([appendDigit(v, 1)]);
    const executable = await finalize(graph);
    executable.updateNode(graph.nodes[0], { args: { v: gone } });
    gone.dispose();
    expectThrow('disposed', () => gpu.submit(repeat(2, executable)));
    gpu.submit(repeat(2, executable));
    await expectContents([v, [11]]);
  });
});
