// Whether the rules, the model and the labels are saved, unsaved or stale; and saving them.

import { go } from "./address.js";
import { $, baseName, button, complain, el, fillIfChanged, number, say, sentence } from "./dom.js";
import { act, project, tally } from "./project.js";
import * as rules from "./rules.js";

const ENOUGH = 5;
const { name, path, writable } = project.pack;
const [RULES, MODEL] = path ? [baseName(path), baseName(path).replace(/\.vpm$/i, ".model")] : [];
const attempt = (text, work) => button(text, () => work().catch((error) => complain(sentence(error.message))));

// Each of these gives a state, some words, and any buttons.

function ofRules() {
  const { problem } = project.status.rules;
  if (problem) return ["faulty", problem];
  if (rules.isInConflict()) {
    return ["conflict", `${RULES} was changed elsewhere, and you have edits here.`,
      attempt("Keep both", rules.merge), button("Drop my edits", rules.revert)];
  }
  if (!writable) return [rules.isUnsaved() ? "unsaved" : "none", "To save rules, start with --patterns and a name of your own."];
  if (rules.isBlank()) return ["none", `${RULES} is not written yet.`];
  return [rules.isUnsaved() ? "unsaved" : "saved", RULES === "pack.vpm" ? `${name}/${RULES}` : RULES];
}

function ofModel() {
  const { fit, file } = project.status.model;
  const { source, refused, threshold, error } = rules.checked;
  const discard = fit && !fit.saved && attempt("Discard", () => act("discard"));
  const cut = source && `threshold ${threshold.toFixed(2)}`;
  if (error && (fit || file !== "absent")) return [discard ? "unsaved" : "unused", "Not in use while the rules have errors.", discard];
  if (!source && refused.length) {
    const harm = refused.includes("file") && writable ? ` The command refuses these rules with ${MODEL} beside them.` : "";
    return ["stale", `It was fitted for other rules, so the verdict decides.${harm} Fit again.`, discard];
  }
  if (source === "file" && discard) return ["stale", `Your fit was for other rules, so ${MODEL} decides.`, discard];
  if (!source || (source === "fit" && !fit)) return ["none", "The verdict decides."];
  if (discard && fit.obstacle && writable) {
    return ["conflict", `${MODEL} ${fit.obstacle}, so Save leaves it alone.`, button("Replace it", () => save(project.status.model.file)), discard];
  }
  return discard ? ["unsaved", `Fitted here, ${cut}`, discard] : ["saved", `${MODEL}, ${cut}`];
}

function ofLabels() {
  const { problem } = project.status.labels, { yes, no, unsure } = tally();
  const counts = `${number(yes)} yes, ${number(no)} no${unsure ? `, ${number(unsure)} unsure` : ""}`;
  if (problem) return ["faulty", problem];
  if (!project.gold) return ["none", yes + no ? `${counts}. ` : "", "To label, start with --gold and a new file."];
  return [yes + no + unsure ? "saved" : "none", `${baseName(project.gold)}: ${counts}`];
}

// For a pack that has no model yet.
function nextStep() {
  const { yes, no } = tally(), visit = (text, tab) => button(text, () => go({ tab }), ".link");
  if (!project.gold || project.status.model.fit || project.status.model.file !== "absent") return null;
  if (rules.isBlank()) return "find what you are after with a word, an example or clicks in a tree. Then choose “Label these matches”.";
  if (Math.min(yes, no) < ENOUGH) return [visit("label", "label"), ` at least ${ENOUGH} right and ${ENOUGH} wrong candidates.`];
  return rules.checked.rules.length ? [visit("fit", "fit"), " a model."] : ["get ", visit("suggestions", "suggest"), " for rules."];
}

export function show() {
  const rows = { rules: ofRules(), model: ofModel(), labels: ofLabels() };
  for (const [thing, [state, ...parts]] of Object.entries(rows)) {
    const buttons = parts.filter((part) => part instanceof Node);
    fillIfChanged($(`${thing}-state`), el(`span.state.${state}`, {}, state), el("span", {},
      parts.filter((part) => !(part instanceof Node)), buttons.length && el("span.group", {}, buttons)));
  }
  const step = nextStep();
  $("next-step").hidden = !step;
  fillIfChanged($("next-step"), step && [el("strong", {}, "Next: "), step]);
  $("save").hidden = !writable;
  const worst = ["faulty", "conflict", "stale", "unsaved", "saved"].find((state) => Object.values(rows).some(([own]) => own === state));
  fillIfChanged($("overall"), worst && el(`span.state.${worst}`, {}, worst));
  $("away").hidden = !project.away;
  $("away").textContent = project.away;
}

export async function save(over) {
  try {
    const { saved, checked, problem, status: { model: { fit } } } = await rules.save(over);
    const done = `Saved ${saved.join(" and ")}`;
    if (problem) complain(`${done}, but not the model: ${problem}.`);
    else if (fit && !fit.saved && checked.source === "fit") complain(`${done}, but not the model: ${MODEL} ${fit.obstacle}.`);
    else if (checked.refused?.length && !checked.source) complain(`${done}, but the model no longer fits these rules. Fit again, and save.`);
    else if (checked.problem) complain(`${done}, but the rules could not be loaded${fit && !fit.saved ? ", so the model is not saved" : ""}.`);
    else say(`${done}${fit && !fit.saved ? ", but not your fit, which was for other rules" : ""}.`);
  } catch (error) {
    complain(`Not saved. ${error.message}`);
  }
}
