import type { Buffer, Runtime } from 'kernelgraph';
import type { DocView } from '../document/schema.js';
import { draw, type Drawing } from './canvases.js';
import { readContents, type Contents } from './contents.js';

export interface Shown {
  /** The views that the GPU has drawn. */
  readonly drawings: ReadonlyMap<DocView, Drawing>;
  /** The buffers of the other views, by name. */
  readonly contents: ReadonlyMap<string, Contents>;
}

interface Source {
  readonly gpu: Runtime;
  buffer(name: string): Buffer | undefined;
}

const awaitValues = async <K, V>(map: ReadonlyMap<K, Promise<V>>): Promise<Map<K, V>> =>
  new Map(await Promise.all([...map].map(async ([key, value]) => [key, await value] as const)));

/** What the views show after all that was submitted. */
export async function look(source: Source, views: readonly DocView[]): Promise<Shown> {
  const [draws, reads] = [new Map<DocView, Promise<Drawing>>(), new Map<string, Promise<Contents>>()];
  for (const view of views) {
    const buffer = source.buffer(view.buffer);
    if (!buffer) continue;
    const drawing = draw(source.gpu, buffer, view);
    if (drawing) draws.set(view, drawing);
    else if (!reads.has(view.buffer)) reads.set(view.buffer, readContents(buffer));
  }
  const [drawings, contents] = await Promise.all([awaitValues(draws), awaitValues(reads)]);
  return { drawings, contents };
}
