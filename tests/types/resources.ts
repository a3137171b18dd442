// Only type-checked, never run: what `read` gives, and what works with `using`.
import { init } from 'kernelgraph';
import { gives } from './same.js';

using gpu = await init();
using floats = gpu.buffer('f32', [2, 2]);
using slice = floats.slice(1);
using executable = await gpu.graph().finalize();
gpu.submit(executable);

gives<Float32Array>()(floats.read());
gives<Float32Array>()(floats.map());
gives<Float32Array>()(slice.read());
gives<Float32Array>()(floats.region([0, 0], [1, 1]).read());
gives<Float32Array>()(gpu.buffer('vec3f', 1).read());
gives<Float32Array>()(gpu.buffer('mat2x2<f32>', 1).read());
gives<Float32Array>()(gpu.buffer(Float32Array.of(1)).read());
gives<Float16Array>()(gpu.buffer('vec2h', 1).read());
gives<Int32Array>()(gpu.buffer([1, 2], { type: 'vec2i' }).read());
gives<Uint32Array>()(floats.view('u32').read());
gives<Int16Array>()(gpu.buffer('i16', 1).read());
gives<Uint16Array>()(gpu.buffer('u16', 1).read());
gives<Int8Array>()(gpu.buffer(Int8Array.of(1)).read());
gives<Uint8Array>()(gpu.buffer(Uint8ClampedArray.of(1)).read());
gives<BigInt64Array>()(gpu.buffer('i64', 1).read());
gives<BigUint64Array>()(gpu.buffer(BigUint64Array.of(1n)).read());
// @ts-expect-error The check itself can fail.
gives<Uint32Array>()(floats.read());

const { types } = await gpu.kernel('struct Pair { a: f32, b: u32 } @kernel fn f(x: array<Pair>) {}');
gives<{ a: number; b: number }[]>()(gpu.buffer(types.Pair, 1).read());

// @ts-expect-error The array is of another type.
floats.write(Uint32Array.of(1, 2, 3, 4));
// @ts-expect-error There is no such element type.
gpu.buffer('f64', 1);
