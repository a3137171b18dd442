import { useReactFlow } from '@xyflow/react';
import { useEffect } from 'react';
import { LEAF } from './layout.js';
import type { Size } from './placement.js';

const MARGIN = 20;
/** A tall graph starts at its top and is panned, rather than shrunk until it cannot be read. */
const [MIN_FIT_ZOOM, MAX_FIT_ZOOM] = [0.55, 1.1];

/** Fits the graph to its room whenever either changes size, and brings the selected node into sight. */
export function useFraming(graph: Size, { width, height }: Size, nodeId: string | undefined): void {
  const { setViewport, getViewport, getInternalNode } = useReactFlow();
  const sizes = [graph.width, graph.height, width, height];

  useEffect(() => {
    const fitting = Math.min((width - 2 * MARGIN) / graph.width, (height - 2 * MARGIN) / graph.height);
    const zoom = Math.min(Math.max(fitting, MIN_FIT_ZOOM), MAX_FIT_ZOOM);
    const centre = (room: number, used: number): number => Math.max(MARGIN, (room - used * zoom) / 2);
    void setViewport({ zoom, x: centre(width, graph.width), y: centre(height, graph.height) });
  }, sizes);

  useEffect(() => {
    const corner = nodeId && getInternalNode(nodeId)?.internals.positionAbsolute;
    if (!corner) return;
    const { x, y, zoom } = getViewport();
    const reveal = (offset: number, start: number, length: number, room: number): number => {
      const middle = (start + length / 2) * zoom;
      return offset + middle > 0 && offset + middle < room ? offset : room / 2 - middle;
    };
    void setViewport({
      zoom,
      x: reveal(x, corner.x, LEAF.width, width),
      y: reveal(y, corner.y, LEAF.height, height),
    });
  }, [nodeId, ...sizes]);
}
