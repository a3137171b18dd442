/**
 * Throws unless `actual` matches `expected`. Elements may differ by `relative` times the largest expected
 * magnitude, and the fraction `outliers` of them by any amount.
 */
export function checkResult(actual, expected, { relative = 0, outliers = 0 } = {}) {
  if (!expected) throw new Error('There is no reference to check the result against.');
  if (actual.length !== expected.length) {
    throw new Error(`The result has ${actual.length} elements, not ${expected.length}.`);
  }
  const largest = expected.reduce((most, value) => Math.max(most, Math.abs(Number(value))), 0);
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
