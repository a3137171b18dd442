// The playground in Chromium, driven as a user would. The suites share one build and one browser.
import { after, afterEach, before, describe } from 'node:test';
import { arranging } from '../playground/arranging.js';
import { autosaving } from '../playground/autosaving.js';
import { composing } from '../playground/composing.js';
import { examples } from '../playground/examples.js';
import { exporting } from '../playground/exporting.js';
import { following } from '../playground/following.js';
import { importing } from '../playground/importing.js';
import { keeping } from '../playground/keeping.js';
import { large } from '../playground/large.js';
import { losing } from '../playground/losing.js';
import { running } from '../playground/running.js';
import { Playground } from '../playground/support/playground.js';
import { typing } from '../playground/typing.js';
import { views } from '../playground/views.js';

describe('the playground', () => {
  const user = new Playground();
  before(() => user.start());
  afterEach(() => user.expectNoPageErrors());
  after(() => user.stop());

  const editing = [composing, typing, arranging, following];
  for (const suite of [
    running,
    examples,
    ...editing,
    large,
    importing,
    views,
    exporting,
    keeping,
    autosaving,
    losing,
  ]) {
    describe(suite.name, () => suite(user));
  }
});
