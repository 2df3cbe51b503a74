// Rename or drop the fields of a learned wrapper.
import { loadConfig, saveConfig } from "../api.js";
import { allSteps, dropField, renameField, withKnownCase } from "../picker/steps.js";
import { button, checkbox, table, textInput } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { valueText } from "../ui/format.js";
import { emptyCard, toast } from "../ui/notices.js";

/** The wrappers that a saved document is or holds, each with its step. */
export function wrappersIn(config) {
  if (config?.kind === "wrapper") return [{ step: {}, wrapper: config }];
  const held = allSteps(config ?? {}).map(({ step }) => ({ step, wrapper: step.wrapper }));
  return held.filter(({ wrapper }) => Array.isArray(wrapper?.fields));
}

function fieldsOf(config) {
  const walk = (step, siblings, depth) =>
    siblings.flatMap((field) => [
      { step, siblings, field, depth },
      ...walk(step, field.data ?? [], depth + 1),
    ]);
  return wrappersIn(config).flatMap(({ step, wrapper }) => walk(step, wrapper.fields, 0));
}

export function wrapperTab(root, { name, saved }) {
  // By the field's place in the table: its new `name`, and whether it is `dropped`.
  let edits = {};
  const edit = (index, change) => {
    edits[index] = { ...edits[index], ...change };
    draw();
  };

  async function save() {
    // Only a change of the steps is a conflict, and not one of the schedule.
    const latest = await loadConfig(name);
    const stepsOf = (config) =>
      JSON.stringify(fieldsOf(withKnownCase(config)).map(({ field }) => field));
    if (stepsOf(latest.config) === stepsOf(saved.config)) Object.assign(saved, latest);
    const config = withKnownCase(saved.config);
    fieldsOf(config).forEach(({ step, siblings, field, depth }, index) => {
      const { name: newName, dropped } = edits[index] ?? {};
      if (dropped) siblings.splice(siblings.indexOf(field), 1);
      if (!depth && dropped) dropField(config, step, field.field);
      else if (!depth && newName) renameField(config, step, field.field, newName);
      field.field = newName || field.field;
    });
    Object.assign(saved, { config, revision: await saveConfig(name, config, saved.revision) });
    edits = {};
    draw();
    toast("Saved. The next run uses these fields.");
  }

  function row({ field, depth }, index) {
    const { name: newName, dropped } = edits[index] ?? {};
    const keep = (kept) => edit(index, { dropped: !kept });
    const nameInput = textInput(newName ?? field.field, () => {}, {
      "aria-label": `Name of ${field.field}`,
      disabled: dropped,
      style: `margin-left: ${depth * 20}px`,
      oninput: ({ target }) => edit(index, { name: target.value }),
    });
    const type = field.data ? "record" : (field.type ?? "text");
    return h(
      "tr",
      h("td", checkbox(h("span.visually-hidden", `Keep ${field.field}`), !dropped, keep)),
      h("td", nameInput),
      h("td.muted.nowrap.optional", field.many ? `${type} list` : type),
      h("td.values", h("div.clip", { class: dropped && "muted" }, valueText(field.sample ?? ""))),
    );
  }

  function draw() {
    const fields = fieldsOf(saved?.config);
    if (!fields.length) {
      const text = "Its fields are edited in the picker.";
      return render(root, emptyCard("pointer", "This config has no wrapper", text));
    }
    const help =
      "These fields were learned from sample pages. Rename them, and untick those that you do not want.";
    const disabled = !Object.keys(edits).length;
    const saveButton = button("Save fields", save, { class: "primary", disabled });
    const head = h("div.card-head.row.wrap", h("p.muted.grow", help), saveButton);
    const headers = ["Keep", "Name", ["Type", "optional"], "Sample"];
    render(root, h("div.card", head, table("Fields", headers, fields.map(row))));
  }

  return async () => draw();
}
