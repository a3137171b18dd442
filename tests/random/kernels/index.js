import { INDIRECT, reverseGroups } from './indirect.js';
import { ONE_ITEM, sampleEnds } from './one-item.js';
import { POINTWISE } from './pointwise.js';
import { RECORDS } from './records.js';
import { BINS, TOTALS, storeAndBound } from './reductions.js';
import { STENCILS } from './stencils.js';

/**
 * Every kernel of the random graphs. The pool is fixed, so that pipelines are reused. Each has
 * its `source`, the `roles` of its arguments, and `item(args, index, launch)`: its CPU twin.
 */
export const KERNELS = {
  ...POINTWISE,
  ...STENCILS,
  ...INDIRECT,
  ...ONE_ITEM,
  ...TOTALS,
  ...BINS,
  ...RECORDS,
  reverseGroups,
  sampleEnds,
  storeAndBound,
};
