import { addressing, isPart, shapeOf, typeOf } from '../parts.js';
import { bytesOf, hostArray, withNoise } from './contents.js';
import { demand } from './indefinite.js';
import { Elements, Storage } from './storage.js';

// About a second.
const MOST_STEPS = 4_000_000;

/** The CPU model's state: the contents of every buffer, and the value of every param. */
export class Memory {
  #steps = 0;

  constructor({ buffers, params, kernels }) {
    this.buffers = buffers;
    this.kernels = kernels;
    this.params = params;
    this.storages = Object.fromEntries(
      Object.entries(buffers).map(([name, buffer]) => [
        name,
        buffer.owner ? new Storage(bytesOf(buffer)) : withNoise(buffer),
      ]),
    );
  }

  spend(steps) {
    this.#steps += steps;
    demand(this.#steps < MOST_STEPS, 'the model takes too long');
  }

  open(given) {
    const part = given.end ? this.#counted(given) : given;
    const { buffers, storages } = this;
    return new Elements(
      storages[part.buffer],
      typeOf(part, buffers),
      shapeOf(part, buffers),
      addressing(part, buffers),
    );
  }

  #counted({ end, slice: [start, most], ...part }) {
    return { ...part, slice: [start, Math.max(start, Math.min(this.value(end), most))] };
  }

  /** A value is `{ type, value }`, `{ param }` or a one-element part. */
  value(argument) {
    if (isPart(argument)) return this.open(argument).part(0).get();
    return this.#resolved(argument.param ? argument : argument.value);
  }

  #resolved(value) {
    if (value.param) return this.params[value.param].value;
    return Array.isArray(value) ? value.map((part) => this.#resolved(part)) : value;
  }

  clearTempsOf(graph) {
    for (const [name, { owner }] of Object.entries(this.buffers)) {
      if (owner === graph) this.storages[name].bytes.fill(0);
    }
  }

  snapshot() {
    return Object.fromEntries(
      Object.entries(this.buffers)
        .filter(([, { owner }]) => !owner)
        .map(([name, buffer]) => [name, hostArray(buffer, this.storages[name])]),
    );
  }
}
