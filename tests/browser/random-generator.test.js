import { expect } from 'chai';
import { changed, flatten, KIND_NAMES, races } from '../random/commands.js';
import { generate } from '../random/generate.js';
import { KERNELS } from '../random/kernels/index.js';
import { runOnCpu } from '../random/run-on-cpu.js';
import { shrink } from '../random/shrink.js';
import { tabulate } from './support/data.js';

describe('the generator of random graphs', () => {
  const programs = tabulate(Array, 400, generate);

  it('gives the same plain data for the same seed', () => {
    expect(JSON.stringify(generate(7))).to.equal(JSON.stringify(programs[7]));
    expect(runOnCpu(JSON.parse(JSON.stringify(programs[7])))).to.deep.equal(runOnCpu(programs[7]));
  });

  it('uses every kernel of its pool', () => {
    const names = programs.flatMap(({ commands }) => flatten(commands).flatMap(({ name }) => name ?? []));
    expect([...new Set(names)]).to.have.members(Object.keys(KERNELS));
  });

  it('makes every kind of command and action', () => {
    const kindsIn = (list) => [...new Set(programs.flatMap(list).map(({ kind }) => kind))];
    expect(kindsIn(({ commands }) => flatten(commands))).to.have.members(KIND_NAMES);
    expect(kindsIn(({ actions }) => actions)).to.have.members([
      'submit',
      'set',
      'update',
      'updateNode',
      'read',
    ]);
  });

  it('makes no race, before or after an update', () => {
    const racing = programs.flatMap(({ commands, buffers }) =>
      flatten([...commands, ...changed(commands)]).filter((command) => races(command, buffers)),
    );
    expect(racing).to.deep.equal([]);
  });

  it('shrinks a failure to the command that causes it', async () => {
    const fails = ({ commands }) => flatten(commands).some(({ kind }) => kind === 'reduce');
    const large = programs.find((program) => fails(program) && program.commands.length > 20);
    const { commands, buffers } = await shrink(large, fails);
    expect(commands.map(({ kind }) => kind)).to.deep.equal(['reduce']);
    expect(Object.keys(buffers).length).to.be.at.most(3);
  });
});
