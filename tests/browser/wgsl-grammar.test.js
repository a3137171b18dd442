// The front end takes all of WGSL's grammar, and gives it the meaning that the browser does.
import { expect } from 'chai';
import { bareDevice, compileBare, runBare } from './support/bare-webgpu.js';
import { expectElements } from './support/expect.js';
import { INPUT, PRODUCTIONS, shaderOf } from './support/grammar.js';
import { gpu } from './support/runtime.js';

const UNTOUCHED = -999;
const results = Int32Array.from({ length: 40 }, (_, index) => (index < 2 ? INPUT[index] : UNTOUCHED));
const data = Int32Array.from(INPUT);

// Other browsers lack parts of WGSL, and so cannot be the reference for those.
const knowsAllOfWgsl = navigator.userAgent.includes('Chrome');

async function runOurs(source, { holds = 'i32' }) {
  const main = await gpu.shader(source);
  const buffers = { results: gpu.buffer(results), data: gpu.buffer(data) };
  try {
    gpu.submit(main({ ...buffers, data: buffers.data.view(main.types[holds] ?? holds) }, { groups: 1 }));
    return await buffers.results.read();
  } finally {
    for (const made of Object.values(buffers)) made.dispose();
  }
}

async function runBoth(device, production) {
  const source = shaderOf(production);
  const { pipeline, refusal } = await compileBare(device, source);
  if (refusal) return { refusal };
  const [expected, actual] = await Promise.all([
    runBare(device, pipeline, [results, data]),
    runOurs(source, production),
  ]);
  return { expected, actual };
}

describe("WGSL's grammar, beside bare WebGPU", () => {
  const outcomes = new Map();

  // All at once, as Firefox takes a tenth of a second over each wait.
  before(async () => {
    const device = await bareDevice();
    for (const production of Object.values(PRODUCTIONS)) {
      if (!production.needs || gpu.info[production.needs])
        outcomes.set(production, runBoth(device, production));
    }
    await Promise.allSettled(outcomes.values());
    device.destroy();
  });

  for (const [title, production] of Object.entries(PRODUCTIONS)) {
    it(title, async function () {
      if (!outcomes.has(production)) this.skip();
      const { refusal, expected, actual } = await outcomes.get(production);
      if (refusal && !knowsAllOfWgsl) this.skip();
      expect(refusal).to.equal(undefined);
      expect(expected[2], 'the first result').not.to.equal(UNTOUCHED);
      expect(expected.at(-1), 'the room after the results').to.equal(UNTOUCHED);
      expectElements(actual, expected);
    });
  }
});
