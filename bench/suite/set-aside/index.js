// No pass is designed or tuned with these in view, so their times tell how well the compiler generalizes.
import { backprop } from './backprop.js';
import { bicg } from './bicg.js';
import { correlation } from './correlation.js';
import { doitgen } from './doitgen.js';
import { fdtd2d } from './fdtd-2d.js';
import { hotspot3d } from './hotspot-3d.js';
import { hybridSort } from './hybrid-sort.js';
import { jacobi2d } from './jacobi-2d.js';
import { ludcmp } from './ludcmp.js';
import { nearestNeighbours } from './nearest-neighbours.js';
import { nussinov } from './nussinov.js';
import { streamCluster } from './stream-cluster.js';
import { symm } from './symm.js';
import { trisolv } from './trisolv.js';

export const SET_ASIDE = [
  bicg,
  correlation,
  doitgen,
  fdtd2d,
  jacobi2d,
  ludcmp,
  nussinov,
  symm,
  trisolv,
  backprop,
  hotspot3d,
  hybridSort,
  nearestNeighbours,
  streamCluster,
];
