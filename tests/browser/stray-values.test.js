import { expect } from 'chai';
import * as api from 'kernelgraph';
import { Random } from '../random/random.js';
import { attempt, callsOn, placesIn, thingsOf } from './support/calls.js';
import { errorOf, expectFailure, expectNoFaults, expectUsable } from './support/expect.js';
import { OWN_ERROR, strayValues, throwOwn, watched } from './support/strays.js';

const INTERNAL_MEMBERS = ['constructor', 'node', 'list', 'graph', 'numbers', 'added', 'executable'];

const isProper = (error) =>
  error === undefined || error === OWN_ERROR || error instanceof api.KernelGraphError;

function membersOf(object) {
  const prototype = Object.getPrototypeOf(object);
  return prototype === Object.prototype
    ? []
    : [...Object.getOwnPropertyNames(prototype), ...membersOf(prototype)];
}

describe('any value in any argument', () => {
  let gpu, things, calls, strays, faults;

  before(async () => {
    gpu = await api.init();
  });

  after(() => gpu.dispose());

  beforeEach(async () => {
    things = await thingsOf(gpu);
    [calls, faults] = [callsOn(things), []];
    const { x, word, temp, kernel, param, graph, node, executable, command, event } = things;
    const ours = { x, word, temp, kernel, param, graph, node, executable, command, event, gpu };
    const parts = { empty: x.slice(0, 0), counted: x.slice(0, word), type: kernel.types.Step };
    strays = Object.entries({ ...(await strayValues()), ...ours, ...parts, sum: api.accumulate(word) });
  });

  const addToGraph = (command) => gpu.graph().add(command);

  async function check(entry, args, description, use = addToGraph) {
    const error = await errorOf(() => attempt(entry, use, args));
    if (!isProper(error)) faults.push(`${entry.name} with ${description}: ${error}`);
  }

  async function expectSurvival() {
    expectNoFaults(faults);
    expect(await errorOf(() => gpu.finish())).to.satisfy(isProper);
    await expectUsable(gpu);
  }

  function* everyPlace() {
    for (const entry of calls) for (const place of placesIn(entry.args)) yield { entry, ...place };
  }

  it('is tried on every export, member and option', async () => {
    const owners = ['gpu', 'x', 'graph', 'node', 'executable', 'event'];
    const members = owners.flatMap((owner) =>
      membersOf(things[owner])
        .filter((name) => !INTERNAL_MEMBERS.includes(name))
        .map((name) => `${owner}.${name}`),
    );
    const apart = ['init', 'KernelGraphError', 'gpu.dispose', 'executable.dispose'];
    const tried = [...calls.map(({ name }) => name), ...apart];
    expectNoFaults([...Object.keys(api), ...members].filter((name) => !tried.includes(name)));

    for (const entry of calls) await attempt(entry, addToGraph);
    let optionLists = 0;
    for (const { entry, value, put } of everyPlace()) {
      if (value?.constructor !== Object) continue;
      const error = await errorOf(() => attempt(entry, addToGraph, put({ ...value, unheardOf: 1 })));
      const [, names] = error?.message.match(/no option 'unheardOf'; there are (.*)/) ?? [];
      if (!names) continue;
      expect(value, entry.name).to.have.all.keys(names.split(', '));
      optionLists++;
    }
    expect(optionLists).to.be.at.least(15);
  });

  it('works or throws a KernelGraphError, and the runtime goes on', async () => {
    for (const { entry, path, put } of everyPlace()) {
      for (const [kind, stray] of strays) await check(entry, put(stray), `${kind} at ${path}`);
    }
    await expectSurvival();
  });

  it('does so in random combinations that are run', async function () {
    const { seed = 1, strays: count = 1000 } = testOptions;
    this.timeout(this.timeout() + 20 * count);
    const random = new Random(seed);
    const withArguments = calls.filter(({ args }) => args.length > 0);
    const uses = [
      (command) => gpu.submit(command).done,
      async (command) => gpu.submit(await gpu.record(() => gpu.submit(command)).finalize()).done,
    ];
    for (let turn = 0; turn < count; turn++) {
      const entry = random.pick(withArguments);
      let { args } = entry;
      // Places are taken from the right arguments, as a stray value may not be looked into.
      const changes = random.several(1, 3, () => {
        const place = random.between(0, args.length - 1);
        const inside = [...placesIn(entry.args)].filter(({ path }) => path.split('.')[1] === `${place}`);
        const [{ path, put }, [kind, stray]] = [random.pick(inside), random.pick(strays)];
        args = args.with(place, put(stray)[place]);
        return `${kind} at ${path}`;
      });
      await check(entry, args, `${changes.join(' and ')} (seed ${seed})`, random.pick(uses));
    }
    await expectSurvival();
  });

  const HOOKS = {
    'does nothing': () => {},
    throws: throwOwn,
    'calls the runtime': () => {
      things.recording.add(api.empty());
      things.executable.set(things.param, 3);
      things.x.write([4, 3, 2, 1]);
      gpu.submit(things.executable);
      gpu.flush();
    },
  };
  for (const [effect, hook] of Object.entries(HOOKS)) {
    it(`does so behind a proxy that ${effect}, at any look`, async () => {
      for (const { entry, path, value, put } of everyPlace()) {
        if (Object(value) !== value) continue;
        for (let [chosen, looks] = [1, 1]; looks >= chosen - 1 && chosen <= 8; chosen++) {
          looks = 0;
          const proxy = watched(value, () => ++looks === chosen && hook());
          await check(entry, put(proxy), `a proxy at ${path}`);
        }
      }
      await expectSurvival();
    });
  }

  it('does so for an object that only inherits from one of ours', async () => {
    for (const { entry, path, value, put } of everyPlace()) {
      if (Object(value) !== value) continue;
      await check(entry, put(Object.create(value)), `an heir at ${path}`);
      await check(entry, put(Object.create(Object.getPrototypeOf(value))), `a hollow object at ${path}`);
    }
    await expectSurvival();
  });

  it('does so in init', async () => {
    const entry = { name: 'init', call: async (given) => (await api.init(given)).dispose() };
    for (const [kind, stray] of strays.filter(([, stray]) => stray !== undefined)) {
      await check(entry, [{ powerPreference: stray }], `${kind} as powerPreference`);
      await check(entry, [stray], kind);
    }
    await expectSurvival();
  });

  it('is the cause of the error when a host task throws it', async () => {
    for (const [kind, stray] of strays) {
      const task = api.hostTask(() => Promise.reject(stray));
      const { cause } = await expectFailure('host-task', () => gpu.submit(task).done);
      expect(Object.is(cause, stray), kind).to.equal(true);
    }
    await expectSurvival();
  });

  it('does so when a getter in host memory disposes of the executable being submitted', async () => {
    const { kernel, steps, step } = things;
    const array = [step];
    const lent = gpu.buffer(array, { type: kernel.types.Step, memory: 'host' });
    const executable = await gpu.record(() => gpu.submit(api.copy(lent, steps))).finalize();
    array[0] = watched(step, () => executable.dispose());
    await check({ name: 'gpu.submit', call: () => gpu.submit(executable).done }, [], 'that getter');
    await expectSurvival();
  });

  it('does so when it is left in a lent array of structs', async () => {
    const { steps, step, kernel } = things;
    const ways = {
      'a mapping': async (stray) => {
        const mapped = gpu.buffer(kernel.types.Step, 1);
        (await mapped.map())[0] = stray;
        await mapped.read();
      },
      'host memory': (stray) => {
        const array = [step];
        const lent = gpu.buffer(array, { type: kernel.types.Step, memory: 'host' });
        array[0] = stray;
        return gpu.submit(api.copy(lent, steps)).done;
      },
      'a host task': (stray) => {
        steps.write([step]);
        return gpu.submit(api.hostTask((array) => void (array[0] = stray), { writes: [steps] })).done;
      },
    };
    for (const [name, call] of Object.entries(ways)) {
      for (const [kind, stray] of strays) await check({ name, call }, [stray], kind);
    }
    await expectSurvival();
  });
});
