// The playground's readers of documents and typed text, which need no browser.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { inRepo } from '../../scripts/lib/paths.js';
import { altered, migrated, VERSION_1 } from '../playground/support/fixtures.js';
import { fromPlayground } from './support/playground-source.js';

const { parseDocument, serializeDocument } = await fromPlayground('document/text.ts');
const { parseTerm, showTerm } = await fromPlayground('document/term-text.ts');

describe('documents', () => {
  it('keep every field of version 1 through opening and saving', async () => {
    const saved = await new Response(serializeDocument(parseDocument(VERSION_1))).json();
    assert.deepEqual(saved, migrated(VERSION_1));
  });

  it('include every example, which the page takes unchecked', () => {
    for (const file of readdirSync(inRepo('www', 'examples'))) {
      const text = readFileSync(inRepo('www', 'examples', file), 'utf8');
      assert.deepEqual(parseDocument(text), JSON.parse(text), file);
    }
  });

  const nested = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  const empties = (length) => Array.from({ length }, (_, index) => ({ id: `n${index}`, type: 'empty' }));
  const DAMAGE = [
    [(doc) => delete doc.format, /not a playground document/],
    [(doc) => (doc.version = 3), /newer playground \(format version 3/],
    [(doc) => (doc.version = 0), /the version is not valid/],
    [(doc) => (doc.script = 'alert(1)'), /Unrecognized key: "script"/],
    [(doc) => (doc.graph[0].type = 'hostTask'), /at graph\[0\]\.type/],
    [(doc) => (doc.buffers[0].name = 'x; alert(1)'), /a name is letters.*at buffers\[0\]\.name/],
    [(doc) => (doc.buffers[2].shape = [1e5, 1e5]), /'y' passes the limit/],
    [(doc) => (doc.buffers.at(-1).shape = [3, 1]), /pixels of 'pixels'/],
    [(doc) => (doc.buffers[0].data = [1, 'two']), /a list of up to 4,194,304 numbers/],
    [(doc) => (doc.params[0].name = 'x'), /'x' is used twice/],
    [(doc) => (doc.graph[0].after = ['follow']), /not another node of the same graph/],
    [(doc) => (doc.graph[2].range = [1]), /cannot have 'range'/],
    [(doc) => delete doc.graph.at(-1).bodies, /cannot have 0 bodies/],
    [(doc) => (doc.params[2].value = nested(100)), /nests more than 64/],
    [(doc) => (doc.graph = empties(501)), /limit of 500 nodes/],
  ];
  for (const [change, message] of DAMAGE) {
    it(`are refused with ${message}`, () => assert.throws(() => parseDocument(altered(change)), message));
  }
});

describe('typed arguments', () => {
  const TERMS = {
    x: 'x',
    true: true,
    '-2.5': -2.5,
    '[1, 2]': [1, 2],
    '0xffn': { bigint: '0xff' },
    'shape(x)': { shapeOf: 'x' },
    'accumulate(x[1:count])': { accumulate: { buffer: 'x', start: 1, end: 'count' } },
    '{"a": [1, "2"]}': { struct: { a: [1, { bigint: '2' }] } },
  };
  for (const [text, term] of Object.entries(TERMS)) {
    it(`read and show ${text}`, () => {
      assert.deepEqual(parseTerm(text), term);
      assert.equal(showTerm(term), text);
    });
  }

  it('are never code', () => assert.throws(() => parseTerm('1 + 1'), /is not a name/));
});
