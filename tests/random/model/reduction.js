import { layoutOf, valueOf } from '../elements.js';
import { JOINS, OPERATORS } from '../operators.js';
import { WRAPS } from './arithmetic.js';
import { exact } from './indefinite.js';

/** `{ apply, identity }` for a built-in operator or a join, on values of `type`. */
export function monoid(operator, type) {
  if (JOINS[operator]) return JOINS[operator];
  const { scalar, width } = layoutOf(type);
  const { apply, identity } = OPERATORS[operator];
  // Some of the terms may be summed before any others, so the bound is on all their sizes together.
  let sizes = 0;
  const addFloats = (a, b) => {
    sizes = exact((sizes || Math.abs(a)) + Math.abs(b));
    return a + b;
  };
  const onFloats = operator === 'add' ? addFloats : apply;
  const onScalars = scalar === 'f32' ? onFloats : (a, b) => WRAPS[scalar](apply(a, b));
  return {
    apply: width === 1 ? onScalars : (a, b) => a.map((_, k) => onScalars(a[k], b[k])),
    identity: valueOf(type, () => identity[scalar]),
  };
}

class Total {
  constructor(operator, place, accumulates) {
    const { apply, identity } = monoid(operator, place.type);
    this.apply = apply;
    this.value = accumulates ? place.get() : identity;
  }

  combine(value) {
    this.value = this.value === undefined ? value : this.apply(this.value, value);
  }
}

/** Gathers a total for each element of `target`, and stores them at `finish`. */
export class Reduction {
  constructor(operator, target, accumulates) {
    this.target = target;
    this.length = target.length;
    this.totals = Array.from(
      { length: this.length },
      (_, bin) => new Total(operator, target.part(bin), accumulates),
    );
  }

  part(bin) {
    return this.totals[bin] ?? { combine() {} };
  }

  combine(value) {
    this.totals[0].combine(value);
  }

  finish() {
    this.totals.forEach(({ value }, bin) => value === undefined || this.target.part(bin).set(value));
  }
}
