import { fill, reduce } from 'kernelgraph';
import { expectContents, expectThrow } from './support/expect.js';
import { addValue } from './support/kernels.js';
import { buffer, gpu, launch } from './support/runtime.js';

describe('large sizes', () => {
  it('adds 1 to 16,777,217 zeros', async () => {
    const y = buffer('i32', 16_777_217);
    gpu.submit(addValue(y, 1));
    await expectContents([y, 1]);
  });

  it('sums 33,554,433 ones, or says early that the adapter cannot hold them', async () => {
    const length = 33_554_433;
    const { bufferBytes } = gpu.limits;
    if (4 * length > bufferBytes) {
      expectThrow('limit', () => buffer('u32', length), 4 * length, bufferBytes);
      return;
    }
    const [x, total] = [buffer('u32', length), buffer('u32', 1)];
    gpu.submit(fill(x, 1));
    gpu.submit(reduce('add', x, total));
    await expectContents([total, [length]]);
  });

  it('sums 20,000,000 f32 ones exactly', async () => {
    const [x, total] = [buffer('f32', 20_000_000), buffer('f32', 1)];
    gpu.submit(fill(x, 1));
    gpu.submit(reduce('add', x, total));
    await expectContents([total, [20_000_000]]);
  });

  it('keeps the built-ins right past 65,535 groups', async () => {
    const groups = 70_001;
    const [ids, counts] = [buffer('u32', 2 * groups), buffer('u32', 2 * groups)];
    await launch(
      `@kernel fn place(@index i: u32, @builtin(workgroup_id) team: vec3u, @builtin(num_workgroups) teams: vec3u,
                        @builtin(global_invocation_id) id: vec3u, ids: array<u32>, counts: array<u32>) {
        ids[i] = id.x + id.y + team.x + team.y;
        counts[i] += teams.x * teams.y;
      }`,
      { ids, counts },
      { range: 2 * groups, groupSize: 2 },
    );
    await expectContents([ids, (i) => i + (i >> 1)], [counts, groups]);
  });

  it('covers a range that is more than 65,535 groups tall', async () => {
    const y = buffer('u32', [1, 70_001]);
    const source = '@kernel fn rows(@index p: vec2u, y: array<u32>) { y[p] += p.y + 1u; }';
    await launch(source, { y }, { range: y.shape, groupSize: [1, 1] });
    await expectContents([y, (i) => i + 1]);
  });
});
