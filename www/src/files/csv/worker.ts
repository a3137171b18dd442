// A large CSV takes a second to read, which must not freeze the page.

import type { Choices, Destination } from './choices.js';
import type { Frame } from './excerpt.js';
import { CsvReader } from './reader.js';

export type Request =
  | { readonly kind: 'open'; readonly bytes: Uint8Array; readonly destination: Destination }
  | { readonly kind: 'preview'; readonly choices: Choices; readonly frame: Frame }
  | { readonly kind: 'take'; readonly choices: Choices };

let reader: CsvReader;

function answer(request: Request): unknown {
  if (request.kind === 'preview') return reader.preview(request.choices, request.frame);
  if (request.kind === 'take') return reader.take(request.choices);
  reader = new CsvReader(request.bytes, request.destination);
  return undefined;
}

onmessage = ({ data, ports: [port] }: MessageEvent<Request>) => {
  try {
    port.postMessage(answer(data));
  } catch (error) {
    port.postMessage(error);
  }
};
