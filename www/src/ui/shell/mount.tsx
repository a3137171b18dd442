import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { listenForShortcuts } from './shortcuts.js';

export function mount(): void {
  listenForShortcuts();
  createRoot(document.getElementById('root')!).render(<App />);
}
