// The kernels that draw, compiled once for each runtime, when a view first needs them.

import type { Module, Runtime, Scalar } from 'kernelgraph';
import colors from './colors.wgsl?raw';
import numbers from './numbers.wgsl?raw';
import { factsOf } from './scalars.js';

/** Other places lie from -1 to 2. */
const SHARED = 'const NOT_FINITE = -9.0;';

const compiled = new WeakMap<Runtime, Map<string, Promise<Module>>>();

function moduleOf(gpu: Runtime, source: string): Promise<Module> {
  const modules = compiled.get(gpu) ?? new Map<string, Promise<Module>>();
  compiled.set(gpu, modules);
  if (!modules.has(source)) modules.set(source, gpu.module(`${source}\n${SHARED}`));
  return modules.get(source)!;
}

export const colorModule = (gpu: Runtime): Promise<Module> => moduleOf(gpu, colors);

export function numberModule(gpu: Runtime, scalar: Scalar): Promise<Module> {
  const { stored, wide, helpers } = factsOf(scalar);
  return moduleOf(gpu, `${numbers}\nalias Stored = ${stored};\nalias Wide = ${wide};${helpers}`);
}
