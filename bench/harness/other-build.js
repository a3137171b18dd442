// Sets a second build of the package beside ours. It has its own copy of the page, and so its own wasm and device.
import { withinTimeOf } from './targets.js';

// Two runs of one build differ by nearly this much.
const ALLOWANCE = 1.1;

let load;

/** The page's build calls this if it has a second copy. `loader` imports that copy's page.js. */
export function provideOtherBuild(loader) {
  load = loader;
}

export const inOtherBuild = (name) => `other ${name}`;

/** Gives `row` with the other build's like after each contender that uses the package. */
export async function withOtherBuild(row, settings) {
  if (!load || !settings.otherBuild) return row;
  const otherPage = await load();
  const otherRow = await otherPage.findRow(row.name, settings);
  const contenders = {};
  const targets = [...row.targets];
  for (const [name, setUp] of Object.entries(row.contenders)) {
    contenders[name] = setUp;
    const isCompared = setUp.isComparedAcrossBuilds ?? name === 'kernelgraph';
    if (!isCompared) continue;
    contenders[inOtherBuild(name)] = otherRow.contenders[name];
    targets.push(withinTimeOf(inOtherBuild(name), ALLOWANCE, name));
  }
  return { ...row, contenders, targets };
}
