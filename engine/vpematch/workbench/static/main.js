// Starting the page, switching between views and packs, and saving.

import { $, baseName, call, counted, el } from "./common.js";
import { onEdit, setText, showProblem } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import * as fit from "./fit.js";
import * as label from "./label.js";
import * as search from "./search.js";
import { change, ownPack, ownText, project, readAddress, state, texts } from "./state.js";

const VIEWS = { search, label, fit };
const FRESH = { show: "", value: null, page: 0 };
const TYPING_PAUSE = 120;
let modelUnsaved = false;

const hasUnsavedWork = () => Boolean(ownPack().path) && (modelUnsaved || ownText() !== ownPack().text);

function render() {
  for (const button of $("tabs").children) button.ariaCurrent = button.dataset.tab === state.tab;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = part.dataset.in !== state.tab;
  const names = state.tab === "search" ? [...texts.keys()] : [ownPack().name];
  $("sources").replaceChildren(...names.map((pack) => el("button", {
    "aria-current": pack === state.pack,
    onclick: () => change({ pack, by: "", ...FRESH }),
  }, pack || "Pattern")));
  $("saving").hidden = state.pack !== ownPack().name;
  $("save").disabled = !ownPack().path;
  setText(texts.get(state.pack));
  VIEWS[state.tab].refresh();
}

function showUnsaved() {
  if (!ownPack().path) $("saved").textContent = "To save, start with --patterns mine.vpm";
  else $("saved").textContent = hasUnsavedWork() ? "Not saved yet" : baseName(ownPack().path);
}

async function save() {
  const text = ownText();
  try {
    const { saved } = await call("save", { text, replaces: ownPack().text });
    ownPack().text = text;
    const lacksModel = modelUnsaved && saved.length < 2;
    modelUnsaved = false;
    $("saved").textContent = `Saved ${saved.map(baseName).join(" and ")}${lacksModel ? "; fit again for a model" : ""}`;
  } catch (error) {
    $("saved").replaceChildren(el("strong.bad", {}, `Not saved. ${error.message}`));
  }
}

function listen() {
  let timer;
  onEdit((text) => {
    texts.set(state.pack, text);
    showUnsaved();
    clearTimeout(timer);
    timer = setTimeout(() => change({ value: null, page: 0 }), TYPING_PAUSE);
  });
  for (const button of $("tabs").children) {
    const { tab } = button.dataset;
    button.onclick = () => change(tab === "search" || state.pack === ownPack().name ? { tab } : { tab, pack: ownPack().name, by: "", ...FRESH });
  }
  $("save").onclick = save;
  document.addEventListener("changed", render);
  document.addEventListener("fitted", () => {
    modelUnsaved = true;
    showUnsaved();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  window.onhashchange = () => {
    readAddress();
    render();
  };
  window.onbeforeunload = (event) => void (hasUnsavedWork() && event.preventDefault());
}

try {
  Object.assign(project, await call("start"));
  $("size").textContent = ["word", "sentence", "file"].map((noun) => counted(project[`${noun}s`], noun)).join(" · ");
  texts.set("", "");
  for (const { name, text } of project.packs) texts.set(name, text);
  readAddress();
  if (!location.hash) {
    texts.set("", EXAMPLES[0][1]);
    Object.assign(state, ownPack().path ? { pack: ownPack().name } : { by: EXAMPLES[0][2] });
  }
  $("examples").open = innerWidth > 900;
  for (const view of Object.values(VIEWS)) view.start();
  listen();
  showUnsaved();
  render();
} catch (error) {
  showProblem(error);
}
