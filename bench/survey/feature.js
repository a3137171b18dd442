// A feature is timed at several sizes, and each size is a row as harness/row.js describes them.
import { grouped } from '../harness/data.js';
import { withinTimeOf } from '../harness/targets.js';

const ALLOWANCE = 1.25;

const SIZE_NAMES = ['tiny', 'usual', 'large', 'huge'];

// None is a power of two, or a multiple of a group's size. The third is about ten times the second.
export const LENGTHS = [1009, 3_000_017, 30_000_001];
export const GRIDS = [
  [37, 29],
  [1931, 1087],
  [6007, 3499],
];

export const HAND = 'by hand';

/**
 * `make(size, settings)` gives the rest of a row. Its contenders are `ours` and `references`, and each of ours is
 * ranked against the first reference. A `note` ends its description. A smoke run has only the first size.
 */
export const feature = (name, work, sizes, make) => (settings) =>
  sizes.slice(0, settings.smoke ? 1 : undefined).map((size, place) => {
    const { ours, references, note = '', ...row } = make(size, settings);
    const [reference] = Object.keys(references);
    return {
      name: sizes.length > 1 ? `${name}-${SIZE_NAMES[place]}` : name,
      work: sizes.length > 1 ? `${work}, at ${[size].flat().map(grouped).join(' × ')}${note}` : work,
      contenders: { ...ours, ...references },
      reference,
      targets: Object.keys(ours).map((name) => withinTimeOf(reference, ALLOWANCE, name)),
      ...row,
    };
  });
