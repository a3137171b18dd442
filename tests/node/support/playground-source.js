import { runnerImport } from 'vite';
import { inRepo } from '../../../scripts/lib/paths.js';

/** Imports a module of www/src that needs no browser. */
export const fromPlayground = async (path) => (await runnerImport(inRepo('www', 'src', path))).module;
