// What the views show. The GPU draws the pictures, and tables and plots read their buffers back.

import type { Runtime } from 'kernelgraph';
import { isPicture, showsPoints } from '../document/lookup.js';
import type { DocView } from '../document/schema.js';
import { readContents, type Contents } from './contents.js';
import { Painter, type Drawing, type Subject } from './pictures/painter.js';
import { Screen } from './pictures/screen.js';
import { messageOf } from './problems.js';

export interface Shown {
  /** By `pictureKey`: each picture, or the reason why there is none. */
  readonly drawings: ReadonlyMap<string, Drawing | string>;
  /** The buffers of the other views, by name. */
  readonly contents: ReadonlyMap<string, Contents>;
}

/** One picture's place on the page. */
interface Easel {
  readonly screen: Screen;
  /** What the painter was made for. */
  readonly inputs: readonly unknown[];
  readonly painter: Promise<Painter | string>;
}

/** It outlasts a change to the view's scale, slice or orbit, so that a drag keeps its canvas. */
export function pictureKey(views: readonly DocView[], position: number): string {
  const { buffer, kind } = views[position];
  const twins = views.slice(0, position).filter((view) => view.buffer === buffer && view.kind === kind);
  return `${buffer} ${kind} ${twins.length}`;
}

const awaitValues = async <K, V>(map: ReadonlyMap<K, Promise<V>>): Promise<Map<K, V>> =>
  new Map(await Promise.all([...map].map(async ([key, value]) => [key, await value] as const)));

/** Draws that are waiting for the painter come first. */
const takeDown = ({ painter }: Easel): void =>
  void painter.then((made) => made instanceof Painter && made.dispose());

export class Gallery {
  readonly #easels = new Map<string, Easel>();

  constructor(
    readonly gpu: Runtime,
    readonly subjectOf: (name: string) => Subject | undefined,
  ) {}

  /** What the views show after all that was submitted. */
  async look(views: readonly DocView[], isPlaying: boolean): Promise<Shown> {
    const draws = new Map<string, Promise<Drawing | string>>();
    const reads = new Map<string, Promise<Contents>>();
    for (const [position, view] of views.entries()) {
      const subject = this.subjectOf(view.buffer);
      if (!subject) continue;
      if (isPicture(view)) {
        const key = pictureKey(views, position);
        const { painter, screen } = this.#easelFor(key, view, subject);
        draws.set(
          key,
          painter.then<Drawing | string>((made) =>
            made instanceof Painter ? made.draw(view, screen, isPlaying) : made,
          ),
        );
      } else if (!reads.has(view.buffer)) reads.set(view.buffer, readContents(subject.buffer));
    }
    this.#keepOnly(new Set(draws.keys()));
    const [drawings, contents] = await Promise.all([awaitValues(draws), awaitValues(reads)]);
    return { drawings, contents };
  }

  #easelFor(key: string, view: DocView, subject: Subject): Easel {
    const colorName = showsPoints(view) ? view.color?.buffer : undefined;
    const colors = colorName === undefined ? undefined : this.subjectOf(colorName);
    const inputs = [subject.buffer, colorName, colors?.buffer];
    const last = this.#easels.get(key);
    if (last?.inputs.every((input, position) => input === inputs[position])) return last;
    if (last) takeDown(last);
    const painter =
      colorName !== undefined && !colors
        ? Promise.resolve(`There is no buffer '${colorName}' to take colours from.`)
        : Painter.create(this.gpu, view, subject, colors).catch(messageOf);
    const easel = { screen: last?.screen ?? new Screen(), inputs, painter };
    this.#easels.set(key, easel);
    return easel;
  }

  #keepOnly(keys: ReadonlySet<string>): void {
    for (const [key, easel] of this.#easels) {
      if (keys.has(key)) continue;
      takeDown(easel);
      this.#easels.delete(key);
    }
  }

  /** What lies at a pixel of a view's picture. */
  async describe(
    views: readonly DocView[],
    position: number,
    x: number,
    y: number,
  ): Promise<string | undefined> {
    const painter = await this.#easels.get(pictureKey(views, position))?.painter;
    return painter instanceof Painter ? painter.picture.describe(x, y, views[position]) : undefined;
  }

  clear(): void {
    this.#keepOnly(new Set());
  }
}
