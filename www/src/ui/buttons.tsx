import type { LucideIcon } from 'lucide-react';
import { useRef, type ButtonHTMLAttributes } from 'react';

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  /** The accessible name. */
  label: string;
  icon?: LucideIcon;
  /** What is written on it, if not the label. Empty for the icon alone. */
  text?: string;
}

export function Button({ label, icon: Icon, text = label, className = '', ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={`button ${text ? '' : 'bare'} ${className}`}
      {...rest}
    >
      {Icon && <Icon size={15} aria-hidden />}
      {text && <span>{text}</span>}
    </button>
  );
}

export function FileButton({
  accept,
  onFile,
  ...rest
}: ButtonProps & { accept: string; onFile: (file: File) => unknown }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...rest} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={accept}
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onFile(file);
          // Or choosing the same file again would go unnoticed.
          target.value = '';
        }}
      />
    </>
  );
}

interface TabsProps<T> {
  label: string;
  tabs: readonly T[];
  current: T | undefined;
  onChoose: (tab: T) => void;
  caption?: (tab: T) => string;
  className?: string;
}

export function Tabs<T extends string>({
  label,
  tabs,
  current,
  onChoose,
  caption,
  className = 'tabs',
}: TabsProps<T>) {
  return (
    <div role="group" aria-label={label} className={className}>
      {tabs.map((tab) => (
        <button key={tab} type="button" aria-pressed={tab === current} onClick={() => onChoose(tab)}>
          {caption?.(tab) ?? tab}
        </button>
      ))}
    </div>
  );
}
