// Only the rows in sight exist, so their number does not matter. They stick to the top of an element that scrolls.

import { useRef, useState, type RefObject, type UIEventHandler } from 'react';

/** Browsers cap an element's height, so past this a pixel of scrolling stands for more. */
const MAX_TRAVEL = 8_000_000;

/** The room to leave below the rows of a table that may scroll sideways. */
export const SCROLLBAR_HEIGHT = 12;

export interface VirtualRows {
  /** Props for the element that scrolls. */
  readonly scroller: { ref: RefObject<HTMLDivElement | null>; onScroll: UIEventHandler };
  readonly first: number;
  readonly visible: number;
  /** The height of the blank to put below the rows. */
  readonly travel: number;
  readonly scrollToRow: (row: number) => void;
}

export function useVirtualRows(rows: number, maxVisible: number, rowHeight: number): VirtualRows {
  const ref = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const visible = Math.min(rows, maxVisible);
  const hidden = rows - visible;
  const step = Math.min(rowHeight, MAX_TRAVEL / hidden);
  return {
    scroller: { ref, onScroll: ({ currentTarget }) => setScrollTop(currentTarget.scrollTop) },
    // Safari scrolls past the top.
    first: Math.max(0, Math.min(hidden, Math.round(scrollTop / step))),
    visible,
    travel: hidden * step,
    scrollToRow: (row) => ref.current?.scrollTo({ top: row * step }),
  };
}
