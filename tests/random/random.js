/** A small seeded source of choices: the same seed gives the same graph everywhere. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** 32 random bits, as a signed integer. */
  bits() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return mixed ^ (mixed >>> 16);
  }

  /** An integer from `low` to `high`, both included. */
  between(low, high) {
    return low + ((this.bits() >>> 0) % (high - low + 1));
  }

  chance(probability) {
    return this.between(0, 999) < probability * 1000;
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  shuffled(choices) {
    const left = [...choices];
    return choices.map(() => left.splice(this.between(0, left.length - 1), 1)[0]);
  }

  /** Calls `make` between `low` and `high` times, and joins what it gives. */
  several(low, high, make) {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index)).flat();
  }
}
