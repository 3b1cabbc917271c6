// Ask the daemon for the colours of the lines on the page, many files at a time.

import { filePlace } from "./address.js";
import { ownTool } from "./api.js";
import { serially } from "./loading.js";

const MOST_FILES = 200;
const GATHERING_MILLISECONDS = 40;
const waiting = new Map();
let shown = new AbortController();

addEventListener("hashchange", () => {
  waiting.clear();
  shown.abort();
  shown = new AbortController();
});

/** Call `paint` with `text` in pieces of `[kind, text]`, if it is still part of that line of the file. */
export function colour(file, number, text, paint) {
  const [project_id, path] = [file.project_id, filePlace(file)];
  const key = `${project_id}:${path}`;
  if (!waiting.has(key)) waiting.set(key, { project_id, path, lines: [] });
  waiting.get(key).lines.push({ number, text, paint });
  askSoon();
}

const askSoon = serially(async () => {
  await new Promise((resolve) => setTimeout(resolve, GATHERING_MILLISECONDS));
  const keys = [...waiting.keys()].sort().slice(0, MOST_FILES);
  const files = keys.map((key) => waiting.get(key));
  for (const key of keys) waiting.delete(key);
  if (waiting.size) askSoon();
  if (!files.length) return;
  const wanted = files.map((file) => ({ ...file, lines: file.lines.map((it) => it.number) }));
  // Whatever goes wrong, the text is there already.
  const reply = await ownTool("colour_lines", { files: wanted }, shown.signal).catch(() => ({ files: [] }));
  reply.files.forEach((byLine, at) => {
    for (const { number, text, paint } of files[at].lines) paint(cutTo(text, byLine[number] ?? []));
  });
});

/** What is shown may lack the line's indentation, or be shortened at either end. */
function cutTo(text, pieces) {
  const [, before, part, after] = text.match(/^(…?)(.*?)(…?)$/s);
  const whole = pieces.map(([, piece]) => piece).join("");
  const start = whole.indexOf(part);
  if (start < 0) return [[null, text]];
  let end = 0;
  const within = pieces.map(([kind, piece]) => {
    const from = Math.max(start, end);
    end += piece.length;
    return [kind, whole.slice(from, Math.min(end, start + part.length))];
  });
  return [["", before], ...within, ["", after]].filter(([, piece]) => piece);
}
