import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

const DEFAULTS = { strict: true, moduleResolution: 'bundler', moduleDetection: 'force', skipLibCheck: true };

/**
 * Writes `sources` (text by file name) into a project that has the package, and gives TypeScript's complaints.
 * `settings` are spelled as in a tsconfig.json.
 */
export function typeErrors(project, sources, settings = {}) {
  const files = Object.entries(sources).map(([name, text]) => {
    writeFileSync(join(project, name), text);
    return join(project, name);
  });
  const { options, errors } = ts.convertCompilerOptionsFromJson({ ...DEFAULTS, ...settings }, project);
  const host = { ...ts.createCompilerHost(options), getCurrentDirectory: () => project };
  const complaints = ts.getPreEmitDiagnostics(ts.createProgram(files, options, host));
  return ts.formatDiagnostics([...errors, ...complaints], host);
}
