// Runs the suite's rows off the page's thread, so that the page can end one at any moment.
import { runContenders } from '../../bench/harness/row.js';
import { suiteRows } from '../../bench/suite/rows.js';

// Fewer and shorter batches than `npm run bench` takes, for the sake of a battery.
const PACE = { rounds: 3, batchMs: 30 };

const answers = {
  list: ({ small }) => suiteRows({ small }).map(({ name, work, group }) => ({ name, work, group })),
  run({ name, small, stepLimitSeconds }) {
    const row = suiteRows({ small }).find((row) => row.name === name);
    return runContenders(row, { ...PACE, stepLimitSeconds });
  },
};

addEventListener('message', async ({ data: { question, ...settings } }) => {
  try {
    postMessage(await answers[question](settings));
  } catch (error) {
    reportError(error);
  }
});
