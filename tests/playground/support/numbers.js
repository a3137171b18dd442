import assert from 'node:assert/strict';

export const tabulate = (length, valueAt) => Array.from({ length }, (_, index) => valueAt(index));
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const worst = actual.findIndex((value, index) => !(Math.abs(value - expected[index]) <= tolerance));
  assert.equal(worst, -1, `element ${worst} is ${actual[worst]}, not ${expected[worst]}`);
}

/** A square grid's value at (x, y), and zero outside it. */
export function gridReader(values, side) {
  return (x, y) => (Math.min(x, y) < 0 || Math.max(x, y) >= side ? 0 : values[y * side + x]);
}

export const tabulateGrid = (side, valueAt) =>
  tabulate(side * side, (i) => valueAt(i % side, Math.floor(i / side)));

/** The five-point Laplacian of a square grid with zeros around it. */
export function laplacian(values, side) {
  const at = gridReader(values, side);
  return tabulateGrid(
    side,
    (x, y) => at(x + 1, y) + at(x - 1, y) + at(x, y + 1) + at(x, y - 1) - 4 * at(x, y),
  );
}

/** To four decimals, with no negative zero. */
export const rounded = (values) => values.map((value) => Math.round(value * 1e4) / 1e4 + 0);
