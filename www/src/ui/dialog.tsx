import { X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Button } from './buttons.js';

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && onClose()}
    >
      <header>
        <h2>{title}</h2>
        <Button label="Close" icon={X} text="" onClick={() => dialog.current?.close()} />
      </header>
      <div className="dialog-body">{children}</div>
    </dialog>
  );
}

interface ChoiceProps {
  title: string;
  detail: string;
  onChoose: () => void;
}

export function Choice({ title, detail, onChoose }: ChoiceProps) {
  return (
    <button type="button" className="choice" aria-label={title} aria-description={detail} onClick={onChoose}>
      <strong>{title}</strong>
      <span>{detail}</span>
    </button>
  );
}
