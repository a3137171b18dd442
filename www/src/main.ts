import { followEdits } from './state/following.js';
import { warmUp } from './state/queue.js';
import { startWorkspace } from './state/workspace.js';

// The components are most of the download. They load while the device starts and the first run compiles.
warmUp();
followEdits();
void Promise.all([import('./ui/shell/mount.js'), startWorkspace()]).then(([{ mount }]) => mount());
