import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { listenForInput } from './input.js';

export function mount(): void {
  listenForInput();
  createRoot(document.getElementById('root')!).render(<App />);
}
