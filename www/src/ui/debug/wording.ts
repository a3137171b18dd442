import type { ReportKind } from 'kernelgraph';
import { grouped } from '../../document/limits.js';
import type { Finding } from '../../engine/journal.js';

export const KIND_NAMES: Record<ReportKind, string> = {
  bounds: 'Out of bounds',
  race: 'Race',
  nan: 'Not finite',
  assert: 'Failed assert',
  print: 'Print',
};

export const describeRun = (run: number): string => (run === 0 ? 'Setup' : `run ${grouped(run)}`);

export function describeFinding({ cases: [{ kind, message }], count }: Finding): string {
  return `${KIND_NAMES[kind]}: ${message}${count > 1 ? ` (and ${grouped(count - 1)} more)` : ''}`;
}
