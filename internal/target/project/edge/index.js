// What Cloudflare's network does around a Worker. It runs in an isolate of its own, where the meter does not count.

/** An address kept for documentation, for a request that names none. */
const DEFAULT_ADDRESS = "203.0.113.1";

const CF = {
  colo: "DFW",
  continent: "NA",
  country: "US",
  region: "Texas",
  regionCode: "TX",
  city: "Austin",
  postalCode: "78701",
  metroCode: "635",
  latitude: "30.27130",
  longitude: "-97.74260",
  timezone: "America/Chicago",
  asn: 64496,
  asOrganization: "Roomscope",
  httpProtocol: "HTTP/1.1",
  tlsVersion: "TLSv1.3",
  tlsCipher: "AEAD-AES128-GCM-SHA256",
  tlsClientAuth: { certPresented: "0", certVerified: "NONE", certRevoked: "0" },
  clientTcpRtt: 20,
  requestPriority: "",
  edgeRequestKeepAliveStatus: 1,
  botManagement: { score: 99, verifiedBot: false, corporateProxy: false, staticResource: false, detectionIds: [] },
};

export default {
  /**
   * @param {Request} request
   * @param {{NEXT: Fetcher}} env
   */
  async fetch(request, env) {
    const headers = new Headers(request.headers);
    const address = headers.get("CF-Connecting-IP") || DEFAULT_ADDRESS;
    headers.set("CF-Connecting-IP", address);
    headers.set("X-Real-IP", address);
    headers.set("CF-IPCountry", CF.country);
    headers.set("CF-Ray", crypto.randomUUID().replaceAll("-", "").slice(0, 16));
    const cf = { ...CF, clientAcceptEncoding: headers.get("Accept-Encoding") ?? "" };
    try {
      return await env.NEXT.fetch(request, { headers, cf, redirect: "manual" });
    } catch (error) {
      return new Response(`Worker threw exception: ${error}`, { status: 500 });
    }
  },
};

/** Gets the Worker's outbound requests while they are off, so that not even a name is looked up. */
export const blocked = {
  /** @param {Request} request */
  fetch(request) {
    const { host } = new URL(request.url);
    throw new Error(`the request to ${host} was blocked, because outbound requests are off`);
  },
};
