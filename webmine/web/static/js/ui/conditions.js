// Conditions on a record's fields, built by clicking: as filters, and as JMESPath for a config.
import { codeInput, iconButton, labelled, select, smallButton, textInput } from "./controls.js";
import { h } from "./dom.js";
import { isNumeric } from "./format.js";
import { dialog } from "./notices.js";

const TESTS = {
  eq: ["is", "=="],
  ne: ["is not", "!="],
  lt: ["is less than", "<"],
  le: ["is at most", "<="],
  gt: ["is more than", ">"],
  ge: ["is at least", ">="],
  contains: ["contains"],
  missing: ["is missing"],
  present: ["has a value"],
};
const NAME = String.raw`[A-Za-z_]\w*|"(?:[^"\\]|\\.)*"`;
const LITERAL = String.raw`'[^'\\]*'|\x60[^\x60]*\x60`;
const PART = new RegExp(
  String.raw`(?:(${NAME}) (==|!=|<=?|>=?) (${LITERAL})|contains\(lower\((${NAME})\), (${LITERAL})\))(?: && |$)`,
  "y",
);

const needsValue = (test) => !["missing", "present"].includes(test);

export const describe = ({ field, test, value }) =>
  `${field} ${TESTS[test][0]}${needsValue(test) ? ` ${value}` : ""}`;

export const asFilter = ({ field, test, value }) =>
  [field, test, ...(needsValue(test) ? [value] : [])].join(":");

export const nameInCondition = (name) =>
  /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);

function literal(value) {
  if (typeof value === "string" && !/['\\]/.test(value)) return `'${value}'`;
  return `\`${JSON.stringify(value).replaceAll("`", "\\u0060")}\``;
}

function asJmesPath({ field, test, value }) {
  const name = nameInCondition(field);
  if (test === "contains") return `contains(lower(${name}), ${literal(value.toLowerCase())})`;
  if (!needsValue(test)) return `${name} ${test === "missing" ? "==" : "!="} \`null\``;
  return `${name} ${TESTS[test][1]} ${literal(value)}`;
}

/** Read back what `asJmesPath` wrote. Any other condition gives null. */
function partsOf(source) {
  const parts = [];
  const nameOf = (text) => (text.startsWith('"') ? JSON.parse(text) : text);
  const valueOf = (text) => (text[0] === "'" ? text.slice(1, -1) : JSON.parse(text.slice(1, -1)));
  try {
    for (PART.lastIndex = 0; PART.lastIndex < source.length;) {
      const [, name, sign, text, searched, sought] = PART.exec(source);
      const [field, value] = [nameOf(name ?? searched), valueOf(text ?? sought)];
      const test = Object.keys(TESTS).find((key) => TESTS[key][1] === sign);
      parts.push({
        field,
        value,
        test: value === null ? { eq: "missing", ne: "present" }[test] : test,
      });
    }
  } catch {
    return null;
  }
  return parts.every(({ test }) => test) ? parts : null;
}

/** What was typed for a field, as the value that the field holds. */
export function typedValue(text, type) {
  if (type === "boolean") return /^(true|yes)$/i.test(text);
  if (!isNumeric(type)) return text;
  if (!/^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/.test(text))
    throw new Error("This field holds numbers. Type one such as 12.5.");
  return Number(text.replaceAll(",", ""));
}

export const fieldOptions = (columns) => columns.map(({ name }) => [name, name]);

/** Ask for one condition. `take` gets {field, test, value}. */
export function conditionDialog(title, columns, take) {
  const field = select(columns[0]?.name, fieldOptions(columns), () => {});
  const value = textInput("", () => {}, { required: true });
  const valueRow = labelled("Value", value);
  const options = Object.entries(TESTS).map(([key, [label]]) => [key, label]);
  const test = select("eq", options, (chosen) => {
    value.required = needsValue(chosen);
    valueRow.hidden = !value.required;
  });
  function submit() {
    const { type } = columns.find(({ name }) => name === field.value);
    const isText = test.value === "contains" || !needsValue(test.value);
    const text = value.value.trim();
    return take({
      field: field.value,
      test: test.value,
      value: isText ? text : typedValue(text, type),
    });
  }
  const body = [h("div.pair", labelled("Field", field), labelled("Test", test)), valueRow];
  dialog({ title, body, confirm: "Add", submit });
}

export function chips(parts, change) {
  function chip(part) {
    const remove = () => change(parts.filter((other) => other !== part));
    const close = iconButton("close", `Remove “${describe(part)}”`, remove, { class: "compact" });
    return h("span.chip", h("span.clip", describe(part)), close);
  }
  return parts.map(chip);
}

/** Edit a JMESPath condition. One that was written by hand is shown as text. */
export function conditionEditor(source, columns, change, label) {
  const parts = partsOf(source ?? "");
  if (!parts) return codeInput(source, change, "", label);
  const set = (all) => change(all.map(asJmesPath).join(" && "));
  const add = () => conditionDialog(label, columns, (part) => set([...parts, part]));
  const props = { picture: "plus", disabled: !columns.length };
  return h("div.row.wrap", chips(parts, set), smallButton("Add a condition", add, props));
}
