import { fill } from 'kernelgraph';
import { ramp, sumTo, WIDE } from './support/data.js';
import { expectContents, expectFailure } from './support/expect.js';
import { itEagerlyAndInGraphs } from './support/graphs.js';
import { buffer, gpu, kernel, launch } from './support/runtime.js';

describe('atomic<f32>', () => {
  itEagerlyAndInGraphs('adds, subtracts, and takes the least and the largest', async (perform) => {
    const gather = await kernel(`
      @kernel fn gather(@index i: u32, x: array<f32>, y: array<atomic<f32>>) {
        atomicAdd(&y[0], x[i]);
        atomicSub(&y[1], 0.25);
        atomicMin(&y[2], -x[i]);
        atomicMax(&y[3], x[i] - 0.5);
        atomicAdd(&y[4], 1);
      }`);
    const y = buffer('f32', 5);
    await perform([
      fill(y, 1),
      gather({ x: buffer(ramp(WIDE, Float32Array)), y: y.slice(0, 4) }, { range: WIDE }),
    ]);
    await expectContents([y, [1 + sumTo(WIDE), 1 - WIDE / 4, 1 - WIDE, WIDE - 1.5, 1]]);
  });

  it('gives what was there before, and loads, stores and exchanges', async () => {
    const [x, seen] = [buffer(Float32Array.of(1.5, -2)), buffer('f32', 4)];
    await launch(
      `@kernel fn turns(x: array<atomic<f32>>, seen: array<f32>) {
        seen[0] = atomicAdd(&x[0], 1);
        seen[1] = atomicExchange(&x[0], atomicLoad(&x[1]));
        atomicStore(&x[1], -0.125);
        seen[2] = atomicMax(&x[1], -1);
        seen[3] = atomicLoad(&x[2]);
      }`,
      { x, seen },
    );
    await expectContents([x, [-2, -0.125]], [seen, [1.5, 2.5, -0.125, 0]]);
  });

  it('may lie in local memory, and in a struct beside a signed atomic', async () => {
    const deposit = await kernel(`
      struct Cell { mass: atomic<f32>, lowest: atomic<i32> }
      @kernel fn deposit(@index i: i32, @local shared_mass: array<atomic<f32>>, cells: array<Cell>) {
        atomicAdd(&shared_mass[0], 0.5);
        workgroupBarrier();
        atomicAdd(&cells[0].mass, atomicLoad(&shared_mass[0]));
        atomicMin(&cells[0].lowest, -i);
      }`);
    const cells = buffer(deposit.types.Cell, 1);
    gpu.submit(deposit({ cells }, { range: 16, groupSize: 8, local: { shared_mass: 1 } }));
    await expectContents([cells.view('f32').slice(0, 1), [64]], [cells.view('i32').slice(1), [-15]]);
  });

  it('refuses what only integers allow', async () => {
    const compile = (source) => () => gpu.kernel(source);
    await expectFailure(
      'compile',
      compile('@kernel fn k(x: array<atomic<f32>>) { atomicOr(&x[0], 1); }'),
      'atomicOr',
    );
    await expectFailure(
      'compile',
      compile('var<workgroup> x: atomic<f32>; @kernel fn k() { atomicAdd(&x, 1); }'),
      '@local',
    );
  });
});
