import { expect } from 'chai';
import { expectThrow } from './expect.js';
import { forThisTest, gpu } from './runtime.js';

/** `commands` is a list, or a function that takes the graph (for its temps) and gives one. */
export function graphOf(commands) {
  const graph = gpu.graph();
  for (const command of typeof commands === 'function' ? commands(graph) : commands) graph.add(command);
  return graph;
}

export const finalize = async (graph, optimize) => forThisTest(await graph.finalize({ optimize }));

export const compile = (commands, optimize) => finalize(graphOf(commands), optimize);

export function replay(executable, times = 1) {
  for (let run = 0; run < times; run++) gpu.submit(executable);
  return executable;
}

export const run = async (commands, optimize, times) => replay(await compile(commands, optimize), times);

/** Resolves when the run has ended, and rejects if it has failed. */
export const runToEnd = async (commands) => gpu.submit(await compile(commands)).done;

/** Runs the commands with every legal pass on, and checks that `pass` was among them. */
export async function runWithPass(pass, commands, times) {
  const executable = await run(commands, 'always', times);
  expect(executable.plan.passes, executable.explain()).to.include(pass);
  return executable;
}

export function expectDispatches(executable, count) {
  expect(executable.plan.dispatches.length, executable.explain()).to.equal(count);
}

/** Defines one test for each setting of `optimize`, which the body takes. */
export function itInEveryMode(title, body) {
  for (const optimize of [false, true, 'always']) {
    it(`${title} (optimize: ${optimize})`, () => body(optimize));
  }
}

/** The two ways to make a graph in which each command comes after the one before. */
export const STYLES = {
  explicit(commands) {
    const graph = gpu.graph();
    let after = [];
    const nodes = commands.map((command) => (after = [graph.add(command, { after })])[0]);
    return { graph, nodes };
  },
  recorded(commands) {
    const graph = gpu.graph();
    let after = [];
    graph.beginRecording();
    try {
      const events = commands.map((command) => (after = [gpu.submit(command, { after })])[0]);
      return { graph, nodes: events.map((event) => event.node) };
    } finally {
      graph.endRecording();
    }
  },
};

/** Defines one test that runs its body in both styles at once, so that their reads overlap. */
export function itInBothStyles(title, body) {
  it(title, async () => {
    const outcomes = await Promise.allSettled(Object.values(STYLES).map(body));
    const failed = outcomes.findIndex(({ status }) => status === 'rejected');
    if (failed < 0) return;
    const { reason } = outcomes[failed];
    throw new Error(`${Object.keys(STYLES)[failed]} style: ${reason.message}`, { cause: reason });
  });
}

/**
 * Defines one test that submits commands eagerly, and one for each setting of `optimize`.
 * The body takes `perform(commands)`, which resolves once they are submitted, with the last `event`.
 */
export function itEagerlyAndInGraphs(title, body) {
  it(`${title} (eager)`, () =>
    body(async (commands) => commands.map((command) => gpu.submit(command)).at(-1)));
  itInEveryMode(title, (optimize) => body(async (commands) => gpu.submit(await compile(commands, optimize))));
}

/** Making the command or submitting it must throw. */
export const expectRefused = (code, makeCommand, ...mentions) =>
  expectThrow(code, () => gpu.submit(makeCommand()), ...mentions);
