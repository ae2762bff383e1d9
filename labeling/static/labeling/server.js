// The desk's calls to the server. Each failure has a `kind`, which names the notice that explains it.

const PATIENCE_MS = 15000;

export class Failure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

async function send(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (!response || response.status >= 500) throw new Failure("offline");
  if (response.status === 401) throw new Failure("signed-out");
  if (response.status === 409) throw new Failure("conflict");
  if (!response.ok) throw new Failure("refused", (await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

export async function call(method, url, body) {
  // Read each time: signing in again in another tab changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const response = await send(url, { method, headers, body: body && JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

// A piece of a page, and whether a better one is being computed.
export async function fragment(url) {
  const response = await send(url, { headers: { "HX-Request": "true" } });
  return { html: await response.text(), pending: response.status === 202 };
}
