import { familyOf } from './elements.js';

const show = (value) => (typeof value === 'object' ? JSON.stringify(value) : `${value}`);

function isSame(actual, expected, tolerance) {
  if (typeof expected === 'object') {
    return Object.keys(expected).every((key) => isSame(actual?.[key], expected[key], tolerance));
  }
  if (actual === expected || Object.is(actual, expected)) return true;
  return tolerance > 0 && Math.abs(actual - expected) <= tolerance;
}

/** Says where two arrays first differ, or gives nothing if they agree. */
export function firstDifference(actual, expected, tolerance = 0) {
  if (actual.length !== expected.length) {
    return `${actual.length} elements, but expected ${expected.length}`;
  }
  for (let index = 0; index < actual.length; index++) {
    if (!isSame(actual[index], expected[index], tolerance)) {
      return `element ${index} is ${show(actual[index])}, but expected ${show(expected[index])}`;
    }
  }
}

const NEGATIVE_ZERO = 0x80000000;

/** WGSL lets a zero have either sign, and a struct that mixes floats with integers may be read as words. */
function comparable(contents, { type, isViewed }) {
  return isViewed && familyOf(type) === type
    ? contents.map((word) => (word === NEGATIVE_ZERO ? 0 : word))
    : contents;
}

/** The same for the contents of each buffer that `actual` has. */
export function firstDifferenceInBuffers(actual, expected, buffers) {
  for (const name of Object.keys(actual)) {
    const difference = firstDifference(
      ...[actual, expected].map((each) => comparable(each[name], buffers[name])),
    );
    if (difference) return `buffer ${name}: ${difference}`;
  }
}
