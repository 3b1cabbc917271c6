// Follow the daemon's events, for as long as this tab is visible, and keep what they tell.

import { events, giveUp } from "./api.js";

const RECONNECT_MILLISECONDS = 1500;
// The daemon sends something every five seconds.
const SILENCE_MILLISECONDS = 12_000;

/** By project id: the last `project`, `job` and `vectors` events. */
export const known = new Map();
const changes = new EventTarget();
let following = null;
let isReady = false;

/** Call `listener(name, fields)` for each event. After `ready`, anything in `known` may be new. */
export function onEvent(signal, listener) {
  changes.addEventListener("change", ({ detail }) => listener(...detail), { signal });
  if (isReady) listener("ready", {});
}

/** Start unless it has started, or stop if the tab is hidden: a browser has only six connections for all its tabs. */
export function follow() {
  if (document.hidden) stop();
  else if (!following) keepReading((following = new AbortController()).signal);
}

export function stop() {
  following?.abort();
  following = null;
  isReady = false;
}

async function keepReading(signal) {
  while (!signal.aborted) {
    const error = await read(signal).catch((error) => error);
    if (signal.aborted) return;
    isReady = false;
    // A stream that ends in good order may only be a sign-in that has, which the next try shows.
    if (error) tell("lost", { reason: error.code === "limit_exceeded" && error.message });
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MILLISECONDS));
  }
}

async function read(signal) {
  const silent = new AbortController();
  const onSilence = () => {
    silent.abort();
    giveUp();
  };
  let timer = setTimeout(onSilence, SILENCE_MILLISECONDS);
  try {
    const reader = (await events(AbortSignal.any([signal, silent.signal]))).getReader();
    known.clear();
    let rest = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(onSilence, SILENCE_MILLISECONDS);
      const blocks = (rest + part.value).split("\r\n\r\n");
      rest = blocks.pop();
      for (const block of blocks) receive(block);
    }
  } finally {
    clearTimeout(timer);
  }
}

function receive(block) {
  const [, name, data] = block.match(/^event: (\w+)\r\ndata: (.*)$/s) ?? [];
  if (!name) return;
  const fields = JSON.parse(data);
  const id = fields.project_id;
  if (fields.state === "removed") known.delete(id);
  else if (id) known.set(id, { ...known.get(id), [name]: fields });
  isReady ||= name === "ready";
  if (isReady) tell(name, fields);
}

function tell(name, fields) {
  changes.dispatchEvent(new CustomEvent("change", { detail: [name, fields] }));
}
