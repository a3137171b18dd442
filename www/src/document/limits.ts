/** docs/playground.md and docs/playground-data.md state these. They may grow, but never shrink: old documents must still open. */
export const LIMITS = {
  fileBytes: 64 * 2 ** 20,
  linkCharacters: 500_000,
  jsonDepth: 64,
  nodes: 500,
  /** Of each of kernels, buffers, textures, samplers and params. */
  definitions: 128,
  views: 12,
  sourceCharacters: 200_000,
  bufferElements: 2 ** 24,
  /** The numbers or pixels that one buffer may bring with it. */
  dataValues: 2 ** 22,
  /** Of an image or a picture, in pixels. Browsers make no larger canvas. */
  pictureSide: 16_384,
} as const;

const GROUPING = new Intl.NumberFormat('en-US');

export const grouped = (count: number): string => GROUPING.format(count);
