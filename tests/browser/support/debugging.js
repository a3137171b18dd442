import { initAs } from './devices.js';
import { device } from './runtime.js';

/** A runtime in debug mode. `reportsOf` submits a command, and gives the reports that came before its event settled. */
export async function debugging() {
  const reports = [];
  const gpu = await initAs(device, { debug: (report) => reports.push(report) });
  async function reportsOf(command) {
    reports.length = 0;
    await gpu.submit(command).done;
    return reports.splice(0);
  }
  return { gpu, reports, reportsOf };
}

export const ofKind = (reports, ...kinds) => reports.filter(({ kind }) => kinds.includes(kind));
