// A deployed bench stops by itself, in case whatever deployed it never comes back to delete it.

/**
 * @param {{ BENCH_DEADLINE?: string }} env
 * @returns {number} milliseconds since 1970
 */
export function deadlineOf(env) {
  return Number(env.BENCH_DEADLINE) || Number.POSITIVE_INFINITY;
}
