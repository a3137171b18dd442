import { create } from 'zustand';
import { messageOf } from '../engine/problems.js';

interface Notice {
  readonly text: string;
  readonly isError: boolean;
}

export const useNotice = create<{ notice?: Notice; task?: string }>(() => ({}));

export const tell = (text: string): void => useNotice.setState({ notice: { text, isError: false } });
export const warn = (text: string): void => useNotice.setState({ notice: { text, isError: true } });
export const dismiss = (): void => useNotice.setState({ notice: undefined });

/** Shows progress while `work` runs, and its error if it fails. `task` reads on from "Could not". */
export async function attempt(task: string, work: () => unknown): Promise<void> {
  useNotice.setState({ task });
  try {
    await work();
  } catch (error) {
    warn(`Could not ${task}. ${messageOf(error)}`);
  } finally {
    useNotice.setState({ task: undefined });
  }
}
