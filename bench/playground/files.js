// Files for the playground to open. Each is made before the clock starts, and then chosen.
import { named } from './visitor.js';

let file;

export function makeDocumentFile(doc) {
  file = new File([JSON.stringify(doc)], 'document.json');
}

export function makeCsvFile(rows) {
  const line = (_, row) => [row, ...[1, 2, 3].map((turn) => Math.sin(turn * row).toFixed(5))].join();
  file = new File([['t,x,y,z', ...Array.from({ length: rows }, line)].join('\n')], 'table.csv');
}

export async function makePictureFile(side) {
  const canvas = new OffscreenCanvas(side, side);
  const context = canvas.getContext('2d', { willReadFrequently: true });
  const gradient = context.createConicGradient(0, side / 2, side / 2);
  ['red', 'green', 'blue'].forEach((color, stop) => gradient.addColorStop(stop / 2, color));
  context.fillStyle = gradient;
  context.fillRect(0, 0, side, side);
  const type = 'image/jpeg';
  file = new File([await canvas.convertToBlob({ type })], 'picture.jpg', { type });
}

export function chooseFile(button) {
  const input = document.querySelector(`${named(button)} + input`);
  const transfer = new DataTransfer();
  transfer.items.add(file);
  input.files = transfer.files;
  input.dispatchEvent(new Event('change', { bubbles: true }));
}
