// Save under a name that the store may still hold records of.
import { address, get, path, send } from "../api.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { dialog } from "./notices.js";

const NAME = /^[\p{L}\p{N}_](?:[\p{L}\p{N}_ .-]*[\p{L}\p{N}_-])?$/u;

export const clearRecords = (name) => send("DELETE", address(path`datasets/${name}`));

/** Ask what is to become of an earlier config's records. Resolves to false if that is cancelled. */
export async function claimName(name, { canKeep = true } = {}) {
  if (!NAME.test(name)) {
    const allowed = "letters, digits, spaces, “-”, “_” and “.”";
    throw new Error(`A name has ${allowed}, and begins with a letter or a digit.`);
  }
  const [stored, { configs }] = await Promise.all([get(path`datasets/${name}`), get("configs")]);
  if (!stored.has_runs || configs.some((config) => config.name === name)) return true;
  const option = (value, title, text) =>
    h(
      "label.row.option",
      h("input", { type: "radio", name: "fate", value, checked: value === "clear" }),
      h("div.stack.tight", h("b", title), h("span.small.muted", text)),
    );
  const body = [
    h("p.muted", `The store has ${plural(stored.records, "record")} of an earlier “${name}”.`),
    option("clear", "Clear them", "Begin with no records and no runs. This cannot be undone."),
    canKeep && option("keep", "Keep them", "It is the same site: go on with its history."),
  ];
  return new Promise((resolve) => {
    async function submit(form) {
      if (new FormData(form).get("fate") === "clear") await clearRecords(name);
      resolve(true);
    }
    const element = dialog({ title: "This name has a history", body, confirm: "Go on", submit });
    element.addEventListener("close", () => resolve(false));
  });
}

/** Returns false if the user has cancelled it. */
export async function renameConfig(from, to) {
  if (!(await claimName(to, { canKeep: false }))) return false;
  await send("POST", address(path`configs/${from}/rename`), { json: { name: to } });
  return true;
}
