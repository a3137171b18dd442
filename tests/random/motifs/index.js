// A motif makes a few commands that tempt one pass, or one kind of fault, and links them to what came before through
// the scene. Each file lists its motifs by how often to draw them.

import { CONTROL } from './control.js';
import { LOCALITY } from './locality.js';
import { LOOP_MOTIFS } from './loops.js';
import { NEIGHBOURS } from './neighbours.js';
import { POINTWISE } from './pointwise.js';
import { PRIMITIVES } from './primitives.js';
import { REDUCTIONS } from './reductions.js';

const WEIGHTED = [POINTWISE, NEIGHBOURS, LOCALITY, REDUCTIONS, LOOP_MOTIFS, PRIMITIVES, CONTROL].flat();

export const MOTIFS = Object.assign({}, ...WEIGHTED.map(([, motifs]) => motifs));

export const DECK = WEIGHTED.flatMap(([weight, motifs]) => Array(weight).fill(Object.keys(motifs)).flat());
