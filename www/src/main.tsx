import { createRoot } from 'react-dom/client';
import { followEdits } from './state/session.js';
import { startWorkspace } from './state/workspace.js';
import { App } from './ui/shell/app.js';
import { listenForShortcuts } from './ui/shell/shortcuts.js';

followEdits();
listenForShortcuts();
await startWorkspace();
createRoot(document.getElementById('root')!).render(<App />);
