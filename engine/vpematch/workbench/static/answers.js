// The further questions that a pack asks of a yes, such as which words are the antecedent.

import { button, el, fill } from "./dom.js";
import { roving } from "./keys.js";

const SPAN = ["_sentence", "_token", "_end"];
const columnsOf = ({ name, kind }) => (kind === "span" ? SPAN : [""]).map((part) => name.toLowerCase() + part);

// Those that the candidate's label already has.
export const recorded = ({ asked, cells }) => Object.fromEntries(asked.flatMap(columnsOf).map((column) => [column, cells[column] ?? ""]));

// It writes the user's choices into `answers`, which has a text for each gold column.
export function questions(candidate, fields, answers) {
  return candidate.asked.map((line) => {
    const columns = columnsOf(line);
    const cells = {
      get: () => columns.map((column) => answers[column]),
      set: (...values) => columns.forEach((column, place) => (answers[column] = String(values[place] ?? ""))),
    };
    const ask = { span: words, word: words, constant: yesOrNo, value: anyText }[line.kind];
    return el("div.question", { "data-name": line.name }, ask(line, cells, candidate.sentences, fields));
  });
}

function yesOrNo({ name, constant }, cells) {
  const yes = String(constant), no = { true: "false", false: "true", 1: "0", 0: "1" }[yes] ?? `not ${yes}`;
  const given = cells.get()[0];
  const options = [yes, given && given.toLowerCase() !== yes.toLowerCase() ? given : no];
  const buttons = options.map((value) => button(value, () => show(cells.set(cells.get()[0] === value ? "" : value))));
  const show = () => options.forEach((value, place) => (buttons[place].ariaPressed = value.toLowerCase() === cells.get()[0].toLowerCase()));
  show();
  return el("div.bar", {}, el("strong", {}, name), buttons);
}

function anyText({ name }, cells) {
  // A gold file leaves out what a spreadsheet might run or split, so that cannot be typed.
  const oninput = () => cells.set((input.value = input.value.replace(/[,;"]|^[\s=+@-]+/g, "")));
  const input = el("input", { value: cells.get()[0], oninput });
  return el("label.bar", {}, el("strong", {}, name), input);
}

// A span is chosen by its first word and then its last. A lone word is in the candidate's sentence.
function words({ name, kind }, cells, sentences, fields) {
  const isSpan = kind === "span", proposed = isSpan && fields[name]?.token ? fields[name] : null;
  const lines = Object.entries(sentences).filter(([number]) => isSpan || Number(number) === fields.sentence);
  const outcome = el("span.outcome"), all = [];
  let first = null;

  const chosen = () => (isSpan ? cells.get() : [fields.sentence, ...cells.get(), ...cells.get()]).map(Number);
  function set(...values) {
    cells.set(...(isSpan ? values : values.slice(1)));
    show();
  }
  function choose(sentence, token) {
    const anchor = isSpan && first?.sentence === sentence ? first.token : null;
    first = anchor === null ? { sentence, token } : null;
    set(sentence, Math.min(anchor ?? token, token), Math.max(anchor ?? token, token));
  }
  function show() {
    const [sentence, token, end] = chosen();
    const inside = all.filter((word) => (word.button.ariaPressed = word.sentence === sentence && token <= word.token && word.token <= end));
    const text = inside.map((word) => word.button.textContent).join(" ") || `sentence ${sentence}, words ${token} to ${end}`;
    const hint = isSpan ? "Choose its first word, and then its last." : "Choose the word.";
    fill(outcome, cells.get()[0] === "none" ? "none" : token ? `“${text}”` : el("span.soft", {}, hint));
  }

  const rows = lines.map(([number, own]) => el("p", {}, Object.entries(own).map(([place, form]) => {
    const [sentence, token] = [Number(number), Number(place)];
    const isMatch = sentence === fields.sentence && fields.token <= token && token <= fields.end;
    all.push({ sentence, token, button: button(form, () => choose(sentence, token), isMatch ? ".here" : "") });
    return all.at(-1).button;
  })));
  const start = proposed ?? fields;
  const rowBeside = (word, key) => word.parentElement[{ ArrowUp: "previousSibling", ArrowDown: "nextSibling" }[key]]?.firstChild;
  roving(all.map((word) => word.button), all.find(({ sentence, token }) => sentence === start.sentence && token === start.token)?.button, rowBeside);
  const offer = (text, ...values) => button(text, () => set(...values, (first = null)));
  show();
  return [el("div.bar", {}, el("strong", {}, name), outcome), el("div.words", {}, rows), el("div.bar", {},
    proposed && offer(`As proposed: ${proposed.text}`, proposed.sentence, proposed.token, proposed.end),
    isSpan && offer("There is none", "none", "none", "none"), offer("Leave it open", "", "", ""))];
}
