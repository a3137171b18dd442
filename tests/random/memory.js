import { INTEGER_ARRAYS, initialContents, volume } from './elements.js';
import { addressing, shapeOf, typeOf } from './parts.js';

/** A part as a kernel sees it: outside it, loads give zero and stores do nothing. */
class Elements {
  constructor(storage, part, buffers) {
    this.type = typeOf(part, buffers);
    this.shape = shapeOf(part, buffers);
    this.length = volume(this.shape);
    [this.width, this.height = 1, this.depth = 1] = this.shape;
    this.storage = part.view ? new INTEGER_ARRAYS[this.type](storage.buffer) : storage;
    this.addressOf = addressing(part, buffers);
  }

  get(index) {
    return index >= 0 && index < this.length ? this.storage[this.addressOf(index)] : 0;
  }

  set(index, value) {
    if (index >= 0 && index < this.length) this.storage[this.addressOf(index)] = value;
  }

  at(x, y = 0, z = 0) {
    const inside = x >= 0 && x < this.width && y >= 0 && y < this.height;
    return inside ? this.get(x + this.width * (y + this.height * z)) : 0;
  }

  toArray() {
    return Array.from({ length: this.length }, (_, index) => this.get(index));
  }
}

/** The CPU model's state: the contents of every buffer, and the value of every param. */
export class Memory {
  constructor({ buffers, params }) {
    this.buffers = buffers;
    this.params = { ...params };
    this.contents = Object.fromEntries(
      Object.entries(buffers).map(([name, buffer]) => [name, initialContents(buffer)]),
    );
  }

  open(part) {
    return new Elements(this.contents[part.buffer], part.end ? this.#counted(part) : part, this.buffers);
  }

  #counted({ end, slice: [start, most], ...part }) {
    return { ...part, slice: [start, Math.max(start, Math.min(this.value(end), most))] };
  }

  /** A value is a literal, `{ param }` or a one-element part. */
  value(value) {
    if (typeof value === 'number') return value;
    return value.param ? this.params[value.param] : this.open(value).get(0);
  }

  clearTemps() {
    for (const [name, buffer] of Object.entries(this.buffers)) {
      if (buffer.temp) this.contents[name] = initialContents(buffer);
    }
  }

  snapshot() {
    return Object.fromEntries(
      Object.entries(this.contents)
        .filter(([name]) => !this.buffers[name].temp)
        .map(([name, contents]) => [name, contents.slice()]),
    );
  }
}
