// Documents to JSON and back. Files, links and autosaves all come in through here.

import * as z from 'zod';
import { describeIssue, plainMessage } from './issues.js';
import { LIMITS } from './limits.js';
import { migrated } from './migration.js';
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

/** Leaves out the lists and the data that `doc` shares with a document that was checked before. */
function changesOf(doc: Doc, sound: Doc): unknown {
  const soundData = new Set(sound.buffers.map(({ data }) => data));
  const buffers = doc.buffers.map((buffer) =>
    soundData.has(buffer.data) ? { ...buffer, data: undefined } : buffer,
  );
  const sharedLists = Object.entries(doc).filter(
    ([key, part]) => Array.isArray(part) && part === sound[key as keyof Doc],
  );
  return { ...doc, buffers, ...Object.fromEntries(sharedLists.map(([key]) => [key, []])) };
}

interface Fault {
  readonly text: string;
  /** Where it is in the JSON. */
  readonly path?: readonly PropertyKey[];
}

/** The first thing that keeps `doc` from being a document, or else the schema's reading of its `unchecked` parts. */
function check(doc: Doc, unchecked: unknown): Fault | Doc {
  // The schema recurses, so depth comes first.
  if (nestsPast(unchecked, LIMITS.jsonDepth))
    return { text: `it nests more than ${LIMITS.jsonDepth} levels deep` };
  const { data, error } = documentSchema.safeParse(unchecked, { error: plainMessage });
  if (error) return { text: describeIssue(doc, error.issues[0]), path: error.issues[0].path };
  const [text] = faultsOf(doc);
  return text ? { text } : data;
}

/** The first fault of `doc`, if it has one. `sound` is a document that it was made from. */
export function faultOf(doc: Doc, sound: Doc): string | undefined {
  const outcome = check(doc, changesOf(doc, sound));
  return 'text' in outcome ? outcome.text : undefined;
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
      `It comes from a newer playground (format version ${data.version}; this one reads up to ${VERSION}).`,
    );
  }
  const doc = migrated(value as object);
  const outcome = check(doc as Doc, doc);
  if (!('text' in outcome)) return outcome;
  const place = outcome.path?.length ? ` (at ${z.core.toDotPath(outcome.path)})` : '';
  throw new Error(`It is damaged: ${outcome.text}${place}.`);
}

/** Data runs to megabytes, and every edit is saved, so each buffer's is written once. */
const written = new WeakMap<object, Blob>();

function partsOf({ data, ...rest }: DocBuffer): BlobPart[] {
  if (!data) return [JSON.stringify(rest)];
  if (!written.has(data)) written.set(data, new Blob([JSON.stringify(data)]));
  return [JSON.stringify(rest).slice(0, -1), ',"data":', written.get(data)!, '}'];
}

function withData({ buffers, ...rest }: Doc): Blob {
  const parts = buffers.flatMap((buffer) => [',', ...partsOf(buffer)]);
  return new Blob([JSON.stringify(rest).slice(0, -1), ',"buffers":[', ...parts.slice(1), ']}']);
}

/** Refuses to write what `parseDocument` would refuse to read. */
export function serializeDocument(doc: Doc): string | Blob {
  const text = doc.buffers.some(({ data }) => data) ? withData(doc) : JSON.stringify(doc, null, 2);
  checkSize(new Blob([text]).size);
  return text;
}
