// The Search view: the concordance, its pages, the bar chart and exports.

import { $, baseName, call, counted, el, newestOnly, notice, number, rendered } from "./common.js";
import { context, tree, why } from "./detail.js";
import { brief, showProblem } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { ask, change, state, texts } from "./state.js";

export const refresh = newestOnly(async (isNewest) => {
  const asked = ask();
  $("view").value = state.view;
  $("by").value = state.by;
  $("filter").hidden = state.value === null;
  $("filter").textContent = `${state.by} is ${state.value || "empty"} ✕`;
  if (!asked.text.trim()) return showNothing();
  try {
    const page = await call("page", { ask: asked, number: state.page });
    if (!isNewest()) return;
    showProblem(null);
    showPage(page, asked);
  } catch (error) {
    if (!isNewest()) return;
    $("search").classList.add("stale");
    if (error.message.startsWith("expression:")) return $("chart").replaceChildren(problem(error));
    return showProblem(error, asked.pack);
  }
  const bars = asked.by.trim() ? await call("chart", { ask: asked }).then(chart, problem) : [];
  if (isNewest()) $("chart").replaceChildren(...[bars].flat());
});

const problem = (error) => el("p.problem", {}, brief(error));

function showNothing() {
  showProblem(null);
  for (const id of ["total", "time", "matches", "chart", "suggestions"]) $(id).replaceChildren();
  $("notes").replaceChildren(notice("Type a pattern, or choose an example."));
  $("pager").hidden = $("show").hidden = $("examples").open = true;
}

function showPage(page, asked) {
  const everyCandidate = page.judges && asked.show === "*";
  state.page = page.page;
  $("search").classList.remove("stale");
  $("total").textContent = everyCandidate ? counted(page.total, "candidate") : counted(page.total, "match", "matches");
  $("time").textContent = `${Math.ceil(page.seconds * 1000)} ms`;
  $("notes").replaceChildren(...page.notes.map(notice));
  const items = [...rendered(page.items).children];
  $("matches").replaceChildren(...items.map((item, row) => expandable(item, asked, page.page * page.size + row)));
  const pages = Math.ceil(page.total / page.size);
  $("pager").hidden = pages < 2;
  $("pages").textContent = `page ${number(page.page + 1)} of ${number(pages)}`;
  $("previous").disabled = page.page === 0;
  $("following").disabled = page.page === pages - 1;
  showChoices(page);
}

function showChoices({ judges, rules, captures }) {
  const whole = judges ? [["", "accepted"], ["*", "all candidates"]] : [["", "all rules"]];
  const options = [...whole, ...rules.map((name) => [name, `rule ${name}`])];
  $("show").replaceChildren(...options.map(([value, text]) => el("option", { value }, text)));
  $("show").value = options.some(([value]) => value === state.show) ? state.show : "";
  $("show").hidden = !state.pack;
  const usual = [...(state.pack && !judges ? ["rule"] : []), "label", "head.lemma", "width", "file"];
  const suggestions = [...captures.slice(0, 3).map((name) => `${name}.lemma`), ...usual];
  $("suggestions").replaceChildren(...suggestions.map((by) =>
    el("button.chip", { onclick: () => change({ by, value: null, page: 0 }) }, by)));
}

function expandable(item, asked, place) {
  const where = item.querySelector(".place");
  where.title = where.textContent;
  where.textContent = baseName(where.title);
  const body = el("div.detail");
  const details = el("details", {}, el("summary", {}, [...item.childNodes]), body);
  details.addEventListener("toggle", async () => {
    if (!details.open || body.firstChild) return;
    try {
      const { matches: [match], neighbours, descriptions } = await call("detail", { ask: asked, place });
      body.append(el("div", {}, context(match, neighbours), tree(match), why(match, descriptions)));
    } catch (error) {
      body.append(problem(error));
    }
  });
  return el("li.drawn", {}, details);
}

function chart({ bars, values }) {
  const rows = bars.map(([value, count]) => {
    const chosen = value === state.value;
    const onclick = () => change({ value: chosen ? null : value, page: 0 });
    return el("button.count", { onclick, title: value, "aria-pressed": chosen },
      el("span.value", {}, el("bdi", {}, value || "(empty)")),
      el("span", {}, el("i", { style: { width: `${(100 * count) / bars[0][1]}%` } })),
      el("span", {}, number(count)));
  });
  const more = values - bars.length;
  return more ? [...rows, el("small", {}, `and ${counted(more, "rarer value")}`)] : rows;
}

async function download(to) {
  try {
    const { text } = await call("export", { ask: ask(), to });
    // Without a byte-order mark, Excel takes CSV for the system's own encoding.
    const href = URL.createObjectURL(new Blob([to === "csv" ? "\ufeff" : "", text]));
    el("a", { href, download: `matches.${to}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    $("notes").replaceChildren(problem(error));
  }
}

async function copyLink() {
  await navigator.clipboard.writeText(location.href);
  $("link").textContent = "Copied";
  setTimeout(() => ($("link").textContent = "Copy link"), 1500);
}

function turn(step) {
  change({ page: state.page + step });
  $("search").scrollIntoView();
}

export function start() {
  $("by").oninput = () => change({ by: $("by").value, value: null });
  for (const id of ["show", "view"]) $(id).onchange = () => change({ [id]: $(id).value, page: 0 });
  $("filter").onclick = () => change({ value: null, page: 0 });
  $("previous").onclick = () => turn(-1);
  $("following").onclick = () => turn(1);
  $("link").onclick = copyLink;
  for (const button of document.querySelectorAll("[data-export]")) button.onclick = () => download(button.dataset.export);
  $("examples").lastElementChild.append(...EXAMPLES.map(([title, pattern, by]) => {
    const onclick = () => {
      texts.set("", pattern);
      change({ pack: "", show: "", view: "", by, value: null, page: 0 });
    };
    return el("button.example", { onclick }, title, el("code", {}, pattern));
  }));
}
