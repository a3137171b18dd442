// What tuning has found, kept for the next visit.

const KEY = 'kernelgraph-playground-tuning';

/** A browser that allows no storage has none. */
export function storedTuning(): string | null {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

export const storeTuning = (tuning: string): void => localStorage.setItem(KEY, tuning);
