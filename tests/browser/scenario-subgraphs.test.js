import { expect } from 'chai';
import { empty } from 'kernelgraph';
import { expectContents, expectNodes } from './support/expect.js';
import { finalize, itInBothStyles, replay } from './support/graphs.js';
import { appendDigit } from './support/kernels.js';
import { gpu, ints } from './support/runtime.js';

const CHILDREN = [['a', 'b'], ['a', 'empty', 'b'], ['a', 'b', 'empty'], []];
const DIGITS = { first: 1, a: 2, b: 3, last: 4 };
const CHILD_FORMS = { 'a graph': (graph) => graph, 'an executable': (graph) => finalize(graph) };

/** Builds first, subgraph, last. The kernel called `name` appends its digit to `bufferOf(name)`. */
async function nest({ chain, names, toCommand, bufferOf }) {
  const commandOf = (name) => (name === 'empty' ? empty() : appendDigit(bufferOf(name), DIGITS[name], name));
  const child = chain(names.map(commandOf));
  const parent = chain([commandOf('first'), await toCommand(child.graph), commandOf('last')]);
  return { child, parent, executable: await finalize(parent.graph) };
}

describe('scenario: subgraphs', () => {
  for (const [form, toCommand] of Object.entries(CHILD_FORMS)) {
    for (const names of CHILDREN) {
      describe(`the child [${names.join(', ')}], as ${form}`, () => {
        // The kernels share no buffer here, so only the stated edges order them.
        itInBothStyles('is one node, flattened in the schedule', async (chain) => {
          const { child, parent, executable } = await nest({
            chain,
            names,
            toCommand,
            bufferOf: () => ints(0),
          });
          const [first, middle, last] = parent.nodes;

          expectNodes(parent.graph.roots, [first]);
          expectNodes(parent.graph.nodes, [first, middle, last]);
          expect(middle.type).to.equal('subgraph');
          expectNodes(middle.predecessors, [first]);
          expectNodes(middle.successors, [last]);
          expect(executable.runtime).to.equal(gpu);
          expectNodes(executable.schedule, [first, ...child.nodes, last]);
        });

        itInBothStyles('runs between its neighbours', async (chain) => {
          const order = ints(0);
          replay((await nest({ chain, names, toCommand, bufferOf: () => order })).executable);
          await expectContents([order, [names.length > 0 ? 1234 : 14]]);
        });
      });
    }
  }
});
