// The Search view's two charts: counts by an expression, and rates by document or other part.

import { bind, go, state } from "./address.js";
import { $, button, counted, el, fill, fillIfChanged, number, problem } from "./dom.js";
import { project, shortName } from "./project.js";
import { follower } from "./server.js";

const PER_WORDS = 10_000;
const NOT_PARTS = ["meta.text", "meta.sent_id", "meta.newdoc_id", "meta.newpar_id"];
const files = new Set(project.vocabulary.files);
// The search that is on show: its `ask`, the server's `page`, and the `versions` that it was made from.
let found = null;

function bar(tag, attributes, name, share, figure) {
  return el(`${tag}.count`, attributes, el("span.value", {}, el("bdi", {}, (files.has(name) ? shortName(name) : name) || "(empty)")),
    el("span", {}, el("i", { style: { width: `${100 * share}%` } })), el("span", {}, figure));
}

const more = ({ bars, values }, noun) => values > bars.length && el("small", {}, `and ${counted(values - bars.length, noun)}`);
const whole = () => ({ ...found.ask, sample: 0, seed: 0 });

// An expression that suited the last pattern is no mistake of the user's, unless it is being typed.
const failure = (input) => (error) => (document.activeElement === input
  ? problem(error) : el("small", {}, `Nothing to show, since ${input.value} does not apply to this search.`));

const counts = follower({
  busy: $("chart"),
  inputs: () => [found && { ...whole(), by: 0, value: 0 }, found?.versions, state.by],
  async work(call) {
    const chart = found && state.by.trim() && (await call("chart", { ask: { ...whole(), by: state.by, value: null } }));
    fill($("chart"), chart && [chart.bars.map(([value, count]) => bar("button", {
      title: value, "aria-pressed": value === state.value, onclick: () => go({ value: value === state.value ? null : value, page: 0 }),
    }, value, count / chart.bars[0][1], number(count))), more(chart, "rarer value")]);
  },
  failed: (error) => fill($("chart"), failure($("by"))(error)),
});

const rates = follower({
  busy: $("rates"),
  inputs: () => [found && whole(), found?.versions, state.per],
  async work(call) {
    const chart = found && state.per.trim() && (await call("rates", { ask: whole(), per: state.per }));
    if (!chart) return fill($("rates"));
    const rate = (matches, words) => (PER_WORDS * matches) / (words || 1);
    const highest = rate(...(chart.bars[0]?.slice(1) ?? [0, 0])) || 1;
    fill($("rates"), el("small", {}, `Matches in ${number(PER_WORDS)} words; ${rate(...chart.all).toFixed(1)} over all.`),
      chart.bars.map(([value, ...own]) => bar("div", { title: `${value}: ${counted(own[0], "match", "matches")} in ${counted(own[1], "word")}` },
        value, rate(...own) / highest, rate(...own).toFixed(1))), more(chart, "lower rate"));
  },
  failed: (error) => fill($("rates"), failure($("per"))(error)),
});

export function show(search) {
  found = search;
  for (const id of ["by", "per"]) if ($(id).value !== state[id]) $(id).value = state[id];
  for (const each of $("chart").querySelectorAll("button")) each.ariaPressed = each.title === state.value;
  const { captures = [], rules = [], judges = false } = found?.page ?? {};
  const usual = [...captures.slice(0, 3).map((name) => `${name}.lemma`), ...(rules.length && !judges ? ["rule"] : []), "label", "lemma", "width", "file"];
  fillIfChanged($("by-chips"), usual.map((by) => button(by, () => go({ by, value: null, page: 0 }), ".chip")));
  counts.renew();
  rates.renew();
}

bind($("by"), "by", { value: null, page: 0 });
bind($("per"), "per", {});
const metadata = project.vocabulary.attributes.filter((name) => name.startsWith("meta.") && !NOT_PARTS.includes(name));
fill($("per-chips"), ["file", "document", ...metadata.slice(0, 6)].map((per) => button(per, () => go({ per }), ".chip")));
