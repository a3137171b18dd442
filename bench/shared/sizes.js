import { fasterThan } from '../harness/targets.js';

/** The three sizes of scan and sort, as powers of two, with how far ahead of luma.gl each must be. */
export const threeSizes = (largePower, { smoke }) =>
  [
    { name: 'small', power: 12, smokePower: 10, lead: 1 },
    { name: 'medium', power: 20, smokePower: 12, lead: 1 },
    { name: 'large', power: largePower, smokePower: 15, lead: 2 },
  ].map(({ name, power, smokePower, lead }) => ({
    name,
    power: smoke ? smokePower : power,
    targets: [fasterThan('luma.gl', lead)],
  }));
