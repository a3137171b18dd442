// Correct programs give no race and no NaN in debug mode, and the right results. `--set debug=full` runs all of the
// benchmarks' suite and of the playground's examples.
import { expect } from 'chai';
import { copy, fill, reduce, scan } from 'kernelgraph';
import { checkResult } from '../../bench/harness/check.js';
import { mapValuesAsync } from '../../bench/harness/data.js';
import { APPLICATIONS } from '../../bench/suite/applications/index.js';
import { toleranceOf } from '../../bench/suite/goals.js';
import { PROGRAMS } from '../../bench/suite/programs/index.js';
import { SET_ASIDE } from '../../bench/suite/set-aside/index.js';
import { Builder } from '../../www/src/engine/build.ts';
import gradients from '../../www/examples/conjugate-gradients.json';
import fluid from '../../www/examples/fluid.json';
import heat from '../../www/examples/heat.json';
import images from '../../www/examples/image-pipeline.json';
import life from '../../www/examples/life.json';
import bodies from '../../www/examples/n-body.json';
import sorting from '../../www/examples/sort-and-compact.json';
import reductions from '../../www/examples/scenario-5-reductions.json';
import { debugging, ofKind } from './support/debugging.js';

const EXAMPLES = { gradients, fluid, heat, images, life, bodies, sorting, reductions };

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

  for (const [name, doc] of Object.entries(EXAMPLES).filter(([name]) => isFull || name === 'life')) {
    it(`the playground's ${name}`, async () => {
      const { setup, graph, problems } = await new Builder(gpu).build(doc);
      expect(problems).to.deep.equal([]);
      await expectNoAlarm(setup);
      await expectNoAlarm(graph);
    });
  }
});
