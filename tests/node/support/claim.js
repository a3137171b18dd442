// Runs in the browser, beside a snippet.

/** The manual writes typed arrays as plain ones. */
const plain = (_, value) =>
  ArrayBuffer.isView(value) ? [...value] : typeof value === 'bigint' ? `${value}n` : value;

export const claims = [];

export function claim(line, actual, stated) {
  claims.push({ line, actual: JSON.stringify(actual, plain), stated: JSON.stringify(stated, plain) });
}
