// Correct programs give no race and no NaN in debug mode, and those of the benchmarks' suite give the right results.
// `--set debug=full` runs all of the suite, and all of the playground's examples.
import { expect } from 'chai';
import { copy, fill, reduce, scan } from 'kernelgraph';
import { checkResult } from '../../bench/harness/check.js';
import { mapValuesAsync } from '../../bench/harness/data.js';
import { APPLICATIONS } from '../../bench/suite/applications/index.js';
import { toleranceOf } from '../../bench/suite/goals.js';
import { PROGRAMS } from '../../bench/suite/programs/index.js';
import { SET_ASIDE } from '../../bench/suite/set-aside/index.js';
import { Builder } from '../../www/src/engine/build.ts';
import { sized } from '../../www/src/files/example-sizes.ts';
import { debugging, ofKind } from './support/debugging.js';

const EXAMPLES =
  `conjugate-gradients fluid heat image-pipeline life matrix-product n-body network ocean particles scenario-1-update scenario-2-fills scenario-3-blocks scenario-4-subgraphs scenario-5-reductions sort-and-compact sph`.split(
    /\s+/,
  );

const isFull = globalThis.testOptions?.debug === 'full';

// These work in place, where a false alarm is likeliest.
const SAMPLE = ['floyd-warshall', 'needleman-wunsch'];

describe('correct programs in debug mode', () => {
  let gpu, reportsOf;
  before(async () => ({ gpu, reportsOf } = await debugging()));
  after(() => gpu.dispose());

  async function expectNoAlarm(graph) {
    const alarms = ofKind(await reportsOf(await graph.finalize()), 'race', 'nan');
    expect(alarms.map(({ message }) => message)).to.deep.equal([]);
  }

  const programs = [...PROGRAMS, ...APPLICATIONS, ...SET_ASIDE];
  for (const program of programs.filter(({ name }) => isFull || SAMPLE.includes(name))) {
    it(program.name, async () => {
      const graph = gpu.graph();
      const tools = {
        kernel: (source) => gpu.kernel(source),
        buffer: (...description) => gpu.buffer(...description),
        temp: (type, shape) => graph.temp(type, shape),
        ...{ copy, fill, reduce, scan },
      };
      const sizes = program.sizes.smoke;
      const { commands, outputs } = await program.build(tools, sizes, program.inputs(sizes));
      for (const command of commands.flat(Infinity)) graph.add(command);
      await expectNoAlarm(graph);
      const results = await mapValuesAsync(outputs, (output) => output.read());
      checkResult(results, program.onCpu(sizes, program.inputs(sizes)), toleranceOf(program));
    });
  }

  for (const name of isFull ? EXAMPLES : ['life']) {
    it(`the playground's ${name}`, async () => {
      const example = await import(`../../www/examples/${name}.json`);
      const doc = await sized(name, example.default, async () => gpu.info.software);
      const { setup, graph, problems } = await new Builder(gpu).build(doc);
      expect(problems).to.deep.equal([]);
      await expectNoAlarm(setup);
      await expectNoAlarm(graph);
    });
  }
});
