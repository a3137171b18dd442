// The manual as static files: Eleventy makes a page of README.md and of each file in docs/. All links are relative, so
// the pages work under any path.
import { readFileSync, statSync } from 'node:fs';
import { posix, relative } from 'node:path';
import Eleventy from '@11ty/eleventy';
import syntaxHighlight from '@11ty/eleventy-plugin-syntaxhighlight';
import { slug } from 'github-slugger';
import anchor from 'markdown-it-anchor';
import { inRepo } from '../../scripts/lib/paths.js';

const textOf = (path) => readFileSync(inRepo(path), 'utf8');

/** Where a file of the checkout lies in the manual. A source is served as text, which a browser shows. */
function placeOf(path) {
  if (path === 'README.md') return 'index.html';
  if (path.startsWith('docs/')) return posix.basename(path).replace(/\.md$/, '.html');
  return `source/${path}.txt`;
}

/** Points a page's links and images into the manual, and notes the files that they need in `needed`. */
const relinking = (needed) => (markdown) =>
  markdown.core.ruler.push('relink', ({ tokens, env }) => {
    for (const token of tokens.flatMap(({ children }) => children ?? [])) {
      const attribute = token.type === 'image' ? 'src' : 'href';
      const [target, fragment] = token.attrGet(attribute)?.split('#') ?? [];
      if (!target || URL.canParse(target)) continue;
      const path = posix.join(env.folder, target);
      if (statSync(inRepo(path)).isDirectory()) {
        token.attrs = null;
        continue;
      }
      const place = placeOf(path);
      if (!place.endsWith('.html')) needed.add(path);
      token.attrSet(attribute, fragment ? `${place}#${fragment}` : place);
    }
  });

/** The README comes first, and its table gives the order of the rest. */
function contentsOf(pages) {
  const readme = textOf('README.md');
  const rankOf = ({ data }) =>
    data.folder === '.' ? -1 : readme.lastIndexOf(`(docs/${data.page.fileSlug}.md)`) >>> 0;
  return pages
    .toSorted((one, other) => rankOf(one) - rankOf(other))
    .map(({ url, rawInput }) => ({
      url,
      href: posix.basename(url) || 'index.html',
      title: /^# (.*)/m.exec(rawInput)[1],
    }));
}

/** Gives each file's contents by its path in the manual. */
export async function manualFiles() {
  const needed = new Set();
  const eleventy = new Eleventy(relative('.', inRepo('docs')), undefined, {
    quietMode: true,
    configPath: false,
    config(settings) {
      settings.addPlugin(syntaxHighlight);
      settings.amendLibrary('md', (markdown) =>
        markdown
          .use(relinking(needed))
          .use(anchor, { slugify: slug, permalink: anchor.permalink.headerLink() }),
      );
      settings.addGlobalData('layout', 'page.njk');
      settings.addGlobalData('folder', 'docs');
      settings.addGlobalData('templateEngineOverride', 'md');
      settings.addGlobalData(
        'permalink',
        () =>
          ({ page }) =>
            `${page.fileSlug || 'index'}.html`,
      );
      settings.addCollection('contents', (pages) => contentsOf(pages.getAll()));
      settings.addTemplate('_includes/page.njk', textOf('www/manual/page.njk'));
      settings.addTemplate('index.md', textOf('README.md'), { folder: '.' });
    },
  });
  const pages = await eleventy.toJSON();
  return new Map([
    ...pages.map(({ url, content }) => [posix.basename(url) || 'index.html', content]),
    ...[...needed].map((path) => [placeOf(path), readFileSync(inRepo(path))]),
    ['manual.css', textOf('www/src/styles/theme.css') + textOf('www/manual/manual.css')],
    ['logo.svg', textOf('www/src/logo.svg')],
  ]);
}
