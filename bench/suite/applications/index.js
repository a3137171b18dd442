import { fdtd } from './fdtd.js';
import { multigrid } from './multigrid.js';
import { pagerank } from './pagerank.js';
import { particles } from './particles.js';
import { training } from './training.js';

export const APPLICATIONS = [particles, fdtd, multigrid, training, pagerank];
