import { fill } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { joined } from '../harness/data.js';
import { withinTimeOf } from '../harness/targets.js';
import * as bulk from '../shared/bulk.js';
import { readWindowsByHand } from '../shared/samples.js';

const VALUE = 7;

function fillRow(element) {
  const data = bulk.windowData(element, () => VALUE);
  return {
    name: `fill-${element.name}`,
    work: element.work,
    bytes: element.bytes,
    expected: () => joined([data, data, data]),
    contenders: {
      kernelgraph: withKernelgraph(async (kit) => {
        const whole = bulk.bufferOf(kit, element);
        const to = whole.slice(element.offset, whole.length);
        const contender = await kit.replay([fill(to, bulk.elementOf(element, VALUE))], to);
        return { ...contender, result: () => bulk.readWindows(to, data, element) };
      }),
      'tuned vec4': byHand(async (webgpu) => {
        const to = webgpu.buffer(element.bytes / 4);
        const contender = webgpu.replay([await bulk.tunedFill(webgpu, to, data)], to);
        return { ...contender, result: () => readWindowsByHand(webgpu, to, data) };
      }),
    },
    targets: [withinTimeOf('tuned vec4', element.allowance)],
  };
}

export const fillRows = (settings) => bulk.bulkCases(settings).map(fillRow);
