// Two players bid against each other for three rounds. Accounts are in D1, and results reach it through a Queue.

import type { Duel, Result } from "./duel";

export { Duel } from "./duel";

interface Env {
  DB: D1Database;
  DUEL: DurableObjectNamespace<Duel>;
}

async function signUp(request: Request, env: Env): Promise<Response> {
  const { name } = await request.json<{ name?: unknown }>().catch(() => ({ name: undefined }));
  if (typeof name !== "string" || name.length > 40) return new Response("Give a short name", { status: 400 });
  const token = crypto.randomUUID();
  await env.DB.prepare("INSERT INTO accounts (token, name) VALUES (?, ?)").bind(token, name).run();
  return Response.json({ token });
}

async function enter(duel: string, request: Request, env: Env): Promise<Response> {
  const token = new URL(request.url).searchParams.get("token");
  const account = await env.DB.prepare("SELECT name FROM accounts WHERE token = ?").bind(token).first();
  if (!account) return new Response("No such account", { status: 401 });
  return env.DUEL.getByName(duel).fetch(request);
}

export default {
  fetch(request, env) {
    const [, kind, duel] = new URL(request.url).pathname.split("/");
    if (kind === "accounts" && request.method === "POST") return signUp(request, env);
    if (kind === "duels" && duel && request.headers.get("Upgrade") === "websocket") return enter(duel, request, env);
    return new Response("Not found", { status: 404 });
  },

  /** Gives each winner a point. The duel does not wait for this, so it is not awake while D1 works. */
  async queue({ messages }, env) {
    const award = env.DB.prepare("UPDATE accounts SET points = points + 1 WHERE token = ?");
    await env.DB.batch(messages.map(({ body }) => award.bind(body.winner)));
  },

  /** Takes a point from the leaders each night, so that nobody stays on top without playing. */
  async scheduled(_, env) {
    await env.DB.prepare("UPDATE accounts SET points = points - 1 WHERE points >= 9").run();
  },
} satisfies ExportedHandler<Env, Result>;
