// Documents of version 1. They must never change: every later release has to open them.
import autosaves from '../fixtures/released/autosaves.json' with { type: 'json' };
import file from '../fixtures/released/file.json' with { type: 'json' };
import link from '../fixtures/released/link.json' with { type: 'json' };
import everyField from '../fixtures/version-1.json' with { type: 'json' };

export const VERSION_1 = JSON.stringify(everyField);

/** What the playground of commit 1e9d43a wrote at Save and at Share, and into IndexedDB. */
export const RELEASED = { file: JSON.stringify(file), link, autosaves };

/** The text of `VERSION_1`, after a change. */
export function altered(change) {
  const doc = JSON.parse(VERSION_1);
  change(doc);
  return JSON.stringify(doc);
}

/** What a document of version 1 is once it has been opened. */
export const migrated = (text) => ({ ...JSON.parse(text), version: 2 });

/** What one run of `VERSION_1` leaves in its buffers. */
export const RESULTS = {
  y: [22, 42, 62, 82],
  sums: [0, 22, 64, 126],
  kept: [-22, -62, 0, 0],
  bins: [3, 1],
  marks: [2, 1, 3, 2, 2, 2, 11, 0],
  wide: [0x3333333355555555n],
  spots: [-1, -1, 0, 0, 1, 2, 3, 4],
  cube: [0, 0, 0, 0, 7, 7, 7, 7],
  pixels: [0xff0000ff, 0xffff0000],
};
