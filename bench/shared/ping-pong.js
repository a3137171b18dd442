import { times } from '../harness/data.js';

/** `count` calls of `sweep(source, next)` between two buffers. An even count leaves the result in `first`. */
export const pingPong = (count, first, second, sweep) =>
  times(count, (index) => (index % 2 === 0 ? sweep(first, second) : sweep(second, first)));
