// Runs suites of the playground's tests. It needs nothing from the checkout, so it can be bundled.
import { parseArgs } from 'node:util';
import { describePlayground, PORTABLE_SUITES } from '../../tests/playground/suites.js';
import { Playground } from '../../tests/playground/support/playground.js';
import { ScriptError } from '../lib/main.js';
import { adapterOptions, wantsGpu } from '../lib/tab.js';

export function parseOptions({ gpuByDefault, extraOptions = {} }) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...adapterOptions, ...extraOptions },
  });
  const names = Object.keys(PORTABLE_SUITES);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new ScriptError(`There is no suite "${unknown}". Choose from ${names.join(', ')}.`);
  // They keep their order, as the first needs a browser that has autosaved nothing.
  const chosen = names.filter((name) => positionals.length === 0 || positionals.includes(name));
  const suites = Object.fromEntries(chosen.map((name) => [name, PORTABLE_SUITES[name]]));
  return { ...values, gpu: wantsGpu(values, gpuByDefault), suites };
}

/** Node.js runs the tests once this has returned, and sets the exit code. */
export function drive(site, { gpu, suites }) {
  describePlayground(new Playground(site, { gpu }), suites);
}
