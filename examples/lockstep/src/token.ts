interface Claims {
  /** The player. */
  p: string;
  /** The expiry, in Unix seconds. */
  e: number;
  /** The one room or queue that the token opens, if it is limited to one. */
  s?: string;
}

const utf8 = new TextEncoder();

/** Returns the player whom a token, v1.<claims>.<signature>, admits to a room or queue. */
export async function playerIn(token: string, place: string, secret: string): Promise<string | undefined> {
  const [, payload, signature] = token.match(/^v1\.([\w-]+)\.([\w-]{43})$/) ?? [];
  if (!signature) return;
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", utf8.encode(secret), hmac, false, ["verify"]);
  if (!(await crypto.subtle.verify(hmac, key, fromBase64Url(signature), utf8.encode(`v1.${payload}`)))) return;

  const claims: Claims = JSON.parse(new TextDecoder().decode(fromBase64Url(payload)));
  if (claims.e * 1000 > Date.now() && (claims.s ?? place) === place) return claims.p;
}

function fromBase64Url(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
}
