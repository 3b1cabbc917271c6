// Split source into comments, strings, numbers, keywords and names, in one pass. It is a reading aid, not a parser.

const KEYWORDS = new Set(
  `abstract and as assert async await break case catch class const continue crate def default defer del do elif else
  elsif end enum except export extends extern false False final finally fn for foreach from fun func function go if impl
  implements import in instanceof interface is lambda let loop match mod module mut namespace new nil None nonlocal not
  null or override package pass private protected pub public raise readonly require rescue return self Self static
  struct super switch template this throw throws trait true True try typedef typeof undefined union unless unsafe use
  using val var virtual void when where while with yield`.split(/\s+/),
);
const INTRODUCES_A_NAME = /^(class|def|enum|fn|fun|func|function|interface|module|struct|trait)$/;

// Each of these matches once begun, even if it is never closed, so that no text is read twice.
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const HASH = String.raw`(?<![^\s])#.*`;
const quoted = (mark) => String.raw`${mark}(?:\\.|[^${mark}\\\n])*${mark}?`;
const fenced = (mark) => String.raw`${mark}(?:\\[^]|[^])*?(?:${mark}|$)`;
const QUOTES = `${quoted('"')}|${quoted("'")}`;
// Rust's lifetimes and C++'s digit separators use a lone apostrophe.
const WITH_CHARACTERS = String.raw`${fenced('"""')}|${quoted('"')}|'(?:\\.[^'\n]{0,8}|[^'\n])'`;

const FAMILIES = [
  ["py pyi pyw", HASH, `${fenced('"""')}|${fenced("'''")}|${QUOTES}`],
  ["js jsx mjs cjs ts mts cts tsx go vue svelte", SLASHES, `${fenced("`")}|${QUOTES}`],
  ["c h cc cpp cxx hh hpp hxx cu cs java kt kts rs scala swift zig proto sol json", SLASHES, WITH_CHARACTERS],
  ["php dart groovy gradle css scss", SLASHES, QUOTES],
  ["rb rake gemspec sh bash zsh pl ex exs r jl nix tf toml yaml yml", HASH, QUOTES],
  ["sql lua hs elm", "--.*", QUOTES],
];
const PATTERNS = new Map(
  FAMILIES.flatMap(([suffixes, comment, string]) => {
    const rest = String.raw`(?<number>\d[\w.]*)|(?<word>[@\p{L}_$][\p{L}\p{N}_$]*)`;
    const pattern = new RegExp(`(?<comment>${comment})|(?<string>${string})|${rest}`, "gu");
    return suffixes.split(" ").map((suffix) => [suffix, pattern]);
  }),
);

/** For each line of `text`, its pieces as `[kind, text]`. Plain text has the kind "". */
export function highlight(text, path) {
  const pattern = PATTERNS.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  const lines = [[]];
  const add = (kind, piece) => {
    piece.split("\n").forEach((part, at) => {
      if (at) lines.push([]);
      if (part) lines.at(-1).push([kind, part]);
    });
  };
  let end = 0;
  let previous = "";
  for (const match of pattern ? text.matchAll(pattern) : []) {
    const { comment, string, number, word } = match.groups;
    const kind = (comment && "comment") ?? (string && "string") ?? (number && "literal") ?? kindOf(match, previous);
    previous = word ?? "";
    if (!kind) continue;
    add("", text.slice(end, match.index));
    add(kind, match[0]);
    end = match.index + match[0].length;
  }
  add("", text.slice(end));
  return lines;
}

function kindOf({ 0: word, index, input }, previous) {
  if (KEYWORDS.has(word) && input[index - 1] !== ".") return "keyword";
  const isCalled = input[index + word.length] === "(";
  return isCalled || word[0] === "@" || INTRODUCES_A_NAME.test(previous) ? "name" : "";
}
