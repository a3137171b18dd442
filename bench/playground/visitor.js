// Drives the playground from Node.js with real input, and takes the main thread's time from the browser.

export const named = (name) => `[aria-label=${JSON.stringify(name)}]`;

// Runs in the page before its own scripts, so it can import nothing.
function watchLoading() {
  let device;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = function (options) {
    return requestDevice.call(this, options).finally(() => (device = performance.now()));
  };
  const shown = (...selectors) =>
    new Promise((resolve) => {
      const check = () =>
        selectors.every((selector) => document.querySelector(selector))
          ? setTimeout(() => resolve(performance.now()))
          : requestAnimationFrame(check);
      check();
    });
  globalThis.loading = Promise.all([shown('.view :is(canvas, td)'), shown('.card', '.cm-line')]).then(
    ([result, editors]) => ({ 'first result': result, editors, device }),
  );
}

export class Visitor {
  tab;
  #openTab;
  #profiles;
  #session;

  constructor(openTab, profiles) {
    this.#openTab = openTab;
    this.#profiles = profiles;
  }

  get page() {
    return this.tab.page;
  }

  /** Starts a new browser, which has no cache of files or shaders and has not met the GPU. */
  async restart() {
    await this.tab?.close();
    this.tab = await this.#openTab();
  }

  /** Loads the playground with no cached file. Unless `animate` is set, an example runs just once. */
  async visit(fragment, { animate = false } = {}) {
    await this.tab.openFreshPage();
    const { page } = this;
    await page.setViewport({ width: 1440, height: 900 });
    await page.setCacheEnabled(false);
    await page.emulateMediaFeatures([
      { name: 'prefers-reduced-motion', value: animate ? 'no-preference' : 'reduce' },
    ]);
    await page.evaluateOnNewDocument(watchLoading);
    this.#session = await page.createCDPSession();
    await this.#session.send('Performance.enable', { timeDomain: 'threadTicks' });
    await this.#session.send('Profiler.enable');
    return this.#profiled(async () => {
      await page.goto(new URL(`playground.html${fragment}`, page.url()).href);
      return page.evaluate('loading');
    });
  }

  async #profiled(work) {
    if (!this.#profiles) return work();
    await this.#session.send('Profiler.start');
    const figures = await work();
    return { ...figures, cpuProfile: (await this.#session.send('Profiler.stop')).profile };
  }

  async #threadMilliseconds() {
    const { metrics } = await this.#session.send('Performance.getMetrics');
    return 1000 * metrics.find(({ name }) => name === 'ThreadTime').value;
  }

  #withThreadTime(work) {
    return this.#profiled(async () => {
      const before = await this.#threadMilliseconds();
      const figures = await work();
      return { ...figures, 'main thread': (await this.#threadMilliseconds()) - before };
    });
  }

  async press(name, within = '') {
    await (await this.page.waitForSelector(`${within} button${named(name)}`)).click();
  }

  settle() {
    return this.tab.call('settle');
  }

  /** Times from the first input of `act` to the frame that shows the last of its effects. */
  async time(act) {
    await this.settle();
    return this.#withThreadTime(async () => {
      await this.tab.call('beginAction');
      await act();
      return this.tab.call('endAction');
    });
  }

  /** Plays the open document. The main thread's time is for one frame. */
  async play(milliseconds) {
    await this.press('Play');
    await this.tab.call('watchFrames', milliseconds / 4);
    const { frames, ...figures } = await this.#withThreadTime(() =>
      this.tab.call('watchFrames', milliseconds),
    );
    await this.press('Pause');
    await this.settle();
    return { ...figures, 'main thread': figures['main thread'] / frames };
  }
}
