/** After this a test counts as hung. It judges no speed: on a busy host, a software adapter can compile for a minute. */
export const HANG_SECONDS = 300;

/** Settles as `promise` does, or rejects once `seconds` have passed. */
export function withTimeLimit(seconds, promise) {
  let timer;
  const limit = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${seconds} s`)), seconds * 1000);
  });
  return Promise.race([promise, limit]).finally(() => clearTimeout(timer));
}
