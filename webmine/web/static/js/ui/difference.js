// An old and a new value side by side. In a long text, only the words that differ are marked.
import { h } from "./dom.js";
import { isMissing, valueText } from "./format.js";

const SHORT_TEXT = 60;
// Equal text is shown for so many characters on each side of a difference.
const CONTEXT = 45;
const LONGEST_MARK = 400;
// Past this many pairs of words, all between the first and the last difference is one mark.
const MOST_PAIRS = 1_000_000;

const shown = (value, type) => (isMissing(value) ? "missing" : valueText(value, type));

export function difference(old, now, type) {
  const [before, after] = [shown(old, type), shown(now, type)];
  const isLong = !isMissing(old) && !isMissing(now) && before.length + after.length > SHORT_TEXT;
  if (!isLong) return [h("del", cut(before)), " → ", h("ins", cut(after))];
  const parts = runsOf(words(before), words(after));
  return parts.map(([tag, text], at) =>
    tag ? h(tag, cut(text)) : elided(text, at > 0, at < parts.length - 1),
  );
}

const words = (text) => text.match(/[\p{Script=Han}]|[\p{L}\p{N}]+|\s+|./gsu) ?? [];
const cut = (text) => (text.length > LONGEST_MARK ? `${text.slice(0, LONGEST_MARK)}…` : text);

function elided(text, hasBefore, hasAfter) {
  if (text.length <= 2 * CONTEXT) return text;
  return `${hasBefore ? text.slice(0, CONTEXT) : ""} … ${hasAfter ? text.slice(-CONTEXT) : ""}`;
}

/** Return [tag, text] pairs by the longest common subsequence. Equal text has no tag. */
function runsOf(old, now) {
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (end < most - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const [a, b] = [old, now].map((all) => all.slice(start, all.length - end));
  const runs = [];
  function add(tag, text) {
    if (runs.at(-1)?.[0] === tag) runs.at(-1)[1] += text;
    else if (text) runs.push([tag, text]);
  }
  add("", old.slice(0, start).join(""));
  let [i, j] = [0, 0];
  if (a.length * b.length <= MOST_PAIRS) {
    const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    const isSame = (x, y) => a[x] === b[y];
    for (let x = a.length - 1; x >= 0; x--)
      for (let y = b.length - 1; y >= 0; y--)
        common[x][y] = isSame(x, y)
          ? common[x + 1][y + 1] + 1
          : Math.max(common[x + 1][y], common[x][y + 1]);
    while (i < a.length && j < b.length) {
      if (isSame(i, j)) add("", (j++, a[i++]));
      else if (common[i + 1][j] >= common[i][j + 1]) add("del", a[i++]);
      else add("ins", b[j++]);
    }
  }
  add("del", a.slice(i).join(""));
  add("ins", b.slice(j).join(""));
  add("", old.slice(old.length - end).join(""));
  return runs;
}
