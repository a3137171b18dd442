/**
 * Throws unless `actual` matches `expected`. Elements may differ by `relative` times the largest expected
 * magnitude, and the fraction `outliers` of them by any amount.
 */
function checkList(actual, expected, { relative = 0, outliers = 0 } = {}) {
  if (actual.length !== expected.length) {
    throw new Error(`The result has ${actual.length} elements, not ${expected.length}.`);
  }
  let largest = 0;
  for (let i = 0; i < expected.length; i++) largest = Math.max(largest, Math.abs(Number(expected[i])));
  if (!(largest > 0 && largest < Infinity)) {
    throw new Error(`The reference proves nothing: its largest magnitude is ${largest}.`);
  }
  const allowed = relative * largest;
  let [wrong, first] = [0, undefined];
  for (let i = 0; i < expected.length; i++) {
    if (Math.abs(Number(actual[i] - expected[i])) <= allowed) continue;
    wrong += 1;
    first ??= i;
  }
  if (wrong > outliers * expected.length) {
    throw new Error(
      `${wrong} of ${expected.length} elements are wrong. Element ${first} is ${actual[first]}, not ${expected[first]}.`,
    );
  }
}

/** Checks a list of numbers, or each of several by name. */
export function checkResult(actual, expected, tolerance) {
  if (!expected) throw new Error('There is no reference to check the result against.');
  if ('length' in expected) return checkList(actual, expected, tolerance);
  for (const name of Object.keys({ ...expected, ...actual })) {
    try {
      checkResult(actual[name], expected[name], tolerance);
    } catch (cause) {
      throw new Error(`The output '${name}' fails its check.`, { cause });
    }
  }
}
