// The parts of Node's API that this folder uses.
declare module "node:process" {
  // biome-ignore lint/suspicious/noExplicitAny: Node's types are not installed.
  export function getBuiltinModule(name: string): any;
}

declare module "node:timers" {
  export const promises: Record<"setTimeout" | "setInterval" | "setImmediate" | "scheduler", unknown>;
}
