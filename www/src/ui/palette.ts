const COLORS = 8;

/** The custom property of theme.css that holds the colour for a dispatch or a series. */
export const colorProperty = (index: number): string => `--series-${index % COLORS}`;
export const colorOf = (index: number): string => `var(${colorProperty(index)})`;

/** For canvases, which cannot read CSS. */
export const resolveColor = (property: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(property);
