// What a user does with buffers, in the tests of importing and of views.
import { altered } from './fixtures.js';
import { named } from './playground.js';

/** Opens and runs the document of version 1, with no graph and with these parts in place of its own. */
export async function openAndRun(user, parts) {
  await user.openFile(altered((doc) => Object.assign(doc, { graph: [] }, parts)));
  await user.waitForText('.banner', 'Press Run');
  await user.press('Run');
}

export const openBuffers = (user, buffers, views = []) =>
  openAndRun(user, { kernels: [], params: [], setup: [], buffers, views });

/** The dialog that previews an import. */
export class Preview {
  #user;

  constructor(user) {
    this.#user = user;
  }

  #settle() {
    return this.#user.page.waitForSelector('dialog:not(:has([aria-busy="true"]))');
  }

  async open(name, contents, target) {
    await this.#user.showTab('Data');
    await this.#user.upload(target ? `Import into ${target}` : 'Import a CSV or image', name, contents);
    await this.#settle();
  }

  async choose(label, value) {
    await this.#user.page.select(`dialog ${named(label)}`, value);
    await this.#settle();
  }

  /** Clicks a tick or a button by its label. */
  async click(label) {
    await this.#user.click(`dialog ${named(label)}`);
    await this.#settle();
  }

  async press(text) {
    await this.#user.click(`dialog button::-p-text(${text})`);
    await this.#settle();
  }

  texts(selector) {
    return this.#user.texts(`dialog ${selector}`);
  }

  async findings() {
    return (await this.texts('.finding p, p.finding, .fault')).join('\n');
  }

  canImport() {
    return this.#user.page.$eval(`dialog button${named('Import')}`, ({ disabled }) => !disabled);
  }

  /** Gives the notice. */
  async finish() {
    await this.#user.press('Import', 'dialog');
    await this.#user.page.waitForSelector('dialog', { hidden: true });
    await this.#user.settle();
    return this.#user.text('.notice');
  }
}
