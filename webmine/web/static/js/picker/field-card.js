// One field in the panel: its name and type, and on request how it is found and cleaned.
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
import { sentence } from "../ui/format.js";
import { toast } from "../ui/notices.js";
import { confidenceOf, startPicking } from "./actions.js";
import {
  allSteps,
  asList,
  dropField,
  fieldsOf,
  followed,
  hueOf,
  put,
  renameField,
} from "./steps.js";

const TYPES = [
  "text",
  "integer",
  "number",
  "price",
  "currency",
  "date",
  "datetime",
  "duration",
  "boolean",
  "availability",
  "url",
  "html",
];
const TYPE_OPTIONS = TYPES.map((type) => [type, type]);
// A field below this confidence is pointed out, as on the command line.
const DOUBTFUL = 0.7;
const REMOVALS = { blank: "All spaces", parentheses: "(Brackets)" };

export function fieldCard(session, pageView, field, index) {
  const { preview, step } = session;
  const name = field.field;
  const column = preview?.columns.find((other) => other.name === name);
  const isOpen = session.openField === index;
  const set = (key, value) =>
    session.edit((config, edited) => put(fieldsOf(edited)[index], key, value));
  const rename = (typed) => {
    const newName = typed.trim();
    const isTaken = fieldsOf(step).some((other) => other !== field && other.field === newName);
    if (isTaken) toast(`There is a field ${newName} already.`, "bad");
    session.edit((config, edited) => {
      if (newName && !isTaken) renameField(config, edited, name, newName);
    });
  };
  const drop = () => {
    if (asList(step.next).some((child) => followed(step, child) === name)) {
      return toast(`The next level follows ${name}. Remove that level first.`, "bad");
    }
    Object.assign(session, { openField: null, picking: null });
    session.edit((config, edited) => dropField(config, edited, name));
  };
  const toggle = () => session.set({ openField: isOpen ? null : index });
  const header = h(
    "div.row",
    h("span.swatch"),
    textInput(name, rename, { class: "grow", "aria-label": `Name of field ${index + 1}` }),
    confidenceBadge(confidenceOf(session, field)),
    filledCount(column, preview),
    !field.data && typeSelect(field, set),
    iconButton("down", `Details of ${name}`, toggle, {
      class: "compact disclose",
      "aria-expanded": isOpen,
    }),
    iconButton("close", `Remove ${name}`, drop, { class: "compact" }),
  );
  const props = {
    class: isOpen && "open",
    style: `--hue: ${hueOf(index)}`,
    "data-field": name,
    onpointerenter: () => pageView.highlight(asList(preview?.marks.fields[name])),
    onpointerleave: () => pageView.highlight(),
  };
  const trouble = column?.problem ?? clashOf(session, name);
  const problem = trouble && h("p.problem", { role: "status" }, sentence(trouble));
  return h("li.field", props, header, problem, isOpen && details(session, field, index, set));
}

/** A level shares its record with those above and below it. */
function clashOf({ config, stepId }, name) {
  const isKin = (id) => id.startsWith(`${stepId}.`) || stepId.startsWith(`${id}.`);
  const hasName = ({ step }) => fieldsOf(step).some(({ field }) => field === name);
  const other = allSteps(config).find((entry) => isKin(entry.id) && hasName(entry));
  if (!other) return null;
  const effect = other.id < stepId ? "this one replaces its value" : "that one replaces this value";
  return `Another level has a field “${name}” too, and ${effect}. Rename one to keep both.`;
}

function confidenceBadge(confidence) {
  if (typeof confidence !== "number") return null;
  const props = {
    class: confidence < DOUBTFUL ? "warn" : "plain",
    title: "How sure webmine is that the field holds what its name says",
  };
  return h("span.count.confidence", props, `${Math.round(confidence * 100)}%`);
}

function filledCount(column, preview) {
  let tone = "bad";
  if (column?.filled) tone = column.filled < preview.total ? "warn" : "plain";
  const text = column && `${column.filled}/${preview.total}`;
  return h("span.count", { class: tone, title: "The records that have a value" }, text);
}

function typeSelect(field, set) {
  const type = String(field.type || "text").toLowerCase();
  const change = (chosen) => set("type", chosen !== "text" && chosen);
  return select(type, TYPE_OPTIONS, change, { "aria-label": `Type of ${field.field}` });
}

function details(session, field, index, set) {
  const cleanup = !field.data && cleaning(field, set);
  return h("div.stack", finding(session, field, index, set), cleanup, flags(session, field, set));
}

function finding(session, field, index, set) {
  const [first, ...fallbacks] = asList(field.find);
  const isPicking = session.picking?.field === index;
  const pickAgain = () =>
    isPicking ? session.set({ picking: null }) : startPicking(session, "field", { field: index });
  const setFind = (css) => set("find", fallbacks.length ? [css, ...fallbacks] : css);
  const pick = smallButton("Pick", pickAgain, {
    picture: "target",
    "aria-pressed": isPicking,
    "aria-label": `Pick ${field.field} again`,
    disabled: !session.preview?.pickable || Boolean(field.data),
  });
  const attribute = codeInput(field.attr, (attr) => set("attr", attr.trim()), "its text");
  const pattern = codeInput(field.regex, (regex) => set("regex", regex), "a regex: \\d+");
  const keys = ["label", "xpath", "heading", "within", "without"].filter(
    (key) => asList(field[key]).length,
  );
  const line = (key) =>
    h("p.small.muted.clip", `${key}: `, h("code", asList(field[key]).join(" | ")));
  return [
    h("div.finding", labelled("Selector", codeInput(first, setFind, "the record itself")), pick),
    h("div.pair", labelled("Attribute", attribute), labelled("Keep what matches", pattern)),
    keys.map(line),
  ];
}

function cleaning(field, set) {
  const [removed, pairs] = [asList(field.remove), asList(field.replace)];
  const toggle = (word) => (on) =>
    set("remove", on ? [...removed, word] : removed.filter((other) => other !== word));
  // An index past the end is the empty row, which becomes a rule when something is typed in it.
  function setEntry(key, index, entry) {
    const list = asList(field[key]);
    set(key, [...list.slice(0, index), ...(entry ? [entry] : []), ...list.slice(index + 1)]);
  }
  function removal(text, index) {
    if (Object.hasOwn(REMOVALS, text)) return null;
    const change = (typed) => setEntry("remove", index, typed);
    return h("div.row", codeInput(text, change, "a text to remove", "Text to remove"));
  }
  function replacement([old, now], index) {
    const change = (from, to) => setEntry("replace", index, from || to ? [from, to] : null);
    return h(
      "div.row",
      codeInput(old, (typed) => change(typed, now ?? ""), "this", "Text to replace"),
      h("span.muted", "→"),
      codeInput(now, (typed) => change(old, typed), "with this", "Replacement"),
    );
  }
  const boxes = Object.entries(REMOVALS).map(([word, label]) =>
    checkbox(label, removed.includes(word), toggle(word)),
  );
  const removeHeader = h("div.row.wrap.small", h("span.caption", "Remove"), boxes);
  const replacements = [...pairs.map(asList), ["", ""]].map(replacement);
  return [
    h("div.labelled", removeHeader, [...removed, ""].map(removal).filter(Boolean)),
    h("div.labelled", h("span.caption", "Replace"), replacements),
  ];
}

function flags(session, field, set) {
  const keys = asList(session.config.key);
  const setKey = (on) =>
    session.edit((config) =>
      put(config, "key", on ? [...keys, field.field] : keys.filter((key) => key !== field.field)),
    );
  const flag = (key, label, title) => checkbox(label, field[key], (on) => set(key, on), title);
  const keyHelp = "Lets a later run tell a changed record from a new one";
  const downloadHelp = "Download what this address gives, into the server's output folder";
  const isLink = field.download || ["href", "src"].includes(field.attr);
  return h(
    "div.row.wrap.small",
    checkbox("Identifies a record", keys.includes(field.field), setKey, keyHelp),
    flag("required", "Required", "Drop a record that has no value here"),
    flag("many", "All matches", "Give a list, not the first match"),
    isLink && flag("download", "Save the file", downloadHelp),
  );
}
