import { after, afterEach, before, describe } from 'node:test';
import { arranging } from './arranging.js';
import { autosaving } from './autosaving.js';
import { benchmarking } from './benchmarking.js';
import { binding } from './binding.js';
import { compiling } from './compiling.js';
import { composing } from './composing.js';
import { debugging } from './debugging.js';
import { examples } from './examples.js';
import { following } from './following.js';
import { importing } from './importing.js';
import { keeping } from './keeping.js';
import { large } from './large.js';
import { learning } from './learning.js';
import { losing } from './losing.js';
import { migrating } from './migrating.js';
import { pictures } from './pictures.js';
import { running } from './running.js';
import { typing } from './typing.js';
import { views } from './views.js';

/** Those that need only Chromium and the built site, and so run from a bundle too. */
export const PORTABLE_SUITES = {
  running,
  examples,
  composing,
  binding,
  typing,
  arranging,
  following,
  compiling,
  debugging,
  benchmarking,
  large,
  importing,
  views,
  pictures,
  learning,
  migrating,
  keeping,
  autosaving,
  losing,
};

/** The suites share one browser. */
export function describePlayground(user, suites) {
  describe('the playground', () => {
    before(() => user.start());
    afterEach(() => user.expectNoPageErrors());
    after(() => user.stop());
    for (const [name, suite] of Object.entries(suites)) describe(name, () => suite(user));
  });
}
