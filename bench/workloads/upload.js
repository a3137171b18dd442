import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { fasterThan } from '../harness/targets.js';
import { hash } from '../shared/generated.js';
import { expectedSamples, readSamples, readSamplesByHand } from '../shared/samples.js';

function uploadRow(mebibytes) {
  const length = mebibytes * 2 ** 18;
  const makeData = () => new Uint32Array(length).map((_, i) => hash(i));
  return {
    name: 'upload',
    work: `write ${mebibytes} MiB, and wait for the GPU to have it`,
    bytes: 4 * length,
    expected: () => expectedSamples(length, hash),
    contenders: {
      kernelgraph: withKernelgraph(({ gpu, buffer, reading }) => {
        const [data, to] = [makeData(), buffer('u32', length)];
        return {
          ...reading(to),
          run() {
            to.write(data);
            return gpu.finish();
          },
          result: () => readSamples(to),
        };
      }),
      writeBuffer: byHand((webgpu) => {
        const [data, to] = [makeData(), webgpu.buffer(length)];
        const { queue } = webgpu.device;
        return {
          ...webgpu.reading(to),
          run() {
            queue.writeBuffer(to, 0, data);
            return queue.onSubmittedWorkDone();
          },
          result: () => readSamplesByHand(webgpu, to),
        };
      }),
    },
    targets: [fasterThan('writeBuffer', 4)],
  };
}

export const uploadRows = ({ smoke }) => [uploadRow(smoke ? 8 : 32)];
