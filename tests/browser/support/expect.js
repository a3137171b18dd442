import { expect } from 'chai';
import { KernelGraphError, reduce } from 'kernelgraph';
import { firstDifference } from '../../random/difference.js';

/** `expected` is an array, a function of the index, or one value for every element. */
export function expectElements(actual, expected, { tolerance, name = 'array' } = {}) {
  const isArray = typeof expected === 'object';
  const expectedAt = typeof expected === 'function' ? expected : () => expected;
  if (!isArray) {
    expect(actual.length, `length of ${name}`).to.be.above(0);
    // Passing needs no second array, which matters at 16 million elements.
    if (actual.every((element, index) => element === expectedAt(index))) return;
  }
  const whole = isArray ? expected : Array.from(actual, (_, index) => expectedAt(index));
  const difference = firstDifference(actual, whole, tolerance);
  if (difference) expect.fail(`${name}: ${difference}`);
}

/** Reads buffers together, and checks them. Each check is `[buffer, expected, tolerance?]`. */
export async function expectContents(...checks) {
  const contents = await Promise.all(checks.map(([buffer]) => buffer.read()));
  for (const [place, [buffer, expected, tolerance]] of checks.entries()) {
    const name = `buffer ${place + 1} of ${checks.length}`;
    expect(contents[place].length, `length of ${name}`).to.be.at.least(buffer.length);
    expectElements(contents[place], expected, { tolerance, name });
  }
}

/** A string must stand in the text as a whole word, and a number may have separators. */
export function expectMentions(text, ...mentions) {
  const withPlainNumbers = text.replace(/(?<=\d)[,_](?=\d{3})/g, '');
  for (const mention of mentions) {
    const literal = `${mention}`.replace(/[^\w\s]/g, '\\$&');
    const pattern = mention instanceof RegExp ? mention : new RegExp(`(?<!\\w)${literal}(?!\\w)`);
    expect(withPlainNumbers).to.match(pattern);
  }
}

function expectError(error, codes, mentions) {
  expect(error, `${error}`).to.be.instanceOf(KernelGraphError);
  expect(error.code, error.message).to.be.oneOf([codes].flat());
  expectMentions(error.message, ...mentions);
  return error;
}

/** The call itself must throw: a rejected promise does not count. */
export function expectThrow(code, action, ...mentions) {
  try {
    action();
  } catch (error) {
    return expectError(error, code, mentions);
  }
  expect.fail(`expected an error with code ${code}`);
}

/** The action must throw, or give a promise that rejects. */
export async function expectFailure(code, action, ...mentions) {
  try {
    await action();
  } catch (error) {
    return expectError(error, code, mentions);
  }
  expect.fail(`expected a failure with code ${code}`);
}

/** Nodes are compared by identity; their labels come first, for a message that can be read. */
export function expectNodes(actual, expected) {
  const names = (nodes) => nodes.map(({ label, type }) => label ?? type);
  expect(names(actual)).to.deep.equal(names(expected));
  expect(
    actual.every((node, index) => node === expected[index]),
    'the same objects',
  ).to.equal(true);
}

/** What `action` throws or rejects with, if anything. */
export async function errorOf(action) {
  try {
    await action();
  } catch (error) {
    return error;
  }
}

/** For sweeps, which list all that went wrong and not only the first. */
export function expectNoFaults(faults) {
  if (faults.length > 0) expect.fail([...new Set(faults)].slice(0, 60).join('\n'));
}

/** The runtime can still compile, write, run and read. */
export async function expectUsable(runtime) {
  const [x, total] = [runtime.buffer(Int32Array.of(1, 2, 3)), runtime.buffer('i32', 1)];
  await runtime.submit(reduce('add', x, total)).done;
  await expectContents([total, [6]]);
  for (const made of [x, total]) made.dispose();
}
