// The search, and which view is open. The address owns them, so each is an entry in the history.
// `text` is a lone pattern or the edited text of `pack`; null stands for that pack as it is.

import { changed } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { project } from "./project.js";
import * as rules from "./rules.js";

const SEARCH = { pack: "", text: null, show: "", view: "", by: "", value: null, per: "", sample: 0, seed: 0, page: 0 };
const DEFAULTS = { tab: "search", ...SEARCH, only: "", words: "", order: "", listed: 0 };
const TYPING_PAUSE = 120;
const HOME = rules.isBlank() ? { text: EXAMPLES[0][1], by: "lemma" } : { pack: project.pack.name };

export const state = {};
export const isOwn = () => state.pack === project.pack.name && state.text === null;
export const text = () => (isOwn() ? rules.text() : (state.text ?? (Object.hasOwn(project.others, state.pack) ? project.others[state.pack] : "")));

export function ask() {
  const { pack, show, view, by, value, sample, seed } = state;
  return { text: text(), pack, show, view, by: value === null ? "" : by, value, sample, seed };
}

const spelt = (fields) => `#${new URLSearchParams(Object.entries(fields).filter(([key, value]) => value !== DEFAULTS[key]))}`;

// Whoever opens it has no way to see this tab's unsaved rules, so it takes them along.
export const link = () => location.origin + location.pathname + spelt({ ...state, text: isOwn() && rules.isUnsaved() ? rules.text() : state.text });

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const usual = { ...DEFAULTS, ...(given.has("pack") || given.has("text") ? {} : HOME) };
  for (const [key, value] of Object.entries(usual)) {
    state[key] = typeof value === "number" ? parseInt(given.get(key)?.match(/^\d{1,9}/)) || 0 : (given.get(key) ?? value);
  }
  if (!document.querySelector(`#tabs [data-tab="${CSS.escape(state.tab)}"]`)) state.tab = "search";
}

let typing = null;

function settle() {
  clearTimeout(typing);
  if (typing) history.replaceState(null, "", spelt(state));
  typing = null;
}

function enter(changes) {
  settle();
  const before = spelt(state);
  if (spelt(Object.assign(state, changes)) !== before) history.pushState(null, "", spelt(state));
}

export const go = (changes) => changed(enter(changes));
export const newSearch = (changes) => go({ ...SEARCH, tab: "search", ...changes });

// The page follows once the typing pauses. Keys that go on from the last ones share their entry.
export function type(changes, goesOn) {
  if (goesOn) Object.assign(state, changes);
  else enter(changes);
  clearTimeout(typing);
  typing = setTimeout(() => changed(settle()), TYPING_PAUSE);
}

// For a text field that edits one part of the state. One visit to the field is one entry.
export function bind(input, key, resets) {
  let goesOn = false;
  input.onfocus = () => (goesOn = false);
  input.oninput = () => {
    type({ [key]: input.value, ...resets }, goesOn);
    goesOn = true;
  };
}

addEventListener("popstate", () => {
  clearTimeout(typing);
  typing = null;
  changed(read());
});
addEventListener("pagehide", settle);
read();
