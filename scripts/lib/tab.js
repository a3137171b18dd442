// A browser with one page open on a folder of static files.
import { withTimeLimit } from '../page/time-limit.js';
import { launchBrowser } from './browsers.js';
import { ScriptError } from './main.js';
import { serveFolder } from './serve.js';

const START_LIMIT_SECONDS = 60;
const CLOSE_LIMIT_SECONDS = 10;

/** The command-line options that choose the adapter. */
export const adapterOptions = { gpu: { type: 'boolean' }, software: { type: 'boolean' } };

export const wantsGpu = ({ gpu, software }, byDefault) => !software && (gpu ?? byDefault);

// Runs in the page.
async function readAdapter() {
  const adapter = await globalThis.navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return null;
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info;
  return { name: [vendor, architecture, description].filter(Boolean).join(' '), software: isFallbackAdapter };
}

export class BrowserTab {
  #server;
  #browser;
  #log;
  #crash;
  page;

  /** Opens `site`. What the page writes to its console goes to `log`. */
  static async open(site, { browser, gpu, log = console.log }) {
    const tab = new BrowserTab();
    tab.#log = log;
    try {
      tab.#server = await serveFolder(site);
      tab.#browser = await launchBrowser(browser, { gpu });
      await withTimeLimit(START_LIMIT_SECONDS, tab.openFreshPage());
      return tab;
    } catch (error) {
      await tab.close();
      throw error;
    }
  }

  async openFreshPage() {
    await this.page?.close();
    this.page = await this.#browser.newPage();
    this.#crash = new Promise((_, reject) => this.page.once('error', reject));
    this.#crash.catch(() => {}); // `call` reports it.
    this.page.on('console', (message) => this.#log(message.text()));
    await this.page.goto(this.#server.url);
  }

  /** Calls a function that the site's page.js exports. */
  call(name, ...args) {
    const url = new URL('page.js', this.page.url()).href;
    const result = this.page.evaluate(
      async (url, name, args) => (await import(url))[name](...args),
      url,
      name,
      args,
    );
    return Promise.race([result, this.#crash]);
  }

  /** Names the browser and its adapter. Throws if there is none, or only a software one where `gpu` is wanted. */
  async describeAdapter({ gpu }) {
    const version = await this.#browser.version();
    const adapter = await withTimeLimit(START_LIMIT_SECONDS, this.page.evaluate(readAdapter));
    if (!adapter || (gpu && adapter.software)) {
      throw new ScriptError(
        gpu
          ? `${version} found no GPU. Pass --software to run on a software adapter.`
          : `${version} has no WebGPU adapter.`,
      );
    }
    return `${version} on ${adapter.name || 'an unnamed adapter'}${adapter.software ? ' (software)' : ''}`;
  }

  async close() {
    this.#server?.close();
    const browser = this.#browser;
    if (!browser) return;
    await withTimeLimit(CLOSE_LIMIT_SECONDS, browser.close()).catch(() => browser.process().kill('SIGKILL'));
  }
}
