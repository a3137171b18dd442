// The plumbing of jax-js and TensorFlow.js, which both make a new tensor for each result.

export async function startJax() {
  const jax = await import('@jax-js/jax');
  await jax.init('webgpu');
  jax.defaultDevice('webgpu');
  return jax;
}

export async function startTensorFlow() {
  const tf = await import('@tensorflow/tfjs-core');
  await import('@tensorflow/tfjs-backend-webgpu');
  // Or it would run small tensors on the CPU.
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  if (!(await tf.setBackend('webgpu'))) throw new Error('TensorFlow.js could not start its WebGPU backend.');
  return tf;
}

/** `inputs` have `data` and a `shape`, x first. `compute` takes the library and their tensors, and gives a list. */
export const withJax = (inputs, compute, repeats) => async (defer) => {
  const { jit, numpy: np, getWebGPUDevice } = await startJax();
  const tensors = inputs.map(({ data, shape }) => np.array(data, { shape: shape.toReversed() }));
  const compiled = jit((...given) => compute(np, ...given));
  let outputs = [];
  defer(() => [...tensors, ...outputs, compiled].forEach((resource) => resource.dispose()));
  return {
    run() {
      for (let count = 0; count < repeats; count++) {
        for (const output of outputs) output.dispose();
        outputs = compiled(...tensors.map((tensor) => tensor.ref));
        // jax-js is lazy. This dispatches the work without waiting for it.
        for (const output of outputs) output.ref.gpuBufferSync();
      }
    },
    finish: () => getWebGPUDevice().queue.onSubmittedWorkDone(),
    result: () => Promise.all(outputs.map((output) => output.ref.data())),
  };
};

/** The same for TensorFlow.js, with one result. */
export const withTensorFlow = (inputs, compute, repeats) => async (defer) => {
  const tf = await startTensorFlow();
  const tensors = inputs.map(({ data, shape }) => tf.tensor(data, shape.toReversed()));
  let output;
  defer(() => tf.dispose([...tensors, output]));
  return {
    run() {
      for (let count = 0; count < repeats; count++) {
        output?.dispose();
        output = compute(tf, ...tensors);
      }
    },
    async finish() {
      const first = tf.tidy(() => tf.slice(tf.reshape(output, [-1]), 0, 1));
      await first.data();
      first.dispose();
    },
    result: async () => [await output.data()],
  };
};
