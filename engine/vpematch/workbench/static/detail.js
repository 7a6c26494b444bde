// One match in full: its neighbouring sentences, its tree, and why it got its score.

import { el, rendered } from "./common.js";
import { draftPattern } from "./draft.js";
import { change, texts } from "./state.js";

const REASONS = 9;

export function context(match, neighbours) {
  const own = rendered(match.item).querySelector(".sentence");
  const sentences = Object.entries(neighbours).map(([number, text]) =>
    Number(number) === match.sentence ? own : el("span.soft", {}, text));
  return el("p.context", {}, sentences.flatMap((sentence) => [sentence, " "]));
}

export function tree(match) {
  const svg = rendered(match.svg).firstElementChild;
  const frame = el("div.scroll.drawing", { tabindex: 0 }, svg);
  const zoom = el("button", { onclick: () => fitToFrame(!frame.classList.contains("fitted")) });
  function fitToFrame(fitted) {
    frame.classList.toggle("fitted", fitted);
    zoom.textContent = fitted ? "Full size" : "Whole tree";
    const mark = svg.querySelector(".match")?.getBoundingClientRect();
    if (mark) frame.scrollLeft += mark.x - frame.getBoundingClientRect().x - frame.clientWidth * 0.6;
  }
  requestAnimationFrame(() => {
    const scale = frame.clientWidth / svg.width.baseVal.value;
    zoom.hidden = scale >= 1;
    fitToFrame(scale > 0.75);
  });
  return el("div.figure", {}, frame, el("div.foot", {}, drafting(svg), zoom));
}

function drafting(svg) {
  const groups = [...svg.querySelectorAll(".node")];
  if (!groups.length) return el("span.draft");
  const nodes = groups.map(({ dataset }) => ({ label: dataset.label, parent: Number(dataset.parent) }));
  const chosen = new Set();
  const hint = el("span.soft", {}, "Click nodes to draft a pattern.");
  const bar = el("span.draft", {}, hint);
  groups.forEach((group, place) => group.addEventListener("click", () => {
    if (group.classList.toggle("chosen")) chosen.add(place);
    else chosen.delete(place);
    if (!chosen.size) return bar.replaceChildren(hint);
    const pattern = draftPattern(nodes, chosen);
    const search = () => {
      texts.set("", pattern);
      change({ tab: "search", pack: "", show: "", by: "", value: null, page: 0 });
    };
    bar.replaceChildren(el("code", {}, pattern), el("button.primary", { onclick: search }, "Search for this"));
  }));
  return bar;
}

export function why(match, descriptions) {
  if (!match.reasons) return null;
  const rules = match.fired.map((name) => el("span.chip", { title: descriptions[name] ?? "" }, name));
  const grounds = match.score === null
    ? "by the verdict"
    : `with score ${match.score.toFixed(2)} (threshold ${match.threshold.toFixed(2)})`;
  const outcome = el(match.accepted ? "strong.good" : "strong.bad", {}, match.accepted ? "Accepted" : "Rejected");
  return el("div.why", {},
    el("div", {}, el("p", {}, outcome, ` ${grounds}`),
      el("h3", {}, rules.length ? "Rules that fired" : "No rule fired"), el("div.chips", {}, rules)),
    match.base !== null && el("div", {}, el("h3", {}, "Contribution to the log-odds"), contributions(match)));
}

function contributions({ reasons, base }) {
  const rows = reasons.slice(0, REASONS).map((r) => [`${r.column} = ${r.value || "none"}`, r.contribution]);
  const rest = reasons.slice(REASONS);
  if (rest.length) rows.push([`${rest.length} more`, rest.reduce((sum, r) => sum + r.contribution, 0)]);
  const largest = Math.max(...rows.map(([, share]) => Math.abs(share)));
  const row = (name, share, width) => el("div.reason", {},
    el("code", { title: name }, name),
    el("span.axis", {}, el(share > 0 ? "i.for" : "i.against", { style: { width: `${width}%` } })),
    el("span", {}, (share > 0 ? "+" : "−") + Math.abs(share).toFixed(2)));
  return [...rows.map(([name, share]) => row(name, share, (50 * Math.abs(share)) / largest)), row("base rate", base, 0)];
}
