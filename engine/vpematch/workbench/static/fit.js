// The Fit view: the rules against the reranker, by cross-validation, and each error.

import { go, newSearch } from "./address.js";
import { curve } from "./curve.js";
import { $, button, complain, counted, el, fill, fillIfChanged, notice, number, pager, percent, problem, table } from "./dom.js";
import { runJob } from "./jobs.js";
import { act, project, tally } from "./project.js";
import { excerpt, list } from "./rows.js";
import * as rules from "./rules.js";
import { follower } from "./server.js";

const NAMES = { candidates: "accept all", verdict: "verdict", reranker: "reranker" };
const PAGE = 25;
const errors = list($("errors"));
let failure = null;

const setThreshold = (value) => act("threshold", { value }).catch((error) => complain(error.message));

const reporting = follower({
  busy: $("fitted"),
  inputs: () => [project.returns, project.status.model.fit?.serial],
  async work(call) {
    const report = project.status.model.fit && (await call("report"));
    $("fitted").hidden = !report;
    if (report) show(report);
  },
  failed: (error) => complain(error.message),
});

function meter(share) {
  return el("span.meter", {}, el("span", {}, el("i", { style: { width: `${100 * share}%` } })), percent(share));
}

const use = (rule) => rule && (rule.could_go ? el("span.soft", {}, "could go") : number(rule.decides));

function scope({ partial, folds, candidates, kept, stages: [stage] }) {
  const figures = `${folds}-fold cross-validation on ${counted(stage.sites, "labelled candidate")}, ${number(stage.gold)} of them yes.`;
  const caution = ` The figures are of these, and not of all ${number(candidates)} in the corpus: unlabelled ones are left out, and hard ones were offered first.`;
  return el("p.scope", {}, figures, partial && stage.sites < candidates && caution, kept.length && ` Not fitted now, and kept from the saved model: ${kept.join(", ")}.`);
}

function earlierThreshold({ threshold_before: before, stages: [{ threshold }] }) {
  return before !== null && before.toFixed(2) !== threshold.toFixed(2) && el("p.before", {},
    `The model before this fit had the threshold ${before.toFixed(2)}. `, button("Use that", () => setThreshold(before)));
}

function show(report) {
  const [stage, ...later] = report.stages;
  const summary = stage.lines.filter((line) => line.kind in NAMES).map((line) =>
    [NAMES[line.kind], ...[line.precision, line.recall].map(percent), el("strong", {}, percent(line.f1)), line.interval.map(percent).join("–")]);
  const figure = (own, kind) => own.lines.filter((line) => line.kind === kind).map((line) => percent(line[own.measure]))[0] ?? "–";
  const stages = later.map((own) => [own.name, number(own.sites), own.measure === "f1" ? "F1" : own.measure, figure(own, "verdict"), figure(own, "reranker")]);
  const hadFocus = document.activeElement.matches(".plot input");
  fill($("comparison"), scope(report), report.notes.map((note) => notice(note)), el("div.pair", {}, curve(stage, setThreshold), el("div", {},
    table(["", "precision", "recall", "F1", "95% interval"], summary), earlierThreshold(report),
    stages.length && table(["later stage", "items", "measure", "verdict", "reranker"], stages))));
  if (hadFocus) $("comparison").querySelector(".plot input")?.focus();
  showErrors(report.stages.flatMap((own) => own.errors.filter(({ token }) => token > 0).map((error) => ({ ...error, stage: own !== stage && own.name }))), 0);
  fill($("rule-table"), table(["rule", "coverage", "overlap", "precision", "recall", "decides"], stage.lines.filter((line) => line.kind === "rule").map((line) => [
    el("button.link", { onclick: () => newSearch({ pack: project.pack.name, show: line.name }), title: report.descriptions[line.name] }, line.name),
    ...[line.coverage, line.overlap, line.precision, line.recall].map(meter), use(report.rules?.find(({ name }) => name === line.name))])));
}

function showErrors(all, page) {
  const hasMoved = project.status.model.fit?.changed.includes("the corpus");
  fill($("error-count"), hasMoved ? "Fit again to see the errors" : `The reranker makes ${counted(all.length, "error")}`);
  errors.show(all.slice(page * PAGE, (page + 1) * PAGE).map(({ file, sentence, token, node, words, kind, score, fired, stage }) => ({
    spot: [file, sentence, token, null, node],
    sentence: excerpt(words, token, null, stage && `${stage}: `, kind, score !== null && `, score ${score.toFixed(2)}`, el("span.fired", {}, fired.join(" "))),
  })));
  fill($("error-pages"), pager({ page, size: PAGE, total: all.length }, (to) => {
    showErrors(all, to);
    $("errors").querySelector("summary").focus();
  }));
}

function standing() {
  const { fit, file } = project.status.model, { yes, no } = tally();
  if (!fit && file !== "absent") return "The saved model is in use. Fit to see how the rules and a new model compare on your labels.";
  if (!fit) return yes && no ? "Fit to see how the rules and a model compare on your labels." : "Label some candidates first: twenty of each kind is a start.";
  const changes = [...(fit.text === rules.text() ? [] : ["the rules"]), ...fit.changed];
  return changes.length && [el("span.state.stale", {}, "stale"), ` Changed since this fit: ${changes.join(", ")}. Fit again to renew the figures.`];
}

export function refresh() {
  const words = standing();
  $("fitted").classList.toggle("stale", Boolean(words));
  fillIfChanged($("fit-status"), failure?.text === rules.text() && failure.labels === project.status.labels.version ? problem(failure.error) : words && notice(words));
  $("doubts").hidden = !project.status.model.fit;
  reporting.renew();
  errors.renew();
}

$("run-fit").onclick = () => {
  const [text, labels] = [rules.text(), project.status.labels.version];
  failure = null;
  runJob("Fitting", "fit", { text }, (error) => (failure = { text, labels, error }));
};
$("doubts").onclick = () => go({ tab: "review", order: "doubt", only: "", words: "", listed: 0 });
