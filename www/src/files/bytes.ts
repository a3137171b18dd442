import { checkSize } from '../document/text.js';

function read(blob: Blob, method: 'readAsText' | 'readAsDataURL'): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error!);
    reader[method](blob);
  });
}

/** Unlike `file.text()`, a FileReader heeds the byte-order mark of UTF-16. */
export async function readText(file: Blob): Promise<string> {
  checkSize(file.size);
  return read(file, 'readAsText');
}

export const toBase64 = async (blob: Blob): Promise<string> =>
  (await read(blob, 'readAsDataURL')).split(',')[1];

export function download(name: string, contents: Blob | string): void {
  const url = URL.createObjectURL(new Blob([contents]));
  Object.assign(document.createElement('a'), { href: url, download: name }).click();
  // The browser fetches the URL some time after the click.
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export const fileStem = (title: string): string =>
  title
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-') ?? 'graph';
