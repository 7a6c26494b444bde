// A text area over a painted copy of its text, with an error marked where it is.

import { $, el } from "./common.js";

const KEYWORDS = "import|words|let|rule|match|tree|view|where|emit|yes|no|candidates|verdict|feature|gold|report|group|set|then|tally";
const KINDS = {
  comment: /(?<=^|\s)#.*/,
  keyword: new RegExp(`(?<=^[ \\t]*)(?:${KEYWORDS})(?=\\s)|\\b(?:skipping|upto)\\b`),
  string: /"(?:[^"\\\n]|\\.)*"/,
  regex: /\/(?:[^/\\\n]|\\.)+\//,
  reference: /%\w+/,
  capture: /(?<![=!<>])=\w+/,
  word: /\w+(?:\.(?=[a-z])\w+)*/,
  relation: /[<>$.,:!?&|@][<>$.,:+#`-]*|[{}[\]]/,
};
const TOKEN = new RegExp(Object.entries(KINDS).map(([kind, r]) => `(?<${kind}>${r.source})`).join("|") + "|\\s+|.", "gmu");

function paint(errorAt = -1) {
  const text = `${$("text").value} `;
  const spans = [...text.matchAll(TOKEN)].map(({ 0: token, index, groups }) => {
    const kind = Object.keys(KINDS).find((name) => groups[name] !== undefined) ?? "plain";
    const wrong = index <= errorAt && errorAt < index + token.length;
    return el(`span.${kind}${wrong ? ".wrong" : ""}`, {}, token.replace(/^\n/, wrong ? " \n" : "\n"));
  });
  $("painted").replaceChildren(...spans);
}

export function setText(text) {
  if ($("text").value === text && $("painted").firstChild) return;
  $("text").value = text;
  paint();
}

export function onEdit(listener) {
  $("text").addEventListener("input", () => {
    paint();
    listener($("text").value);
  });
}

// `name` is what the server calls this text; an error in an imported file is not marked here.
export function showProblem(error, name) {
  $("problem").hidden = !error;
  const isHere = error?.line && error.message.startsWith(`${name || "pattern"}:`);
  if (!isHere) {
    $("problem").textContent = error?.message ?? "";
    return paint();
  }
  const lines = $("text").value.split("\n");
  const before = [...lines.slice(0, error.line - 1), [...(lines[error.line - 1] ?? "")].slice(0, error.column - 1).join("")];
  paint(before.join("\n").length);
  $("problem").textContent = (lines.length > 1 ? `Line ${error.line}: ` : "") + brief(error);
}

// Without the place, the line and the caret, which the page has its own ways to show.
export function brief({ message, line }) {
  const [first, , , ...hints] = message.split("\n");
  return line ? [first.replace(/^.*?:\d+:\d+: /, ""), ...hints].join("\n") : message;
}
