// Numbers, times and values as words.

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
/** Capitalize a message from the server, unless it begins with a name or a path. */
export const sentence = (text) => (/^[a-z]+ /.test(text) ? capitalized(text) : text);
export const firstLine = (text) => text.split("\n")[0];
export const dateTime = (iso) =>
  new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const withoutScheme = (url) =>
  url.replace(/^https?:\/\/([^/@]*@)?(www\.)?/i, "").replace(/\/$/, "");
export const isWebUrl = (value) => typeof value === "string" && /^https?:\/\/\S+$/i.test(value);

export function span(seconds) {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  if (seconds < 3570) return `${Math.round(seconds / 60)} min`;
  if (seconds < 129600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

export function relative(iso) {
  const seconds = (new Date(iso) - Date.now()) / 1000;
  if (seconds > 0) return `in ${span(seconds)}`;
  return seconds > -45 ? "just now" : `${span(Math.max(60, -seconds))} ago`;
}

export const duration = (run) =>
  span((new Date(run.finished ?? Date.now()) - new Date(run.started)) / 1000);

export const isMissing = (value) => value == null || (Array.isArray(value) && !value.length);
export const isNumeric = (type) => ["integer", "number", "price", "duration"].includes(type);

export function valueText(value, type) {
  if (Array.isArray(value)) return value.map((entry) => valueText(entry, type)).join(", ");
  if (type === "price" && typeof value === "number")
    return value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 8 });
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The field by which people know a record, and its text. */
export function titleOf(record) {
  const own = Object.entries(record).filter(
    ([name, value]) => name[0] !== "_" && !isMissing(value),
  );
  const [name, value = "A record with no value"] =
    own.find(([field]) => ["title", "name"].includes(field)) ??
    own.find(([, text]) => typeof text === "string" && !isWebUrl(text)) ??
    own[0] ??
    [];
  return [name, valueText(value).slice(0, 200)];
}

/** The addresses in a pasted text. One address may hold a space, as in a search. */
export function startUrls(typed) {
  const isAddress = (word) => /^(https?:\/\/|[\w-]+(\.[\w-]+)+([:/]|$))/i.test(word);
  const inLine = (line) => {
    const words = line.trim().split(/\s+/);
    return words.every(isAddress) ? words : line.split(/\s+(?=https?:\/\/)/i);
  };
  const found = typed.split(/[\r\n]+|[,;](?=https?:\/\/)(?<![?=&].*)/i).flatMap(inLine);
  const texts = found.map((text) => text.trim().replace(/[,;]$/, "")).filter(Boolean);
  return [...new Set(texts.map(startUrl))];
}

/** A URL as a person types it, as a config's start URL. */
export function startUrl(typed) {
  const text = typed.trim();
  if (/^[a-z][a-z0-9+.-]*:(?!\d)/i.test(text)) return text;
  return `${/^(localhost|[\d.]+)([:/]|$)/.test(text) ? "http" : "https"}://${text}`;
}
