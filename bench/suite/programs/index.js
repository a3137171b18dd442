import { adi } from './adi.js';
import { atax } from './atax.js';
import { bfs } from './bfs.js';
import { columnMeans } from './column-means.js';
import { convolution } from './convolution.js';
import { covariance } from './covariance.js';
import { csr } from './csr.js';
import { fft } from './fft.js';
import { floydWarshall } from './floyd-warshall.js';
import { gravity } from './gravity.js';
import { heat } from './heat.js';
import { hotspot } from './hotspot.js';
import { latticeBoltzmann } from './lattice-boltzmann.js';
import { matmul } from './matmul.js';
import { matvec } from './matvec.js';
import { needlemanWunsch } from './needleman-wunsch.js';
import { reactionDiffusion } from './reaction-diffusion.js';
import { softmax } from './softmax.js';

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
];
