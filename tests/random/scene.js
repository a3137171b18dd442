import { races } from './commands.js';
import { elementBytes, volume } from './elements.js';

// Up to 1,024 items fit one workgroup; the larger shapes span several tiles, with ragged edges.
const SMALL_SHAPES = [[1], [7], [60], [255], [1024], [9, 7], [32, 30], [5, 4, 6]];
const LARGE_SHAPES = [[1025], [4620], [8295], [70, 67], [131, 21], [9, 140], [19, 18, 17]];
const OTHER_TYPES = ['u32', 'u8', 'i8', 'u16', 'i16'];
const PADDING = 3;

/**
 * Hands out the arguments of one random graph. Most share one shape and reuse a few buffers,
 * because passes fire, and go wrong, where commands touch the same data.
 */
export class Scene {
  buffers = {};
  params = {};
  /** The control commands around the one being made, and whether one of them tests a buffer. */
  depth = 0;
  isGated = false;

  constructor(random, motifs) {
    this.random = random;
    this.motifs = motifs;
    this.shape = random.pick(random.chance(0.3) ? SMALL_SHAPES : LARGE_SHAPES);
    this.length = volume(this.shape);
    this.oddity = random.pick([0, 0.1, 0.4]);
    this.written = {};
  }

  anyMotif() {
    return this.random.pick(this.motifs)(this);
  }

  create(type, shape = this.shape, temp = this.random.chance(0.15)) {
    const name = `b${Object.keys(this.buffers).length}`;
    this.buffers[name] = { type, shape, seed: this.random.between(0, 9999), ...(temp && { temp }) };
    return { buffer: name };
  }

  /** The names of the buffers that have this type and shape. */
  namesLike({ type, shape }) {
    return Object.keys(this.buffers).filter(
      (name) => this.buffers[name].type === type && `${this.buffers[name].shape}` === `${shape}`,
    );
  }

  /** A whole buffer: an old one, more likely the more there are. */
  whole(type, shape = this.shape) {
    const names = this.namesLike({ type, shape });
    const reuses = this.random.chance(Math.min(names.length / 4, 0.85));
    return reuses ? { buffer: this.random.pick(names) } : this.create(type, shape);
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

  /** The bytes of an `i32` or `u32` buffer, seen as `type`. */
  reinterpreted(type) {
    const { buffer } = this.whole(type === 'i32' ? 'u32' : 'i32');
    const perWord = 4 / elementBytes(type);
    const [width, ...rest] = this.shape;
    const view = { type, shape: [width * perWord, ...rest] };
    if (perWord === 1) return { buffer, view };
    return { buffer, view, region: { origin: this.shape.map(() => 0), size: this.shape } };
  }

  /** Any part of the scene's shape. */
  field(type = 'i32') {
    if (!this.random.chance(this.oddity)) return this.whole(type);
    return type === 'Record' || this.random.chance(0.7) ? this.window(type) : this.reinterpreted(type);
  }

  /** A field to write, which the next `input` will probably read. */
  output(type = 'i32') {
    return this.wrote(this.field(type), type);
  }

  wrote(part, type = 'i32') {
    this.written[type] = part;
    this.writtenType = type;
    return part;
  }

  input(type = 'i32') {
    return (this.random.chance(0.8) && this.written[type]) || this.field(type);
  }

  integerType() {
    return this.random.chance(this.oddity) ? this.random.pick(OTHER_TYPES) : 'i32';
  }

  /** An input of whatever integer type was last written. */
  anyInput() {
    return this.input(OTHER_TYPES.includes(this.writtenType) ? this.writtenType : 'i32');
  }

  /** One element: a buffer of its own, or part of a field that other commands use whole. */
  scalar(type = 'i32') {
    if (!this.random.chance(this.oddity)) return this.whole(type, [1]);
    const start = this.random.between(0, this.length - 1);
    return { ...this.whole(type), slice: [start, start + 1] };
  }

  literal() {
    return this.random.chance(0.2) ? this.random.bits() : this.random.between(-9, 300);
  }

  value() {
    if (this.random.chance(0.65)) return this.literal();
    if (this.random.chance(0.4)) return this.scalar();
    return this.#param(`p${this.random.between(0, 2)}`);
  }

  flagParam() {
    return this.#param(`flag${this.random.between(0, 1)}`);
  }

  valueFor(param) {
    return param.startsWith('flag') ? this.random.between(0, 2) : this.literal();
  }

  #param(param) {
    this.params[param] ??= this.valueFor(param);
    return { param };
  }

  /** Mostly every item; sometimes fewer, which leaves the end of the output as it was. */
  linearLaunch() {
    const isShort = this.random.chance(this.oddity / 3);
    return { range: [isShort ? this.random.between(0, this.length) : this.length] };
  }

  /** Calls `make` until it gives commands that all have a defined result. */
  raceFree(make) {
    for (;;) {
      const commands = [make()].flat();
      if (!commands.some((command) => races(command, this.buffers))) return commands;
    }
  }
}
