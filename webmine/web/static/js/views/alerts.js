// A config's alerts and ignored fields, with what past runs would have sent.
import { address, get, loadConfig, path, post, saveConfig, send } from "../api.js";
import { asList, put, withKnownCase } from "../picker/steps.js";
import { conditionEditor, fieldOptions, typedValue } from "../ui/conditions.js";
import {
  button,
  checkbox,
  iconButton,
  labelled,
  select,
  smallButton,
  textInput,
} from "../ui/controls.js";
import { h, render, withCode } from "../ui/dom.js";
import { dateTime, isNumeric, sentence } from "../ui/format.js";
import { empty, notice, toast } from "../ui/notices.js";

const EVENTS = {
  new: "A record is new",
  gone: "A record is gone",
  changes: "A field changes",
  falls: "A number falls",
  rises: "A number rises",
  below: "A number goes below",
  above: "A number goes above",
  becomes: "A field becomes",
  broken: "The config breaks, or works again",
};
const OF_NUMBERS = ["falls", "rises", "below", "above"];
const OF_FIELDS = [...OF_NUMBERS, "changes", "becomes"];
const NO_DESTINATION =
  "No destination is set, so nothing can be sent yet. Start the server with an Apprise URL in " +
  "`WEBMINE_NOTIFY`, such as `mailto://…`, `slack://…` or `ntfy://…`.";

export function alertsTab(root, { name, saved, guard }) {
  if (!saved) throw new Error("This config cannot be read.");
  let config = withKnownCase(saved.config);
  let [columns, destinations, preview, isUnsaved, previews] = [null, [], null, false, 0];
  guard(() => isUnsaved);

  async function loadPreview() {
    const previewId = ++previews;
    const answer = await post(path`configs/${name}/alert-preview`, config).catch((error) => ({
      problem: error.message.replace(/^.*?alerts\[(\d+)\][.\w]*: /, (_, n) => `Alert ${+n + 1}: `),
    }));
    if (previewId === previews) preview = answer;
    draw();
  }

  function edit(key, value) {
    config = { ...config };
    put(config, key, value);
    isUnsaved = true;
    draw();
    return loadPreview();
  }

  /** Only these two keys are saved, so that a change of the schedule meanwhile is no conflict. */
  async function save() {
    const latest = await loadConfig(name);
    const merged = withKnownCase(latest.config);
    for (const key of ["ignore_changes", "alerts"]) put(merged, key, config[key]);
    await saveConfig(name, merged, latest.revision);
    isUnsaved = false;
    draw();
    toast("Saved. The next run uses these alerts.");
  }

  function alertRow(alert, at, alerts) {
    const replace = (other) => edit("alerts", alerts.toSpliced(at, 1, ...asList(other)));
    const set = (key) => (value) => {
      const changed = { ...alert, [key]: value };
      if (value === "") delete changed[key];
      return replace(changed);
    };
    const { when, field, by, value } = alert;
    const [to = "default"] = asList(alert.to);
    const type = columns.find((column) => column.name === field)?.type;
    const setWhen = (chosen) => replace(withEvent(alert, chosen, watchable(chosen)));
    const fields = [
      ...(when === "changes" ? [["", "Any field"]] : []),
      ...fieldOptions(watchable(when)),
    ];
    const setBy = (text) => set("by")(/^[\d.]+$/.test(text) ? Number(text) : text.trim());
    const valueType = OF_NUMBERS.includes(when) ? "number" : type;
    const setValue = (text) => set("value")(text && typedValue(text.trim(), valueType));
    const names = [...new Set([...destinations, to])].map((each) => [each, each]);
    const parts = [
      labelled("When", select(when, Object.entries(EVENTS), setWhen)),
      OF_FIELDS.includes(when) && labelled("Field", select(field ?? "", fields, set("field"))),
      ["falls", "rises"].includes(when) &&
        labelled("By at least", textInput(by, setBy, { placeholder: "5, or 10%" })),
      ["below", "above", "becomes"].includes(when) && labelled("Value", textInput(value, setValue)),
      labelled("Tell", select(to, names, set("to"))),
    ];
    const remove = iconButton("trash", `Remove alert ${at + 1}`, () => replace(null));
    const condition = conditionEditor(alert.where, columns, set("where"), "Only for records where");
    return h(
      "li",
      h("div.stack", h("div.alert-parts", parts, remove), when !== "broken" && condition),
    );
  }

  function watchable(when) {
    const free = columns.filter((column) => !asList(config.key).includes(column.name));
    const numbers = free.filter(({ type }) => isNumeric(type));
    return OF_NUMBERS.includes(when) && numbers.length ? numbers : free;
  }

  function alertsCard() {
    const alerts = asList(config.alerts);
    const to = destinations.includes("default") ? undefined : destinations[0];
    const add = () => edit("alerts", [...alerts, { when: "new", to }]);
    const head = h(
      "div.card-head.row.wrap",
      h("h2.grow", "Alerts"),
      button("Add an alert", add, { picture: "plus" }),
      button("Save alerts", save, { class: "primary", "aria-disabled": !isUnsaved }),
    );
    const text = "Get one message after a run in which something happens that you care about.";
    const body = alerts.length
      ? h("ul.listing", { "aria-label": "Alerts" }, alerts.map(alertRow))
      : empty("bell", "No alerts", text);
    const tests = destinations.map((each) => smallButton(`Test “${each}”`, () => test(each)));
    const foot = tests.length > 0 && h("div.card-foot.row.wrap", tests);
    return h("div.card", head, body, foot);
  }

  function ignoredCard() {
    const ignored = asList(config.ignore_changes);
    const toggle = (field) => (on) =>
      edit("ignore_changes", on ? [...ignored, field] : ignored.filter((n) => n !== field));
    const box = ({ name: field }) => checkbox(field, ignored.includes(field), toggle(field));
    return h(
      "div.card.padded.stack",
      h("h2", "Ignored fields"),
      h("p.muted", "They are stored, but a change in them alone is no news."),
      h(
        "div.row.wrap.spaced",
        { role: "group", "aria-label": "Ignored fields" },
        watchable().map(box),
      ),
    );
  }

  function draw() {
    const warning = !destinations.length && notice("warn", withCode(NO_DESTINATION));
    const problem = preview?.problem && notice("bad", sentence(preview.problem));
    const shown = asList(config.alerts).length > 0 && preview?.messages;
    render(root, warning, alertsCard(), problem, ignoredCard(), shown && previewCard(preview));
  }

  return async () => {
    if (columns) return;
    const first = await get(path`configs/${name}/records`, { limit: 1 });
    ({ destinations } = await get("destinations"));
    columns = first.columns.filter((column) => !column.name.startsWith("_"));
    await loadPreview();
  };
}

/** Keep what still has a meaning for the other event. */
function withEvent({ field, where, to }, when, columns) {
  const isKept = columns.some(({ name }) => name === field);
  const watched = isKept ? field : when !== "changes" && columns[0]?.name;
  const alert = { when, to };
  put(alert, "field", OF_FIELDS.includes(when) && watched);
  put(alert, "where", when !== "broken" && where);
  return alert;
}

async function test(name) {
  await send("POST", address(path`destinations/${name}/test`));
  toast(`A test message is sent to “${name}”.`);
}

function previewCard({ messages, runs }) {
  const message = ({ time, to, title, body }) =>
    h(
      "li",
      h(
        "div.stack.tight",
        h("span.small.muted", `${dateTime(time)}, to “${to}”`),
        h("b", title),
        h("pre", body),
      ),
    );
  const body = messages.length
    ? h("ul.listing", { "aria-label": "Past messages" }, messages.map(message))
    : h("p.padded.muted", `Nothing, in the last ${runs} runs.`);
  return h("div.card", h("div.card-head", h("h2", "What past runs would have sent")), body);
}
