// Read and change a config's JSON in place. Keys that the picker does not know are left alone.
import { nameInCondition } from "../ui/conditions.js";

const HUES = [214, 28, 280, 140, 340, 48, 188, 100, 255, 5];
const LINE_WIDTH = 72;

export const hueOf = (index) => HUES[index % HUES.length];
export function asList(value) {
  if (Array.isArray(value)) return value;
  return value == null || value === "" ? [] : [value];
}
export const isObject = (value) => value?.constructor === Object;
export const fieldsOf = (step) => asList(step?.data).filter(isObject);

/** Every step with its id, parents first. "0.1" is the second `next` of the first step. */
export function allSteps(config) {
  const walk = (steps, prefix) =>
    asList(steps).flatMap((step, index) =>
      isObject(step) && (!prefix || Object.keys(step).length)
        ? [{ id: prefix + index, step }, ...walk(step.next, `${prefix}${index}.`)]
        : [],
    );
  return walk(config.scraping, "");
}

export const stepAt = (config, id) => allSteps(config).find((entry) => entry.id === id)?.step;
export const parentOf = (id) => id.split(".").slice(0, -1).join(".");
export const fieldNames = (config) =>
  allSteps(config).flatMap(({ step }) => fieldsOf(step).map((f) => f.field));
const childrenOf = (step) =>
  asList(step.next).filter((child) => isObject(child) && Object.keys(child).length);

/** Each `{name}` that a start page's request needs, and those that have a value already. */
export function parameterNames(config) {
  const requests = asList(config.scraping)
    .filter(isObject)
    .map(({ url, headers, body, form, render }) => [url, headers, body, form, render]);
  const used = JSON.stringify(requests).matchAll(/(?<!\$)\{([A-Za-z_]\w*)\}/g);
  const given = isObject(config.parameters) ? Object.keys(config.parameters) : [];
  return [...new Set([...[...used].map(([, name]) => name), ...given])];
}

/** A copy whose keys are in lower case, as webmine reads them. */
export function withKnownCase(config) {
  const lowered = (part) => {
    if (Array.isArray(part)) return part.map(lowered);
    if (!isObject(part)) return part;
    return Object.fromEntries(
      Object.entries(part).map(([written, value]) => {
        const key = written.trim().toLowerCase();
        return [key, ["scraping", "next", "data"].includes(key) ? lowered(value) : value];
      }),
    );
  };
  return lowered(structuredClone(config));
}

/** Set a key, or take it out if the value says nothing. */
export function put(part, key, value) {
  if (value == null || value === "" || value === false || value.length === 0) delete part[key];
  else part[key] = value;
}

export function renameField(config, step, from, to) {
  const following = childrenOf(step).filter((child) => followed(step, child) === from);
  for (const field of fieldsOf(step)) if (field.field === from) field.field = to;
  for (const child of step.follow === from ? [] : following) child.follow = to;
  for (const part of [step, ...childrenOf(step)]) if (part.follow === from) part.follow = to;
  if (fieldNames(config).includes(from)) return; // another level still gives it
  const renamed = (name) => (name === from ? to : name);
  for (const key of ["key", "ignore_changes"].filter((name) => config[name]))
    config[key] = asList(config[key]).map(renamed);
  for (const part of [config, ...asList(config.alerts)]) {
    if (part.where) part.where = inCondition(part.where, from, to);
    if (part.field) part.field = renamed(part.field);
  }
  const inText = (text) => text.replaceAll(`{${from}}`, () => `{${to}}`);
  for (const { id, step: other } of allSteps(config)) {
    if (parentOf(id) && other.url) other.url = mapped(other.url, inText);
    for (const field of fieldsOf(other))
      if (field.template) field.template = mapped(field.template, inText);
  }
}

const mapped = (value, change) => (Array.isArray(value) ? value.map(change) : change(value));

function inCondition(source, from, to) {
  const token = /'[^']*'|`[^`]*`|"(?:[^"\\]|\\.)*"|(?<![\w.])[A-Za-z_]\w*(?![\w(])/g;
  const isOld = (text) => text === from || text === JSON.stringify(from);
  return source.replace(token, (text) => (isOld(text) ? nameInCondition(to) : text));
}

export function dropField(config, step, name) {
  if (step.data) step.data = fieldsOf(step).filter((field) => field.field !== name);
  if (fieldNames(config).includes(name)) return;
  for (const key of ["key", "ignore_changes"])
    put(
      config,
      key,
      asList(config[key]).filter((other) => other !== name),
    );
  put(
    config,
    "alerts",
    asList(config.alerts).filter((alert) => alert.field !== name),
  );
}

/** Name the field of a place in a message, such as `scraping[0].data[2].regex`. */
export function withFieldName(config, message) {
  const place = /(scraping(?:\[\d+\])?(?:\.next(?:\[\d+\])?)*)\.data\[(\d+)\]\.?([\w.[\]]*): /g;
  return message.replace(place, (found, steps, index, key) => {
    const id = steps.split(".").map((part) => part.match(/\d+/)?.[0] ?? 0);
    const field = fieldsOf(stepAt(config, id.join(".")))[index];
    return field?.field ? `The field “${field.field}”${key && `, ${key}`}: ` : found;
  });
}

/** The name of the field whose link leads from a step to its child. */
export function followed(step, child) {
  if (child.url) return undefined; // its address is built from several fields
  const fields = fieldsOf(step);
  const names = fields.map((field) => field.field);
  const named = [child.follow, step.follow, "url"].find((name) => names.includes(name));
  return named ?? fields.find((field) => field.attr === "href")?.field;
}

/** Return the place in `next` of the step that follows a field, adding one if there is none. */
export function follow(step, name) {
  const children = childrenOf(step);
  const known = children.findIndex((child) => followed(step, child) === name);
  if (known >= 0) return known;
  const child = {};
  if (name !== "url" || step.follow) child.follow = name;
  if (step.render) child.render = true;
  child.data = [];
  step.next = children.length ? [...children, child] : child;
  return children.length;
}

export function dropStep(config, id) {
  const [parent, step] = [stepAt(config, parentOf(id)), stepAt(config, id)];
  const others = childrenOf(parent).filter((child) => child !== step);
  put(parent, "next", others.length === 1 ? others[0] : others);
  for (const field of fieldsOf(step)) dropField(config, {}, field.field);
}

/** Give fields names that none of `taken` has. */
export function withFreeNames(fields, taken) {
  const used = new Set(taken);
  return fields.map((field) => {
    let name = field.field;
    for (let number = 2; used.has(name); number++) name = `${field.field}_${number}`;
    used.add(name);
    return { ...field, field: name };
  });
}

/** Lay JSON out as a person would: one field a line. */
export function formatJson(value, indent = "", key = "") {
  const isList = Array.isArray(value);
  if (!isList && !isObject(value)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const parts = Object.entries(value).map(([name, entry]) =>
    isList
      ? formatJson(entry, inner, `${key}[]`)
      : `${JSON.stringify(name)}: ${formatJson(entry, inner, name)}`,
  );
  const [open, close] = isList ? "[]" : "{}";
  const line = open + parts.join(", ") + close;
  const fits =
    key === "data[]" || (indent && key !== "data" && indent.length + line.length < LINE_WIDTH);
  if (!parts.length || (fits && !line.includes("\n"))) return line;
  return `${open}\n${parts.map((part) => inner + part).join(",\n")}\n${indent}${close}`;
}
