// Motifs whose kernels have long loops, at the sizes that make threads share them in each way.

import { volume } from '../elements.js';
import { makeAccumulatingKernel } from '../kernels/accumulating.js';
import { launchOf, link, reads, reduces, takes, writes } from './launch.js';

const INPUT_TYPES = ['i32', 'i32', 'i32', 'u32', 'u8', 'i16'];

/** A launch of such a kernel, and perhaps a pointwise one after it. */
function accumulating(scene, { shape, levels, terms, input }) {
  const { random } = scene;
  return scene.with({ shape }, () => {
    const [launch] = scene.apart(() => {
      const x = input ? scene.whole(random.pick(INPUT_TYPES), input) : scene.field(random.pick(INPUT_TYPES));
      const hasRows = levels.length === 1 && volume(shape) * levels[0] < 9000 && random.chance(0.4);
      const uses = {
        x: reads(x, 'any'),
        z: reads(scene.whole('i32', [random.pick([40, 600])]), 'any'),
        y: writes(scene.output(random.pick(['i32', 'i32', 'u32']))),
        ...(hasRows && { rows: writes(scene.whole('i32', [volume(shape) * levels[0]]), 'row') }),
        ...(random.chance(0.15) && { to: reduces(scene.scalar(), 'add') }),
        a: takes(scene.value('i32')),
      };
      return launchOf(scene, uses, { range: shape, make: makeAccumulatingKernel, levels, terms });
    });
    return [launch, ...(random.chance(0.3) ? link(scene) : [])];
  });
}

const rowLoops = (scene) =>
  accumulating(scene, {
    shape: scene.random.pick([[7], [33], [260], [9, 7], [3, 4, 5]]),
    levels: scene.random.pick([[12], [27], [70], [11, 3], [3, 12]]),
    terms: ['walkingTerm', 'pairTerm', 'productTerm'],
    input: [scene.random.pick([500, 4000])],
  });

const loopsOfFewItems = (scene) =>
  accumulating(scene, {
    shape: scene.random.pick([[1], [2], [5], [3, 2]]),
    levels: [scene.random.pick([130, 240, 480])],
    terms: ['walkingTerm', 'pairTerm'],
    input: [scene.random.pick([2500, 9000])],
  });

const matrixProducts = (scene) =>
  accumulating(scene, {
    shape: scene.random.pick([
      [17, 16],
      [35, 19],
      [18, 67],
      [70, 33],
      [17, 18, 2],
    ]),
    levels: scene.random.pick([[9], [19], [33], [3, 4]]),
    terms: ['productTerm'],
    input: [1000],
  });

const windows = (scene) =>
  accumulating(scene, {
    shape: scene.random.pick([[1100], [33, 35], [9, 131], [34, 9, 5]]),
    levels: scene.random.pick([[11], [18], [3, 4], [4, 5]]),
    terms: ['windowTerm', 'clampedWindowTerm', 'stridedWindowTerm', 'pairTerm'],
  });

/** Where they are independent, they share a dispatch. */
const loopsSideBySide = (scene) =>
  scene.random.several(2, 3, () => scene.random.pick([rowLoops, matrixProducts, windows])(scene)).flat();

export const LOOP_MOTIFS = [[2, { rowLoops, loopsOfFewItems, matrixProducts, windows, loopsSideBySide }]];
