// A text area over a painted copy of its text, with each error marked where it is.

import { closeCompletions, completionKey, offerCompletions } from "./completion.js";
import { $, el, fill, fillIfChanged } from "./dom.js";
import { isCommand } from "./keys.js";
import { project } from "./project.js";
import { remember, step } from "./undo.js";

const KINDS = {
  comment: /(?<=^|\s)#.*/,
  keyword: /\b(?:skipping|upto)\b/,
  string: /"(?:[^"\\\n]|\\.)*"/,
  regex: /\/(?:[^/\\\n]|\\.)+\//,
  reference: /%\w+/,
  capture: /(?<![=!<>])=\w+/,
  word: /\w+(?:\.(?=[a-z])\w+)*/,
  relation: /[<>$.,:!?&|@][<>$.,:+#`-]*|[{}[\]]/,
};
const TOKEN = new RegExp(Object.entries(KINDS).map(([kind, r]) => `(?<${kind}>${r.source})`).join("|") + "|\\s+|.", "gmu");
const BURST = 2000;
const area = $("text");
let source, listener, lastKey = -Infinity, marked = "[]";

function paint(errorsAt = []) {
  const text = `${area.value} `;
  marked = JSON.stringify(errorsAt);
  fill($("painted"), [...text.matchAll(TOKEN)].map(({ 0: token, index, groups }) => {
    const opensLine = project.vocabulary.keywords.includes(token) && !text.slice(text.lastIndexOf("\n", index) + 1, index).trim();
    const kind = opensLine ? "keyword" : (Object.keys(KINDS).find((name) => groups[name] !== undefined) ?? "plain");
    const wrong = errorsAt.some((at) => index <= at && at < index + token.length);
    return el(`span.${kind}${wrong ? ".wrong" : ""}`, {}, token.replace(/^\n/, wrong ? " \n" : "\n"));
  }));
}

// The caret goes to the end of what has changed.
function replace(text) {
  const old = area.value;
  let same = 0;
  while (same < Math.min(old.length, text.length) && old.at(-1 - same) === text.at(-1 - same)) same++;
  area.value = text;
  area.setSelectionRange(text.length - same, text.length - same);
  closeCompletions();
  paint();
}

// Each `name` has a history of its own.
export function showText(name, text) {
  if (name !== source || text !== area.value) {
    lastKey = -Infinity;
    replace(text);
  }
  remember((source = name), text);
}

// `names` are what the server may call this text; an error in an imported file is not marked here.
export function showErrors(error, names) {
  const lines = area.value.split("\n");
  const all = error ? (error.diagnostics?.length ? error.diagnostics : [{ brief: error.message }]) : [];
  const isHere = ({ file, line }) => line > 0 && names.includes(file);
  const offset = ({ line, column }) => [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n").length;
  const offsets = all.filter(isHere).map(offset);
  if (JSON.stringify(offsets) !== marked) paint(offsets);
  $("problem").hidden = !error;
  fillIfChanged($("problem"), all.map((each) => (isHere(each)
    ? el("button", { "data-at": offset(each), title: "Go there" }, lines.length > 1 && `Line ${each.line}: `, each.brief)
    : el("div", {}, each.line > 0 && `${each.file}, line ${each.line}: `, each.brief))));
}

export function undo(event) {
  const by = isCommand(event, "z") ? (event.shiftKey ? 1 : -1) : isCommand(event, "y") ? 1 : 0;
  if (by) travel(event, by);
}

function travel(event, by) {
  event.preventDefault();
  const text = step(source, by);
  if (text === undefined) return;
  lastKey = -Infinity;
  replace(text);
  listener(text, false);
}

// `onEdit` is given the text, and whether the edit goes on from the last one.
export function start(onEdit, ruleNames) {
  listener = onEdit;
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType.startsWith("history")) travel(event, event.inputType === "historyUndo" ? -1 : 1);
    else if (area.selectionStart !== area.selectionEnd) lastKey = -Infinity;
  });
  area.addEventListener("input", ({ inputType, data, timeStamp }) => {
    const isKey = inputType !== "insertFromPaste" && (data?.length ?? 1) === 1;
    const goesOn = isKey && timeStamp - lastKey < BURST;
    lastKey = isKey ? timeStamp : -Infinity;
    paint();
    remember(source, area.value, goesOn);
    listener(area.value, goesOn);
    if (isKey && data) offerCompletions(ruleNames());
    else closeCompletions();
  });
  area.addEventListener("keydown", (event) => {
    if (completionKey(event, ruleNames)) return event.preventDefault();
    if (event.key === "Escape") document.querySelector("main").focus();
    undo(event);
  });
  $("problem").onclick = ({ target: { dataset: { at } } }) => {
    if (at === undefined) return;
    area.setSelectionRange(at, at);
    area.focus();
    $("painted").querySelectorAll(".wrong")[[...new Set(JSON.parse(marked))].indexOf(Number(at))]?.scrollIntoView({ block: "nearest" });
  };
}
