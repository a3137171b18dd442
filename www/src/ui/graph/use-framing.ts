import { useReactFlow } from '@xyflow/react';
import { useEffect } from 'react';
import { LEAF } from './layout.js';
import type { Size } from './placement.js';

const MARGIN = 20;
/** A tall graph starts at its top and is panned, rather than shrunk until it cannot be read. */
const [MIN_FIT_ZOOM, MAX_FIT_ZOOM] = [0.55, 1.1];

const centre = (room: number, used: number): number => Math.max(MARGIN, (room - used) / 2);

/**
 * Fits the graph to its room whenever its size or the room's width changes, and brings the selected node into sight.
 * The room's height gives way to notices and forms, which should not cost the user's place.
 */
export function useFraming(graph: Size, { width, height }: Size, nodeId: string | undefined): void {
  const { setViewport, getViewport, getInternalNode } = useReactFlow();
  const sizes = [graph.width, graph.height, width];

  useEffect(() => {
    const fitting = Math.min((width - 2 * MARGIN) / graph.width, (height - 2 * MARGIN) / graph.height);
    const zoom = Math.min(Math.max(fitting, MIN_FIT_ZOOM), MAX_FIT_ZOOM);
    void setViewport({ zoom, x: centre(width, graph.width * zoom), y: centre(height, graph.height * zoom) });
  }, sizes);

  useEffect(() => {
    const { x, zoom } = getViewport();
    if (graph.height * zoom <= height) void setViewport({ zoom, x, y: centre(height, graph.height * zoom) });
  }, [height]);

  useEffect(() => {
    const corner = nodeId && getInternalNode(nodeId)?.internals.positionAbsolute;
    if (!corner) return;
    const { x, y, zoom } = getViewport();
    const reveal = (offset: number, start: number, length: number, room: number): number => {
      const middle = (start + length / 2) * zoom;
      const isInSight = Math.abs(offset + middle - room / 2) <= (room - length * zoom) / 2;
      return isInSight ? offset : room / 2 - middle;
    };
    void setViewport({
      zoom,
      x: reveal(x, corner.x, LEAF.width, width),
      y: reveal(y, corner.y, LEAF.height, height),
    });
  }, [nodeId, height, ...sizes]);
}
