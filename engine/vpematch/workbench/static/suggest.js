// The Suggest view: rules that would tell the right candidates from the wrong ones.

import { go } from "./address.js";
import { $, button, changed, el, fill, fillIfChanged, notice, number, problem, say } from "./dom.js";
import { runJob } from "./jobs.js";
import { project } from "./project.js";
import * as rules from "./rules.js";

// The last answer: its `proposals` or its `error`, with the `basis` that it had.
let last = null;
const basis = () => ({ text: rules.text(), labels: project.status.labels.version, imports: project.status.imports });
const isAdded = ({ name }) => new RegExp(`^\\s*rule\\s+${name}\\b`, "m").test(rules.text());

// Taking a proposal does not outdate the others.
function extend(lines) {
  const wasCurrent = last.text === rules.text();
  rules.append(lines);
  if (wasCurrent) changed((last.text = rules.text()));
}

// The server marks the candidate's words as the plain concordance does.
function example(title, text) {
  const [, before, word, after] = text?.match(/^(.*?)\*\*(.+?)\*\*(.*)$/s) ?? [];
  return text && el("p.sample", {}, el("span.soft", {}, title), el("span", {}, word ? [before, el("mark", {}, word), after] : text));
}

function proposal(own) {
  const add = () => {
    if (isAdded(own)) return;
    extend(own.text);
    say(`Added ${own.name} to the rules.`);
  };
  return el("li.proposal", {},
    el("div.bar", {}, el("strong", {}, own.description), el("span.gap"), button("Add", add, ".primary")),
    el("code", {}, own.pattern),
    el("p.gain", {}, el(own.speaks_for ? "strong.good" : "strong.bad", {}, own.speaks_for ? "For" : "Against"),
      `: it fires on ${number(own.right)} yes and ${number(own.wrong)} no, and removes ${own.gain.toFixed(0)}% of the model's loss.`),
    example("fires", own.yes), example("does not", own.no));
}

async function run(title, action) {
  const asked = basis();
  const answer = await runJob(title, action, { text: asked.text }, (error) => (last = { ...asked, proposals: [], error }));
  if (answer) last = { ...asked, proposals: answer.proposals };
  fill($("proposals"), last?.proposals.map(proposal));
  // New text comes after the old, so edits that were made meanwhile can stay.
  const added = answer?.text?.slice(asked.text.trimEnd().length);
  if (added?.trim()) extend(added);
  changed();
}

function standing() {
  const changes = last && [(last.text !== rules.text() || last.imports !== project.status.imports) && "rules", last.labels !== project.status.labels.version && "labels"].filter(Boolean);
  if (!last || (last.error && changes.length)) {
    return notice("Mark at least five candidates yes and five no, in Search or in Label. The workbench then looks for rules that tell them apart.");
  }
  if (last.error) return problem(last.error);
  if (!last.proposals.length && !changes.length) return notice("No further rule helps on these labels. Label some more, or fit.");
  const fitNow = button("Fit the rules", () => $("run-fit").click(go({ tab: "fit" })), ".link");
  if (changes.length) return notice(el("span.state.stale", {}, "stale"), ` These gains are from before the ${changes.join(" and the ")} changed. Ask again.`);
  return last.proposals.some(isAdded) ? notice(fitNow, " when you have added all that you want.") : notice("Each gain is by cross-validation, given the rules above it.");
}

export function refresh() {
  fillIfChanged($("suggest-status"), standing());
  $("proposals").querySelectorAll(".bar button").forEach((add, place) => {
    add.ariaDisabled = isAdded(last.proposals[place]);
    add.textContent = isAdded(last.proposals[place]) ? "Added" : "Add";
  });
}

$("run-suggest").onclick = () => run("Looking for rules", "suggest");
$("run-induce").onclick = () => run("Writing rules", "induce");
