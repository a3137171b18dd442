// A link holds its whole document in the fragment, which no server sees.

import { grouped, LIMITS } from '../document/limits.js';
import type { Doc } from '../document/schema.js';
import { checkSize, parseDocument } from '../document/text.js';
import { toBase64 } from './bytes.js';

export async function toLink(doc: Doc): Promise<string> {
  const packed = new Blob([JSON.stringify(doc)]).stream().pipeThrough(new CompressionStream('gzip'));
  const base64 = await toBase64(await new Response(packed).blob());
  const payload = base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  if (payload.length > LIMITS.linkCharacters) {
    throw new Error(
      `Its link would pass ${grouped(LIMITS.linkCharacters)} characters. Save it as a file instead.`,
    );
  }
  return new URL(`#doc=${payload}`, location.href).href;
}

export async function fromLink(payload: string): Promise<Doc> {
  if (payload.length > LIMITS.linkCharacters) {
    throw new Error(`It passes the limit of ${grouped(LIMITS.linkCharacters)} characters.`);
  }
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      checkSize((size += chunk.length));
      controller.enqueue(chunk);
    },
  });
  let text: string;
  try {
    const binary = atob(payload.replaceAll('-', '+').replaceAll('_', '/'));
    const packed = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]).stream();
    text = await new Response(
      packed.pipeThrough(new DecompressionStream('gzip')).pipeThrough(limiter),
    ).text();
  } catch (cause) {
    checkSize(size);
    throw new Error('It is damaged, or was cut short when it was copied.', { cause });
  }
  return parseDocument(text);
}
