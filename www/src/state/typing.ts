// Text that is in a field, and not yet in the document.

import { create } from 'zustand';
import type { Doc } from '../document/schema.js';

export interface TypedText {
  /** The document as it was when the text was typed. */
  readonly typedOver: Doc;
  /** The document that `outcome` is for. */
  readonly base: Doc;
  /** What the text would make of the document, or why it is refused. */
  readonly outcome: Doc | string;
  /** Gives the field its value back. */
  readonly drop: () => void;
}

export const useTyping = create<{ texts: readonly TypedText[] }>(() => ({ texts: [] }));

/** Gives the function that takes it off the list again. */
export function listTypedText(text: TypedText): () => void {
  useTyping.setState(({ texts }) => ({ texts: [...texts, text] }));
  return () => useTyping.setState(({ texts }) => ({ texts: texts.filter((other) => other !== text) }));
}

export const isRefused = ({ outcome }: TypedText): boolean => typeof outcome === 'string';

/** Only the field with the focus can hold text that is neither entered nor refused. */
export function withTypedText(doc: Doc): Doc {
  const text = useTyping.getState().texts.find((text) => text.base === doc && !isRefused(text));
  return (text?.outcome as Doc | undefined) ?? doc;
}
