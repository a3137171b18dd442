// A motif makes a few commands that tempt one pass, or one kind of fault, and links them to what came before through
// the scene. Each file lists its motifs by how often to draw them.

import { CONTROL } from './control.js';
import { LIBRARY_MOTIFS } from './library.js';
import { LOCALITY } from './locality.js';
import { LOOP_MOTIFS } from './loops.js';
import { NEIGHBOURS } from './neighbours.js';
import { POINTWISE } from './pointwise.js';
import { PRIMITIVES } from './primitives.js';
import { REDUCTIONS } from './reductions.js';

const WEIGHTED = [POINTWISE, NEIGHBOURS, LOCALITY, REDUCTIONS, LOOP_MOTIFS, PRIMITIVES, CONTROL].flat();

export const MOTIFS = Object.assign({}, ...[...WEIGHTED, ...LIBRARY_MOTIFS].map(([, motifs]) => motifs));

const deckOf = (weighted) =>
  weighted.flatMap(([weight, motifs]) => Array(weight).fill(Object.keys(motifs)).flat());

const DECK = deckOf(WEIGHTED);
const LIBRARY_DECK = deckOf([...LIBRARY_MOTIFS, ...LIBRARY_MOTIFS, ...CONTROL]);

/** Past the first of these, every fourth seed draws the library's commands, under control flow or not. */
const PLAIN_SEEDS = 1100;

export const deckFor = (seed) => (seed > PLAIN_SEEDS && seed % 4 === 0 ? LIBRARY_DECK : DECK);
