// Completing the word at the editor's caret, from the corpus and the pack.

import { $, el, fill } from "./dom.js";
import { asLabel } from "./draft.js";
import { project } from "./project.js";

const MOST = 8;
// An index, as in NP-SBJ-1, means nothing outside its own tree.
const LABELS = project.vocabulary.labels.filter((label) => !/[-=]\d+$/.test(label));
const CATEGORIES = project.vocabulary.labels.map((label) => label.replace(/(?<=\p{L})[-=].+/u, ""));
const area = $("text"), list = $("completions");
let offered = [], typed = "", chosen = 0, hasMoved = false;

// What may stand at the caret, and the part of it that has been typed.
function choices(line, ruleNames) {
  const { relations, attributes, keywords } = project.vocabulary;
  const declared = [...area.value.matchAll(/^\s*(?:rule|let|words|define)\s+(\w+)/gm)].map((found) => found[1]);
  const names = [...declared, ...ruleNames];
  const inExpression = /^\s*(where|emit|feature|verdict|report|gold|define|candidates)\s/.test(line);
  const contexts = [
    [/(?:^|\s)#.*()$|^[^"]*(?:"[^"]*"[^"]*)*"[^"]*()$/, []],
    [/-\[(?:E:)?[!@]*(?:[\w:]+\|)*([\w:]*)$/, relations],
    [/%(\w*)$/, [...names, "word", "lemma", "tag", "dep", "upos", "feat"]],
    [/[\w\]]\.((?:(?:meta|feat|misc)\.)?\w*)$/, inExpression ? [...attributes, ...names] : []],
    [/^\s*([a-z]+)$/, area.value.includes("\n") ? keywords : []],
    [/@(?:\S+\|)?(\p{L}*)$/u, CATEGORIES],
    [inExpression ? /(\w+)$/ : /(?:^|[\s(|![{])(\p{L}[\p{L}\d-]*)$/u, inExpression ? [...names, ...attributes] : LABELS],
  ];
  const [pattern, words] = contexts.find(([own]) => own.test(line)) ?? [/$/, []];
  return [line.match(pattern)[1] ?? "", words, [LABELS, CATEGORIES].includes(words) ? asLabel : (word) => word];
}

export function offerCompletions(ruleNames) {
  const caret = area.selectionStart;
  const [start, words, spelt] = choices(area.value.slice(area.value.lastIndexOf("\n", caret - 1) + 1, caret), ruleNames);
  // A word that is whole needs nothing, and Tab must then still lead out of the editor.
  const fitting = words.includes(start) ? [] : [...new Set(words)].filter((word) => word.startsWith(start));
  [offered, typed, chosen, hasMoved] = [fitting.slice(0, MOST).map(spelt), start, 0, false];
  show();
  if (offered.length) placeAt(caret - start.length);
}

export const closeCompletions = () => show((offered = []));

function show() {
  list.hidden = !offered.length;
  area.setAttribute("aria-activedescendant", offered.length ? `completion-${chosen}` : "");
  fill(list, offered.map((word, place) => el("li", {
    id: `completion-${place}`, role: "option", "aria-selected": place === chosen,
    onmousedown: (event) => accept(word, event.preventDefault()),
  }, word)));
}

function placeAt(offset) {
  const range = document.createRange();
  for (const { firstChild: text } of $("painted").children) {
    if (offset < text.length) {
      range.setStart(text, offset);
      range.setEnd(text, offset + 1);
      break;
    }
    offset -= text.length;
  }
  const { left, bottom } = range.getBoundingClientRect();
  Object.assign(list.style, { left: `${Math.min(left - 8, innerWidth - list.offsetWidth - 4)}px`, top: `${bottom + 3}px` });
}

function accept(word) {
  area.setRangeText(word, area.selectionStart - typed.length, area.selectionStart, "end");
  area.dispatchEvent(new InputEvent("input", { inputType: "insertReplacementText" }));
}

// Whether the key was for the list. Enter starts a new line, unless the arrows have chosen something.
export function completionKey(event, ruleNames) {
  const move = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
  if (event.key === " " && event.ctrlKey) offerCompletions(ruleNames());
  else if (!offered.length) return false;
  else if (move !== undefined) show(([chosen, hasMoved] = [(chosen + move) % offered.length, true]));
  else if ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && hasMoved)) accept(offered[chosen]);
  else {
    closeCompletions();
    return event.key === "Escape";
  }
  return true;
}

area.addEventListener("blur", closeCompletions);
area.addEventListener("pointerdown", closeCompletions);
