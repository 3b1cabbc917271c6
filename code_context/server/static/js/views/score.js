// A hit's score, and the signals that add up to it.

import { h } from "../dom.js";

const MEANINGS = new Map([
  ["text", "the query’s words are in this code"],
  ["name", "the query’s words are in its name"],
  ["coverage", "it has many of the query’s words"],
  ["whole name", "the query spells out its name"],
  ["doc", "the query’s words are in its documentation"],
  ["class name", "the query’s words are in its class’s name"],
  ["full name", "the query’s words are in its name, class and path together"],
  ["identifiers", "it has words that the query writes as code"],
  ["rare in its file", "it has words of the query that are rare in its file"],
  ["best of its file", "little in its file matches better"],
  ["rare name", "few other candidates have its name"],
  ["named class", "it is, or belongs to, a type that the query names"],
  ["body", "it has a body of some length"],
  ["long function", "it is part of a long function"],
  ["called by a hit", "a leading hit calls it"],
  ["neighbouring files", "other files in its folder match well"],
  ["similar commits", "commits that read like the query changed its file"],
  ["given path", "the query gives its file’s path"],
  ["file's definitions", "the query names several definitions in its file"],
  ["file text", "the query’s words are in its file"],
  ["file name", "the query’s words are in its file’s name"],
  ["file coverage", "its file has many of the query’s words"],
  ["whole file name", "the query spells out its file’s name"],
  ["folder", "the query’s words are in its folder’s name"],
  ["definition", "it defines a name in the query"],
  ["exact name", "it defines the name that was asked for"],
  ["named file", "the query names its file"],
  ["stack frame", "the traceback runs through it"],
  ["literal", "it holds the query letter for letter"],
  ["quote", "the query quotes it"],
  ["message", "it formats a message in the query"],
  ["function", "it is a function"],
  ["size", "it is more than a few words long"],
  ["file's hits", "its file matches in several places"],
  ["depth", "its file is near the top of the source tree"],
  ["files vector", "its file is close in meaning"],
  ["symbols vector", "its name and summary are close in meaning"],
  ["bodies vector", "its code is close in meaning"],
  ["file's symbols vectors", "several names in its file are close in meaning"],
  ["file's bodies vectors", "much code in its file is close in meaning"],
  ["project", "its project lacks some of the query’s words"],
  ["kind of file", "tests, docs and the like count less, unless asked for"],
  ["same file", "its file has a better hit"],
]);

/** The button, and the explanation that it opens. `best` is the first hit's score. */
export function scoreButton({ score, signals }, best) {
  const parts = Object.entries(signals ?? {}).sort((a, b) => b[1] - a[1]);
  const largest = Math.max(...parts.map(([, value]) => Math.abs(value)));
  const row = ([name, value]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td.number", `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`),
      h("td", bar(Math.abs(value) / largest, value < 0)),
      h("td.muted", MEANINGS.get(name)),
    );
  const explanation = h("div.signals", { hidden: true }, h("table", h("tbody", parts.map(row))));
  const onclick = () => {
    explanation.hidden = !explanation.hidden;
    button.ariaExpanded = String(!explanation.hidden);
  };
  const attributes = { "aria-expanded": "false", "aria-label": `Explain the score ${score.toFixed(2)}`, onclick };
  const button = h("button.quiet.score", attributes, bar(Math.max(0, score) / Math.max(1, best)), score.toFixed(2));
  return [button, explanation];
}

const bar = (share, isLoss) => h("span.bar", { class: isLoss && "loss", style: { "--share": Math.max(0, share) } });
