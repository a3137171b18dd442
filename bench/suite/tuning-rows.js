// The suite's programs again, each tuned on the usual runtime and on one that takes the device for another kind.
import { withDisguise } from '../../scripts/page/disguises.js';
import { startRuntime, withKernelgraph } from '../contenders/kernelgraph.js';
import { TIE, UNOPTIMIZED } from './goals.js';
import { ours, rowsOfPrograms } from './rows.js';
import { smallSizes } from './small-sizes.js';

const MISLED = 'tuned from the wrong preset';
const NEAR_BEST = 1.1;

export async function tuningRows({ smoke, tuning }) {
  const { isFallbackAdapter } = (await navigator.gpu.requestAdapter()).info;
  const misled = await withDisguise(isFallbackAdapter ? 'gpu' : 'software', startRuntime);
  const sizesOf = ({ sizes }) => (smoke ? sizes.smoke : isFallbackAdapter ? smallSizes(sizes) : sizes.full);
  const options = { tune: tuning };
  const others = ['kernelgraph', 'tuned', UNOPTIMIZED];

  return rowsOfPrograms(sizesOf, (build) => ({
    reference: UNOPTIMIZED,
    contenders: {
      // A plain `finalize` must come first, as it would use what tuning has learned.
      kernelgraph: withKernelgraph(ours(build)),
      tuned: withKernelgraph(ours(build, options)),
      [MISLED]: withKernelgraph(ours(build, options), misled),
      [UNOPTIMIZED]: withKernelgraph(ours(build, { optimize: false })),
    },
    targets: [
      {
        label: 'time against the best of the others',
        unit: '×',
        atMost: NEAR_BEST,
        contenders: [MISLED, ...others],
        measure: (own, ...rest) =>
          own.milliseconds / Math.min(...rest.map(({ milliseconds }) => milliseconds)),
      },
      {
        label: `speed against ${UNOPTIMIZED}`,
        unit: '×',
        atLeast: TIE,
        contenders: [UNOPTIMIZED, MISLED],
        measure: (plain, own) => plain.milliseconds / own.milliseconds,
      },
    ],
  }));
}
