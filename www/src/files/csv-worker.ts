// A large CSV takes a second to read, which must not freeze the page.

import { parseCsv } from './csv-import.js';

onmessage = ({ data }: MessageEvent<Parameters<typeof parseCsv>>) => {
  try {
    postMessage(parseCsv(...data));
  } catch (error) {
    postMessage(error);
  }
};
