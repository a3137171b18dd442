import { existsSync, readFileSync } from 'node:fs';
import which from 'which';
import { BROWSERS, findBrowser, isRoot, missingBrowserError } from './browsers.js';
import { run } from './commands.js';
import { announce } from './main.js';

const isDebian =
  existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));

const hasDriver = {
  chromium: () => which.sync('chromedriver', { nothrow: true }) !== null,
  firefox: () => !isDebian || existsSync('/usr/share/vulkan/icd.d'),
};

/** Installs missing browsers as root on Debian. Elsewhere it throws an error that gives the command. */
export function installBrowsers() {
  const missing = Object.keys(BROWSERS).filter((name) => !findBrowser(name) || !hasDriver[name]());
  if (missing.length === 0) return;
  if (!isRoot || !isDebian) throw missingBrowserError(missing[0]);
  const packages = missing.flatMap((name) => BROWSERS[name].debianPackages);
  announce(`Installing ${packages.join(', ')} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  run('apt-get', ['install', '--yes', '-qq', ...packages], { env });
}
