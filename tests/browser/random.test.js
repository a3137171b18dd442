import { expect } from 'chai';
import { checkRandomGraphs } from '../random/check.js';
import { gpu, kernel, shader } from './support/runtime.js';

const QUICK_COUNT = 32;
const PASSES = [
  'fuse',
  'constant',
  'dead-store',
  'fold',
  'merge',
  'tile',
  'serial',
  'swap',
  'temp',
  'vectorize',
];
// With this many graphs, a pass that never fires is a hole in the generator and not chance.
const COUNT_FOR_EVERY_PASS = 500;

describe('random graphs', () => {
  const count = Number(globalThis.testOptions?.graphs ?? QUICK_COUNT);
  const firstSeed = Number(globalThis.testOptions?.seed ?? 1);

  it(`give the CPU model's result in every mode (${count} from seed ${firstSeed})`, async function () {
    this.timeout(300_000 + 5000 * count);
    const concurrency = gpu.info.software ? 4 : 16;
    const fired = await checkRandomGraphs({ gpu, kernel, shader, firstSeed, count, concurrency });
    console.log(`Graphs in which each pass fired: ${JSON.stringify(fired)}`);
    if (count >= COUNT_FOR_EVERY_PASS) expect(fired).to.include.all.keys(PASSES);
  });
});
