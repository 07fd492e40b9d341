// Where game time stands as the runtime starts. clock.go writes this module anew for a restart on the fast clock.

/** In Unix milliseconds, and 0 unless the fast clock has restarted the runtime. */
export const resumesAt = Number(0);
