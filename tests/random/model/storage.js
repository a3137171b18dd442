import { ARRAYS, layoutOf, roundUp, volume, zeroOf } from '../elements.js';
import { demand } from './indefinite.js';

/** Stands for all items where their order cannot matter: in atomics whose results are unused, and in reductions. */
export const ANY_ORDER = 2 ** 30;
const SEVERAL_READERS = ANY_ORDER + 1;

/** Bytes, and who has touched each of them since the last point where all items met. */
export class Storage {
  /** For each byte: nobody (0), the item that read it, or the negative of the item that wrote it. */
  #users;
  #running;

  constructor(size) {
    this.bytes = new Uint8Array(roundUp(size, 4));
    this.arrays = Object.fromEntries(
      Object.entries(ARRAYS).map(([scalar, ArrayType]) => [scalar, new ArrayType(this.bytes.buffer)]),
    );
  }

  /** From now on, refuses a race between the items that `running.item` numbers from 1. */
  watch(running) {
    this.#users = running && new Int32Array(this.bytes.length);
    this.#running = running;
  }

  #touch(address, size, writes) {
    const { item } = this.#running;
    for (let byte = address; byte < address + size; byte++) {
      const user = this.#users[byte];
      if (user === -item) continue;
      const isAlone = user === 0 || user === item;
      demand(isAlone || (!writes && user > 0), 'items race');
      this.#users[byte] = writes ? -item : isAlone ? item : SEVERAL_READERS;
    }
  }

  load(type, address) {
    const { width, size, parts } = layoutOf(type);
    if (width !== 1) return parts.map((part) => this.load(part.type, address + part.offset));
    if (this.#users) this.#touch(address, size, false);
    return this.arrays[type][address / size];
  }

  /** Leaves padding alone. */
  store(type, address, value) {
    const { width, size, parts } = layoutOf(type);
    if (width !== 1) {
      return parts.forEach((part, place) => this.store(part.type, address + part.offset, value[place]));
    }
    demand(Number.isFinite(value), 'a float is not finite');
    if (this.#users) this.#touch(address, size, true);
    this.arrays[type][address / size] = value;
  }
}

/** A reference to memory. With no address it lies outside its buffer, reads zero and writes nothing. */
export class Place {
  constructor(storage, type, address) {
    this.storage = storage;
    this.type = type;
    this.address = address;
  }

  get() {
    return this.address === undefined ? zeroOf(this.type) : this.storage.load(this.type, this.address);
  }

  set(value) {
    if (this.address !== undefined) this.storage.store(this.type, this.address, value);
  }

  part(place) {
    const part = layoutOf(this.type).parts[place];
    demand(part, 'an index is out of range');
    return new Place(
      this.storage,
      part.type,
      this.address === undefined ? undefined : this.address + part.offset,
    );
  }
}

/** A buffer as a kernel sees it. */
export class Elements {
  constructor(storage, type, shape, addressOf = (index) => index) {
    this.storage = storage;
    this.type = type;
    this.stride = layoutOf(type).stride;
    this.shape = [shape[0], shape[1] ?? 1, shape[2] ?? 1];
    this.length = volume(shape);
    this.addressOf = addressOf;
  }

  #numberOf([x, y, z = 0]) {
    const [width, height] = this.shape;
    return x >= 0 && x < width && y >= 0 && y < height ? x + width * (y + height * z) : -1;
  }

  /** The element with this number, or at these coordinates. */
  part(index) {
    const number = typeof index === 'number' ? index : this.#numberOf(index);
    const isInside = number >= 0 && number < this.length;
    return new Place(this.storage, this.type, isInside ? this.addressOf(number) * this.stride : undefined);
  }

  toArray() {
    return Array.from({ length: this.length }, (_, index) => this.part(index).get());
  }

  /** Stores the values from the start, as far as they fit. */
  assign(values) {
    values.forEach((value, index) => this.part(index).set(value));
  }
}
