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

/** The same for the reads of two runs of one program. */
export function firstDifferenceInReads(actual, expected) {
  for (const [read, buffers] of expected.entries()) {
    for (const [name, contents] of Object.entries(buffers)) {
      const difference = firstDifference(actual[read][name], contents);
      if (difference) return `read ${read}, buffer ${name}: ${difference}`;
    }
  }
}
