// What the playground's benchmark does. Each scene reports rows of figures.
import { median } from '../harness/timing.js';
import { chain, wide } from './documents.js';
import { named } from './visitor.js';

const USUAL = {
  loads: 3,
  playing: 500,
  replays: 9,
  nodes: 500,
  csvRows: 250_000,
  pictureSide: 2048,
  steps: 20,
};
const TINY = { loads: 1, playing: 50, replays: 1, nodes: 8, csvRows: 100, pictureSide: 16, steps: 2 };
const sizesFor = ({ smoke }) => (smoke ? TINY : USUAL);

const SMALL_EXAMPLE = '#example=scenario-4-subgraphs';
const KEY_MILLISECONDS = 30;

const medians = (samples) =>
  Object.fromEntries(
    Object.entries(samples[0]).map(([label, first]) => [
      label,
      typeof first === 'number' ? median(samples.map((sample) => sample[label])) : first,
    ]),
  );

async function load(visitor, report, settings) {
  const [first, later] = [[], []];
  for (let round = 0; round < sizesFor(settings).loads; round++) {
    await visitor.restart();
    first.push(await visitor.visit('', { animate: true }));
    later.push(await visitor.visit('', { animate: true }));
  }
  report('in a new browser', medians(first));
  report('in a new tab', medians(later));
}

async function playAndReplay(visitor, doc, { playing, replays }) {
  return { ...(await visitor.play(playing)), ...(await visitor.tab.call('timeReplays', doc, replays)) };
}

async function examples(visitor, report, settings) {
  await visitor.visit(SMALL_EXAMPLE);
  for (const name of settings.smoke ? ['heat'] : settings.examples) {
    const doc = await visitor.tab.call('readExample', name);
    await visitor.press('Examples and saved work');
    const { time: open } = await visitor.time(() => visitor.press(doc.title, 'dialog'));
    report(name, { open, ...(await playAndReplay(visitor, doc, sizesFor(settings))) });
  }
}

async function timeTyping(visitor, { steps }) {
  const { page } = visitor;
  await page.click('.code .cm-line');
  await page.keyboard.press('End');
  return visitor.time(() => page.keyboard.type(' // '.padEnd(steps, 'x '), { delay: KEY_MILLISECONDS }));
}

const largeGraph = (makeDocument) => async (visitor, report, settings) => {
  const sizes = sizesFor(settings);
  // One more is added below, and a document may have no more.
  const doc = makeDocument(sizes.nodes - 1);
  await visitor.visit(SMALL_EXAMPLE);
  const { page, tab } = visitor;
  const time = async (name, act) => report(name, await visitor.time(act));
  const showStage = (position) => page.click(`${named('Stage')} button:nth-child(${position})`);
  const drag = async (from, to) => {
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: sizes.steps });
    await page.mouse.up();
  };

  await visitor.press('Examples and saved work');
  await tab.call('makeDocumentFile', doc);
  await time('open', () => tab.call('chooseFile', 'Open a file'));
  await time('first run', () => visitor.press('Run'));
  await time('run', () => visitor.press('Run'));
  report('play', await playAndReplay(visitor, doc, sizes));
  await showStage(2);
  await time('lay out and draw', () => showStage(1));

  await page.focus(`input${named('rate')}`);
  await time('change a param', () => page.keyboard.press('ArrowRight'));
  const [from, to] = await tab.call('nodesInSight');
  await time('select a node', () => page.click(`[data-id="${to}"] button`));
  await page.focus('xpath/.//label[.="rate"]/../input');
  await page.keyboard.press('Backspace', { commands: ['SelectAll', 'DeleteBackward'] });
  await page.keyboard.type('0.5');
  await time('edit a node', () => page.keyboard.press('Enter'));
  const dot = async (id, end) => (await page.$(`[data-id="${id}"] .${end}`)).clickablePoint();
  const dots = [await dot(from, 'source'), await dot(to, 'target')];
  await time('drag an edge', () => drag(...dots));
  await page.waitForSelector('.react-flow__edge.stated');
  await visitor.press('Add command');
  await time('add a node', () => visitor.press('empty', 'dialog'));
  const { x, y, height } = await (await page.$('.canvas')).boundingBox();
  await time('pan', () => drag({ x: x + 6, y: y + height - 150 }, { x: x + 6, y: y + 20 }));
  report('type in its kernel', await timeTyping(visitor, sizes));
};

async function importing(visitor, report, settings) {
  const sizes = sizesFor(settings);
  const { csvRows, pictureSide } = sizes;
  for (const [name, ...making] of [
    [`CSV of ${csvRows} × 4`, 'makeCsvFile', csvRows],
    [`picture of ${pictureSide}²`, 'makePictureFile', pictureSide],
  ]) {
    await visitor.visit(SMALL_EXAMPLE);
    await visitor.press('New');
    await visitor.tab.call(...making);
    report(
      `${name}: preview`,
      await visitor.time(() => visitor.tab.call('chooseFile', 'Import a CSV or image')),
    );
    report(`${name}: import`, await visitor.time(() => visitor.press('Import', 'dialog')));
    await visitor.page.waitForSelector('.view :is(canvas, td)');
    report(`${name}: edit`, await visitor.time(() => visitor.press('Add param')));
    report(`${name}: play`, await visitor.play(sizes.playing));
  }
}

async function typing(visitor, report, settings) {
  await visitor.visit('#example=fluid');
  report('in a kernel of the fluid', await timeTyping(visitor, sizesFor(settings)));
}

export const SCENES = {
  load,
  examples,
  chain: largeGraph(chain),
  wide: largeGraph(wide),
  import: importing,
  typing,
};
