// What an edit leaves as it was. Edits share the parts that they do not change, so most are compared by identity.

import { withImports } from './imports.js';
import { namesUsedIn, sourceUsers } from './lookup.js';
import type { Doc, DocParam } from './schema.js';

const agreeOn = (aspect: (doc: Doc) => unknown, one: Doc, other: Doc): boolean =>
  one === other || JSON.stringify(aspect(one)) === JSON.stringify(aspect(other));

const settingOf = ({ name, value, control }: DocParam) => [name, value, control?.kind === 'pointer'];

function paramsAtStart({ setup, params }: Doc): unknown {
  const used = namesUsedIn(setup);
  return params.filter(({ name }) => used.has(name)).map(settingOf);
}

function kernelsAtStart({ setup, buffers, kernels }: Doc): unknown {
  const used = sourceUsers(buffers, setup).flatMap(({ kernel }) => kernel ?? []);
  const names = withImports(kernels, used);
  return kernels.filter(({ name }) => names.has(name));
}

/** Whether buffers that were set up for one document are still right for the other. */
export const startsAlike = (one: Doc, other: Doc): boolean =>
  one.buffers === other.buffers &&
  one.textures === other.textures &&
  one.samplers === other.samplers &&
  one.setup === other.setup &&
  (one.kernels === other.kernels || agreeOn(kernelsAtStart, one, other)) &&
  agreeOn(paramsAtStart, one, other);

/** Whether setting params is all that it takes to get from one document to the other. */
export const buildsAlike = (one: Doc, other: Doc): boolean =>
  one.kernels === other.kernels &&
  one.graph === other.graph &&
  startsAlike(one, other) &&
  agreeOn(({ params }) => params.map(({ name }) => name), one, other);

/** Whether the documents give the same results. */
export const runsAlike = (one: Doc, other: Doc): boolean =>
  buildsAlike(one, other) && agreeOn(({ params }) => params.map(settingOf), one, other);
