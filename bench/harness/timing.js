// Aim past the least length, so that noise seldom forces a batch to be repeated.
const HEADROOM = 1.15;

// The clock's step, which a very short batch may not reach.
const CLOCK_MS = 0.1;

/** Times batches of a contender's runs, making them longer until one lasts `leastMs`. */
export class Stopwatch {
  #contender;
  #leastMs;
  #runs = 1;

  constructor(contender, leastMs) {
    this.#contender = contender;
    this.#leastMs = leastMs;
  }

  async timePerRun() {
    for (;;) {
      const elapsed = Math.max(await this.#timeBatch(), CLOCK_MS);
      if (elapsed >= this.#leastMs) return elapsed / this.#runs;
      this.#runs = Math.ceil((this.#runs * this.#leastMs * HEADROOM) / elapsed);
    }
  }

  async #timeBatch() {
    const start = performance.now();
    for (let run = 0; run < this.#runs; run++) {
      const pending = this.#contender.run();
      if (pending) await pending;
    }
    await this.#contender.finish();
    return performance.now() - start;
  }
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
