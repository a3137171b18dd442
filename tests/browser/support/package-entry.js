// Only ever imported dynamically, so that it is a file of its own, which a frame can import afresh.
export * as api from 'kernelgraph';

export const { url } = import.meta;
