import { useId, useState } from 'react';
import type { Doc } from '../document/schema.js';
import { tryEdit } from '../state/editor.js';

export function Fault({ children }: { children: string | undefined }) {
  return children ? (
    <p className="fault" role="alert">
      {children}
    </p>
  ) : null;
}

interface TextFieldProps {
  label: string;
  value: string;
  /** Changes the document. If it throws, or the result is invalid, the text stays with the reason beside it. */
  apply: (draft: Doc, text: string) => unknown;
  placeholder?: string;
  suggestions?: readonly string[];
  className?: string;
}

/** Takes effect on Enter, or when the focus leaves. */
export function TextField({ label, value, apply, placeholder, suggestions, className = '' }: TextFieldProps) {
  const id = useId();
  const [typed, setTyped] = useState<{ text: string; refusal?: string }>();
  const commit = (): void => {
    if (!typed) return;
    const refusal = typed.text === value ? undefined : tryEdit((draft) => apply(draft, typed.text));
    setTyped(refusal ? { ...typed, refusal } : undefined);
  };
  return (
    <div className={`field ${className}`}>
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        value={typed?.text ?? value}
        placeholder={placeholder}
        list={suggestions && `${id}-list`}
        aria-invalid={Boolean(typed?.refusal)}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onChange={({ target }) => setTyped({ text: target.value })}
        onBlur={commit}
        onKeyDown={({ key }) => {
          if (key === 'Enter') commit();
          if (key === 'Escape') setTyped(undefined);
        }}
      />
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
      <Fault>{typed?.refusal}</Fault>
    </div>
  );
}

interface NumberFieldProps extends Pick<TextFieldProps, 'label' | 'placeholder'> {
  value: number | undefined;
  apply: (draft: Doc, value: number | undefined) => unknown;
}

export function NumberField({ value, apply, ...rest }: NumberFieldProps) {
  const applyText = (draft: Doc, text: string): void => {
    if (!Number.isFinite(Number(text))) throw new Error(`'${text}' is not a number.`);
    apply(draft, text.trim() ? Number(text) : undefined);
  };
  return <TextField {...rest} value={String(value ?? '')} apply={applyText} />;
}

interface SelectProps<T> {
  label: string;
  value: T;
  options: readonly T[];
  onChoose: (value: T) => void;
  caption?: (value: T) => string;
}

export function Select<T extends string>({ label, value, options, onChoose, caption }: SelectProps<T>) {
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChoose(target.value as T)}>
      {(options.includes(value) ? options : [value, ...options]).map((option) => (
        <option key={option} value={option}>
          {caption?.(option) ?? option}
        </option>
      ))}
    </select>
  );
}

export function SelectField<T extends string>(props: SelectProps<T>) {
  return (
    <label className="field">
      <span>{props.label}</span>
      <Select {...props} />
    </label>
  );
}

interface CheckProps {
  label: string;
  checked: boolean | undefined;
  onChange: (checked: boolean) => void;
  role?: 'switch';
}

export function Check({ label, checked = false, onChange, role }: CheckProps) {
  return (
    <label className="check">
      <input
        type="checkbox"
        role={role}
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}
