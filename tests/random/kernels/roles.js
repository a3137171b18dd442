// How a kernel uses each argument. The generator needs this to keep items from racing.

export const VALUE = { value: true };
/** Each item reads only its own element. */
export const READS_OWN = { own: true };
export const READS_ANY = {};
/** Each item writes, and may read, only its own element. */
export const WRITES_OWN = { own: true, writes: true };
/** Items write elements other than their own, but no two write the same. */
export const WRITES_ANY = { writes: true };
export const reduces = (operator) => ({ writes: true, operator });
