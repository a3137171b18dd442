// The graph that draws one view. Its steps are plain kernels with temps between them, which the compiler fuses.
// All that a user can change without changing the buffers is a param.

import { when } from 'kernelgraph';
import type { Buffer, Command, Executable, Graph, Param, Runtime, Scalar, Shape, Value } from 'kernelgraph';
import type { DocView } from '../../document/schema.js';
import { usableLimits, type Census, type Limits } from '../scale.js';
import { colorModule, numberModule } from './kernels.js';
import { pixelsOf, toPixel, type Ramp } from './ramps.js';
import { bytesOf, type Lane, type Rows } from './rows.js';
import { clamp, factsOf, GAP_SCALE, LARGEST_F32, nearest, valuesIn, type ScalarFacts } from './scalars.js';

export type Setting<T> = (view: DocView) => T;

/** A run of rows. */
export interface Part {
  readonly rows: Rows;
  readonly first: Setting<number>;
  readonly count: number;
}

export const allOf = (rows: Rows): Part => ({ rows, first: () => 0, count: rows.count });

/** One number for each row of a part. */
interface Numbers {
  readonly scalar: Scalar;
  readonly count: number;
  /** The arguments by which the kernels of numbers.wgsl find them. */
  readonly where: { readonly values: Buffer; readonly first: Param | number; readonly stride: number };
}

/** One scale of the picture. */
interface Scale {
  readonly wide: ScalarFacts['wide'];
  readonly limitsOf: Setting<Limits>;
  readonly survey: Command;
}

const CENSUS_WORDS = 8;
/** For x, y, z and a colour. */
const MOST_SCALES = 4;
const SCALARS_PER_SURVEYOR = 64;

function limitsFor(wide: ScalarFacts['wide'], limits: Limits): Value {
  const { min, max } = usableLimits(limits);
  const origin = nearest(wide, min ?? max ?? 0);
  const gapTo = (limit = 0): number => GAP_SCALE * (clamp(limit, -LARGEST_F32, LARGEST_F32) - Number(origin));
  return {
    origin,
    low: gapTo(min),
    high: gapTo(max),
    hasLow: Number(min !== undefined),
    hasHigh: Number(max !== undefined),
  };
}

function censusIn(wide: ScalarFacts['wide'], words: Uint32Array): Census {
  const [finite, fractional, nans, infinities] = words;
  const counts = { areWhole: fractional === 0, nans, infinities, nonPositives: 0 };
  const ends = valuesIn(wide, words.subarray(4, CENSUS_WORDS));
  return finite === 0 ? counts : { ...counts, least: ends[0], most: ends[1] };
}

export class Sketch {
  readonly #graph: Graph;
  readonly #settings = new Map<Param, Setting<Value>>();
  readonly #buffers: Buffer[] = [];
  readonly #scales: Scale[] = [];
  /** They follow all the surveys, so that they can fuse. */
  readonly #steps: Command[] = [];
  readonly #takesCensus: Param;
  #censuses: Buffer<'u32'> | undefined;
  #executable: Executable | undefined;

  /** The params start with the values for `view`. */
  constructor(
    readonly gpu: Runtime,
    readonly view: DocView,
  ) {
    this.#graph = gpu.graph();
    this.#takesCensus = gpu.param(1);
  }

  add(step: Command): void {
    this.#steps.push(step);
  }

  temp(type: 'f32' | 'u32', shape: Shape): Buffer {
    return this.#graph.temp(type, shape);
  }

  param(setting: Setting<Value>): Param {
    const param = this.gpu.param(setting(this.view));
    this.#settings.set(param, setting);
    return param;
  }

  /** A buffer that lasts as long as the sketch. */
  words(shapeOrData: readonly number[] | Uint32Array): Buffer<'u32'> {
    const buffer =
      shapeOrData instanceof Uint32Array ? this.gpu.buffer(shapeOrData) : this.gpu.buffer('u32', shapeOrData);
    this.#buffers.push(buffer);
    return buffer;
  }

  lane({ rows, first, count }: Part, { scalar, offset }: Pick<Lane, 'scalar' | 'offset'>): Numbers {
    const size = bytesOf(scalar);
    const where = {
      values: rows.buffer.view(factsOf(scalar).stored),
      first: this.param((view) => (first(view) * rows.stride + offset) / size),
      stride: rows.stride / size,
    };
    return { scalar, count, where };
  }

  /** Each row's value, or its length if it has several. */
  async magnitudes(part: Part): Promise<Numbers> {
    const { rows, count } = part;
    if (rows.lanes.length === 1) return this.lane(part, rows.lanes[0]);
    const lengths = this.temp('u32', count);
    for (const [scalar, lanes] of Map.groupBy(rows.lanes, (lane) => lane.scalar)) {
      const { lengthen } = (await numberModule(this.gpu, scalar)).kernels;
      const { where } = this.lane(part, { scalar, offset: 0 });
      const offsets = this.words(Uint32Array.from(lanes, ({ offset }) => offset / bytesOf(scalar)));
      this.#graph.add(lengthen({ ...where, offsets, lengths }, { range: count }));
    }
    return { scalar: 'f32', count, where: { values: lengths, first: 0, stride: 1 } };
  }

  /** Takes a census of the numbers, and gives their places on its scale. If all are equal, they lie at `flatPlace`. */
  async places({ scalar, count, where }: Numbers, limitsOf: Setting<Limits>, flatPlace = 0): Promise<Buffer> {
    const { kernels, types } = await numberModule(this.gpu, scalar);
    const { wide } = factsOf(scalar);
    this.#censuses ??= this.words([MOST_SCALES * CENSUS_WORDS]);
    const start = this.#scales.length * CENSUS_WORDS;
    const census = this.#censuses.slice(start, start + CENSUS_WORDS).view(types.Census);
    const survey = kernels.survey(
      { ...where, count, census },
      { range: Math.ceil(count / SCALARS_PER_SURVEYOR) },
    );
    this.#scales.push({ wide, limitsOf, survey });

    const limits = this.param((view) => limitsFor(wide, limitsOf(view)));
    const places = this.temp('f32', count);
    this.add(kernels.place({ ...where, census, limits, flatPlace, places }, { range: count }));
    return places;
  }

  /** Writes a pixel for each row, by its magnitude. */
  async shade(
    part: Part,
    limitsOf: Setting<Limits>,
    ramp: Ramp,
    notFinite: string,
    pixels: Buffer,
  ): Promise<void> {
    const { shade } = (await colorModule(this.gpu)).kernels;
    const places = await this.places(await this.magnitudes(part), limitsOf);
    const args = { places, ramp: this.words(pixelsOf(ramp)), notFinite: toPixel(notFinite), pixels };
    this.add(shade(args, { range: part.count }));
  }

  /** Ends the putting together. */
  async finalize(): Promise<void> {
    if (this.#steps.length === 0) return;
    const surveys = this.#scales.map(({ survey }) => survey);
    if (surveys.length > 0) this.#graph.add(when(this.#takesCensus, surveys));
    for (const step of this.#steps) this.#graph.add(step);
    this.#executable = await this.#graph.finalize();
  }

  /** A census is taken only if it is wanted, or if a scale follows the values. */
  async run(view: DocView, wantsCensus: boolean): Promise<void> {
    const executable = this.#executable;
    if (!executable) return;
    for (const [param, setting] of this.#settings) executable.set(param, setting(view));
    const limits = this.#scales.map(({ limitsOf }) => usableLimits(limitsOf(view)));
    const isAutomatic = limits.some(({ min, max }) => min === undefined || max === undefined);
    if (limits.length > 0) executable.set(this.#takesCensus, Number(wantsCensus || isAutomatic));
    await this.gpu.submit(executable).done;
  }

  /** The last that were taken, in the order of the calls of `places`. */
  async readCensuses(): Promise<Census[]> {
    const words = await this.#censuses?.read();
    return this.#scales.map(({ wide }, position) => censusIn(wide, words!.subarray(position * CENSUS_WORDS)));
  }

  dispose(): void {
    this.#executable?.dispose();
    for (const buffer of this.#buffers) buffer.dispose();
  }
}
