import { useEffect, useRef, useState } from 'react';
import { LIMITS } from '../../document/limits.js';
import { messageOf } from '../../engine/problems.js';
import type { Choices } from '../../files/csv/choices.js';
import type { Frame } from '../../files/csv/excerpt.js';
import type { Preview, Taken } from '../../files/csv/reader.js';
import { RemoteReader } from '../../files/csv/remote-reader.js';
import { useEditor } from '../../state/editor.js';
import type { ImportProps } from './chosen-file.js';

interface CsvPreview {
  /** The latest that has come. */
  readonly preview: Preview | undefined;
  /** Whether it follows from these choices. */
  readonly isCurrent: boolean;
  readonly fault: string | undefined;
  readonly take: () => Promise<Taken[]>;
}

export function useCsvPreview({ file, target }: ImportProps, choices: Choices, frame: Frame): CsvPreview {
  const reader = useRef<RemoteReader>(null);
  const lastRequest = useRef(Promise.resolve());
  const [answer, setAnswer] = useState<{ preview: Preview; choices: Choices }>();
  const [fault, setFault] = useState<string>();

  useEffect(() => {
    const room = LIMITS.definitions - useEditor.getState().doc.buffers.length;
    const withoutData = target && { name: target.name, type: target.type, headings: target.headings };
    const opened = (reader.current = new RemoteReader(file, { room, target: withoutData }));
    lastRequest.current = Promise.resolve();
    return () => opened.close();
  }, [file, target]);

  // One request is under way at a time, and those that are outdated by their turn are skipped.
  useEffect(() => {
    let isOutdated = false;
    lastRequest.current = lastRequest.current
      .then(async () => {
        if (!isOutdated) setAnswer({ preview: await reader.current!.preview(choices, frame), choices });
      })
      .catch((error) => setFault(messageOf(error)));
    return () => void (isOutdated = true);
  }, [file, target, choices, JSON.stringify(frame)]);

  const take = (): Promise<Taken[]> => reader.current!.take(choices);
  return { preview: answer?.preview, isCurrent: answer?.choices === choices, fault, take };
}
