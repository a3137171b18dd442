// What debug mode has reported since the buffers last started over.

import { KernelGraphError, type Event, type Report, type ReportKind } from 'kernelgraph';
import type { Places, SourceLine } from './places.js';

export interface Entry {
  readonly kind: ReportKind;
  /** One line, which names the item unless it is that of a `print`. */
  readonly message: string;
  readonly nodeId: string;
  readonly at: SourceLine | undefined;
  readonly item: readonly number[] | undefined;
  /** Counted from 1. Setup is 0. */
  readonly run: number;
}

/** The cases at one place of one node, in the first run that had any. */
export interface Finding {
  readonly cases: readonly Entry[];
  /** With those that were only counted. */
  readonly count: number;
}

export interface Notes {
  readonly findings: readonly Finding[];
  /** The latest lines of `print`. One that is followed by `unshown` more is the last of its place and run. */
  readonly printed: readonly (Entry & { readonly unshown: number })[];
}

export const NO_NOTES: Notes = { findings: [], printed: [] };

const MAX_PRINTED = 500;

/** A failed `assert` lets the run go on, and has its report. Gives whether there was one. */
export async function waitThroughAsserts({ done }: Event): Promise<boolean> {
  try {
    await done;
    return false;
  } catch (error) {
    if (error instanceof KernelGraphError && error.code === 'assert') return true;
    throw error;
  }
}

/** The message without the node and line that it starts with, and the code that it quotes. */
function gistOf({ kind, message }: Report): string {
  if (kind === 'print') return message;
  const [sentence] = message.split('\n');
  return sentence.replace(/^.*?\bline \d+[^:]*: /, '');
}

export class Journal {
  #arrived: Report[] = [];
  /** By place, in the order found. */
  readonly #findings = new Map<string, Finding>();
  #notes = NO_NOTES;

  readonly reporter = (report: Report): void => void this.#arrived.push(report);

  /** Each of its lists is the same object until it changes. */
  get notes(): Notes {
    return this.#notes;
  }

  /** Takes in the reports of a run that has ended. Those of nodes that `places` lacks are the playground's own. */
  closeRun(run: number, places: Places): void {
    const reports = this.#arrived.splice(0).filter(({ node }) => places.idOf(node));
    const placeOf = ({ kind, node, file, line, column, access }: Report): string =>
      [kind, places.idOf(node), file, line, column, access].join();
    const entryOf = (report: Report): Entry => ({
      kind: report.kind,
      message: gistOf(report),
      nodeId: places.idOf(report.node)!,
      at: places.lineOf(report),
      item: report.item,
      run,
    });
    const byPlace = Map.groupBy(reports, placeOf);
    const countOf = (cases: readonly Report[]): number => {
      // Stopping within a loop makes two nodes of each one in its body.
      const counts = new Map(cases.map(({ node, count }) => [node, count]));
      return [...counts.values()].reduce((sum, count) => sum + count);
    };

    const known = this.#findings.size;
    for (const [place, cases] of byPlace) {
      if (cases[0].kind === 'print' || this.#findings.has(place)) continue;
      this.#findings.set(place, { cases: cases.map(entryOf), count: countOf(cases) });
    }
    const lines = reports
      .filter(({ kind }) => kind === 'print')
      .map((report) => {
        const cases = byPlace.get(placeOf(report))!;
        return { ...entryOf(report), unshown: report === cases.at(-1) ? countOf(cases) - cases.length : 0 };
      });
    const { findings, printed } = this.#notes;
    this.#notes = {
      findings: this.#findings.size > known ? [...this.#findings.values()] : findings,
      printed: lines.length > 0 ? [...printed, ...lines].slice(-MAX_PRINTED) : printed,
    };
  }

  /** Keeps what Setup has reported. */
  forgetRuns(): void {
    for (const [place, { cases }] of this.#findings) if (cases[0].run > 0) this.#findings.delete(place);
    const printed = this.#notes.printed.filter(({ run }) => run === 0);
    this.#notes = { findings: [...this.#findings.values()], printed };
  }

  clear(): void {
    this.#findings.clear();
    this.#notes = NO_NOTES;
  }
}
