import { RECORD_WGSL, record } from '../elements.js';
import { READS_OWN, VALUE, WRITES_OWN } from './roles.js';

export const RECORDS = {
  pack: {
    source: `${RECORD_WGSL}
    @kernel fn pack(@index i: u32, x: array<i32>, records: array<Record>) {
      records[i] = Record(x[i] + 1, x[i] >> 2u, u32(x[i]));
    }`,
    roles: { x: READS_OWN, records: WRITES_OWN },
    item: ({ x, records }, i) => records.set(i, record(x.get(i) + 1, x.get(i) >> 2, x.get(i))),
  },
  changeField: {
    source: `${RECORD_WGSL}
    @kernel fn change(@index i: u32, a: i32, records: array<Record>) { records[i].short += a; }`,
    roles: { a: VALUE, records: WRITES_OWN },
    item({ a, records }, i) {
      const { wide, short, tiny } = records.get(i);
      records.set(i, record(wide, short + a, tiny));
    },
  },
  unpack: {
    source: `${RECORD_WGSL}
    @kernel fn unpack(@index i: u32, records: array<Record>, y: array<i32>) {
      let whole = records[i];
      y[i] = whole.wide + 3 * whole.short + i32(records[i].tiny);
    }`,
    roles: { records: READS_OWN, y: WRITES_OWN },
    item({ records, y }, i) {
      const { wide, short, tiny } = records.get(i);
      y.set(i, wide + 3 * short + tiny);
    },
  },
};
