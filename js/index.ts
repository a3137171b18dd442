export type { BufferOf } from './argument-types.js';
export type { Buffer, DataOf } from './buffer.js';
export { copy, empty, fill, memset, reduce, type Operator, type Parts, type Scale } from './builtins.js';
export {
  accumulate,
  type Accumulation,
  type Argument,
  type BufferArgument,
  type Param,
  type ResourceParam,
  type TextureArgument,
} from './call.js';
export type { Command, Operation } from './command.js';
export { choose, loop, repeat, when, type Flag, type LoopOptions } from './control.js';
export type { Report, Reporter, ReportKind } from './debug.js';
export type { ArrayOf, ElementType, Member, Scalar, StructType, TypedArray } from './element-type.js';
export { encode, type EncodeOptions } from './encode.js';
export { KernelGraphError, type ErrorCode } from './error.js';
export type { Event } from './event.js';
export type { Executable, NodeChanges, Profile, Timing } from './executable.js';
export type { AddOptions, FinalizeOptions, Graph, Node, NodeType } from './graph.js';
export { hostTask } from './host-task.js';
export { init, type InitOptions } from './init.js';
export type { Arguments, Kernel, LaunchOptions, Parameter, Shader, ShaderOptions } from './kernel.js';
export type { Module, ModuleOptions, SourceOptions } from './module.js';
export type { Dispatch, Fault, LoopNote, OutlineEntry, Pass, Plan, Reason, ReasonKind } from './plan.js';
export { argmax, argmin, compact, fft, histogram, matmul, scan, sort } from './primitives.js';
export type { FftOptions, MatmulOptions, SortOptions } from './primitives.js';
export type { DataOptions, Info, Limits, Runtime, WrapOptions } from './runtime.js';
export type { ArgumentsOf, ModuleOf } from './signature.js';
export type { AnyTexture, Bindable, Texture, ViewOptions } from './texture.js';
export type { InputOf, ValueOf } from './values.js';
export type { Shape, Value } from './wire.js';

// A project that emits declarations must be able to name every part of an inferred type.
export type { Accumulating, AnyArgument, Holding, TargetFor, ValueFor } from './argument-types.js';
export type { Structs } from './kernel.js';
export type { Kernels } from './module.js';
export type { StructsOf } from './signature.js';
export type { ValueWith } from './wire.js';
