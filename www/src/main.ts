import { KernelGraphError } from 'kernelgraph';
import { example } from './example.js';
import source from './example.ts?raw';

const NO_WEBGPU =
  'This page needs WebGPU, and this browser offers none. Open it over HTTPS or on localhost, in a current ' +
  'Chrome, Edge, Firefox or Safari. On Linux you may have to turn WebGPU on: chrome://flags/#enable-unsafe-webgpu ' +
  'in Chrome, dom.webgpu.enabled in Firefox.';

function show(id: string, text: string): void {
  document.getElementById(id)!.textContent = text;
}

async function runExample(): Promise<void> {
  try {
    const { results, plan, adapter } = await example();
    const name = `${adapter.vendor} ${adapter.architecture}`.trim() || 'this browser’s adapter';
    show('results', results.join('\n'));
    show('plan', plan);
    show('adapter', `Ran on ${name}${adapter.software ? ', in software' : ''}.`);
  } catch (error) {
    show(
      'problem',
      error instanceof KernelGraphError && error.code === 'no-webgpu' ? NO_WEBGPU : String(error),
    );
    show('results', 'Nothing ran.');
    show('plan', 'Nothing was compiled.');
  }
  document.querySelector('main')!.ariaBusy = 'false';
}

show('source', source);
void runExample();
