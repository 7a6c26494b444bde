// Why a candidate got its score.

import { el } from "./dom.js";

const REASONS = 9;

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
