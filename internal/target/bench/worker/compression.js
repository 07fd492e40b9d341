// The choice between small frames and cheap ones.

const FAST_WINDOW_BITS = 12;

/**
 * The upgrade's headers. `compression=fast` shrinks the deflate window from 32 KB to 4 KB, unless
 * the player offers no deflate or names a window itself; the runtime then agrees to its offer.
 * @param {Request} request
 * @param {URL} url
 * @returns {Record<string, string>}
 */
export function compressionHeaders(request, url) {
  if (url.searchParams.get("compression") !== "fast") return {};
  const [offer] = (request.headers.get("Sec-WebSocket-Extensions") ?? "").split(",");
  if (!offer.startsWith("permessage-deflate") || offer.includes("server_max_window_bits")) return {};
  return { "Sec-WebSocket-Extensions": `${offer}; server_max_window_bits=${FAST_WINDOW_BITS}` };
}
