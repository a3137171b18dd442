interface Props {
  label: string;
  value: number;
  min?: number;
  max: number;
  step?: number;
  /** What stands beside it, if not the bare value. */
  reading?: string;
  onSlide: (value: number) => void;
}

export function Slider({ label, reading, onSlide, ...range }: Props) {
  return (
    <label className="slider">
      <span>{label}</span>
      <input
        type="range"
        aria-label={label}
        {...range}
        onChange={({ target }) => onSlide(target.valueAsNumber)}
      />
      <output>{reading ?? range.value}</output>
    </label>
  );
}
