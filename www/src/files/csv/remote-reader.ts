// A CsvReader in a worker of its own.

import { checkSize } from '../../document/text.js';
import type { Choices, Destination } from './choices.js';
import type { Frame } from './excerpt.js';
import type { Preview, Taken } from './reader.js';
import type { Request } from './worker.js';

export class RemoteReader {
  readonly #worker = new Worker(new URL('worker.ts', import.meta.url), { type: 'module' });
  readonly #failure = new Promise<never>((_, reject) => {
    this.#worker.onerror = () => reject(new Error('The reader of CSV files did not load.'));
  });
  readonly #opened: Promise<void>;

  constructor(file: Blob, destination: Destination) {
    this.#opened = this.#open(file, destination);
  }

  async preview(choices: Choices, frame: Frame): Promise<Preview> {
    await this.#opened;
    return this.#ask({ kind: 'preview', choices, frame });
  }

  take(choices: Choices): Promise<Taken[]> {
    return this.#ask({ kind: 'take', choices });
  }

  /** What was asked and not yet answered never is. */
  close(): void {
    this.#worker.terminate();
  }

  async #open(file: Blob, destination: Destination): Promise<void> {
    checkSize(file.size);
    const contents = await file.arrayBuffer();
    await this.#ask({ kind: 'open', bytes: new Uint8Array(contents), destination }, [contents]);
  }

  #ask<Answer>(request: Request, transfers: Transferable[] = []): Promise<Answer> {
    const { port1, port2 } = new MessageChannel();
    const answer = new Promise<Answer>((resolve, reject) => {
      port1.onmessage = ({ data }: MessageEvent<Answer | Error>) => {
        port1.close();
        if (data instanceof Error) reject(data);
        else resolve(data);
      };
    });
    this.#worker.postMessage(request, [port2, ...transfers]);
    return Promise.race([answer, this.#failure]);
  }
}
