// `--set graphs=N --set seed=S` runs N seeds from S on, and `--set failures=K` goes on until K have failed.
// `--set motifs=A,B` draws only those motifs, and `--set seconds=T` stops early.
// `--set recipes=1` plans each by stored tuning that asks for random candidates.
// `--set debug=on` runs them in debug mode.
// `--set app=1` moves each graph into an app, with its buffers, textures and passes.
import { expect } from 'chai';
import { checkRandomGraphs, IS_FIREFOX } from '../random/check.js';
import { coveringSeeds, GOALS, LARGE_GROUP_GOALS, PASS_GOALS } from '../random/coverage.js';
import { APP_GOALS } from '../random/in-app.js';
import { APP_SEEDS, CHROMIUM_SEEDS, DEBUG_SEEDS, FIREFOX_SEEDS, RECIPE_SEEDS } from '../random/seeds.js';
import { tabulate } from './support/data.js';

const { graphs, seed: firstSeed, failures, seconds, recipes, debug, app } = globalThis.testOptions ?? {};

// Firefox leaves some graphs out, and only its software adapter has large groups.
const REQUIRED = IS_FIREFOX ? [...PASS_GOALS, ...LARGE_GROUP_GOALS] : GOALS;
// With this many graphs, a goal that is never reached is a hole in the generator and not chance.
const GRAPHS_FOR_EVERY_GOAL = 2000;
const MILLISECONDS_PER_GRAPH = 10_000;

const graphsWith = (goal, coverage) => [...coverage.values()].filter((reached) => reached.has(goal)).length;

const missedBy = (coverage, goals = REQUIRED) => goals.filter((goal) => graphsWith(goal, coverage) === 0);

function check(
  test,
  seeds,
  { hasRecipes = Boolean(recipes), isDebugging = debug === 'on', isInApp = Boolean(app) } = {},
) {
  test.timeout(test.timeout() + MILLISECONDS_PER_GRAPH * seeds.length);
  return checkRandomGraphs(seeds, { mostFailures: failures, seconds, hasRecipes, isDebugging, isInApp });
}

describe('random graphs', () => {
  if (graphs === undefined && firstSeed === undefined) {
    it("give the CPU model's result, and reach every goal", async function () {
      const coverage = await check(this, IS_FIREFOX ? FIREFOX_SEEDS : CHROMIUM_SEEDS);
      expect(missedBy(coverage), 'tests/random/seeds.js says how to reach these').to.deep.equal([]);
    });

    it('give that result whatever stored tuning asks for', async function () {
      const coverage = await check(this, RECIPE_SEEDS, { hasRecipes: true });
      expect(missedBy(coverage, ['tuned'])).to.deep.equal([]);
    });

    it('give the same in debug mode, and report no race', async function () {
      expect((await check(this, DEBUG_SEEDS, { isDebugging: true })).size).to.be.above(0);
    });

    it('give it inside an app too', async function () {
      expect(missedBy(await check(this, APP_SEEDS, { isInApp: true }), APP_GOALS)).to.deep.equal([]);
    });
    return;
  }

  const seeds = tabulate(Array, graphs ?? 1, (place) => (firstSeed ?? 1) + place);
  it(`give the CPU model's result (${seeds.length} from seed ${seeds[0]})`, async function () {
    const coverage = await check(this, seeds);
    if (coverage.size < 2) return;
    const counts = PASS_GOALS.map((goal) => `${goal} (${graphsWith(goal, coverage)})`);
    console.log(`${coverage.size} graphs passed.`);
    console.log(`Graphs with each ${counts.join(', ')}`);
    console.log(
      `Not reached: ${missedBy(coverage, [...GOALS, ...LARGE_GROUP_GOALS]).join(', ') || 'nothing'}`,
    );
    console.log(
      `Seeds that reach the rest: ${coveringSeeds(coverage, app ? APP_GOALS : REQUIRED).join(', ')}`,
    );
    if (coverage.size >= GRAPHS_FOR_EVERY_GOAL && !recipes && !app)
      expect(missedBy(coverage)).to.deep.equal([]);
  });
});
