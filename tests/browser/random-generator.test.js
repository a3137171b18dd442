import { expect } from 'chai';
import { flatten } from '../random/commands/tree.js';
import { generate } from '../random/generate.js';
import { print } from '../random/kernels/print.js';
import {
  assign,
  binary,
  construct,
  index,
  literal,
  named,
  nodesOf,
  unsigned,
} from '../random/kernels/syntax.js';
import { Indefinite } from '../random/model/indefinite.js';
import { runOnCpu } from '../random/model/run.js';
import { allCommands } from '../random/program.js';
import { shrink } from '../random/shrink.js';
import { sum, tabulate } from './support/data.js';

const p = named('p', 'u32');

/** A program that runs one statement for each of four items, on the buffer `y`. */
function programOf(type, statementOn) {
  const parameters = [
    { role: 'index', ...p },
    { role: 'buffer', name: 'y', type, writes: true },
  ];
  const kernel = { parameters, globals: [], helpers: [], body: [statementOn(named('y', `array<${type}>`))] };
  const command = { kind: 'kernel', name: 'k', args: { y: { buffer: 'y' } }, launch: { range: [4] } };
  const actions = [{ kind: 'submit', body: [command] }, { kind: 'read' }];
  return {
    buffers: { y: { type, shape: [4], seed: 1 } },
    params: {},
    kernels: { k: kernel },
    commands: [],
    actions,
  };
}

describe('the generator of random graphs', () => {
  let generated;
  before(() => (generated = tabulate(Array, 20, generate)));

  it('gives the same plain data for the same seed', () => {
    const { program, expected } = generate(7);
    expect(JSON.stringify(program)).to.equal(JSON.stringify(generated[7].program));
    expect(runOnCpu(JSON.parse(JSON.stringify(program)))).to.deep.equal(expected);
  });

  it('seldom draws a program that the model refuses, and never one that races', () => {
    const refusals = generated.flatMap((each) => each.refusals);
    expect(refusals).to.have.length.below(4);
    expect(refusals).not.to.include('items race');
  });

  it('has a model that runs a kernel, and refuses races and floats that may round', () => {
    const squares = programOf('u32', (y) => assign(index(y, p), '=', binary(p, '*', p)));
    expect([...runOnCpu(squares)[0].y]).to.deep.equal([0, 1, 4, 9]);

    const storesToOne = programOf('u32', (y) => assign(index(y, unsigned(0)), '=', p));
    const loadsNext = programOf('u32', (y) => assign(index(y, p), '=', index(y, binary(p, '+', 1))));
    const rounds = programOf('f32', (y) =>
      assign(index(y, p), '=', binary(construct('f32', p), '+', literal('f32', 2 ** 24))),
    );
    expect(() => runOnCpu(storesToOne)).to.throw(Indefinite, 'race');
    expect(() => runOnCpu(loadsNext)).to.throw(Indefinite, 'race');
    expect(() => runOnCpu(rounds)).to.throw(Indefinite, 'round');
  });

  it('shrinks a failure to the command and the statement that cause it', async () => {
    const fails = ({ kernels }) => Object.values(kernels).some((kernel) => print(kernel).includes('for ('));
    const sizeOf = ({ kernels }) => sum(Object.values(kernels).map((kernel) => nodesOf(kernel).length));
    const large = generated
      .map(({ program }) => program)
      .find((program) => fails(program) && sizeOf(program) > 200);
    const shrunk = await shrink(large, fails);
    expect(flatten(allCommands(shrunk)).map(({ kind }) => kind)).to.deep.equal(['kernel']);
    expect(sizeOf(shrunk)).to.be.below(20);
  });
});
