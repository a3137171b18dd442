const COLORS = 8;

/** The custom property of theme.css that holds the colour for a series. */
export const colorProperty = (index: number): string => `--series-${index % COLORS}`;

const FIRST_HUE = 275;
/** Turns by this angle never meet again, and keep far from the latest hues. */
const GOLDEN_ANGLE = 137.508;
/** Hues come close after 8 and 13 turns, where the shades differ. */
const SHADES = 3;

export function dispatchColor(index: number): string {
  const hue = (FIRST_HUE + index * GOLDEN_ANGLE) % 360;
  return `oklch(var(--dispatch-lightness-${index % SHADES}) 0.15 ${hue.toFixed(1)})`;
}

/** For canvases, which cannot read CSS. */
export const resolveColor = (property: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(property);
