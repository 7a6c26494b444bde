// The Fit view: the rules against the reranker, by cross-validation.

import { $, call, counted, el, notice, number, percent } from "./common.js";
import { curve } from "./curve.js";
import { showProblem } from "./editor.js";
import { change, ownPack, ownText } from "./state.js";

const NAMES = { candidates: "accept all", verdict: "verdict", reranker: "reranker" };
let fittedText = null;

export function refresh() {
  const isStale = fittedText !== null && fittedText !== ownText();
  $("comparison").classList.toggle("stale", isStale);
  if (isStale) $("fit-status").textContent = "The rules have been edited since this fit.";
  if (fittedText === null) {
    $("comparison").replaceChildren(notice("Label some candidates first: twenty of each kind is a start."));
  }
}

async function fit() {
  const text = ownText();
  $("run-fit").disabled = true;
  $("fit-status").textContent = "Fitting…";
  try {
    show(await call("fit", { text }));
    fittedText = text;
    showProblem(null);
    $("fit-status").textContent = "Fitted. Searching and labelling now use this model.";
    modelChanged();
  } catch (error) {
    $("fit-status").replaceChildren(el("strong.bad", {}, error.message.split("\n")[0]));
    if (error.line) showProblem(error, ownPack().name);
  }
  $("run-fit").disabled = false;
  refresh();
}

const modelChanged = () => document.dispatchEvent(new Event("fitted"));

function table(header, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("div.scroll", {}, el("table", {}, row("th", header), rows.map((cells) => row("td", cells))));
}

function meter(share) {
  return el("span.meter", {}, el("span", {}, el("i", { style: { width: `${100 * share}%` } })), percent(share));
}

function scope({ partial, folds, candidates, stages: [stage] }) {
  const figures = `${folds}-fold cross-validation on ${counted(stage.sites, "labelled candidate")}, ${number(stage.gold)} of them yes.`;
  const caution = ` The figures are of these, and not of all ${number(candidates)} in the corpus: unlabelled ones are left out, and hard ones were offered first.`;
  return el("p.scope", {}, figures, partial && caution);
}

function show(report) {
  const [stage] = report.stages;
  const summary = stage.lines.filter((line) => line.kind in NAMES).map((line) =>
    [NAMES[line.kind], ...[line.precision, line.recall].map(percent), el("strong", {}, percent(line.f1)), line.interval.map(percent).join("–")]);
  const rules = stage.lines.filter((line) => line.kind === "rule").map((line) => {
    const onclick = () => change({ tab: "search", show: line.name, value: null, page: 0 });
    const name = el("button.link", { onclick, title: report.descriptions[line.name] }, line.name);
    return [name, ...[line.coverage, line.overlap, line.precision, line.recall].map(meter)];
  });
  const choose = (value) => call("threshold", { value }).then(modelChanged, (error) => ($("fit-status").textContent = error.message));
  $("comparison").replaceChildren(scope(report), el("div.pair", {},
    curve(stage, choose),
    el("div", {}, table(["", "precision", "recall", "F1", "95% interval"], summary), mistakes(stage.errors))),
    el("h2", {}, "Each rule alone"), table(["rule", "coverage", "overlap", "precision", "recall"], rules),
    el("small", {}, "Coverage is the share of these candidates that a rule fires on; overlap, the share of those where another fires too."));
}

function mistakes(errors) {
  const items = errors.slice(0, 50).map(({ words, token, kind, score }) => el("li", {},
    `${words.slice(Math.max(0, token - 12), token - 1).join(" ")} `, el("mark", {}, words[token - 1]),
    ` ${words.slice(token, token + 10).join(" ")} `, el("small", {}, kind, score !== null && `, ${score.toFixed(2)}`)));
  return el("details.mistakes", { open: "" },
    el("summary", {}, `The reranker makes ${counted(errors.length, "error")}`), el("ul", {}, items));
}

export function start() {
  $("run-fit").onclick = fit;
}
