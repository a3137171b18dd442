import { useState } from 'react';

let lastKey = 0;

/**
 * A key for each row, so that its focus and typed text stay with it while others come and go. A row is known by its
 * identity, or by its place if that changed and the list is as long as before, as in a rename.
 */
export function useRowKeys(identities: readonly unknown[]): readonly number[] {
  const [last, setLast] = useState({ identities: [] as readonly unknown[], keys: [] as readonly number[] });
  const isAsLong = identities.length === last.identities.length;
  if (isAsLong && identities.every((identity, place) => identity === last.identities[place]))
    return last.keys;
  const keys = identities.map((identity, place) => {
    const isRenamed = isAsLong && !identities.includes(last.identities[place]);
    return last.keys[last.identities.indexOf(identity)] ?? (isRenamed ? last.keys[place] : ++lastKey);
  });
  setLast({ identities, keys });
  return keys;
}
