// The plumbing of kernelgraph's contenders. It uses only the package's public API.
import { init } from 'kernelgraph';

let runtime;

function makeKit(gpu, defer) {
  const disposedLater = (resource) => {
    defer(() => resource.dispose());
    return resource;
  };

  const graphOf = (commands, graph = gpu.graph()) => {
    for (const command of commands) graph.add(command);
    return graph;
  };

  /** The part of a contender that reads `output`. */
  const reading = (output) => {
    const firstElement = output.region(
      output.shape.map(() => 0),
      output.shape.map(() => 1),
    );
    return { finish: () => firstElement.read(), result: () => output.read() };
  };

  /** A contender that replays `exec`, `repeats` times a run. */
  const replayOf = (exec, output, repeats = 1) => ({
    ...reading(output),
    exec,
    run() {
      for (let count = 0; count < repeats; count++) gpu.submit(exec);
      // One queue submit a run, as the hand-written contenders make.
      gpu.flush();
    },
    figures: () => ({ dispatches: exec.plan.dispatches.length }),
    explain: () => exec.explain(),
  });

  /** The same for commands. They go into `graph` if one is given. */
  const replay = async (commands, output, graph, repeats) =>
    replayOf(disposedLater(await graphOf(commands, graph).finalize()), output, repeats);

  const buffer = (...args) => disposedLater(gpu.buffer(...args));
  return { gpu, buffer, disposedLater, graphOf, reading, replay, replayOf };
}

export const startRuntime = () => init({ powerPreference: 'high-performance' });

/** Makes a contender's set-up function from one that takes the runtime with its helpers, and `defer`. */
export function withKernelgraph(setUp, ownRuntime) {
  async function setUpContender(defer) {
    runtime ??= startRuntime();
    return setUp(makeKit(ownRuntime ?? (await runtime), defer), defer);
  }
  return Object.assign(setUpContender, { isComparedAcrossBuilds: true });
}
