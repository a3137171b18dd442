import { create } from 'zustand';
import { messageOf } from '../engine/problems.js';

/** Each has one notice at most. That of an `action` goes at the next edit; the others stay while they are true. */
type Topic = 'action' | 'device' | 'autosave';

interface Notice {
  readonly topic: Topic;
  readonly text: string;
  readonly isError: boolean;
}

export const useNotice = create<{ notices: readonly Notice[]; tasks: readonly string[] }>(() => ({
  notices: [],
  tasks: [],
}));

function remove(isPast: (notice: Notice) => boolean): void {
  const { notices } = useNotice.getState();
  if (notices.some(isPast)) useNotice.setState({ notices: notices.filter((notice) => !isPast(notice)) });
}

export const dismiss = (topic: Topic): void => remove((notice) => notice.topic === topic);
export const dismissError = (): void => remove(({ topic, isError }) => topic === 'action' && isError);

function post(notice: Notice): void {
  useNotice.setState(({ notices }) => ({
    notices: [...notices.filter(({ topic }) => topic !== notice.topic), notice],
  }));
}

export const tell = (text: string): void => post({ topic: 'action', text, isError: false });
export const warn = (text: string, topic: Topic = 'action'): void => post({ topic, text, isError: true });

/** Shows progress while `work` runs, and its error if it fails. `task` reads on from "Could not". */
export async function attempt(task: string, work: () => unknown): Promise<void> {
  useNotice.setState(({ tasks }) => ({ tasks: [...tasks, task] }));
  try {
    await work();
  } catch (error) {
    warn(`Could not ${task}. ${messageOf(error)}`);
  } finally {
    useNotice.setState(({ tasks }) => ({ tasks: tasks.toSpliced(tasks.indexOf(task), 1) }));
  }
}
