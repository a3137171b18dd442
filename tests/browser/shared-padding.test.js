// Padding that another view can see holds data, which the runtime's own stores must spare.
import { fill, hostTask, repeat } from 'kernelgraph';
import { WIDE } from './support/data.js';
import { expectContents, expectElements } from './support/expect.js';
import { compile, itInEveryMode, run } from './support/graphs.js';
import { buffer, gpu, kernel } from './support/runtime.js';

const ONES_AND_NINE = (i) => (i % 4 === 3 ? 9 : 1);

describe('padding that comes to be shared', () => {
  const MAKERS = {
    'an executable': (command) => compile([command]),
    'an executable in a command': async (command) => repeat(1, await compile([command])),
    'an eager command': (command) => command,
  };
  for (const [name, make] of Object.entries(MAKERS)) {
    it(`is spared by ${name} that ran before`, async () => {
      const points = buffer('vec3f', WIDE);
      const command = await make(fill(points, [1, 1, 1]));
      gpu.submit(command);
      const wide = points.view('vec4f');
      gpu.submit(fill(wide, [0, 0, 0, 9]));
      gpu.submit(command);
      await expectContents([wide, ONES_AND_NINE]);
    });
  }
});

describe('shared padding', () => {
  const WRITES = {
    write: (points) => points.write(new Float32Array(6).fill(1)),
    'a mapping': async (points) => (await points.map()).fill(1),
    'a host task': (points) => gpu.submit(hostTask((array) => array.fill(1), { writes: [points] })).done,
  };
  for (const [name, write] of Object.entries(WRITES)) {
    for (const memory of ['device', 'host']) {
      it(`is spared by ${name}, in ${memory} memory`, async () => {
        const array = new Float32Array(8).fill(9);
        const wide = buffer(array, { type: 'vec4f', memory });
        await write(wide.view('vec3f'));
        await expectContents([wide, ONES_AND_NINE]);
        if (memory === 'host') expectElements(array, ONES_AND_NINE);
      });
    }
  }

  it('is spared by the upload of host memory', async () => {
    const array = new Float32Array(6);
    const wide = buffer(array, { type: 'vec3f', memory: 'host' }).view('vec4f');
    await gpu.submit(fill(wide, [0, 0, 0, 9])).done;
    array.fill(1);
    await expectContents([wide, ONES_AND_NINE]);
  });

  itInEveryMode('of a temp is zero at the start of each run', async (optimize) => {
    const [step, tally] = await Promise.all([
      kernel('@kernel fn step(@index i: u32, p: array<vec3f>) { p[i] += vec3f(1); }'),
      kernel(
        '@kernel fn tally(@index i: u32, p: array<vec4f>, y: array<f32>) { p[i].w += 1; y[i] = p[i].w; }',
      ),
    ]);
    const y = buffer('f32', 4);
    const commands = (graph) => {
      const p = graph.temp('vec3f', 4);
      return [step({ p }, { range: 4 }), tally({ p: p.view('vec4f'), y }, { range: 4 })];
    };
    await run(commands, optimize, 2);
    await expectContents([y, 1]);
  });
});
