// From values to places between 0 and 1, for every view that draws.

import type { Scalar } from '../document/buffer-data.js';
import type { DocView } from '../document/schema.js';
import { textOf } from './contents.js';
import { bigTicks, labelsOf, linearTicks, logTicks } from './ticks.js';

/** What there is among some values. */
export interface Census {
  /** Of those that can be drawn, if there are any. */
  readonly least?: Scalar;
  readonly most?: Scalar;
  readonly areWhole: boolean;
  readonly nans: number;
  readonly infinities: number;
  /** Zeros and negative numbers, on a logarithmic axis. */
  readonly nonPositives: number;
}

export interface Tick {
  readonly place: number;
  readonly label: string;
}

export type Limits = Pick<DocView, 'min' | 'max' | 'log'>;

export const isFiniteScalar = (value: Scalar): boolean => typeof value === 'bigint' || Number.isFinite(value);

export function censusOf(series: readonly ArrayLike<Scalar>[], log = false): Census {
  let least: Scalar = Infinity;
  let most: Scalar = -Infinity;
  const census = { areWhole: true, nans: 0, infinities: 0, nonPositives: 0 };
  for (const values of series) {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (!isFiniteScalar(value)) census[Number.isNaN(value) ? 'nans' : 'infinities']++;
      else if (log && value <= 0) census.nonPositives++;
      else {
        if (value < least) least = value;
        if (value > most) most = value;
        census.areWhole &&= typeof value === 'bigint' || Number.isInteger(value);
      }
    }
  }
  return least > most ? census : { ...census, least, most };
}

/** A saved view may have limits that no scale can keep to. */
export function usableLimits({ min, max, log }: Limits): Limits {
  if (min !== undefined && min === max) return { log };
  const usable = (limit: number | undefined): number | undefined => (log && limit! <= 0 ? undefined : limit);
  return { min: usable(min), max: usable(max), log };
}

function endsOf({ least, most }: Census, { min, max, log }: Limits): [low: Scalar, high: Scalar] {
  if (min !== undefined && max !== undefined) return [min, max];
  // One limit may lie beyond all the values, and the scale must not turn over for that.
  if (min !== undefined) return [min, most! > min ? most! : beyond(min, 1, log)];
  if (max !== undefined) return [least! < max ? least! : beyond(max, -1, log), max];
  return [least ?? (log ? 1 : 0), most ?? (log ? 10 : 1)];
}

function beyond(limit: number, direction: 1 | -1, log: boolean | undefined): number {
  const far = log ? limit * 10 ** direction : limit + direction * Math.max(1, Math.abs(limit));
  return Number.isFinite(far) && (!log || far > 0) ? far : limit;
}

export class Scale {
  /** The values at 0 and 1. A saved view may have them the other way round. */
  readonly low: Scalar;
  readonly high: Scalar;
  readonly #log: boolean;
  readonly #areWhole: boolean;
  readonly #span: number;

  constructor(census: Census, limits: Limits) {
    [this.low, this.high] = endsOf(census, usableLimits(limits));
    this.#log = limits.log ?? false;
    this.#areWhole =
      census.areWhole && Number.isInteger(Number(this.low)) && Number.isInteger(Number(this.high));
    this.#span = this.#distanceTo(this.high);
  }

  /** Whether its ends are one value, which is then placed in the middle. */
  get isFlat(): boolean {
    return this.#span === 0;
  }

  /** It is not finite for a value that cannot be drawn. */
  place(value: Scalar): number {
    const distance = this.#distanceTo(value);
    return this.isFlat ? 0.5 + distance : distance / this.#span;
  }

  /** About `count` of them, and never two with one label. */
  ticks(count: number): Tick[] {
    if (this.isFlat) return [{ label: textOf(this.low), place: 0.5 }];
    const values = this.#tickValues(count);
    return labelsOf(values).map((label, at) => ({ label, place: this.place(values[at]) }));
  }

  #tickValues(count: number): Scalar[] {
    const [low, high] = this.low < this.high ? [this.low, this.high] : [this.high, this.low];
    if (this.#log) return logTicks(Number(low), Number(high), count);
    if (typeof low === 'bigint' && typeof high === 'bigint') return bigTicks(low, high, count);
    return linearTicks(Number(low), Number(high), count, this.#areWhole ? 1 : 0);
  }

  /** From `low`. A linear one is halved, so that it cannot overflow. */
  #distanceTo(value: Scalar): number {
    const { low } = this;
    if (this.#log) return Math.log10(Number(value)) - Math.log10(Number(low));
    if (typeof value === 'bigint' && typeof low === 'bigint') return Number(value - low) / 2;
    return Number(value) / 2 - Number(low) / 2;
  }
}
