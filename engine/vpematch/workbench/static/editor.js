// A text area over a painted copy of its text, with each error marked where it is.

import { $, el } from "./common.js";
import { project } from "./state.js";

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

function paint(errorsAt = []) {
  const text = `${$("text").value} `;
  const spans = [...text.matchAll(TOKEN)].map(({ 0: token, index, groups }) => {
    const opensLine = project.keywords?.includes(token) && !text.slice(text.lastIndexOf("\n", index) + 1, index).trim();
    const kind = opensLine ? "keyword" : (Object.keys(KINDS).find((name) => groups[name] !== undefined) ?? "plain");
    const wrong = errorsAt.some((at) => index <= at && at < index + token.length);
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
  const lines = $("text").value.split("\n");
  const all = error ? problems(error) : [];
  const isHere = ({ file }) => file === (name || "pattern");
  const offset = ({ line, column }) => [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n").length;
  paint(all.filter(isHere).map(offset));
  const said = (each) => (isHere(each) ? (lines.length > 1 ? `Line ${each.line}: ` : "") + each.brief : each.whole);
  $("problem").textContent = all.map(said).join("\n");
}

// Each error of a message. Its `brief` lacks the place, the line and the caret, which the page has its own ways to show.
function problems({ message }) {
  return message.split(/\n(?=\S.*:\d+:\d+: )/).map((whole) => {
    const [, file, line, column, problem, hint] = whole.match(/^(.*?):(\d+):(\d+): (.*)\n.*\n.*([^]*)/) ?? [];
    return { whole, file, line: +line, column: +column, brief: file ? problem + hint : whole };
  });
}

export const brief = (error) => problems(error).map((each) => each.brief).join("\n");
