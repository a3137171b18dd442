// Draws one view of one buffer, again and again. The picture never leaves the GPU, and waits for nothing that does.

import type { Buffer, Runtime } from 'kernelgraph';
import { showsPoints } from '../../document/lookup.js';
import type { DocView } from '../../document/schema.js';
import type { Census } from '../scale.js';
import type { Legend, Picture } from './picture.js';
import { sketchPlane } from './plane.js';
import { sketchPoints } from './points.js';
import { elementsOf, tabulated, type Structs } from './rows.js';
import type { Screen } from './screen.js';
import { Sketch } from './sketch.js';

/** A buffer, with what the document knows of it. */
export interface Subject {
  readonly buffer: Buffer;
  readonly structs: Structs;
  readonly headings?: readonly string[];
}

export interface Drawing extends Legend {
  readonly canvas: HTMLCanvasElement;
  readonly width: number;
  readonly height: number;
  readonly censuses: readonly Census[];
}

/** Nobody reads labels that change faster. */
const CENSUS_MILLISECONDS = 250;

async function sketchPicture(
  sketch: Sketch,
  subject: Subject,
  colors: Subject | undefined,
): Promise<Picture> {
  if (subject.buffer.length === 0) throw new Error('The buffer is empty.');
  const elements = elementsOf(subject.buffer, subject.structs);
  if (!showsPoints(sketch.view)) return sketchPlane(sketch, elements);
  return sketchPoints(
    sketch,
    tabulated(elements, subject.headings),
    colors && elementsOf(colors.buffer, colors.structs),
  );
}

export class Painter {
  #census: { readonly at: number; readonly reading: Promise<Census[]> } | undefined;

  private constructor(
    readonly sketch: Sketch,
    readonly picture: Picture,
  ) {}

  /** Throws the reason if the view cannot be drawn. */
  static async create(gpu: Runtime, view: DocView, subject: Subject, colors?: Subject): Promise<Painter> {
    const sketch = new Sketch(gpu, view);
    try {
      const picture = await sketchPicture(sketch, subject, colors);
      await sketch.finalize();
      return new Painter(sketch, picture);
    } catch (error) {
      sketch.dispose();
      throw error;
    }
  }

  /** While playing, the labels may be those of a recent frame. */
  async draw(view: DocView, screen: Screen, isPlaying: boolean): Promise<Drawing> {
    const { pixels, legend } = this.picture;
    const at = performance.now();
    const recent =
      isPlaying && this.#census && at - this.#census.at < CENSUS_MILLISECONDS ? this.#census : undefined;
    const painted = this.sketch.run(view, !recent);
    const shown = screen.show(this.sketch.gpu, pixels);
    this.#census = recent ?? { at, reading: this.sketch.readCensuses() };
    const [censuses] = await Promise.all([this.#census.reading, painted, shown]);
    const [width, height] = pixels.shape;
    return { ...legend, canvas: screen.canvas, width, height, censuses };
  }

  dispose(): void {
    this.sketch.dispose();
  }
}
