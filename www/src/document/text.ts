// Documents to JSON and back. Files, links and autosaves all come in through here.

import * as z from 'zod';
import { LIMITS } from './limits.js';
import { faultsOf } from './rules.js';
import { documentSchema, FORMAT, VERSION, type Doc, type DocBuffer } from './schema.js';

const envelope = z.object({ format: z.literal(FORMAT), version: z.unknown().optional() });

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new Error(`It passes the limit of ${LIMITS.fileBytes / 2 ** 20} MiB.`);
}

function nestsPast(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return depth === 0 || children.some((child) => nestsPast(child, depth - 1));
}

/** Empties the lists that `doc` shares with a document that was checked before. */
const changesOf = (doc: Doc, sound: Doc): unknown =>
  Object.fromEntries(
    Object.entries(doc).map(([key, part]) => [
      key,
      Array.isArray(part) && part === sound[key as keyof Doc] ? [] : part,
    ]),
  );

/** The first thing that keeps `doc` from being a document, or else the schema's reading of its `unchecked` parts. */
function check(doc: Doc, unchecked: unknown): string | Doc {
  // The schema recurses, so depth comes first.
  if (nestsPast(unchecked, LIMITS.jsonDepth)) return `it nests more than ${LIMITS.jsonDepth} levels deep`;
  const { data, error } = documentSchema.safeParse(unchecked);
  if (!error) return (faultsOf(doc).next().value as string | undefined) ?? data;
  const [{ path, message }] = error.issues;
  return path.length > 0 ? `${message} (at ${z.core.toDotPath(path)})` : message;
}

/** The first fault of `doc`, if it has one. `sound` is a document that it was made from. */
export function faultOf(doc: Doc, sound: Doc): string | undefined {
  const outcome = check(doc, changesOf(doc, sound));
  return typeof outcome === 'string' ? outcome : undefined;
}

export function parseDocument(text: string): Doc {
  checkSize(text.length);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new Error(`It is damaged, or not JSON: ${(cause as Error).message}.`, { cause });
  }
  const { data } = envelope.safeParse(value);
  if (!data) throw new Error(`It is not a playground document: it lacks "format": "${FORMAT}".`);
  if (typeof data.version === 'number' && data.version > VERSION) {
    throw new Error(
      `It comes from a newer playground (format version ${data.version}; this one reads version ${VERSION}).`,
    );
  }
  const outcome = check(value as Doc, value);
  if (typeof outcome === 'string') throw new Error(`It is damaged: ${outcome}.`);
  return outcome;
}

/** Data runs to megabytes, and every edit is saved, so each buffer is written once. */
const written = new WeakMap<DocBuffer, Blob>();

function withData({ buffers, ...rest }: Doc): Blob {
  const parts = buffers.flatMap((buffer) => {
    if (!written.has(buffer)) written.set(buffer, new Blob([JSON.stringify(buffer)]));
    return [',', written.get(buffer)!];
  });
  return new Blob([JSON.stringify(rest).slice(0, -1), ',"buffers":[', ...parts.slice(1), ']}']);
}

/** Refuses to write what `parseDocument` would refuse to read. */
export function serializeDocument(doc: Doc): string | Blob {
  const text = doc.buffers.some(({ data }) => data) ? withData(doc) : JSON.stringify(doc, null, 2);
  checkSize(new Blob([text]).size);
  return text;
}
