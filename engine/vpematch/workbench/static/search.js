// The Search view: the concordance, its pages, samples and exports.

import { ask, go, isOwn, link, newSearch, state } from "./address.js";
import * as charts from "./charts.js";
import { $, button, changed, complain, counted, el, fill, fillIfChanged, notice, number, pager, problem, rendered, say, sentence } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { runJob } from "./jobs.js";
import { project, tally, versions } from "./project.js";
import { candidateAt, list } from "./rows.js";
import * as rules from "./rules.js";
import { call, follower } from "./server.js";

const SAMPLE = 50;
const matches = list($("matches"), offerToLabel);
// The search that is on show, if it is not out of date.
let found = null;
// For the editor: the `text` that was last tried, and its `rules` or its `error`.
export let outcome = {};

// A lone pattern reads no file and no model.
const ownVersions = () => (state.pack ? versions() : project.returns);

const searching = follower({
  busy: $("search"),
  inputs: () => [ask(), state.page, ownVersions()],
  async work(call) {
    const [asked, made] = [ask(), ownVersions()];
    if (!asked.pack && !asked.text.trim()) return clear(notice("Type a pattern or just a word, or choose an example."), {});
    const page = await call("page", { ask: asked, number: state.page });
    [found, outcome] = [{ ask: asked, page, versions: made }, { text: asked.text, rules: page.rules }];
    changed(showPage(page, asked));
  },
  failed(error) {
    const { text } = ask(), isInText = error.diagnostics?.some(({ file }) => file !== "expression");
    if (!isInText) return clear([problem(error), /^stopped/.test(error.message) && button("Search again", () => searching.renew(true))], { text });
    // While a pattern is half typed, its last results are of use, as long as they do not pass for its own.
    $("search").classList.toggle("stale", Boolean($("total").firstChild));
    changed(([found, outcome] = [null, { text, error }]));
  },
});

function clear(message, result) {
  $("search").classList.remove("stale");
  for (const id of ["total", "time", "pages"]) fill($(id));
  fill($("notes"), message);
  matches.show([]);
  changed(([found, outcome] = [null, result]));
}

function showPage(page, asked) {
  const [one, many] = page.judges && asked.show === "*" ? ["candidate", "candidates"] : ["match", "matches"];
  $("search").classList.remove("stale");
  fill($("total"), page.total < page.drawn_from && `${number(page.total)} at random of `, counted(page.drawn_from, one, many));
  fill($("time"), `${Math.ceil(page.seconds * 1000)} ms`);
  fill($("notes"), page.notes.map((note) => notice(note)));
  // The user's own candidates open as they do for labelling, with their rivals and questions.
  const areCandidates = isOwn() && page.judges && !asked.view && !page.rules.includes(asked.show);
  matches.show([...rendered(page.items).children].map((item, row) => ({
    spot: page.spots[row],
    sentence: item.querySelector(".sentence"),
    open: () => (areCandidates ? candidateAt(page.spots[row]) : call("detail", { ask: asked, place: page.page * page.size + row })),
  })));
  fill($("pages"), pager(page, (to) => {
    go({ page: to });
    document.querySelector("main").focus();
    $("search").scrollIntoView();
  }));
  const whole = page.judges ? [["", "accepted"], ["*", "all candidates"]] : [["", "all rules"]];
  const options = [...whole, ...page.rules.map((name) => [name, `rule ${name}`])];
  fillIfChanged($("show"), options.map(([value, text]) => el("option", { value }, text)));
  $("show").value = options.some(([value]) => value === asked.show) ? asked.show : "";
}

// Once there are labels, other candidates would orphan them, so that is left to the editor.
function offerToLabel(areCandidates) {
  const { yes, no } = tally();
  $("adopt").hidden = !project.gold || Boolean(state.pack) || areCandidates.every(Boolean) || !(rules.isBlank() || yes + no === 0);
}

async function download(to) {
  const answer = found && (await runJob("Exporting", "export", { ask: found.ask, to }));
  if (!answer) return;
  // Without a byte-order mark, Excel takes CSV for the system's own encoding.
  const href = URL.createObjectURL(new Blob([to === "csv" ? "\ufeff" : "", answer.text]));
  el("a", { href, download: to === "resolved" ? "resolved.txt" : `matches.${to}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function refresh() {
  const isSettled = !searching.renew();
  $("view").value = state.view;
  $("show").hidden = !state.pack || !$("show").firstChild;
  $("filter").hidden = state.value === null;
  $("filter").textContent = `${state.by} is ${state.value || "empty"} ✕`;
  $("sample").ariaPressed = state.sample > 0;
  $("redraw").hidden = !state.sample;
  $("resolved").hidden = !found?.page.resolves;
  // The first page comes before the charts and the labels, which would hold it up.
  if (isSettled || !found || JSON.stringify(found.ask) === JSON.stringify(ask())) {
    charts.show(found);
    matches.renew();
  }
}

for (const id of ["show", "view"]) $(id).onchange = () => go({ [id]: $(id).value, page: 0 });
for (const each of document.querySelectorAll("[data-export]")) each.onclick = ({ detail }) => detail < 2 && download(each.dataset.export);
$("filter").onclick = () => go({ value: null, page: 0 });
$("stop").onclick = searching.stop;
$("sample").onclick = () => go({ sample: state.sample ? 0 : SAMPLE, seed: 0, page: 0 });
$("redraw").onclick = () => go({ seed: state.seed + 1, page: 0 });
$("link").onclick = () => navigator.clipboard.writeText(link()).then(() => say("The link is copied."), (error) => complain(sentence(error.message)));
$("adopt").onclick = () => {
  if (!found) return;
  rules.adopt(found.ask.text, found.ask.view);
  say(`These matches are now the candidates of ${project.pack.name}. Mark some yes and some no.`);
  $("matches").querySelector("summary").focus();
};
$("examples").open = innerWidth > 900;
fill($("examples").lastElementChild, EXAMPLES.map(([title, text, by]) => button([title, el("code", {}, text)], () => newSearch({ text, by }), ".example")));
