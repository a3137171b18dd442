import { copy, fill } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { joined } from '../harness/data.js';
import { fasterThan, withinTimeOf } from '../harness/targets.js';
import * as bulk from '../shared/bulk.js';
import { readWindowsByHand, windowStarts } from '../shared/samples.js';

// The source holds a ramp in each checked window and this elsewhere, so that 256 MiB need no upload.
const BACKGROUND = 99;

function copyRow(element) {
  const { bytes, offset } = element;
  const ramp = bulk.windowData(element, (n) => n + 1);

  const copyByHand = (makeContender) =>
    byHand(async (webgpu) => {
      const [source, to] = [webgpu.buffer(bytes / 4), webgpu.buffer(bytes / 4)];
      const background = bulk.windowData(element, () => BACKGROUND);
      webgpu.submit([await bulk.tunedFill(webgpu, source, background)]);
      for (const word of windowStarts(bytes / 4, ramp.byteLength / 4)) {
        webgpu.device.queue.writeBuffer(source, 4 * word, ramp.buffer);
      }
      return {
        ...(await makeContender(webgpu, source, to)),
        result: () => readWindowsByHand(webgpu, to, ramp),
      };
    });

  const contenders = {
    kernelgraph: withKernelgraph(async (kit) => {
      const [source, destination] = [bulk.bufferOf(kit, element), bulk.bufferOf(kit, element)];
      // Only one side is shifted, which is the hard case.
      const from = source.slice(offset, source.length);
      const to = destination.slice(0, from.length);
      kit.gpu.submit(fill(source, bulk.elementOf(element, BACKGROUND)));
      for (const window of bulk.windowsLike(from, ramp, element)) window.write(ramp);
      const contender = await kit.replay([copy(from, to)], to);
      return { ...contender, result: () => bulk.readWindows(to, ramp, element) };
    }),
    'tuned vec4': copyByHand(async (webgpu, source, to) => {
      const kernel = await webgpu.kernel({
        reads: { source: 'vec4u' },
        writes: { to: 'vec4u' },
        range: [bytes / 16],
        body: 'to[i] = source[i];',
      });
      return webgpu.replay([kernel({ source, to })], to);
    }),
  };
  // WebGPU's own copy cannot start at an odd byte.
  if (offset === 0) {
    contenders.copyBufferToBuffer = copyByHand((webgpu, source, to) => ({
      ...webgpu.reading(to),
      run: () => webgpu.submitEncoded((encoder) => encoder.copyBufferToBuffer(source, 0, to, 0, bytes)),
    }));
  }

  return {
    name: `copy-${element.name}`,
    work: element.work,
    bytes: 2 * bytes,
    expected: () => joined([ramp, ramp, ramp]),
    contenders,
    targets: [withinTimeOf('tuned vec4', element.allowance), fasterThan('copyBufferToBuffer', 2.5)],
  };
}

export const copyRows = (settings) => bulk.bulkCases(settings).map(copyRow);
