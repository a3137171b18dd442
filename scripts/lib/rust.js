// Finds or installs the Rust tools, and puts them on this process's PATH.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { outputOf, prependToPath, run } from './commands.js';
import { announce, ScriptError } from './main.js';
import { inCache, inRepo } from './paths.js';

export const WASM_TARGET = 'wasm32-unknown-unknown';
const RUST_VERSION = '1.96.0';

const onPath = (program) => which.sync(program, { nothrow: true }) !== null;
const printedBy = (program, args) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim() ?? '';
const hasWasmTarget = () =>
  existsSync(printedBy('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]));

/** Puts a cached tool on PATH, after calling `install` with its folder if `program` is not there yet. */
async function useCached(name, program, install) {
  const folder = inCache(name);
  if (!existsSync(join(folder, 'bin', program))) {
    announce(`Installing ${name} into ${folder}`);
    await install(folder);
  }
  prependToPath(join(folder, 'bin'));
}

const condaInstall = (folder, packages) =>
  run('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    folder,
    '--channel',
    'conda-forge',
    ...packages,
  ]);

const cargoInstall = (folder, crate) => run('cargo', ['install', '--locked', '--root', folder, crate]);

async function installRustup(folder) {
  const response = await fetch('https://sh.rustup.rs');
  if (!response.ok) throw new ScriptError(`Could not download rustup (HTTP ${response.status}).`);
  run(
    'sh',
    ['-s', '--', '-y', '--no-modify-path', '--default-toolchain', RUST_VERSION, '--target', WASM_TARGET],
    {
      input: await response.text(),
      stdio: ['pipe', 'inherit', 'inherit'],
      env: { ...process.env, CARGO_HOME: folder, RUSTUP_INIT_SKIP_PATH_CHECK: 'yes' },
    },
  );
}

/** Provides a Rust that can build for wasm. */
export async function useRust() {
  if (hasWasmTarget()) return;
  if (onPath('micromamba')) {
    const packages = [`rust=${RUST_VERSION}`, `rust-std-${WASM_TARGET}=${RUST_VERSION}`];
    await useCached(`rust-${RUST_VERSION}`, 'rustc', (folder) => condaInstall(folder, packages));
  } else if (onPath('rustup')) {
    announce(`Adding the ${WASM_TARGET} target with rustup`);
    run('rustup', ['target', 'add', WASM_TARGET]);
  } else {
    const name = `rustup-${RUST_VERSION}`;
    process.env.RUSTUP_HOME = inCache(name, 'toolchains');
    await useCached(name, 'rustc', installRustup);
  }
}

/** Where cargo puts what it builds. */
export const targetFolder = () =>
  JSON.parse(outputOf('cargo', ['metadata', '--no-deps', '--format-version', '1'])).target_directory;

/** For cargo, when it builds what users download. */
export function shippingEnvironment() {
  const { packages } = JSON.parse(
    outputOf('cargo', ['metadata', '--format-version', '1', '--filter-platform', WASM_TARGET]),
  );
  const registry = dirname(dirname(packages.find(({ name }) => name === 'wgpu').manifest_path));
  const library = join(outputOf('rustc', ['--print', 'sysroot']), 'lib', 'rustlib', 'src', 'rust');
  const flags = [
    // Messages of panics would carry the builder's folders.
    ...[registry, library].map((folder) => `--remap-path-prefix=${folder}=`),
    // One instruction for a move compresses better than its loads and stores.
    '-Cllvm-args=--max-store-memcpy=1',
  ];
  return { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') };
}

/** Provides wasm-bindgen's programs, which work only with the very version that the crate links. */
export async function useWasmBindgen() {
  const lockfile = readFileSync(inRepo('Cargo.lock'), 'utf8');
  const [, version] = lockfile.match(/name = "wasm-bindgen"\s+version = "(.+)"/);
  if (printedBy('wasm-bindgen', ['--version']) === `wasm-bindgen ${version}`) return;
  await useCached(`wasm-bindgen-${version}`, 'wasm-bindgen', (folder) =>
    cargoInstall(folder, `wasm-bindgen-cli@${version}`),
  );
}

export const useCargoFuzz = () =>
  useCached('cargo-fuzz', 'cargo-fuzz', (folder) => cargoInstall(folder, 'cargo-fuzz'));

/** Provides a program that goes by the same name as a conda package and as a crate. */
export async function useProgram(name) {
  if (onPath(name)) return;
  await useCached(name, name, (folder) =>
    onPath('micromamba') ? condaInstall(folder, [name]) : cargoInstall(folder, name),
  );
}
