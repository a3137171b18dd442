import { FLAGS } from './flags.js';
import { INDIRECT, reverseGroups } from './indirect.js';
import { ONE_ITEM, sampleEnds } from './one-item.js';
import { POINTWISE } from './pointwise.js';
import { RECORDS } from './records.js';
import { BINS, TOTALS, storeAndBound } from './reductions.js';
import { SHADERS } from './shaders.js';
import { STENCILS } from './stencils.js';

/**
 * Every kernel of the random graphs. The pool is fixed, so that pipelines are reused. Each has
 * its `source`, the `roles` of its arguments, and `item(args, index, launch)`: its CPU twin.
 * A plain shader has its `groupSize` too.
 */
export const KERNELS = {
  ...POINTWISE,
  ...STENCILS,
  ...INDIRECT,
  ...ONE_ITEM,
  ...TOTALS,
  ...BINS,
  ...RECORDS,
  ...FLAGS,
  ...SHADERS,
  reverseGroups,
  sampleEnds,
  storeAndBound,
};
