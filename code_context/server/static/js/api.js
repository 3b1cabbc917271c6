// Talk to the daemon. The only credential ever stored is the key of a sign-in, which ends with the daemon.

const KEY = "code-context.key";
// Longer than any tool waits for an index.
const PATIENCE_MILLISECONDS = 180_000;
const UNREACHABLE = "If it has stopped, start it with “code-context serve --detach”. This page goes on by itself.";
// As large as the tools allow: the budget is for agents, and `limit` bounds what the page asks for.
export const WHOLE = { token_budget: 100_000 };

let underWay = new AbortController();

class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const tool = (name, values, signal) => post(`/api/v1/tools/${name}`, values, signal);
/** One of those that the daemon has for this page alone. */
export const ownTool = (name, values, signal) => post(`/console/tools/${name}`, values, signal);
export const activity = (signal) => post("/console/activity", {}, signal);
export const hadSignedIn = () => localStorage.getItem(KEY) !== null;

export async function projects(signal) {
  const found = [];
  let cursor = null;
  do {
    const page = await tool("list_projects", { ...WHOLE, cursor }, signal);
    found.push(...page.projects);
    cursor = page.next_cursor;
  } while (cursor);
  return found;
}

/** The stream of events, as text. An `EventSource` could not send the key. */
export async function events(signal) {
  const response = await fetch("/api/v1/events", { headers: headersWith(localStorage.getItem(KEY)), signal });
  if (response.ok) return response.body.pipeThrough(new TextDecoderStream());
  throw noted(refusalIn(await response.json()));
}

/** Fail every request that waits, since the daemon hangs. */
export function giveUp() {
  underWay.abort();
  underWay = new AbortController();
}

/** Trade the token, or a link's ticket, for a key. */
export async function signIn(secret) {
  // A header holds bytes, and the daemon compares them with the token's UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret.trim()));
  localStorage.setItem(KEY, (await send("/console/sign-in", {}, bytes)).key);
}

const refusalIn = ({ error }) => new Refusal(error.code, error.message);
const headersWith = (secret) => ({ "X-Console": "1", ...(secret && { Authorization: `Bearer ${secret}` }) });

function noted(error) {
  if (error.code === "unauthorized") dispatchEvent(new Event("signed-out"));
  return error;
}

function post(route, body, signal) {
  return send(route, body, localStorage.getItem(KEY), signal).catch((error) => Promise.reject(noted(error)));
}

async function send(route, body, secret, signal) {
  const headers = { "Content-Type": "application/json", ...headersWith(secret) };
  const ended = AbortSignal.any([signal, underWay.signal, AbortSignal.timeout(PATIENCE_MILLISECONDS)].filter(Boolean));
  let response, reply;
  try {
    response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body), signal: ended });
    reply = await response.json();
  } catch (error) {
    signal?.throwIfAborted();
    if (error.name === "TimeoutError") throw new Refusal("timeout", "Activity shows what it is busy with.");
    if (error.name !== "SyntaxError") throw new Refusal("unreachable", UNREACHABLE);
    throw new Refusal("internal", `The daemon answered with HTTP ${response.status}. Its log says why.`);
  }
  if (!response.ok) throw refusalIn(reply);
  return reply;
}
