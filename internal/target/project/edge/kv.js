// Answers the HTTP requests that workerd's own KV binding makes, so the Worker has the real API.

/** @typedef {{value: ArrayBuffer, metadata?: string, expiration?: number}} Entry */
/** @typedef {Map<string, Entry>} Namespace */

const MIN_TTL_SECONDS = 60;
const MAX_LIST_KEYS = 1000;

/** @type {Map<string, Namespace>} */
const namespaces = new Map();

export const kv = {
  /**
   * @param {Request} request
   * @param {unknown} _env
   * @param {{props: {id: string}}} ctx
   */
  async fetch(request, _env, { props }) {
    const namespace = namespaces.get(props.id) ?? new Map();
    namespaces.set(props.id, namespace);
    const { pathname, searchParams } = new URL(request.url);
    const key = decodeURIComponent(pathname.slice(1));
    switch (request.method) {
      case "PUT":
        return put(namespace, key, searchParams, request);
      case "DELETE":
        namespace.delete(key);
        return new Response();
      case "POST":
        return getMany(namespace, await request.json());
      default:
        return key === "" ? list(namespace, searchParams) : get(namespace, key);
    }
  },
};

/**
 * @param {Namespace} namespace
 * @param {string} key
 */
function unexpired(namespace, key) {
  if ((namespace.get(key)?.expiration ?? Infinity) * 1000 <= Date.now()) namespace.delete(key);
  return namespace.get(key);
}

/** @param {string} statusText The binding puts this in the error that it throws. */
function refuse(statusText) {
  return new Response(null, { status: 400, statusText });
}

/**
 * @param {Namespace} namespace
 * @param {string} key
 */
function get(namespace, key) {
  const entry = unexpired(namespace, key);
  if (!entry) return new Response(null, { status: 404 });
  return new Response(entry.value, { headers: entry.metadata ? { "CF-KV-Metadata": entry.metadata } : {} });
}

/**
 * @param {Namespace} namespace
 * @param {{keys: string[], type?: string, withMetadata?: boolean}} query
 */
function getMany(namespace, { keys, type, withMetadata }) {
  const read = (/** @type {string} */ key) => {
    const entry = unexpired(namespace, key);
    if (!entry) return null;
    const text = new TextDecoder().decode(entry.value);
    const value = type === "json" ? JSON.parse(text) : text;
    return withMetadata ? { value, metadata: JSON.parse(entry.metadata ?? "null") } : value;
  };
  return Response.json(Object.fromEntries(keys.map((key) => [key, read(key)])));
}

/**
 * @param {Namespace} namespace
 * @param {string} key
 * @param {URLSearchParams} query
 * @param {Request} request
 */
async function put(namespace, key, query, request) {
  const value = await request.arrayBuffer();
  const now = Math.floor(Date.now() / 1000);
  let expiration = query.has("expiration") ? Number(query.get("expiration")) : undefined;
  if (query.has("expiration_ttl")) expiration = now + Number(query.get("expiration_ttl"));
  if (expiration !== undefined && expiration < now + MIN_TTL_SECONDS) {
    return refuse(`Invalid expiration. It must be at least ${MIN_TTL_SECONDS} seconds in the future.`);
  }
  namespace.set(key, { value, expiration, metadata: request.headers.get("CF-KV-Metadata") ?? undefined });
  return new Response();
}

/**
 * @param {Namespace} namespace
 * @param {URLSearchParams} query
 */
function list(namespace, query) {
  const limit = Number(query.get("key_count_limit") ?? MAX_LIST_KEYS);
  if (limit > MAX_LIST_KEYS) return refuse(`Invalid key_count_limit. It must be at most ${MAX_LIST_KEYS}.`);
  const prefix = query.get("prefix") ?? "";
  const after = decodeURIComponent(atob(query.get("cursor") ?? ""));
  const names = [...namespace.keys()]
    .filter((name) => name.startsWith(prefix) && name > after && unexpired(namespace, name))
    .sort();
  const keys = names.slice(0, limit).map((name) => {
    const entry = namespace.get(name);
    return { name, expiration: entry?.expiration, metadata: entry?.metadata };
  });
  const cursor = names.length > limit ? btoa(encodeURIComponent(names[limit - 1])) : undefined;
  return Response.json({ keys, list_complete: cursor === undefined, cursor });
}
