import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { namesFor } from '../../document/arrivals.js';
import { grouped, LIMITS } from '../../document/limits.js';
import { messageOf } from '../../engine/problems.js';
import { decodeImage, drawScaled, pixelsOf, sizesFor, type Size } from '../../files/images.js';
import { useDoc } from '../../state/editor.js';
import { SelectField } from '../fields.js';
import { titleOfFile, Unread, type ImportProps } from './chosen-file.js';
import { ImportFooter, type Import } from './import-footer.js';

const showSize = ({ width, height }: Size): string => `${width} × ${height}`;

function Thumbnail({ image }: { image: ImageBitmap }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = sizesFor(image).find((size) => Math.max(size.width, size.height) <= 512)!;
  useLayoutEffect(() => drawScaled(image, canvas.current!.getContext('2d')!), [image]);
  return (
    <canvas
      ref={canvas}
      className="thumbnail"
      role="img"
      aria-label="Preview"
      width={width}
      height={height}
    />
  );
}

function ImagePreview({ image, file, target }: ImportProps & { image: ImageBitmap }) {
  const doc = useDoc();
  const sizes = sizesFor(image);
  const [size, setSize] = useState(sizes[0]);
  const name = target?.name ?? namesFor(doc, [titleOfFile(file)])[0];
  const isTooLarge = showSize(sizes[0]) !== showSize(image);
  const prepare = async (): Promise<Import> => {
    const contents = {
      type: 'u32',
      shape: [size.width, size.height],
      data: { rgba: await pixelsOf(image, size) },
    };
    return { arrivals: [{ name, contents, view: 'image' }], summary: `${showSize(size)} pixels as ${name}` };
  };
  return (
    <>
      <div className="import-format">
        <SelectField
          label="Size"
          value={showSize(size)}
          options={sizes.map(showSize)}
          caption={(text) => (text === showSize(image) ? `${text}, its own` : text)}
          onChoose={(text) => setSize(sizes.find((other) => showSize(other) === text)!)}
        />
      </div>
      <Thumbnail image={image} />
      {isTooLarge && (
        <p className="finding">
          At {showSize(image)} it is too large for a document, which takes {grouped(LIMITS.dataValues)} pixels
          in a buffer. It will be scaled down to {showSize(size)}.
        </p>
      )}
      <ImportFooter target={target} prepare={prepare}>
        <p>
          <code>{name}</code> will be a {showSize(size)} buffer of <code>u32</code>, one for each pixel.
        </p>
      </ImportFooter>
    </>
  );
}

export function ImageImport({ file, target }: ImportProps) {
  const [image, setImage] = useState<ImageBitmap>();
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    const decoding = decodeImage(file);
    decoding.then(setImage, (error) => setFault(messageOf(error)));
    return () =>
      void decoding.then(
        (decoded) => decoded.close(),
        () => {},
      );
  }, [file]);
  return image ? <ImagePreview image={image} file={file} target={target} /> : <Unread fault={fault} />;
}
