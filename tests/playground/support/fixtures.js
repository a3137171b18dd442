import { readFileSync } from 'node:fs';

/** A document that uses every field of version 1. It must never change: every later release has to open it. */
export const VERSION_1 = readFileSync(new URL('../fixtures/version-1.json', import.meta.url), 'utf8');

/** That document's text, after a change. */
export function altered(change) {
  const doc = JSON.parse(VERSION_1);
  change(doc);
  return JSON.stringify(doc);
}
