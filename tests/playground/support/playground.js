// The built playground in a browser, and what a user can do with it.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Papa from 'papaparse';
import { named } from '../../../bench/playground/visitor.js';
import { launchBrowser } from '../../../scripts/lib/browsers.js';
import { temporaryFolder } from '../../../scripts/lib/paths.js';
import { serveFolder } from '../../../scripts/lib/serve.js';
import { HANG_SECONDS } from '../../../scripts/page/time-limit.js';
import { countGpuCalls } from './count-gpu-calls.js';

/** Not the root, since the site must work under any path. */
export const PATH = 'some/where/';
/** Only there to end a test that hangs. */
export const PATIENCE_MILLISECONDS = 1000 * HANG_SECONDS;
/** Chromium would paint the page itself on the software adapter, which takes longer than all else together. */
const PAINT_ON_CPU = ['--disable-gpu-rasterization', '--disable-accelerated-2d-canvas'];

/** A first visit is offered a tour, which moves the panels. A reload finds what the page itself has noted. */
const noteVisit = (isFirst) => `if (location.origin !== 'null' && !sessionStorage.isReload) {
  sessionStorage.isReload = true;
  localStorage.clear();
  if (!${isFirst}) localStorage['kernelgraph-playground-visits'] = '{ "state": { "hasVisited": true }, "version": 0 }';
}`;

// Runs in the page.
function putDraft(draft, isBlob) {
  return new Promise((resolve) => {
    const opening = globalThis.indexedDB.open('kernelgraph-playground');
    opening.onupgradeneeded = () => opening.result.createObjectStore('drafts');
    opening.onsuccess = ({ target }) => {
      const transaction = target.result.transaction('drafts', 'readwrite');
      const text = isBlob ? new Blob([draft.text]) : draft.text;
      transaction.objectStore('drafts').put({ ...draft, text }, draft.id);
      transaction.oncomplete = () => resolve();
    };
  });
}

export { named };

export class Playground {
  /** The server's root, which `buildSite` has filled. */
  project;
  /** Whether it runs on a real GPU. */
  gpu;
  page;
  #server;
  #browser;
  #session;
  #scratch;
  #pageErrors = [];

  constructor(project, { gpu = false } = {}) {
    this.project = project;
    this.gpu = gpu;
  }

  async start() {
    this.#scratch = temporaryFolder();
    this.#server = await serveFolder(this.project);
    this.#browser = await launchBrowser('chromium', { gpu: this.gpu, flags: this.gpu ? [] : PAINT_ON_CPU });
    this.#session = await this.#browser.target().createCDPSession();
    await this.#session.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      downloadPath: this.#scratch,
      eventsEnabled: true,
    });
  }

  async stop() {
    this.#server?.close();
    await this.#browser?.close();
  }

  get url() {
    return this.#server.url + PATH;
  }

  expectNoPageErrors() {
    assert.deepEqual(this.#pageErrors.splice(0), []);
  }

  /** Loads the page afresh. Unless `animate` is set it asks for reduced motion, so that examples run just once. */
  async visit(
    fragment = '',
    { animate = false, isFirst = false, script = '', viewport = { width: 1280, height: 800 } } = {},
  ) {
    await this.page?.close();
    const page = (this.page = await this.#browser.newPage());
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.on('pageerror', (error) => this.#pageErrors.push(error));
    await page.setViewport(viewport);
    await page.emulateMediaFeatures([
      { name: 'prefers-reduced-motion', value: animate ? 'no-preference' : 'reduce' },
    ]);
    await page.evaluateOnNewDocument(`(${countGpuCalls})(); ${noteVisit(isFirst)} ${script}`);
    await page.goto(this.url + fragment);
    await this.settle();
  }

  settle() {
    return this.page.waitForSelector('main[aria-busy="false"]');
  }

  /** How often the page has called each method of WebGPU that makes or runs something. */
  gpuCalls() {
    return this.page.evaluate('gpuCalls');
  }

  async click(selector) {
    await (await this.page.waitForSelector(selector)).click();
    await this.settle();
  }

  press(name, within = '') {
    return this.click(`${within} button${named(name)}`);
  }

  showTab(name) {
    return this.click(`[role="group"] > button::-p-text(${name})`);
  }

  async openExample(title) {
    await this.press('Examples and saved work');
    await this.press(title, 'dialog');
  }

  /** Follows a link to the document in the open page, and presses Run. */
  async runDocument(doc) {
    const main = await this.page.$('main');
    const payload = gzipSync(JSON.stringify(doc)).toString('base64url');
    // A link to where the page is already would do nothing.
    await this.page.evaluate(`history.replaceState(null, '', '#'); location.hash = 'doc=${payload}'`);
    await this.page.waitForFunction((main) => !main.isConnected, {}, main);
    await this.press('Run');
  }

  /** Stands in for another release that has autosaved in this browser. */
  storeDraft(draft, { isBlob = false } = {}) {
    return this.page.evaluate(putDraft, draft, isBlob);
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Answers the browser's next question, and gives its text. */
  answer(accepts) {
    return new Promise((resolve) =>
      this.page.once('dialog', (dialog) =>
        (accepts ? dialog.accept() : dialog.dismiss()).then(() => resolve(dialog.message())),
      ),
    );
  }

  async pressKeys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async pressWithControl(key, options) {
    await this.page.keyboard.down('Control');
    await this.page.keyboard.press(key, options);
    await this.page.keyboard.up('Control');
  }

  /** Types over what has the focus. */
  async overtype(text) {
    await this.pressWithControl('a', { commands: ['SelectAll'] });
    await this.page.keyboard.sendCharacter(text);
  }

  async field(within, label) {
    const form = await this.page.waitForSelector(named(within));
    return form.waitForSelector(`xpath/.//label[.="${label}"]/../input`);
  }

  async valueOf(within, label) {
    return (await this.field(within, label)).evaluate((input) => input.value);
  }

  /** Leaves the text in the field, not yet entered. */
  async typeInto(within, label, text) {
    await (await this.field(within, label)).focus();
    await this.overtype(text);
  }

  /** Fills in text fields by their labels. */
  async fill(within, values) {
    for (const [label, text] of Object.entries(values)) {
      await this.typeInto(within, label, text);
      await this.page.keyboard.press('Enter');
    }
    await this.settle();
  }

  async writeSource(source) {
    await this.page.focus('.code .cm-content');
    await this.overtype(source);
    await this.settle();
  }

  async choose(selector, value) {
    await this.page.select(selector, value);
    await this.settle();
  }

  async text(selector) {
    return (await this.page.waitForSelector(selector)).evaluate((element) => element.textContent);
  }

  texts(selector) {
    return this.page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  }

  waitForText(selector, text) {
    const isShown = (selector, text) =>
      [...globalThis.document.querySelectorAll(selector)].some((element) =>
        element.textContent.includes(text),
      );
    return this.page.waitForFunction(isShown, { polling: 50 }, selector, text);
  }

  async table(buffer) {
    return (await this.texts(`${named(`${buffer} as table`)} td`)).map(Number);
  }

  async runs() {
    return parseInt((await this.text(named('Runs'))).replaceAll(',', ''));
  }

  async waitForMoreRuns(count = 2) {
    await this.page.waitForFunction(
      (runs, counter) => parseInt(counter.textContent.replaceAll(',', '')) >= runs,
      {},
      (await this.runs()) + count,
      await this.page.$(named('Runs')),
    );
  }

  /** The `stated` or `automatic` edges that are drawn, each as `from,to`. */
  edges(kind) {
    return this.page.$$eval(`.react-flow__edge.${kind}`, (all) => all.map((edge) => edge.dataset.id).sort());
  }

  /** What a picture shows, as RGBA8 with red lowest. */
  async pixels(view) {
    const text = await (
      await this.page.waitForSelector(`${named(view)} canvas`)
    ).evaluate((canvas) => {
      const { width, height } = canvas;
      const context = new globalThis.OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(canvas, 0, 0);
      // A long list leaves the page many times as fast as text.
      return new Uint32Array(context.getImageData(0, 0, width, height).data.buffer).join();
    });
    return text.split(',').map(Number);
  }

  /** Moves the mouse to a place on an element, from 0 to 1 across and down. */
  async moveTo(selector, across, down = 0.5) {
    const element = await this.page.waitForSelector(selector);
    await element.scrollIntoView();
    const { x, y, width, height } = await element.boundingBox();
    await this.page.mouse.move(x + across * width, y + down * height);
  }

  /** Gives the error that is showing, and dismisses it. */
  async takeAlert() {
    const text = await this.text('.notice[role="alert"]');
    await this.press('Dismiss');
    return text;
  }

  async upload(button, name, contents) {
    writeFileSync(join(this.#scratch, name), contents);
    const input = await this.page.waitForSelector(`button${named(button)} + input`);
    await input.uploadFile(join(this.#scratch, name));
    await this.settle();
  }

  async openFile(contents) {
    await this.press('Examples and saved work');
    await this.upload('Open a file', 'document.json', contents);
  }

  /** Presses a button, and gives the bytes that it downloads. */
  async download(button) {
    let listener;
    const finished = new Promise((resolve, reject) => {
      listener = ({ state, guid }) => state === 'completed' && resolve(guid);
      AbortSignal.timeout(PATIENCE_MILLISECONDS).onabort = () =>
        reject(new Error(`${button} downloaded nothing`));
    });
    this.#session.on('Browser.downloadProgress', listener);
    await this.press(button);
    const guid = await finished;
    this.#session.off('Browser.downloadProgress', listener);
    return readFileSync(join(this.#scratch, guid));
  }

  /** The cells of a buffer's CSV, in order. */
  async cells(buffer) {
    await this.showTab('Data');
    const csv = String(await this.download(`Download ${buffer} as CSV`));
    return Papa.parse(csv, { delimiter: ',', skipEmptyLines: true }).data.slice(1).flat();
  }

  async numbers(buffer) {
    return (await this.cells(buffer)).map(Number);
  }
}
