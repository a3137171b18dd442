import { NOT_FINITE_COLOR } from '../../engine/pictures/ramps.js';
import { edit } from '../../state/editor.js';
import { ColorBar } from './color-bar.js';
import { PictureFrame, type PictureProps } from './picture-frame.js';
import { notFiniteIn, Remarks } from './remarks.js';
import { Slider } from './slider.js';

export function PictureView(props: PictureProps) {
  const { drawing, view, position } = props;
  const { ramp, censuses, depth = 1 } = drawing;
  const limits = { min: view.min, max: view.max };
  const slice = Math.min(view.slice ?? 0, depth - 1);
  const chooseSlice = (to: number): void =>
    edit((draft) => (draft.views[position].slice = to), `slice ${position}`);
  return (
    <>
      <PictureFrame {...props} />
      {ramp && <ColorBar ramp={ramp} census={censuses[0]} limits={limits} />}
      <Remarks census={notFiniteIn(censuses)} limits={limits} mark={NOT_FINITE_COLOR} />
      {depth > 1 && (
        <Slider label="Slice" max={depth - 1} value={slice} reading={`z = ${slice}`} onSlide={chooseSlice} />
      )}
    </>
  );
}
