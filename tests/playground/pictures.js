import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { PNG } from 'pngjs';
import { BLACK, BLUE, COLDEST, GREEN, HOTTEST, MIDDLING, NOT_FINITE, RED, WHITE } from './support/colors.js';
import { buffer, documentWith, kernel } from './support/documents.js';
import { assertClose, tabulate } from './support/numbers.js';
import { named } from './support/playground.js';

const SIDE = 512;
/** A census of four scales. */
const LEGEND_BYTES = 128;

const pixelAt = (pixels, across, down) => pixels[Math.floor(down * SIDE) * SIDE + Math.floor(across * SIDE)];

export function pictures(user) {
  const show = (buffers, views, parts) => user.runDocument(documentWith({ buffers, views, ...parts }));
  const expectReadout = async (view, across, down, text) => {
    await user.moveTo(named(view), across, down);
    await user.waitForText('.picture output', text);
  };

  before(() => user.visit('#example=scenario-4-subgraphs'));

  it('tells apart values of any type that lie close together, or as far apart as can be', async () => {
    const cases = {
      words: ['u32', [4e9, 4e9 + 1, 4e9 + 2]],
      shorts: ['i16', [-32768, 0, 32766]],
      longs: ['i64', ['-9007199254740997', '-9007199254740996', '-9007199254740995']],
      vast: ['f32', [-3e38, 0, 3e38]],
    };
    await show(
      Object.entries(cases).map(([name, [type, data]]) => buffer(name, type, [3, 1], data)),
      Object.keys(cases).map((name) => ({ buffer: name, kind: 'heatmap' })),
    );
    for (const name of Object.keys(cases))
      assert.deepEqual(await user.pixels(`${name} as heatmap`), [COLDEST, MIDDLING, HOTTEST], name);
    assert.deepEqual(
      (await user.texts('.scale span')).join(' '),
      '4000000000 4000000002 -32768 32766 -9007199254740997 -9007199254740995 -3e+38 3e+38',
    );

    await user.press('Scale', named('View of words'));
    await user.fill('View of words', { min: '4000000001' });
    assert.deepEqual(await user.pixels('words as heatmap'), [COLDEST, COLDEST, HOTTEST]);
    await user.fill('View of words', { min: '5e9' });
    assert.deepEqual(await user.pixels('words as heatmap'), [COLDEST, COLDEST, COLDEST]);
  });

  it('draws half floats, and marks those that are not finite', async (test) => {
    const hasF16 = `navigator.gpu.requestAdapter().then(({ features }) => features.has('shader-f16'))`;
    if (!(await user.page.evaluate(hasF16))) return test.skip('the adapter has no f16');
    await show(
      [buffer('h', 'f16', [5, 1], [-1, 0, 1, 'NaN', '-Infinity'])],
      [{ buffer: 'h', kind: 'heatmap' }],
    );
    assert.deepEqual(await user.pixels('h as heatmap'), [COLDEST, MIDDLING, HOTTEST, NOT_FINITE, NOT_FINITE]);
    assert.equal(await user.text('.remarks'), '1 NaN, 1 infinite');
  });

  it('finds the lanes of padded vectors, and of structs within structs', async () => {
    const source = `struct Place { at: vec3f }
      struct Body { age: u8, place: Place }
      @kernel fn make(@index i: u32, bodies: array<Body>) {
        bodies[i].age = 3 * i;
        bodies[i].place.at.x = 4.0 * f32(i);
      }`;
    await show(
      [
        buffer('arrows', 'vec3f', [3, 1], [0, 0, 0, 0, 0, -3e30, 2e30, 4e30, 4e30]),
        buffer('bodies', { kernel: 'make', struct: 'Body' }, [2]),
      ],
      [
        { buffer: 'arrows', kind: 'image' },
        { buffer: 'arrows', kind: 'heatmap', min: 0, max: 5.99e30 },
        { buffer: 'bodies', kind: 'points' },
      ],
      {
        kernels: [kernel('make', source)],
        graph: [{ id: 'make', type: 'kernel', kernel: 'make', args: { bodies: 'bodies' }, range: [2] }],
      },
    );
    assert.deepEqual(await user.pixels('arrows as image'), [BLACK, BLACK, WHITE]);
    assert.deepEqual(await user.pixels('arrows as heatmap'), [COLDEST, MIDDLING, HOTTEST]);
    assert.equal(await user.text('.axes p'), 'age across, place.at.0 down');
    await expectReadout('bodies as points', 0.97, 0.97, '[1] = 3, 4');
  });

  it('plays a million points and a heat map of them, and reads back only their legends', async () => {
    // A triangle, on a grid of 1,000 by 1,000.
    const source = `@kernel fn lay(@index p: vec2u, spots: array<vec2f>) { spots[p] = vec2f(vec2(min(p.x, p.y), p.y)); }`;
    await user.page.evaluate('largestRead = 0');
    await show(
      [buffer('spots', 'vec2f', [1000, 1000])],
      ['points', 'heatmap'].map((kind) => ({ buffer: 'spots', kind })),
      {
        kernels: [kernel('lay', source)],
        setup: [{ id: 'lay', type: 'kernel', kernel: 'lay', args: { spots: 'spots' }, range: 'spots' }],
      },
    );
    // Legends are read a few times a second, so with the clock stopped nothing may be.
    await user.page.evaluate('performance.now = () => 0; gpuCalls.mapAsync = 0');
    await user.press('Play');
    await user.waitForMoreRuns();
    assert.equal((await user.gpuCalls()).mapAsync, 0);
    await user.press('Pause');
    await user.page.evaluate('delete performance.now');
    assert.equal(await user.page.evaluate('largestRead'), LEGEND_BYTES);

    const pixels = await user.pixels('spots as points');
    const lit = pixels.filter((pixel) => pixel !== COLDEST).length;
    assertClose([lit], [(484 * 485) / 2], 100);
    assert.equal(pixelAt(pixels, 0.7, 0.3), COLDEST);
    assert.equal(pixelAt(pixels, 0.5, 0.5), HOTTEST, 'the diagonal is crowded');
    await expectReadout('spots as points', 0.98, 0.98, '[999, 999] = 999, 999');
  });

  it('hides a far point behind a near one, and turns them by a drag or by keys', async () => {
    const middle = async () => pixelAt(await user.pixels('p as points3d'), 0.5, 0.5);
    const drag = async (across, down) => {
      const { x, y } = await (await user.page.$(named('p as points3d'))).clickablePoint();
      await user.page.mouse.move(x, y);
      await user.page.mouse.down();
      await user.page.mouse.move(x + across, y + down, { steps: 3 });
      await user.page.mouse.up();
      await user.settle();
    };
    await show(
      [
        buffer('p', 'vec3f', [3], [0, 0, 1, 0, 0, -1, 0, 1, 0]),
        buffer('paint', 'u32', [3], [RED, BLUE, GREEN]),
      ],
      [
        {
          buffer: 'p',
          kind: 'points3d',
          min: -1,
          max: 1,
          color: { buffer: 'paint' },
          orbit: { turn: 0, tilt: 0 },
        },
      ],
    );
    assert.equal(await middle(), RED);
    assert.equal(pixelAt(await user.pixels('p as points3d'), 0.5, 0.225), GREEN, 'y is upward');
    const { createShaderModule } = await user.gpuCalls();
    await user.page.focus(`input${named('Zoom')}`);
    await user.pressKeys(...Array(5).fill('ArrowRight'));
    assert.equal(pixelAt(await user.pixels('p as points3d'), 0.5, 0.5 - 1.5 * 0.275), GREEN);
    await drag(-360, 0);
    assert.equal(await middle(), BLUE);
    await expectReadout('p as points3d', 0.5, 0.5, '[1] = 0, 0, -1');
    await user.pressKeys(...Array(7).fill('ArrowDown'));
    assert.equal(await middle(), GREEN);
    assert.equal((await user.gpuCalls()).createShaderModule, createShaderModule);
    assert.deepEqual(JSON.parse(await user.download('Save')).views[0].orbit, { turn: -180, tilt: 90 });
  });

  it('colours points by a buffer, which it follows through a rename, and says what it cannot draw', async () => {
    const ends = async () => {
      const pixels = await user.pixels('p as points');
      return [0.25, 0.75].map((place) => pixelAt(pixels, place, place));
    };
    await show(
      [
        buffer('p', 'vec2f', [2], [1, 1, 3, 3]),
        buffer('heat', 'f32', [2], [10, 20]),
        buffer('few', 'f32', [1]),
      ],
      [{ buffer: 'p', kind: 'points', min: 0, max: 4 }],
    );
    await user.choose(named('Colour by'), 'heat');
    assert.deepEqual(await user.texts('.scale span'), ['10', '20']);
    const [cold, hot] = await ends();
    assert.ok((cold & 0xff) < 100 && (hot & 0xff) > 150, 'from blue to red');
    await user.showTab('Data');
    await user.fill('buffer heat', { Name: 'warmth' });
    await user.press('Scale');
    await user.fill('View of p', { 'colour min': '20', 'colour max': '30' });
    assert.deepEqual(await ends(), [cold, cold]);

    await user.choose(named('Colour by'), 'few');
    assert.equal(
      await user.text('.view .placeholder'),
      'The colours must be as many as the points: 2, not 1.',
    );
    await user.press('Delete few');
    await user.choose(named('Show as'), 'points3d');
    assert.match(await user.text('.view .placeholder'), /need x, y and z/);
  });

  it('saves a translucent picture as a PNG with its alpha, however wide it is', async () => {
    const bytes = [255, 0, 0, 255, 200, 100, 50, 128, 0, 0, 255, 64, 0, 0, 0, 0];
    const words = [...new Uint32Array(Uint8Array.from(bytes).buffer)];
    const widths = { glass: 4, strip: 16_384 };
    await show(
      Object.entries(widths).map(([name, width]) =>
        buffer(
          name,
          'u32',
          [width, 1],
          tabulate(width, (x) => words[x % 4]),
        ),
      ),
      Object.keys(widths).map((name) => ({ buffer: name, kind: 'image' })),
    );
    for (const [name, width] of Object.entries(widths)) {
      const png = PNG.sync.read(await user.download(`Save ${name} as PNG`));
      assert.deepEqual([png.width, png.height], [width, 1]);
      // A canvas keeps its colours multiplied by alpha, which rounds them.
      assertClose([...png.data.subarray(-16)], bytes, 1);
    }
  });
}
