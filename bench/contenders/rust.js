// The plumbing of the Rust contenders, which are in bench/rust.
let load;
let runtime;

/** The page's build calls this if it has compiled them. `loader` gives their bindings and their wasm. */
export function provideRust(loader) {
  load = loader;
}

async function open() {
  const [bindings, { default: wasm }] = await load();
  await bindings.default({ module_or_path: wasm });
  return bindings.Gpu.open();
}

/** Gives `{ Rust: setUp }` from a function that takes the runtime and `defer`, or nothing in a page without Rust. */
export const inRust = (setUp) => load && { Rust: async (defer) => setUp(await (runtime ??= open()), defer) };
