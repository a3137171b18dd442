import { expect } from 'chai';
import { fill, init } from 'kernelgraph';
import { expectContents, expectThrow } from './support/expect.js';
import { graphOf } from './support/graphs.js';
import { isolatedRuntime } from './support/isolated.js';
import { gpu, ints } from './support/runtime.js';

describe('`using`', () => {
  it('disposes of a buffer, also when its block throws', () => {
    let escaped;
    expect(() => {
      using x = gpu.buffer('i32', 1);
      escaped = x;
      throw new Error('leaving');
    }).to.throw('leaving');
    expectThrow('disposed', () => escaped.write([1]));
  });

  it('disposes of an executable, and spares its run', async () => {
    const x = ints(0);
    let escaped;
    {
      using executable = await graphOf([fill(x, 7)]).finalize();
      gpu.submit((escaped = executable));
    }
    expectThrow('disposed', () => gpu.submit(escaped));
    await expectContents([x, [7]]);
  });

  it('works through the registered symbol in a browser that has no Symbol.dispose', async () => {
    function hideTheSymbol(window) {
      const { Symbol: real } = window;
      const names = Object.getOwnPropertyNames(real).filter(
        (name) => !['dispose', 'name', 'length'].includes(name),
      );
      window.Symbol = Object.assign(
        (text) => real(text),
        Object.fromEntries(names.map((name) => [name, real[name]])),
      );
    }
    const { gpu: own } = await isolatedRuntime(hideTheSymbol);
    const [x, executable] = [own.buffer('i32', 1), await own.graph().finalize()];
    const uses = new Map([
      [x, () => x.write([1])],
      [executable, () => own.submit(executable)],
      [own, () => own.flush()],
    ]);
    for (const [resource, use] of uses) {
      expect(resource[Symbol.dispose]).to.equal(undefined);
      resource[Symbol.for('Symbol.dispose')]();
      expect(use).to.throw('disposed');
    }
  });

  it('disposes of a runtime', async () => {
    let escaped;
    {
      using own = await init();
      escaped = own;
    }
    expectThrow('disposed', () => escaped.buffer('i32', 1));
  });
});
