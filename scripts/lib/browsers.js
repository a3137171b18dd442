// Finds and starts browsers with WebGPU turned on.
import puppeteer from 'puppeteer-core';
import which from 'which';
import webdriver from '../../webdriver.json' with { type: 'json' };
import { ScriptError } from './main.js';

export const BROWSERS = {
  chromium: {
    setting: 'CHROMIUM',
    programs: [
      'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    debianPackages: ['chromium', 'chromium-driver'],
    homebrewCasks: ['google-chrome', 'chromedriver'],
  },
  firefox: {
    setting: 'FIREFOX',
    programs: ['firefox', 'firefox-esr', '/Applications/Firefox.app/Contents/MacOS/firefox'],
    // Firefox has no software adapter of its own, and uses Mesa's.
    debianPackages: ['firefox-esr', 'mesa-vulkan-drivers'],
    homebrewCasks: ['firefox'],
  },
};

export const isRoot = process.getuid?.() === 0;

export function findBrowser(name) {
  const { setting, programs } = BROWSERS[name];
  return (
    process.env[setting] || programs.map((program) => which.sync(program, { nothrow: true })).find(Boolean)
  );
}

export function missingBrowserError(name) {
  const { setting, debianPackages, homebrewCasks } = BROWSERS[name];
  const command =
    process.platform === 'darwin'
      ? `brew install --cask ${homebrewCasks.join(' ')}`
      : `sudo apt-get install ${debianPackages.join(' ')}`;
  return new ScriptError(
    `${name} or its driver is missing. Install them with \`${command}\`, or your system's equivalent. ` +
      `If the browser is not on PATH, set ${setting} to its program.`,
  );
}

function chromiumFlags(gpu) {
  const softwareFlags = webdriver['goog:chromeOptions'].args;
  const gpuFlags = [
    // The Dawn switch zeroes workgroup memory in a loop, which SwiftShader compiles ten times as fast.
    // A real GPU is left as users have it.
    ...softwareFlags.filter((flag) => !/swiftshader|dawn/.test(flag)),
    '--enable-gpu',
    '--ignore-gpu-blocklist',
    ...(process.platform === 'linux' ? ['--use-angle=vulkan'] : []),
  ];
  return [
    ...(gpu ? gpuFlags : softwareFlags),
    // These two let a page measure its heap, and collect it at will.
    '--js-flags=--expose-gc',
    '--enable-precise-memory-info',
    ...(isRoot ? ['--no-sandbox'] : []),
  ];
}

/** Starts a headless browser. Chromium uses the real GPU if `gpu` is set, else its software adapter, and takes `flags`. */
export function launchBrowser(name, { gpu, flags = [] }) {
  if (!Object.hasOwn(BROWSERS, name)) {
    throw new ScriptError(`Unknown browser "${name}". Choose ${Object.keys(BROWSERS).join(' or ')}.`);
  }
  const executablePath = findBrowser(name);
  if (!executablePath) throw missingBrowserError(name);
  const settings =
    name === 'firefox'
      ? { browser: 'firefox', extraPrefsFirefox: webdriver['moz:firefoxOptions'].prefs }
      : { browser: 'chrome', args: [...chromiumFlags(gpu), ...flags] };
  // A run is one long call into the page, so the drivers keep their own time limits.
  return puppeteer.launch({ executablePath, protocolTimeout: 0, timeout: 120_000, ...settings });
}
