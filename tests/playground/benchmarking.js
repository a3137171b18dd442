import assert from 'node:assert/strict';
import { it } from 'node:test';
import { named } from './support/playground.js';

const LINK = 'a[href="suite.html"]';

// Runs in the page. Its workers see a device whose buffers hold 4 KiB.
function shrinkBuffersInWorkers() {
  const scriptOf = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
  const shrink = scriptOf(
    `Object.defineProperty(GPUSupportedLimits.prototype, 'maxStorageBufferBindingSize', { value: 4096 });`,
  );
  globalThis.Worker = class extends globalThis.Worker {
    constructor(url, options) {
      super(scriptOf(`import '${shrink}'; import '${url}';`), options);
    }
  };
}

export function benchmarking(user) {
  const press = (text) => user.page.locator(`button::-p-text(${text})`).click();
  const runOnly = (name) => user.page.locator(`button[title="Run only ${name}"]`).click();
  const waitForStatus = (text) => user.waitForText('#status', text);
  const cellsOf = (name) => user.texts(`tr:has([title="Run only ${name}"]) td`);
  const markdown = () => user.page.$eval('#markdown', ({ value }) => value);

  it('is linked from the playground, which loads none of it', async () => {
    await user.visit('#example=scenario-2-fills');
    await user.showTab('Compiler');
    const fetched = await user.page.evaluate(
      'performance.getEntriesByType("resource").map(({ name }) => name)',
    );
    assert.deepEqual(
      fetched.filter((url) => /\/(suite|worker)-/.test(url)),
      [],
    );
    await user.page.setViewport({ width: 360, height: 700 });
    await user.page.goto(await user.page.$eval(LINK, ({ href }) => href));
    await waitForStatus('Ready');
    assert.equal(await user.page.evaluate('document.documentElement.scrollWidth'), 360);
    assert.match(await user.text('#conditions'), user.gpu ? /at full sizes/ : /\(software\), at small sizes/);
  });

  it('can be stopped, and then times a program against its twin and gives the table', async () => {
    await press('Run all');
    await waitForStatus('Running');
    await press('Stop');
    await waitForStatus('Stopped');
    assert.deepEqual(await user.texts('[aria-busy="true"]'), []);

    await runOnly('matvec');
    await waitForStatus('Done');
    const [ours, careful, speedUp] = (await cellsOf('matvec')).map(parseFloat);
    assert.ok(Math.abs(careful / ours - speedUp) < 0.02 * speedUp + 0.01, `${ours}, ${careful}, ${speedUp}`);
    assert.match(await markdown(), new RegExp(`^\\| \`matvec\` \\|.*\\| ${ours} \\| ${careful} \\|`, 'm'));
    assert.match(await user.text('#means'), /Geometric mean of .*\d of \d+ rows/);

    await user.page.evaluate('navigator.clipboard.writeText = async (text) => (globalThis.copied = text)');
    await press('Copy the table');
    assert.equal(await user.page.evaluate('copied'), await markdown());
  });

  it('says that a row does not fit the device', async () => {
    await user.page.evaluate(shrinkBuffersInWorkers);
    await runOnly('atax');
    await user.waitForText(named('Results'), 'Does not fit this device');
    assert.match(await markdown(), /^- `atax`: Does not fit this device: .*4096/m);
  });
}
