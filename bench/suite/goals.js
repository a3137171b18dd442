// The suite's groups of rows and what it must reach, for the page and the reports alike.

export const GROUPS = { programs: 'programs', applications: 'applications', setAside: 'set-aside' };

/** The contender that runs an application with no passes. */
export const UNOPTIMIZED = 'optimize: false';

/** The least speed against its twin that any program may have, on any device. */
export const TIE = 0.95;

export const FINALIZE_MS = 300;

/** The default is enough for a long sum of floats in another order. */
export const toleranceOf = (program) => ({ relative: program.tolerance ?? 1e-4 });

/** Geometric means of our speed against the contender `over`, across the rows of some groups. */
export const MEANS = [
  { label: 'the whole suite', groups: Object.values(GROUPS), over: 'careful', atLeast: 2.5 },
  { label: 'all but those set aside', groups: [GROUPS.programs, GROUPS.applications], over: 'careful' },
  { label: 'the programs set aside', groups: [GROUPS.setAside], over: 'careful', atLeast: 2 },
  { label: 'the applications', groups: [GROUPS.applications], over: UNOPTIMIZED, atLeast: 1.5 },
];
