// What the benchmark driver calls in the page.
import { disguiseAdapters } from '../scripts/page/disguises.js';
import { withOtherBuild } from './harness/other-build.js';
import { runContenders } from './harness/row.js';
import { judge } from './harness/targets.js';
import { suiteRows } from './suite/rows.js';
import { tuningRows } from './suite/tuning-rows.js';
import { surveyRows } from './survey/rows.js';
import { axisRows } from './workloads/axes.js';
import { cgRows } from './workloads/cg.js';
import { chainRows } from './workloads/chain.js';
import { compactRows } from './workloads/compact.js';
import { copyRows } from './workloads/copy.js';
import { eagerRows } from './workloads/eager.js';
import { fanOutRows } from './workloads/fan-out.js';
import { fftRows } from './workloads/fft.js';
import { fillRows } from './workloads/fill.js';
import { finalizeRows } from './workloads/finalize.js';
import { fluidRows } from './workloads/fluid.js';
import { histogramRows } from './workloads/histogram.js';
import { imageRows } from './workloads/image.js';
import { jacobiRows } from './workloads/jacobi.js';
import { kmeansRows } from './workloads/kmeans.js';
import { matmulRows } from './workloads/matmul.js';
import { scanRows } from './workloads/scan.js';
import { segmentRows } from './workloads/segments.js';
import { sortRows } from './workloads/sort.js';
import { sumRows } from './workloads/sum.js';
import { unfusableRows } from './workloads/unfusable.js';
import { updateRows } from './workloads/update.js';
import { uploadRows } from './workloads/upload.js';
import { waveRows } from './workloads/wave.js';

const WORKLOADS = [
  chainRows,
  unfusableRows,
  fillRows,
  copyRows,
  sumRows,
  fanOutRows,
  jacobiRows,
  cgRows,
  fluidRows,
  updateRows,
  eagerRows,
  scanRows,
  sortRows,
  compactRows,
  histogramRows,
  matmulRows,
  fftRows,
  axisRows,
  segmentRows,
  uploadRows,
  waveRows,
  kmeansRows,
  imageRows,
  finalizeRows,
];

let rows;

async function makeRows({ smoke, survey, suite, tuning, device }) {
  if (device !== 'native') disguiseAdapters(device);
  if (suite) return suiteRows({ smoke, device });
  if (tuning !== undefined) return tuningRows({ smoke, tuning });
  if (survey) return surveyRows({ smoke });
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const f16 = adapter.features.has('shader-f16');
  return WORKLOADS.flatMap((workload) => workload({ smoke, f16 }));
}

export async function listRows(settings) {
  rows ??= await makeRows(settings);
  return rows.map(({ name, work, group, freshPage }) => ({ name, work, group, freshPage }));
}

export async function findRow(name, settings) {
  rows ??= await makeRows(settings);
  return rows.find((row) => row.name === name);
}

export async function runRow(name, settings) {
  const row = await withOtherBuild(await findRow(name, settings), settings);
  const contenders = await runContenders(row, settings);
  return { contenders, targets: judge(row.targets, contenders, settings) };
}
