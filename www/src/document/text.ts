// Documents to JSON and back. Files, links, autosaves and examples all come in through here.

import { z } from 'zod';
import { LIMITS } from './limits.js';
import { faultsOf } from './rules.js';
import { documentSchema, FORMAT, VERSION, type Doc } from './schema.js';

const envelope = z.object({ format: z.literal(FORMAT), version: z.unknown().optional() });

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw new Error(`It passes the limit of ${LIMITS.fileBytes / 2 ** 20} MiB.`);
}

function nestsPast(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  return depth === 0 || children.some((child) => nestsPast(child, depth - 1));
}

/** The first thing that keeps `value` from being a document, if there is one. */
export function faultOf(value: unknown): string | undefined {
  // The schema recurses, so depth comes first.
  if (nestsPast(value, LIMITS.jsonDepth)) return `it nests more than ${LIMITS.jsonDepth} levels deep`;
  const { data, error } = documentSchema.safeParse(value);
  if (data) return faultsOf(data).next().value as string | undefined;
  const [{ path, message }] = error.issues;
  return path.length > 0 ? `${message} (at ${z.core.toDotPath(path)})` : message;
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
  const fault = faultOf(value);
  if (fault) throw new Error(`It is damaged: ${fault}.`);
  return documentSchema.parse(value);
}

/** Refuses to write what `parseDocument` would refuse to read. */
export function serializeDocument(doc: Doc): string {
  // Indenting puts each number of a buffer's data on a line of its own.
  const text = JSON.stringify(doc, null, doc.buffers.some(({ data }) => data) ? 0 : 2);
  checkSize(new Blob([text]).size);
  return text;
}
