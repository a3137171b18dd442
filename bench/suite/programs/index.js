import { adi } from './adi.js';
import { atax } from './atax.js';
import { bfs } from './bfs.js';
import { columnMeans } from './column-means.js';
import { convolution } from './convolution.js';
import { covariance } from './covariance.js';
import { csr } from './csr.js';
import { fft } from './fft.js';
import { floydWarshall } from './floyd-warshall.js';
import { gaussian } from './gaussian.js';
import { gemver } from './gemver.js';
import { gramSchmidt } from './gram-schmidt.js';
import { gravity } from './gravity.js';
import { heat } from './heat.js';
import { hotspot } from './hotspot.js';
import { latticeBoltzmann } from './lattice-boltzmann.js';
import { lavaMd } from './lava-md.js';
import { matmul } from './matmul.js';
import { matvec } from './matvec.js';
import { nearestCentre } from './nearest-centre.js';
import { needlemanWunsch } from './needleman-wunsch.js';
import { pathfinder } from './pathfinder.js';
import { reactionDiffusion } from './reaction-diffusion.js';
import { softmax } from './softmax.js';
import { srad } from './srad.js';
import { syr2k } from './syr2k.js';
import { twoProducts } from './two-products.js';

export const PROGRAMS = [
  matmul,
  matvec,
  softmax,
  columnMeans,
  gravity,
  convolution,
  csr,
  fft,
  latticeBoltzmann,
  reactionDiffusion,
  heat,
  atax,
  covariance,
  floydWarshall,
  adi,
  hotspot,
  needlemanWunsch,
  bfs,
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
