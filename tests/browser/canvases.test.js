import { expect } from 'chai';
import { copy, fill, hostTask, when } from 'kernelgraph';
import { expectContents, expectElements, expectFailure } from './support/expect.js';
import { compile, expectRefused, finalize, graphOf, itInEveryMode, replay } from './support/graphs.js';
import { canvasOf, pixelsOf, rgba, testCard } from './support/pixels.js';
import { buffer, gpu } from './support/runtime.js';

const grey = (level) => rgba(level, level, level);
const cardBuffer = (...shape) => buffer(testCard(...shape), { shape });
const row = (data) => buffer(data, { shape: [data.length, 1] });

async function expectShown(canvas, pixels) {
  await gpu.finish();
  expectElements(pixelsOf(canvas), pixels, { name: 'the canvas' });
}

function show(from, scale) {
  const canvas = canvasOf(9, 9);
  gpu.submit(copy(from, canvas, scale));
  return canvas;
}

describe('copy to a canvas', () => {
  it('shows on a canvas that is in the page', async () => {
    const canvas = document.body.appendChild(canvasOf(9, 9));
    for (let frame = 0; frame < 3; frame++) {
      await new Promise(requestAnimationFrame);
      gpu.submit(copy(cardBuffer(128, 128), canvas));
      gpu.flush();
      expectElements(pixelsOf(canvas), testCard(128, 128));
    }
    canvas.remove();
  });

  for (const [name, make] of Object.entries({
    'a canvas': canvasOf,
    'an OffscreenCanvas': (...size) => new OffscreenCanvas(...size),
  })) {
    it(`shows u32 as colours on ${name}, which takes each buffer's size`, async () => {
      const canvas = make(9, 9);
      for (const shape of [
        [5, 3],
        [64, 2],
        [65, 7],
        [1, 1],
      ]) {
        gpu.submit(copy(cardBuffer(...shape), canvas));
        await expectShown(canvas, testCard(...shape));
        expect([canvas.width, canvas.height]).to.deep.equal(shape);
      }
    });
  }

  it('keeps alpha', async () => {
    const pixels = Uint32Array.of(rgba(255, 0, 255, 51), 0);
    await expectShown(show(row(pixels)), pixels);
  });

  it('shows a region', () => expectShown(show(cardBuffer(9, 5).region([0, 0], [4, 3])), testCard(4, 3)));

  it('shows floats in grey from 0 to 1, and clamps the rest', () =>
    expectShown(show(row(Float32Array.of(-1, 0, 0.2, 1, 7))), [0, 0, 51, 255, 255].map(grey)));

  it('shows any number in grey between min and max', async () => {
    const levels = [0, 51, 255].map(grey);
    await expectShown(show(row(Uint8Array.of(0, 51, 255)), { max: 255 }), levels);
    await expectShown(show(row(Int16Array.of(-10, -6, 10)), { min: -10, max: 10 }), levels);
    await expectShown(show(row(Uint32Array.of(100, 120, 999)), { min: 100, max: 200 }), levels);
  });

  itInEveryMode('is a node that shows what the nodes before it made', async (optimize) => {
    const [canvas, level, max] = [canvasOf(9, 9), gpu.param(1), gpu.param(5)];
    const graph = graphOf((graph) => {
      const field = graph.temp('f32', [5, 3]);
      return [fill(field, level), copy(field, canvas, { max }), fill(field, 0)];
    });
    expect(graph.nodes[1].type).to.equal('copy');
    const executable = replay(await finalize(graph, optimize));
    await expectShown(canvas, grey(51));
    executable.set(level, 6);
    executable.set(max, 10);
    replay(executable);
    await expectShown(canvas, grey(153));
  });

  it('takes another buffer through updateNode, and another canvas through update', async () => {
    const [first, second] = [canvasOf(9, 9), canvasOf(9, 9)];
    const executable = await compile([copy(cardBuffer(5, 3), first)]);
    executable.updateNode(executable.schedule[0], { args: { from: cardBuffer(70, 2) } });
    replay(executable);
    await expectShown(first, testCard(70, 2));
    executable.update(graphOf([copy(cardBuffer(4, 4), second)]));
    replay(executable);
    await expectShown(second, testCard(4, 4));
  });

  it('waits behind a host task', async () => {
    const pixels = buffer('u32', [5, 3]);
    gpu.submit(hostTask((array) => array.set(testCard(5, 3)), { writes: [pixels] }));
    await expectShown(show(pixels), testCard(5, 3));
  });

  it('gives back to write what it showed', async () => {
    const [canvas, to] = [show(cardBuffer(65, 7)), buffer('u32', [65, 7])];
    to.write(canvas);
    await expectContents([to, testCard(65, 7)]);
  });

  it('refuses misuse', async () => {
    const [canvas, taken, pixels] = [canvasOf(9, 9), canvasOf(9, 9), cardBuffer(2, 2)];
    taken.getContext('2d');
    expectRefused('argument', () => copy(pixels, taken), 'context');
    expectRefused('range', () => copy(buffer('u32', 4), canvas), 'width', 'height');
    expectRefused('type', () => copy(buffer('i32', [2, 2]), canvas), 'i32', 'min', 'max');
    expectRefused('type', () => copy(buffer('vec2f', [2, 2]), canvas, { max: 1 }));
    expectRefused('argument', () => copy(pixels, canvas, { low: 0 }), 'low');
    expectRefused('argument', () => copy(pixels, cardBuffer(2, 2), { min: 0 }), 'min');
    await expectFailure('argument', () => compile([when(buffer('u32', 1), copy(pixels, canvas))]), 'flag');
  });
});
