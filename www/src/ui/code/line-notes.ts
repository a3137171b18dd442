// Notes that stand below lines of the editor, and move with them as the text changes.

import { StateEffect, StateField, type Text } from '@codemirror/state';
import { Decoration, EditorView, WidgetType, type DecorationSet } from '@codemirror/view';

export interface LineNote {
  /** From 1. */
  readonly line: number;
  readonly text: string;
}

class NoteWidget extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: NoteWidget): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('div'), { className: 'line-note', textContent: this.text });
  }
}

function decorate(source: Text, notes: readonly LineNote[]): DecorationSet {
  const ranges = notes
    .filter(({ line }) => line <= source.lines)
    .flatMap(({ line, text }) => [
      Decoration.line({ class: 'noted' }).range(source.line(line).from),
      Decoration.widget({ widget: new NoteWidget(text), block: true, side: 1 }).range(source.line(line).to),
    ]);
  return Decoration.set(ranges, true);
}

export const setLineNotes = StateEffect.define<readonly LineNote[]>();

export const lineNotes = StateField.define({
  create: () => Decoration.none,
  update(decorations, { effects, changes, newDoc }) {
    const notes = effects.findLast((effect) => effect.is(setLineNotes))?.value;
    return notes ? decorate(newDoc, notes) : decorations.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
