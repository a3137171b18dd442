import assert from 'node:assert/strict';
import { it } from 'node:test';
import { assertClose, sum, tabulate } from './support/numbers.js';
import { named } from './support/playground.js';

// Runs in the page. Follows every link and image of the manual, and gives its pages' titles and what leads nowhere.
async function crawl(start) {
  const pages = new Map();
  const broken = [];
  async function visit(url) {
    const [address, fragment] = url.split('#');
    if (!pages.has(address)) {
      const response = await fetch(address);
      if (!response.ok) return broken.push(url);
      const text = address.endsWith('.html') ? await response.text() : '';
      const page = new globalThis.DOMParser().parseFromString(text, 'text/html');
      pages.set(address, page);
      for (const element of page.querySelectorAll('[href], [src]')) {
        const link = new URL(element.getAttribute('href') ?? element.getAttribute('src'), address);
        if (link.origin === globalThis.location.origin) await visit(link.href);
      }
    }
    if (fragment && !pages.get(address).getElementById(decodeURIComponent(fragment))) broken.push(url);
  }
  await visit(start);
  return {
    broken,
    titles: [...pages.values()].flatMap((page) => page.querySelector('h1')?.textContent ?? []),
  };
}

export function learning(user) {
  const expectTotal = async (turns, waved) => {
    const values = tabulate(256, (i) => (i < waved ? Math.sin((turns * 6.283 * i) / 256) : 1));
    assertClose(await user.table('total'), [sum(values)], 0.1);
  };

  it('offers a first visit the tour, which does what it says from a fill to an update', async () => {
    await user.visit('#example=scenario-4-subgraphs', { isFirst: true });
    await user.press('Take the tour');
    await user.fill('Selected node', { value: '3' });
    assert.deepEqual(await user.numbers('x'), Array(256).fill(3));

    await user.press('Next');
    assert.deepEqual(await user.edges('automatic'), ['fill,wave']);
    await user.press('Next');
    assert.deepEqual(
      (await user.texts('.card .badge')).map((badge) => parseInt(badge)),
      [1, 1, 1],
    );
    await expectTotal(2.5, 256);

    await user.press('Next');
    const { createShaderModule } = await user.gpuCalls();
    await user.page.focus(`input${named('turns')}`);
    await user.pressKeys('ArrowRight');
    await expectTotal(2.6, 256);
    assert.equal((await user.gpuCalls()).createShaderModule, createShaderModule);

    await user.press('Next');
    assert.match(await user.text(named('Last change')), /^Updated in place \(/);
    await expectTotal(2.5, 128);
    await user.press('Done');
    assert.equal(await user.page.$(named('Tour')), null);
  });

  it('offers it only once, starts it on request, and ends it with its document', async () => {
    await user.reload();
    assert.equal(await user.page.$(named('Tour')), null);
    await user.press('Start the tour');
    assert.match(await user.text(named('Tour')), /^1 of 5/);
    await user.press('New');
    assert.equal(await user.page.$(named('Tour')), null);
  });

  it('loads and offers the tour when the storage is full', async () => {
    const script = `Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); };`;
    await user.visit('#example=scenario-4-subgraphs', { isFirst: true, script });
    assert.match(await user.text(named('Tour')), /^New here/);
  });

  it('links to the manual, in which every link leads somewhere', async () => {
    const start = await user.page.$eval(`a${named('Manual')}`, (link) => link.href);
    const { broken, titles } = await user.page.evaluate(crawl, start);
    assert.deepEqual(broken, []);
    for (const title of ['kernelgraph', 'API', 'Kernels', 'The playground'])
      assert.ok(titles.includes(title), title);
  });
}
