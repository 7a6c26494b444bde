// The Suggest view: rules that would tell the right candidates from the wrong ones.

import { go } from "./address.js";
import { $, button, changed, el, fill, fillIfChanged, notice, number, problem, say } from "./dom.js";
import { runJob } from "./jobs.js";
import { project } from "./project.js";
import * as rules from "./rules.js";

// The last answer: its `proposals` or its `error`, with the `text` and the `labels` that it was for.
let last = null;
const basis = () => ({ text: rules.text(), labels: project.status.labels.version });
const isAdded = ({ name }) => new RegExp(`^\\s*rule\\s+${name}\\b`, "m").test(rules.text());

// The server marks the candidate's words as the plain concordance does.
function example(title, text) {
  const [, before, word, after] = text?.match(/^(.*?)\*\*(.+?)\*\*(.*)$/s) ?? [];
  return text && el("p.sample", {}, el("span.soft", {}, title), el("span", {}, word ? [before, el("mark", {}, word), after] : text));
}

function proposal(own) {
  const add = () => {
    if (isAdded(own)) return;
    rules.append(own.text);
    say(`Added ${own.name} to the rules.`);
  };
  return el("li.proposal", {},
    el("div.bar", {}, el("strong", {}, own.description), el("span.gap"), button("Add", add, ".primary")),
    el("code", {}, own.pattern),
    el("p.gain", {}, el(own.speaks_for ? "strong.good" : "strong.bad", {}, own.speaks_for ? "For" : "Against"),
      `: it fires on ${number(own.right)} yes and ${number(own.wrong)} no, and removes ${own.gain.toFixed(0)}% of the model's loss.`),
    example("fires", own.yes), example("does not", own.no));
}

async function run(title, action, then) {
  const asked = basis();
  const answer = await runJob(title, action, { text: asked.text }, (error) => (last = { ...asked, proposals: [], error }));
  if (answer) last = { ...asked, ...then(answer, asked) };
  fill($("proposals"), last?.proposals.map(proposal));
  changed();
}

function standing() {
  const changes = last && [last.text !== rules.text() && "rules", last.labels !== project.status.labels.version && "labels"].filter(Boolean);
  if (!last || (last.error && changes.length)) {
    return notice("Mark at least five candidates yes and five no, in Search or in Label. The workbench then looks for rules that tell them apart.");
  }
  if (last.error) return problem(last.error);
  if (!changes.length) return !last.proposals.length && notice("No further rule helps on these labels. Label some more, or fit.");
  return notice(el("span.state.stale", {}, "stale"), ` These gains are from before the ${changes.join(" and the ")} changed. Ask again, or `,
    button("fit the rules as they are", () => $("run-fit").click(go({ tab: "fit" })), ".link"), ".");
}

export function refresh() {
  fillIfChanged($("suggest-status"), standing());
  $("proposals").querySelectorAll(".bar button").forEach((add, place) => {
    add.ariaDisabled = isAdded(last.proposals[place]);
    add.textContent = isAdded(last.proposals[place]) ? "Added" : "Add";
  });
}

$("run-suggest").onclick = () => run("Looking for rules", "suggest", (answer) => answer);
$("run-induce").onclick = () => run("Writing rules", "induce", ({ text, proposals }, asked) => {
  // What it wrote comes after what it was given, so edits that were made meanwhile can stay.
  if (text.startsWith(asked.text.trimEnd())) rules.append(text.slice(asked.text.trimEnd().length));
  else if (rules.text() === asked.text) rules.edit(text);
  return { proposals };
});
