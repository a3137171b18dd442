// Runs programs side by side. Each one's output is held back until it ends, so that no two mix.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce } from './main.js';
import { root, temporaryFolder } from './paths.js';

/** Gives why the stage failed, if it did. A file and not a pipe, which a browser that outlives it would hold open. */
async function runStage({ command: [program, ...args], env }, logFile) {
  const log = openSync(logFile, 'w');
  try {
    const child = spawn(program, args, {
      cwd: root,
      env: { ...process.env, ...env },
      stdio: ['ignore', log, log],
    });
    const [status, signal] = await once(child, 'exit');
    return status === 0 ? undefined : (signal ?? `exit code ${status}`);
  } catch (error) {
    return error.message;
  } finally {
    closeSync(log);
  }
}

/**
 * Runs up to `lanes` stages at a time, and gives whether all passed. A stage has a `title`, a `command` as a list, and
 * perhaps `env` and `after`, the stages that must pass first. Of those that are ready, the first in the list starts.
 * After a failure, those that are running may end and no other starts.
 */
export async function runStages(stages, { lanes, print = (text) => process.stdout.write(text) }) {
  const logs = temporaryFolder();
  const waiting = new Set(stages);
  const running = new Map();
  const passed = new Set();
  const failures = [];

  async function run(stage) {
    announce(`Started: ${stage.title}`);
    const start = performance.now();
    const logFile = join(logs, `${stages.indexOf(stage)}.log`);
    const failure = await runStage(stage, logFile);
    const seconds = Math.round((performance.now() - start) / 1000);
    print(
      `\n=== ${stage.title}: ${failure ? 'FAILED' : 'passed'} in ${seconds} s\n${readFileSync(logFile, 'utf8')}`,
    );
    if (failure) failures.push(`${stage.title}: \`${stage.command.join(' ')}\` failed (${failure}).`);
    else passed.add(stage);
    running.delete(stage);
  }

  function startWhatIsReady() {
    const ready = [...waiting].filter(({ after = [] }) => after.every((earlier) => passed.has(earlier)));
    const freeLanes = failures.length > 0 ? 0 : lanes - running.size;
    for (const stage of ready.slice(0, freeLanes)) {
      waiting.delete(stage);
      running.set(stage, run(stage));
    }
  }

  startWhatIsReady();
  while (running.size > 0) {
    await Promise.race(running.values());
    startWhatIsReady();
  }

  for (const { title } of waiting) print(`Not run: ${title}\n`);
  for (const failure of failures) print(`${failure}\n`);
  return passed.size === stages.length;
}
