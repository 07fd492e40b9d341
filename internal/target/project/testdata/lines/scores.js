export default {
  async fetch(_, env) {
    return new Response(await env.KV.get("best")); // @other-worker
  },
};
