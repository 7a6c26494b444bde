// Starting the page, and bringing all its parts up to date whenever anything changes.

import { go, state } from "./address.js";
import { $, counted } from "./dom.js";
import { undo } from "./editor.js";
import * as fit from "./fit.js";
import * as jobs from "./jobs.js";
import { isCommand, plainKey } from "./keys.js";
import * as label from "./label.js";
import * as ledger from "./ledger.js";
import { project } from "./project.js";
import * as review from "./review.js";
import * as rules from "./rules.js";
import * as search from "./search.js";
import * as sources from "./sources.js";
import * as suggest from "./suggest.js";

const VIEWS = { search, label, review, suggest, fit };
let lastTab;

function render() {
  const isArrival = state.tab !== lastTab;
  lastTab = state.tab;
  rules.followFile();
  for (const tab of $("tabs").children) tab.ariaCurrent = tab.dataset.tab === state.tab;
  for (const part of document.querySelectorAll("[data-in]")) part.hidden = part.dataset.in !== state.tab;
  document.title = `${state.tab === "search" ? state.pack || state.text?.slice(0, 60) || "Search" : $("tabs").querySelector("[aria-current=true]").textContent} · vpematch`;
  sources.show(search.outcome);
  VIEWS[state.tab].refresh(isArrival);
  rules.checking.renew();
  ledger.show();
  jobs.show();
}

function onKey(event) {
  const key = plainKey(event), tab = Object.keys(VIEWS)[key - 1];
  if (isCommand(event, "s")) ledger.save();
  else if (key === "e") $("text").focus();
  else if (tab) go({ tab }, document.querySelector("main").focus());
  else if (event.key === "Escape" && event.target.matches("input, select")) document.querySelector("main").focus();
  else return void (state.tab === "search" && !event.target.matches("textarea, input") && undo(event));
  event.preventDefault();
}

$("size").textContent = ["word", "sentence", "file"].map((noun) => counted(project[`${noun}s`], noun)).join(" · ");
for (const tab of $("tabs").children) tab.onclick = () => go({ tab: tab.dataset.tab });
$("save").onclick = () => ledger.save();
sources.start(() => search.outcome);
document.addEventListener("keydown", onKey);
document.addEventListener("changed", render);
window.onbeforeunload = (event) => void (rules.isUnsaved() && event.preventDefault());
render();
