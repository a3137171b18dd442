import { expect } from 'chai';
import { checkRandomGraphs, IS_FIREFOX } from '../random/check.js';
import { coveringSeeds, GOALS, PASS_GOALS } from '../random/coverage.js';
import { SEEDS } from '../random/seeds.js';
import { tabulate } from './support/data.js';

const { graphs, seed: firstSeed = 1, failures } = globalThis.testOptions ?? {};

// With this many graphs, a goal that is never reached is a hole in the generator and not chance.
const GRAPHS_FOR_EVERY_GOAL = 2000;
const MILLISECONDS_PER_GRAPH = 10_000;

// Firefox leaves some graphs out.
const REQUIRED = IS_FIREFOX ? PASS_GOALS : GOALS;

const missedBy = (coverage, goals) =>
  goals.filter((goal) => ![...coverage.values()].some((set) => set.has(goal)));

function check(test, seeds) {
  test.timeout(300_000 + MILLISECONDS_PER_GRAPH * seeds.length);
  return checkRandomGraphs(seeds, { mostFailures: failures });
}

describe('random graphs', () => {
  if (graphs === undefined && globalThis.testOptions?.seed === undefined) {
    it("give the CPU model's result, with every kind of kernel, every pass and every path", async function () {
      const coverage = await check(this, SEEDS);
      expect(missedBy(coverage, REQUIRED), 'see tests/random/seeds.js for these').to.deep.equal([]);
    });
    return;
  }

  const seeds = tabulate(Array, graphs ?? 1, (place) => firstSeed + place);
  it(`give the CPU model's result (${seeds.length} from seed ${firstSeed})`, async function () {
    const coverage = await check(this, seeds);
    const graphsWith = (goal) => `${goal} (${[...coverage.values()].filter((set) => set.has(goal)).length})`;
    console.log(`Graphs with each ${PASS_GOALS.map(graphsWith).join(', ')}`);
    console.log(`Not reached: ${missedBy(coverage, GOALS).join(', ') || 'nothing'}`);
    console.log(`Seeds that reach the rest: ${coveringSeeds(coverage).join(', ')}`);
    if (seeds.length >= GRAPHS_FOR_EVERY_GOAL) expect(missedBy(coverage, REQUIRED)).to.deep.equal([]);
  });
});
