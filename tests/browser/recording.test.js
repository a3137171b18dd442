import { expect } from 'chai';
import { empty } from 'kernelgraph';
import { expectContents, expectFailure, expectNodes, expectThrow } from './support/expect.js';
import { finalize, replay } from './support/graphs.js';
import { appendDigit } from './support/kernels.js';
import { gpu, ints } from './support/runtime.js';

describe('recording', () => {
  it('adds nodes and runs nothing', async () => {
    const v = ints(0);
    const graph = gpu.record(() => {
      gpu.submit(appendDigit(v, 1));
      gpu.submit(appendDigit(v, 2));
    });
    expect(graph.nodes).to.have.length(2);
    await expectContents([v, [0]]);
    replay(await finalize(graph), 2);
    await expectContents([v, [1212]]);
  });

  it('mixes with add, and can begin again', () => {
    const graph = gpu.graph();
    const added = graph.add(empty());
    const events = [0, 1].map(() => {
      graph.beginRecording();
      const event = gpu.submit(empty());
      graph.endRecording();
      return event;
    });
    const last = graph.add(empty(), { after: events });
    expectNodes(graph.nodes, [added, events[0].node, events[1].node, last]);
    expectNodes(last.predecessors, [events[0].node, events[1].node]);
  });

  it('refuses reading, writing and waiting, and goes on', async () => {
    const v = ints(1);
    const forbidden = [() => v.read(), () => v.write(Int32Array.of(9)), () => v.map(), () => gpu.finish()];
    let refusals;
    const graph = gpu.record(() => {
      refusals = forbidden.map((call) => expectFailure('recording', call));
      refusals.push(expectFailure('recording', () => gpu.submit(appendDigit(v, 2)).done));
    });
    await Promise.all(refusals);
    gpu.submit(graph);
    await expectContents([v, [12]]);
  });

  it('refuses to nest, or to end what never began', () => {
    const other = gpu.graph();
    gpu.record(() => {
      expectThrow('recording', () => other.beginRecording());
      expectThrow('recording', () => other.endRecording());
    });
    expectThrow('recording', () => other.endRecording());
  });

  it('ends when its function throws or is async', async () => {
    const fail = () => {
      throw new RangeError('from the caller');
    };
    expect(() => gpu.record(fail)).to.throw(RangeError, 'from the caller');
    expectThrow(['recording', 'argument'], () => gpu.record(async () => {}), 'async');
    const v = ints(0);
    gpu.submit(appendDigit(v, 1));
    await expectContents([v, [1]]);
  });
});
