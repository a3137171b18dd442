// No pass is designed or tuned with these in view, so their times tell how well the compiler generalizes.
import { gaussian } from './gaussian.js';
import { gemver } from './gemver.js';
import { gramSchmidt } from './gram-schmidt.js';
import { lavaMd } from './lava-md.js';
import { nearestCentre } from './nearest-centre.js';
import { pathfinder } from './pathfinder.js';
import { srad } from './srad.js';
import { syr2k } from './syr2k.js';
import { twoProducts } from './two-products.js';

export const SET_ASIDE = [
  twoProducts,
  gemver,
  syr2k,
  gramSchmidt,
  gaussian,
  srad,
  pathfinder,
  nearestCentre,
  lavaMd,
];
