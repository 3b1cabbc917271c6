// Numbered lines of source, with the words that were searched for marked. Their colours follow.

import { colour } from "./colours.js";
import { fill, h } from "./dom.js";

const LONGEST_LINE = 2000;
const MOST_TERMS = 40;
const COMMON = /^(the|and|for|are|how|what|where|when|which|does|that|this|with|from|into|not)$/i;

const escaped = (text) => text.slice(0, 200).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A pattern for any of these strings, or null if there is none. */
export function anyOf(strings) {
  const longestFirst = strings.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.length ? new RegExp(longestFirst.map(escaped).join("|"), "gi") : null;
}

export const wholeName = (name) => new RegExp(`(?<![\\w$])${escaped(name)}(?![\\w$])`, "g");

export function wordsOf(query) {
  const words = [...new Set(query.match(/[\p{L}\p{N}_]{3,}/gu) ?? [query.trim()])];
  return anyOf(words.filter((word) => !COMMON.test(word)).slice(0, MOST_TERMS));
}

/**
 * One element for each line of `text`, which is from the file `{project_id, path}`. `isWanted(number)` picks lines that
 * stand out. `wrap(text, kind)` draws a match of `marks`; its kind is null while the line has no colours.
 */
export function codeLines(text, file, firstNumber, { marks, isWanted, wrap = (part) => h("mark", part) } = {}) {
  return text.split("\n").map((whole, at) => {
    const number = firstNumber + at;
    const line = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE)}…` : whole;
    const code = h("code", marked([[null, line]], marks, wrap));
    if (file) colour(file, number, line, (pieces) => fill(code, marked(pieces, marks, wrap)));
    return h("div.line", { "data-line": number, class: isWanted?.(number) && "wanted" }, code);
  });
}

export const codeBlock = (...lines) => h("div.code", h("div.lines", lines));

/** A match may run across pieces, so it is found in the whole line and then cut to each. */
function marked(pieces, marks, wrap) {
  const line = pieces.map(([, text]) => text).join("");
  const spans = marks ? [...line.matchAll(marks)].map((it) => [it.index, it.index + it[0].length]) : [];
  let end = 0;
  return pieces.map(([kind, text]) => {
    const parts = [];
    let at = end;
    end += text.length;
    for (const [from, to] of spans) {
      if (to <= at || from >= end) continue;
      const [start, stop] = [Math.max(from, at), Math.min(to, end)];
      parts.push(line.slice(at, start), wrap(line.slice(start, stop), kind));
      at = stop;
    }
    parts.push(line.slice(at, end));
    return kind ? h("span", { class: kind }, parts) : parts;
  });
}
