import { create } from 'zustand';
import { persist } from 'zustand/middleware';

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

/** Follows the system until the user chooses. */
const useChoice = create(
  persist<{ system: boolean; chosen?: boolean }, [], [], { chosen?: boolean }>(
    () => ({ system: prefersDark.matches }),
    { name: 'kernelgraph-playground-theme', partialize: ({ chosen }) => ({ chosen }) },
  ),
);

function apply(): void {
  const { chosen, system } = useChoice.getState();
  document.documentElement.dataset.theme = (chosen ?? system) ? 'dark' : 'light';
}

prefersDark.addEventListener('change', ({ matches }) => useChoice.setState({ system: matches }));
useChoice.subscribe(apply);
apply();

export const useDark = (): boolean => useChoice(({ chosen, system }) => chosen ?? system);
export const chooseDark = (chosen: boolean): void => void useChoice.setState({ chosen });
