// The page's side of worker.js. It asks one thing at a time.

const STEP_LIMIT_SECONDS = { gpu: 60, software: 300 };

export class Runner {
  #worker;

  /** The `name`, `work` and `group` of each row. */
  list(small) {
    return this.#ask({ question: 'list', small });
  }

  /** The reports of the row's contenders. Rejects only if `signal` stops it. */
  async run(name, { small, software, signal }) {
    const stepLimitSeconds = STEP_LIMIT_SECONDS[software ? 'software' : 'gpu'];
    let reports;
    try {
      reports = await this.#ask({ question: 'run', name, small, stepLimitSeconds }, signal);
    } catch (error) {
      reports = [{ name: 'the worker', error: error.message }];
    }
    // A failure may have left the devices in any state.
    if (reports.some(({ error }) => error)) this.close();
    signal.throwIfAborted();
    return reports;
  }

  #ask(message, signal) {
    this.#worker ??= new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }) => resolve(data);
      this.#worker.onerror = (event) => reject(new Error(event.message ?? 'The programs did not load.'));
      if (signal) signal.onabort = () => reject(signal.reason);
      this.#worker.postMessage(message);
    });
  }

  /** Ends the work under way, and frees the devices with their memory. */
  close() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
