// The side panel: the levels, and the shown level's records, fields and paging.
import { conditionEditor } from "../ui/conditions.js";
import {
  checkbox,
  codeInput,
  iconButton,
  labelled,
  select,
  smallButton,
  textInput,
} from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { count, plural, withoutScheme } from "../ui/format.js";
import { frequencySelect } from "../ui/frequency.js";
import { icon } from "../ui/icons.js";
import {
  askForColumns,
  inReadingOrder,
  readMore,
  setParameter,
  setShape,
  startPicking,
  suggestFields,
  takeList,
} from "./actions.js";
import { fieldCard } from "./field-card.js";
import { signInSection } from "./sign-in.js";
import { startPages } from "./start-pages.js";
import { allSteps, dropStep, fieldsOf, isObject, parameterNames, parentOf, put } from "./steps.js";
import { wholeSite } from "./whole-site.js";

const FORMATS = ["csv", "xlsx", "json", "jsonl", "xml", "parquet", "atom"];
const FORMAT_OPTIONS = [["", "No file"], ...FORMATS.map((name) => [name, name.toUpperCase()])];

const section = (...content) => h("section.stack", content);

export function panel(session, pageView) {
  const setOnStep = (key) => (value) => session.edit((config, step) => put(step, key, value));
  const { step } = session;
  const isList = step && !step.discover;
  const parts = [
    step && startPages(session),
    step && wholeSite(session),
    isList && records(session, setOnStep),
    step && fields(session, pageView),
    isList && paging(session, setOnStep),
    step && condition(session),
    signInSection(session),
  ];
  return [levels(session), parameters(session), parts, running(session)];
}

function parameters(session) {
  const names = parameterNames(session.config);
  function input(name) {
    const change = (value) => setParameter(session, name, value);
    const placeholder = `The value of {${name}}`;
    return labelled(name, textInput(session.config.parameters?.[name], change, { placeholder }));
  }
  return names.length > 0 && section(h("h2", "Parameters"), names.map(input));
}

function levels(session) {
  const steps = allSteps(session.config);
  const label = (id) => {
    const path = id.split(".").map(Number);
    const siblings = steps.filter((other) => parentOf(other.id) === parentOf(id)).length;
    const name = ["Start page", "Linked page"][path.length - 1] ?? `Level ${path.length}`;
    return siblings > 1 ? `${name} ${path.at(-1) + 1}` : name;
  };
  function level({ id }) {
    const props = { class: "quiet", "aria-current": id === session.stepId ? "step" : null };
    return [parentOf(id) && icon("right"), smallButton(label(id), () => session.goTo(id), props)];
  }
  const drop = () => session.edit((config) => dropStep(config, session.stepId));
  const remove =
    parentOf(session.stepId) &&
    iconButton("trash", "Remove this level", drop, { class: "compact" });
  return h("nav.row.levels", { "aria-label": "Levels" }, steps.map(level), h("span.grow"), remove);
}

function records(session, setOnStep) {
  const { step, preview, picking } = session;
  const lists = session.proposals[session.stepId]?.lists ?? [];
  const isPicking = picking?.kind === "records";
  const toggle = () =>
    isPicking ? session.set({ picking: null }) : startPicking(session, "records");
  const pick = smallButton("Pick", toggle, {
    picture: "target",
    "aria-label": "Pick the records",
    "aria-pressed": isPicking,
    disabled: !session.pages.length || preview?.pickable === false,
  });
  const onPages =
    session.pages.length > 1 ? ` on ${plural(session.pages.length, "sample page")}` : "";
  const tone = preview?.total ? "good" : "bad";
  const total = preview && h("span.badge", { class: tone }, count(preview.total) + onPages);
  const placeholder = "The whole page is one record";
  return section(
    h("div.row", h("h2", "Records"), total, h("span.grow"), pick),
    preview?.pickable && shapeSwitch(session),
    codeInput(step.selector, setOnStep("selector"), placeholder, "Selector of the records"),
    lists.length > 1 && listSelect(session, lists),
  );
}

function shapeSwitch(session) {
  const current = session.step.selector ? "list" : "page";
  const option = (shape, label) =>
    smallButton(label, () => shape !== current && setShape(session, shape), {
      "aria-pressed": shape === current,
    });
  const props = { role: "group", "aria-label": "What a record is" };
  return h(
    "div.pair",
    props,
    option("list", "Each entry of a list"),
    option("page", "The whole page"),
  );
}

function condition(session) {
  const { config, preview } = session;
  const change = (where) =>
    session.edit((edited) => (put(edited, "where", where), inReadingOrder(edited, {})));
  const columns = allSteps(config)
    .flatMap(({ step }) => fieldsOf(step))
    .map(({ field: name, type }) => ({ name, type }));
  const label = "Keep only records where";
  const dropped =
    preview?.left_out > 0 && h("span.small.muted", `${count(preview.left_out)} left out`);
  return section(
    h("div.row", h("h2.grow", "Keep only"), dropped),
    conditionEditor(
      config.where,
      columns.length ? columns : (preview?.columns ?? []),
      change,
      label,
    ),
  );
}

function listSelect(session, lists) {
  const option = (list) => [String(list.number), `${count(list.records)} like “${list.sample}”`];
  const options = [["", `Take another of the page's ${lists.length} lists…`], ...lists.map(option)];
  const take = (number) => number && takeList(session, Number(number));
  const props = { "aria-label": "Other lists", class: "muted", key: session.config };
  return select("", options, take, props);
}

function fields(session, pageView) {
  const cards = fieldsOf(session.step).map((field, at) => fieldCard(session, pageView, field, at));
  const pickable = session.preview?.pickable;
  const props = { picture: "spark", "aria-label": "Suggest fields", disabled: !pickable };
  const suggest = smallButton("Suggest", () => suggestFields(session), props);
  const whyEmpty =
    pickable === false
      ? "All that the extractor gives."
      : "None yet. Click a value on the page to take it.";
  const ask = (typed, input) =>
    typed.trim() && askForColumns(session, typed).then(() => (input.value = ""));
  const asking =
    session.pages.length > 0 &&
    !session.step.discover &&
    textInput("", ask, {
      "aria-label": "Ask for columns by name",
      placeholder: "Or ask by name: title, price, closing date",
    });
  const body = cards.length ? h("ul.stack.fields", cards) : h("p.muted.small", whyEmpty);
  return section(h("div.row", h("h2.grow", "Fields"), suggest), body, asking, leftOut(session));
}

/** The values that the proposal saw in the records and did not take. */
function leftOut(session) {
  const { step, left_out: samples = {} } = session.proposals[session.stepId] ?? {};
  const taken = new Set(fieldsOf(session.step).map(({ field }) => field));
  const entries = Object.entries(samples).filter(([name]) => !taken.has(name));
  const isJson = step?.extractor === "json";
  if (!entries.length || step?.selector !== session.step.selector) return null;
  return h(
    "details.left-out.muted.small",
    h("summary", `${plural(entries.length, "column")} left out`),
    h(
      "ul",
      entries.map(([name, sample]) => h("li", h("b", name), ` “${sample}”`)),
    ),
    h("p", `To take one, ${isJson ? "add a field in the JSON" : "click its value on the page"}.`),
  );
}

function paging(session, setOnStep) {
  const { paginate, max_pages: most } = session.step;
  const [next] = session.preview?.more_pages ?? [];
  const found = next
    ? `Next: ${withoutScheme(next)}`
    : "No link to a next page is found on this one.";
  const advice =
    session.preview?.pickable === false
      ? "If the list goes on, set “paginate” in the JSON."
      : "If the list goes on, click its “next” link or its “Load more” button.";
  const rendering = isObject(session.step.render) ? session.step.render : {};
  const setScroll = (scroll) => readMore(session, { render: { scroll } });
  const scrolling = checkbox("Scroll until nothing is new", rendering.scroll, setScroll);
  const stopPressing = () => readMore(session, { render: { load_more: null } });
  const pressing =
    rendering.load_more &&
    h(
      "div.row.small",
      h("span.grow.clip", "Presses ", h("code", rendering.load_more)),
      iconButton("close", "Do not press it", stopPressing, { class: "compact" }),
    );
  const selector = isObject(paginate)
    ? h("span.grow.small.muted", "Set in the JSON")
    : codeInput(paginate, setOnStep("paginate"), "Only this page", "Selector of the next page");
  const limit = textInput(most, (typed) => setOnStep("max_pages")(Number(typed) || null), {
    type: "number",
    min: 1,
    class: "limit",
    "aria-label": "The most pages to read",
    title: "The most pages to read",
    placeholder: "All pages",
  });
  const hint = h(
    "p.small.muted",
    { title: next, class: paginate && "clip" },
    paginate ? session.preview && found : advice,
  );
  return section(
    h("h2", "More pages"),
    h("div.row", selector, paginate && limit),
    hint,
    pressing,
    h("div.small", scrolling),
  );
}

function running(session) {
  const set = (key) => (value) => session.edit((config) => put(config, key, value));
  const { frequency, format } = session.config;
  const schedule = labelled("Schedule", frequencySelect(frequency, set("frequency")));
  const file = select(String(format ?? "").toLowerCase(), FORMAT_OPTIONS, set("format"));
  return section(h("h2", "Running"), h("div.pair", schedule, labelled("Also write a file", file)));
}
