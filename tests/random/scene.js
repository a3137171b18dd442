import { clashes } from './commands/index.js';
import { familyOf, isTight, layoutOf, randomValue, STRUCTS, volume } from './elements.js';
import { isPart, typeOf } from './parts.js';
import { MAIN } from './program.js';

// With `optimize: 'always'`, up to 1,024 items fit one workgroup, and 2,048 count as many. The shapes that span
// several tiles have ragged edges.
const SMALL_SHAPES = [[1], [7], [60], [255], [1024], [9, 7], [32, 30], [5, 4, 6]];
const MEDIUM_SHAPES = [
  [1025],
  [1540],
  [2112],
  [3301],
  [41, 35],
  [66, 34],
  [131, 9],
  [9, 140],
  [12, 10, 14],
  [17, 9, 8],
];
const LARGE_SHAPES = [[8295], [70, 67], [75, 64], [19, 18, 17]];
export const PAST_ONE_GROUP = 1025;
export const MANY = 2048;
const SHAPES = [...SMALL_SHAPES, ...MEDIUM_SHAPES, ...MEDIUM_SHAPES, ...LARGE_SHAPES];

export const NARROW_TYPES = ['u8', 'i8', 'u16', 'i16'];
const VECTOR_TYPES = ['vec2i', 'vec2u', 'vec2f', 'vec3i', 'vec3f', 'vec4u', 'vec4f'];
const WORDS = ['i32', 'i32', 'u32', 'f32'];
const TYPES = [...WORDS, ...NARROW_TYPES, ...VECTOR_TYPES, ...Object.keys(STRUCTS), 'mat2x3f'];
const VALUE_TYPES = ['u32', 'f32', 'vec2i', 'vec3f', 'Header', 'Particle', 'array<i32, 4>', 'Row', 'Nest'];
export const PADDING = 3;

/**
 * Hands out the arguments of one random graph. Most share one shape and one type and reuse a few buffers,
 * because passes fire, and go wrong, where commands touch the same data.
 */
export class Scene {
  buffers = {};
  params = {};
  kernels = {};
  /** The names of the motifs used. */
  motifsUsed = new Set();
  /** The `part` that was written last, and the scene's `shape` at that time. */
  latest = undefined;
  /** Around the next command: the graphs whose temps it may use, the levels of control, and any flag on the GPU. */
  graphs = [MAIN];
  depth = 0;
  isGated = false;
  #graphCount = 0;

  /** `motifs` has each motif's function, and `deck` their names, as often as each should be drawn. */
  constructor(random, { motifs, deck }) {
    Object.assign(this, { random, motifs, deck });
    this.shape = random.pick(SHAPES);
    this.oddity = random.pick([0, 0.1, 0.4]);
    this.type = random.pick(random.chance(0.65) ? WORDS : TYPES);
  }

  get length() {
    return volume(this.shape);
  }

  motif(name = this.random.pick(this.deck)) {
    this.motifsUsed.add(name);
    return this.motifs[name](this);
  }

  /** Calls `make` with some of the scene's fields changed. */
  with(changes, make) {
    const before = Object.fromEntries(Object.keys(changes).map((field) => [field, this[field]]));
    Object.assign(this, changes);
    const made = make();
    Object.assign(this, before);
    return made;
  }

  /** Calls `make`, mostly with at least so many items. */
  withItems(least, make) {
    if (this.length >= least || this.random.chance(0.25)) return make();
    return this.with({ shape: this.random.pick(SHAPES.filter((shape) => volume(shape) >= least)) }, make);
  }

  newGraphName() {
    return `g${this.#graphCount++}`;
  }

  typeOf(part) {
    return typeOf(part, this.buffers);
  }

  anyType() {
    return this.random.chance(this.oddity) ? this.random.pick(TYPES) : this.type;
  }

  /** The type of what was written last if it `suits`, and else any that does. */
  typeThat(suits) {
    const usual = [this.latest ? this.typeOf(this.latest.part) : this.type, this.anyType()].find(suits);
    return usual ?? this.random.pick(TYPES.filter(suits));
  }

  /** Where no graph is around the command, there are no temps. */
  create(type, shape = this.shape, isTemp = this.random.chance(0.15)) {
    const name = `b${Object.keys(this.buffers).length}`;
    const owner = isTemp ? this.graphs.at(-1) : undefined;
    const isHosted = (!owner && this.random.chance(0.04)) || undefined;
    const isViewed = (!owner && !isTight(type) && this.random.chance(0.4)) || undefined;
    this.buffers[name] = { type, shape, seed: this.random.between(0, 9999), owner, isHosted, isViewed };
    return { buffer: name };
  }

  isInReach({ buffer }) {
    const { owner } = this.buffers[buffer];
    return !owner || this.graphs.includes(owner);
  }

  /** The whole buffers in reach that have this shape and a type that `suits`. */
  #existing(suits, shape) {
    return Object.entries(this.buffers)
      .filter(([, buffer]) => suits(buffer.type) && `${buffer.shape}` === `${shape}`)
      .map(([buffer]) => ({ buffer }))
      .filter((part) => this.isInReach(part));
  }

  /** A whole buffer: an old one, more likely the more there are. */
  whole(type, shape = this.shape) {
    const existing = this.#existing((other) => other === type, shape);
    const reuses = this.random.chance(Math.min(existing.length / 4, 0.85));
    return reuses ? this.random.pick(existing) : this.create(type, shape);
  }

  /** A slice or region of the scene's shape, somewhere in a slightly larger buffer. */
  window(type) {
    const padded = this.shape.map((size) => size + PADDING);
    return this.windowOf(this.whole(type, padded));
  }

  windowOf({ buffer }) {
    const origin = this.shape.map(() => this.random.between(0, PADDING));
    if (origin.length > 1) return { buffer, region: { origin, size: this.shape } };
    return { buffer, slice: [origin[0], origin[0] + this.length] };
  }

  /** The start of each row of a buffer, seen as `type`. Its elements are as long as those, or a multiple. */
  viewOf({ buffer }, type) {
    const parts = layoutOf(this.buffers[buffer].type).stride / layoutOf(type).stride;
    const view = { type, shape: this.shape.with(0, this.shape[0] * parts) };
    return parts === 1
      ? { buffer, view }
      : { buffer, view, region: { origin: this.shape.map(() => 0), size: this.shape } };
  }

  /** The bytes of a buffer of another type, where there is one. */
  reinterpreted(type) {
    const holds = (other) =>
      other !== type &&
      familyOf(other) === familyOf(type) &&
      layoutOf(other).stride % layoutOf(type).stride === 0;
    const existing = this.#existing(holds, this.shape);
    if (existing.length > 0) return this.viewOf(this.random.pick(existing), type);
    return TYPES.some(holds)
      ? this.viewOf(this.whole(this.random.pick(TYPES.filter(holds))), type)
      : this.whole(type);
  }

  /** Any part of the scene's shape. */
  field(type = this.anyType()) {
    if (!this.random.chance(this.oddity)) return this.whole(type);
    return this.random.chance(0.6) ? this.window(type) : this.reinterpreted(type);
  }

  /** A field to write, which the next `input` will probably read. */
  output(type) {
    return this.wrote(this.field(type));
  }

  wrote(part) {
    this.latest = { part, shape: this.shape };
    return part;
  }

  input(type) {
    const { part, shape } = this.latest ?? {};
    const suits =
      shape === this.shape && this.isInReach(part) && [undefined, this.typeOf(part)].includes(type);
    return suits && this.random.chance(0.8) ? part : this.field(type);
  }

  /** A buffer of any length, for lookups. */
  table(type = this.anyType()) {
    return this.random.chance(0.6)
      ? this.whole(type, [this.random.pick([2, 13, 256, 300])])
      : this.field(type);
  }

  /** One element: a buffer of its own, or part of a field that other commands use whole. */
  scalar(type = 'i32') {
    if (!this.random.chance(this.oddity)) return this.whole(type, [1]);
    const start = this.random.between(0, this.length - 1);
    return { ...this.whole(type), slice: [start, start + 1] };
  }

  literal(type) {
    return { type, value: randomValue(this.random, type) };
  }

  /** A literal, a param or a one-element buffer. */
  value(type = this.random.chance(0.7) ? 'i32' : this.random.pick(VALUE_TYPES)) {
    if (this.random.chance(0.55)) return this.literal(type);
    if (this.random.chance(0.35)) return this.scalar(type);
    return this.#param(`${type} ${this.random.between(0, 1)}`, type);
  }

  typeOfArgument(argument) {
    return isPart(argument) ? this.typeOf(argument) : (this.params[argument.param] ?? argument).type;
  }

  flagParam() {
    return this.#param(`flag ${this.random.between(0, 1)}`, 'u32');
  }

  valueFor(param, type = this.params[param].type) {
    return param.startsWith('flag') ? this.random.between(0, 2) : randomValue(this.random, type);
  }

  #param(param, type) {
    this.params[param] ??= { type, value: this.valueFor(param, type) };
    return { param };
  }

  /** Mostly every item, in a line or by coordinates; sometimes fewer, which leaves some of the output as it was. */
  anyRange() {
    const range = this.random.chance(0.35) ? this.shape : [this.length];
    return this.random.chance(this.oddity / 3) ? this.shortened(range) : range;
  }

  shortened(range) {
    return range.map((extent) => this.random.between(range.length > 1 ? 1 : 0, extent));
  }

  /** Calls `make` until it gives commands whose arguments overlap only where they may. */
  apart(make) {
    const { latest } = this;
    for (;;) {
      const commands = [make()].flat();
      if (!commands.some((command) => clashes(command, this))) return commands;
      this.latest = latest;
    }
  }
}
