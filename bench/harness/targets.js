// A target bounds one number that `measure` works out from the reports of the contenders that it names.

const timeRatio = (over, under) => ({
  unit: '×',
  contenders: [over, under],
  measure: (a, b) => a.milliseconds / b.milliseconds,
});

export const fasterThan = (other, atLeast) => ({
  label: `speed against ${other}`,
  atLeast,
  ...timeRatio(other, 'kernelgraph'),
});

export const withinTimeOf = (other, atMost, ours = 'kernelgraph') => ({
  label: `time${ours === 'kernelgraph' ? '' : ` of ${ours}`} against ${other}`,
  atMost,
  ...timeRatio(ours, other),
});

export const ourFigure = (label, measure, { atMost, unit = '' }) => ({
  label,
  atMost,
  unit,
  contenders: ['kernelgraph'],
  measure,
});

export const isMet = ({ atLeast = -Infinity, atMost = Infinity }, value) =>
  value >= atLeast && value <= atMost;

/** Measures the targets whose contenders ran. Tiny sizes say nothing about speed, so they get no verdict. */
export function judge(targets, reports, { smoke }) {
  return targets.flatMap(({ measure, ...target }) => {
    const needed = target.contenders.map((name) =>
      reports.find((report) => report.name === name && !report.error),
    );
    if (needed.includes(undefined)) return [];
    const value = measure(...needed);
    if (!Number.isFinite(value)) return [];
    return [{ ...target, value, met: smoke ? undefined : isMet(target, value) }];
  });
}
