// Choose how often a config runs.
import { labelled, select } from "./controls.js";
import { h, withCode } from "./dom.js";
import { dialog } from "./notices.js";

const NAMED = {
  "": "On demand",
  hourly: "Hourly",
  daily: "Daily",
  weekly: "Weekly",
  monthly: "Monthly",
};
const OTHER = "…";

export function frequencyLabel(frequency) {
  if (Object.hasOwn(NAMED, frequency ?? "")) return NAMED[frequency ?? ""];
  return frequency.includes(" ") ? frequency : `Every ${frequency}`;
}

export function frequencySelect(frequency, change) {
  const value = String(frequency ?? "").toLowerCase();
  const names = [...new Set([...Object.keys(NAMED), value])];
  const options = [...names.map((name) => [name, frequencyLabel(name)]), [OTHER, "Other…"]];
  function choose(chosen, element) {
    if (chosen !== OTHER) return change(chosen);
    element.value = value;
    askForOther(change);
  }
  return select(value, options, choose, { "aria-label": "Schedule", onkeydown: openFirst });
}

/** On a closed menu each of these keys would choose an option, and that may start a crawl. */
function openFirst(event) {
  const moves = /^(Arrow\w+|Home|End|Page\w+|\S)$/.test(event.key);
  const isOpen = CSS.supports("selector(:open)") && event.target.matches(":open");
  if (!moves || isOpen || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.target.showPicker?.();
}

function askForOther(change) {
  const input = h("input.mono", { name: "frequency", required: true, placeholder: "30m" });
  const help = "`30m`, `6h` and `2d` count from the last run. `0 7 * * 1-5` is 07:00 on weekdays.";
  const body = [labelled("A span or a cron line", input), h("p.small.muted", withCode(help))];
  const submit = () => change(input.value.trim());
  dialog({ title: "Another schedule", body, confirm: "Set", submit });
}
