// What needs the user's attention on a config's page, with the way to deal with it.
import { get, path, post } from "../api.js";
import { smallButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { firstLine, plural, sentence } from "../ui/format.js";
import { dialog, notice, toast } from "../ui/notices.js";
import { progress, toneOf } from "../ui/status.js";
import { repairDialog } from "./repair.js";
import { resumeButton } from "./run-controls.js";

const FINDINGS_SHOWN = 5;
const HEADLINES = {
  invalid: "This config cannot run.",
  failing: "The last run failed.",
  partial: "The last run read only part of the site.",
  drifted: "The site has changed.",
  blocked: "The site is blocking the crawl.",
  interrupted: "The last run did not finish.",
};

export function healthNotice(summary, refresh, isEditable) {
  const { name, health, last_run: last, active_run: active } = summary;
  if (active)
    return notice("busy", [h("b", active.stopping ? "Stopping. " : "Running. "), progress(active)]);
  if (!HEADLINES[health]) return null;
  const link = (href, label) => h("a.button.compact", { href }, label);
  const accept = () => confirmAccepting(name, refresh);
  const repair = () => repairDialog(name, refresh);
  const hasDrifted = health === "drifted";
  const canEdit = isEditable && ["invalid", "failing", "drifted"].includes(health);
  return notice(
    toneOf(health),
    [h("b", HEADLINES[health]), " ", explanation(summary)],
    health === "interrupted" && last.trigger !== "command" && resumeButton(last, refresh),
    hasDrifted &&
      summary.drift?.state === "drifted" &&
      smallButton("Find a repair", repair, { picture: "spark", class: "primary" }),
    canEdit && link(path`#/edit/${name}`, "Mend it in the picker"),
    hasDrifted && last.status !== "failed" && smallButton("The change is right", accept),
    health === "partial" &&
      last.held > 0 &&
      smallButton(`Accept the loss in ${plural(last.held, "record")}`, accept),
    !["invalid", "drifted"].includes(health) && link(path`#/configs/${name}/runs`, "See the runs"),
  );
}

async function confirmAccepting(name, refresh) {
  const { changes, emptied } = await get(path`configs/${name}/accept`);
  const kinds = Object.entries(changes).filter(([, number]) => number);
  const summary = kinds.map(([kind, number]) => `${plural(number, "record")} ${kind}`).join(", ");
  const loss = ([field, number]) =>
    notice("warn", [h("code", field), ` will be emptied in ${plural(number, "record")}.`]);
  const body = [
    h("p", `The last run becomes the new normal, with ${summary || "no record changed"}.`),
    Object.entries(emptied).map(loss),
  ];
  async function submit() {
    await post(path`configs/${name}/accept`);
    await refresh();
    toast("The last run's records are now the current ones.");
  }
  const tone = changes.removed || Object.keys(emptied).length ? "danger" : "primary";
  dialog({ title: "Accept the change?", body, confirm: "Accept", tone, submit });
}

function explanation({ health, problem, drift, records }) {
  if (health === "invalid") return problem;
  const findings = (drift?.findings ?? []).slice(0, FINDINGS_SHOWN);
  if (!findings.length) return problem !== "stopped" && sentence(firstLine(problem));
  const item = ({ field, evidence }) =>
    h("li", field ? [h("code", field), `: ${evidence}`] : sentence(evidence));
  return [records > 0 && "Your records are kept as they were.", h("ul.small", findings.map(item))];
}
