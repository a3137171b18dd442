// What the previews of a CSV and of an image share, before there is anything to import.

import type { DocBuffer } from '../../document/schema.js';
import { Fault } from '../fields.js';

export interface ImportProps {
  file: File;
  target: DocBuffer | undefined;
}

export const titleOfFile = ({ name }: File): string => name.replace(/\.[^.]*$/, '');

/** Stands for the whole preview, until the file has been read or if it cannot be. */
export function Unread({ fault }: { fault: string | undefined }) {
  return fault ? (
    <Fault>{fault}</Fault>
  ) : (
    <p className="placeholder" aria-busy>
      Reading the file…
    </p>
  );
}
