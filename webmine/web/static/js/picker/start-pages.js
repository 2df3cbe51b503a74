// The addresses that a first level starts from: several of them, and ranges in them.
import { smallButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { withErrorToast } from "../ui/notices.js";
import { openAddress } from "./actions.js";
import { asList, parentOf } from "./steps.js";

const RANGE = /\[(\d+)-(\d+)(?::(\d+))?\]/g;

function pagesOf(url) {
  const sizeOf = ([, from, to, step = 1]) => Math.floor(Math.abs(to - from) / (step || 1)) + 1;
  return [...String(url).matchAll(RANGE)].reduce((product, range) => product * sizeOf(range), 1);
}

export function startPages(session) {
  const urls = asList(session.step.url).map(String);
  if (parentOf(session.stepId) || !urls.length || session.step.discover) return null;
  const open = withErrorToast((text) =>
    openAddress(session, text, Boolean(session.step.render), { isWholeList: true }),
  );
  const list = h("textarea.mono", {
    "aria-label": "Start pages, one address a line",
    rows: Math.min(urls.length + 1, 5),
    wrap: "off",
    spellcheck: "false",
    value: urls.join("\n"),
    onchange: ({ target }) => target.value.trim() && open(target.value),
  });
  const total = urls.reduce((sum, url) => sum + pagesOf(url), 0);
  const [range] = urls.join(" ").match(RANGE) ?? [];
  const asWritten = () =>
    open(urls.join("\n").replace(RANGE, (found) => `%5B${found.slice(1, -1)}%5D`));
  const hint =
    range &&
    h(
      "div.row.small.muted",
      h("span.grow", h("code", range), " stands for a page for each number."),
      smallButton("Take it as written", asWritten),
    );
  const summary = h(
    "summary",
    h("h2", "Start pages"),
    h("span.small.muted", plural(total, "page")),
  );
  return h(
    "section.stack",
    h("details.start-pages", { open: urls.length > 1 }, summary, list),
    hint,
  );
}
