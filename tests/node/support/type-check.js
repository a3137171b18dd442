import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

const OPTIONS = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  types: [],
  skipLibCheck: true,
};

/** Writes `sources` (text by file name) into a project that has the package, and gives TypeScript's complaints. */
export function typeErrors(project, sources) {
  const files = Object.entries(sources).map(([name, text]) => {
    writeFileSync(join(project, name), text);
    return join(project, name);
  });
  const host = { ...ts.createCompilerHost(OPTIONS), getCurrentDirectory: () => project };
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(ts.createProgram(files, OPTIONS, host)), host);
}
