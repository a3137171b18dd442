import { useId, useLayoutEffect, useMemo, useState } from 'react';
import type { Doc } from '../document/schema.js';
import { outcomeOf, tryEdit, useEditor } from '../state/editor.js';
import { listTypedText } from '../state/typing.js';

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
  /** Changes the document, and nothing else. If it throws, or the result is invalid, the text stays with the reason. */
  apply: (draft: Doc, text: string) => unknown;
  placeholder?: string;
  title?: string;
  suggestions?: readonly string[];
  className?: string;
}

interface Typed {
  readonly text: string;
  readonly over: Doc;
  readonly wasRefused?: boolean;
}

/** Holds a field's text until it is entered. A refused one is judged anew at each edit, and goes with its refusal. */
function useTypedText(value: string, apply: TextFieldProps['apply']) {
  const [typed, setTyped] = useState<Typed>();
  const base = useEditor(({ doc }) => typed && doc);
  const change = (draft: Doc): unknown => typed && typed.text !== value && apply(draft, typed.text);
  const outcome = useMemo(() => base && outcomeOf(base, change), [base, typed]);
  const refusal = typed?.wasRefused && typeof outcome === 'string' ? outcome : undefined;
  const drop = (): void => setTyped(undefined);
  if (typed?.wasRefused && !refusal) drop();

  useLayoutEffect(
    () => typed && listTypedText({ typedOver: typed.over, base: base!, outcome: outcome!, drop }),
    [typed, base, outcome],
  );
  return {
    text: typed?.text ?? value,
    refusal,
    drop,
    type: (text: string) => setTyped({ text, over: useEditor.getState().doc }),
    enter: () => setTyped(typed && tryEdit(change) ? { ...typed, wasRefused: true } : undefined),
  };
}

/** Takes effect on Enter, or when the focus leaves. */
export function TextField({
  label,
  value,
  apply,
  placeholder,
  title,
  suggestions,
  className = '',
}: TextFieldProps) {
  const id = useId();
  const { text, refusal, type, enter, drop } = useTypedText(value, apply);
  // The refusal stands outside the field, which may be too narrow for it.
  return (
    <>
      <div className={`field ${className}`}>
        <label htmlFor={id}>{label}</label>
        <input
          id={id}
          value={text}
          placeholder={placeholder}
          title={title}
          list={suggestions && `${id}-list`}
          aria-invalid={Boolean(refusal)}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          onChange={({ target }) => type(target.value)}
          onBlur={enter}
          onKeyDown={({ key, nativeEvent }) => {
            if (nativeEvent.isComposing) return;
            if (key === 'Enter') enter();
            if (key === 'Escape') drop();
          }}
        />
        {suggestions && (
          <datalist id={`${id}-list`}>
            {suggestions.map((suggestion) => (
              <option key={suggestion} value={suggestion} />
            ))}
          </datalist>
        )}
      </div>
      <Fault>{refusal}</Fault>
    </>
  );
}

interface NumberFieldProps extends Pick<TextFieldProps, 'label' | 'placeholder'> {
  value: number | undefined;
  apply: (draft: Doc, value: number | undefined) => unknown;
}

export function NumberField({ value, apply, ...rest }: NumberFieldProps) {
  const applyText = (draft: Doc, text: string): void => {
    if (!Number.isFinite(Number(text)))
      throw new Error(`'${text}' is not a number. Write one as 2.5 or 1e-3.`);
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
        aria-label={role && label}
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}
