// What holds alike for the commands that take shapes or segments.
import { expect } from 'chai';
import { fft, when } from 'kernelgraph';
import { expectThrow } from './support/expect.js';
import { compile, finalize, graphOf, replay } from './support/graphs.js';
import { productProblem, reductionProblem, relativeError, scanProblem, signalOf } from './support/library.js';
import { dft } from './support/on-cpu.js';
import { checkAll } from './support/problems.js';
import { buffer, gpu, word } from './support/runtime.js';

function transformProblem(size, inverse) {
  const { data, from } = signalOf([size]);
  const to = buffer('vec2f', size);
  const check = async () => expect(relativeError(await to.read(), dft(data, [size]))).to.be.below(1e-6);
  return { command: fft(from, to, { inverse }), args: { from, to }, check };
}

// Each takes a size, and whether to differ in an option.
const MAKERS = [
  ['matmul', 'matmul', (size, differs) => productProblem({ m: 3, k: size, n: 4, transposeA: differs })],
  ['fft', 'fft', transformProblem],
  [
    'reduce',
    'reduce along an axis',
    (size, differs) => reductionProblem({ shape: [size, 3], axis: +differs }),
  ],
  ['scan', 'scan along an axis', (size, differs) => scanProblem({ shape: [3, size], axis: +!differs })],
  [
    'scan',
    'scan by segments',
    (size, exclusive) => scanProblem({ length: size, offsets: [0, 2, size], exclusive }),
  ],
];

for (const [type, title, make] of MAKERS) {
  describe(`${title}, as any command`, () => {
    it('takes other buffers and sizes through updateNode and update, but not other options', async () => {
      const problems = [8, 4, 4].map((size) => make(size, false));
      const graph = graphOf([problems[0].command]);
      expect(graph.nodes[0].type).to.equal(type);
      const executable = replay(await finalize(graph));
      executable.updateNode(graph.nodes[0], { args: problems[1].args });
      replay(executable).update(graphOf([problems[2].command]));
      replay(executable);
      await checkAll(problems);
      expectThrow('update', () => executable.update(graphOf([make(4, true).command])));
    });

    it('obeys a flag on the GPU', async () => {
      const { command, args, check } = make(8, false);
      const flag = word(0);
      const before = await args.to.read();
      const executable = replay(await compile([when(flag, command)]));
      expect(await args.to.read()).to.deep.equal(before);
      flag.write([1]);
      gpu.submit(executable);
      await check();
    });
  });
}
