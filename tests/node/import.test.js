import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { projectWithPackage } from '../../scripts/lib/package.js';

// Imported from another project, so that the name resolves through the packed package.json.
const consumer = join(projectWithPackage(), 'consumer.mjs');
writeFileSync(consumer, `export * from 'kernelgraph';`);
const importPackage = () => import(pathToFileURL(consumer));

/** Gives the names, out of `names`, of the globals that are read while `action` runs. */
async function globalsReadBy(action, names) {
  const read = new Set();
  const originals = names.map((name) => [name, Object.getOwnPropertyDescriptor(globalThis, name)]);
  for (const name of names) {
    const value = globalThis[name];
    const get = () => {
      read.add(name);
      return value;
    };
    Object.defineProperty(globalThis, name, { configurable: true, get });
  }
  try {
    await action();
  } finally {
    for (const [name, descriptor] of originals) {
      if (descriptor) Object.defineProperty(globalThis, name, descriptor);
      else delete globalThis[name];
    }
  }
  return [...read];
}

test('importing the package loads no wasm and touches no navigator', async () => {
  assert.deepEqual(await globalsReadBy(importPackage, ['navigator', 'WebAssembly', 'fetch']), []);
});

test('init rejects with a KernelGraphError where there is no WebGPU', async () => {
  const { init, KernelGraphError } = await importPackage();
  await assert.rejects(init(), (error) => {
    assert.ok(error instanceof KernelGraphError);
    assert.equal(error.code, 'no-webgpu');
    return true;
  });
});
