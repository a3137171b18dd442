// The playground, driven as a user would. scripts/playground-tests.js runs single suites, and on a real GPU.
import { projectWithPackage } from '../../scripts/lib/package.js';
import { exporting } from '../playground/exporting.js';
import { inFirefox } from '../playground/firefox.js';
import { describePlayground, PORTABLE_SUITES } from '../playground/suites.js';
import { Playground } from '../playground/support/playground.js';
import { buildSite } from '../playground/support/site.js';

const project = projectWithPackage();
await buildSite(project, project);
describePlayground(new Playground(project), { ...PORTABLE_SUITES, exporting, inFirefox });
