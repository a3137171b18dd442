import { useMemo, useState } from 'react';
import type { Scalar } from '../../document/buffer-data.js';
import { product } from '../../document/lookup.js';
import type { DocView } from '../../document/schema.js';
import type { Drawing } from '../../engine/canvases.js';
import { coordinatesOf, textOf, type Contents } from '../../engine/contents.js';
import { messageOf } from '../../engine/problems.js';
import { ImageFrame, PictureFrame } from './picture-frame.js';
import { GREY_STOPS, HEAT_STOPS, NOT_FINITE_COLOR, paint } from './pictures.js';
import { Remarks } from './remarks.js';
import type { Census } from './scale.js';

interface ColorBarProps {
  stops: readonly string[];
  low: Scalar;
  high: Scalar;
  census?: Census;
}

/** An end that values go past stands for those too. */
function ColorBar({ stops, low, high, census }: ColorBarProps) {
  const labelOf = (end: Scalar, other: Scalar): string => {
    if (end < other && census?.least !== undefined && census.least < end) return `≤ ${textOf(end)}`;
    if (end > other && census?.most !== undefined && census.most > end) return `≥ ${textOf(end)}`;
    return textOf(end);
  };
  return (
    <div className="scale">
      <span>{labelOf(low, high)}</span>
      <i style={{ background: low === high ? stops[0] : `linear-gradient(to right, ${stops.join()})` }} />
      <span>{labelOf(high, low)}</span>
    </div>
  );
}

export function DrawingView({ drawing, view }: { drawing: Drawing; view: DocView }) {
  const { greys } = drawing;
  return (
    <>
      <PictureFrame drawing={drawing} view={view} />
      {greys && <ColorBar stops={GREY_STOPS} low={greys.min} high={greys.max} />}
    </>
  );
}

function describeElement({ shape, lanes, values }: Contents, element: number): string | undefined {
  if (element >= product(shape)) return undefined;
  const scalars = lanes.map((_, lane) => textOf(values[element * lanes.length + lane]));
  return `[${coordinatesOf(element, shape)}] = ${scalars.join(', ')}`;
}

export function PictureView({ contents, view }: { contents: Contents; view: DocView }) {
  const depth = contents.shape[2] ?? 1;
  const [chosenSlice, chooseSlice] = useState(0);
  const slice = Math.min(chosenSlice, depth - 1);
  const picture = useMemo(() => {
    try {
      return paint(contents, view, slice);
    } catch (error) {
      return messageOf(error);
    }
  }, [contents, view, slice]);
  if (typeof picture === 'string') return <p className="placeholder">{picture}</p>;
  const { image, scale, census } = picture;
  const stops = view.kind === 'heatmap' ? HEAT_STOPS : GREY_STOPS;
  return (
    <>
      <ImageFrame
        image={image}
        view={view}
        describe={(x, y) => describeElement(contents, (slice * image.height + y) * image.width + x)}
      />
      {scale && <ColorBar stops={stops} low={scale.low} high={scale.high} census={census} />}
      <Remarks census={census} limits={{ min: view.min, max: view.max }} mark={NOT_FINITE_COLOR} />
      {depth > 1 && (
        <label className="slider">
          <span>Slice</span>
          <input
            type="range"
            aria-label="Slice"
            max={depth - 1}
            value={slice}
            onChange={({ target }) => chooseSlice(target.valueAsNumber)}
          />
          <output>z = {slice}</output>
        </label>
      )}
    </>
  );
}
