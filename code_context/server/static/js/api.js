// Talk to the daemon. The only credential ever stored is the key of a sign-in, which ends with the daemon.

const KEY = "code-context.key";
// As large as the tools allow: the budget is for agents, and `limit` bounds what the page asks for.
export const WHOLE = { token_budget: 100_000 };

class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const tool = (name, values, signal) => post(`/api/v1/tools/${name}`, values, signal);
export const activity = (signal) => post("/console/activity", {}, signal);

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

/** Trade the token, or a link's ticket, for a key. */
export async function signIn(secret) {
  // A header holds bytes, and the daemon compares them with the token's UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret.trim()));
  localStorage.setItem(KEY, (await send("/console/sign-in", {}, bytes)).key);
}

async function post(route, body, signal) {
  try {
    return await send(route, body, localStorage.getItem(KEY), signal);
  } catch (error) {
    if (error.code === "unauthorized") dispatchEvent(new Event("signed-out"));
    throw error;
  }
}

async function send(route, body, secret, signal) {
  const headers = { "Content-Type": "application/json", "X-Console": "1" };
  if (secret) headers.Authorization = `Bearer ${secret}`;
  let response, reply;
  try {
    response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body), signal });
    reply = await response.json();
  } catch {
    signal?.throwIfAborted();
    if (response) throw new Refusal("internal", `The daemon answered with HTTP ${response.status}. Its log says why.`);
    throw new Refusal("unreachable", "Start it with “code-context serve --detach”, then try again.");
  }
  if (!response.ok) throw new Refusal(reply.error.code, reply.error.message);
  return reply;
}
