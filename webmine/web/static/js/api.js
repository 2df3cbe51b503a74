// Calls to the API. Paths are relative, so the app also works below a proxy's prefix.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Join a path from a template, with each value escaped: path`configs/${name}`. */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

export function address(where, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, all]) =>
    [all].flat().map((one) => [key, one]),
  );
  const search = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return `api/${where}${search && `?${search}`}`;
}

export async function send(method, url, { json, text, headers } = {}) {
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-Requested-With": "webmine", ...headers },
      body: text ?? (json && JSON.stringify(json)),
    });
  } catch {
    throw new ApiError("The server does not answer. Is `webmine serve` still running?", 0);
  } finally {
    document.getElementById("connection").hidden = Boolean(response);
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("needs-token"));
  const answer = await response.json().catch(() => ({}));
  throw new ApiError(answer.error ?? `The server answered ${response.status}.`, response.status);
}

export const get = async (where, query) => (await send("GET", address(where, query))).json();
export const post = async (where, json) => (await send("POST", address(where), { json })).json();

export async function loadConfig(name) {
  const response = await send("GET", address(path`configs/${name}`));
  return { config: await response.json(), revision: response.headers.get("ETag") };
}

/** Save over `revision`, or with none under a name that is free. Returns the new revision. */
export async function saveConfig(name, config, revision) {
  const headers = revision ? { "If-Match": revision } : { "If-None-Match": "*" };
  const body = typeof config === "string" ? { text: config } : { json: config };
  const response = await send("PUT", address(path`configs/${name}`), { ...body, headers });
  return response.headers.get("ETag");
}

/** Call `load`, which returns the next pause, until `signal` aborts. Returns a way to refresh. */
export async function poll(signal, load) {
  let timer;
  async function again() {
    const pause = document.hidden ? 1000 : await load().catch(() => 3000);
    schedule(pause);
  }
  function schedule(pause) {
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(again, pause);
  }
  signal.addEventListener("abort", () => clearTimeout(timer));
  schedule(await load());
  return again;
}
