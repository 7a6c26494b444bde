// A list of sentences. Each row shows its label, can be labelled, and opens into its card.

import { card } from "./card.js";
import { complain, el, fill, problem } from "./dom.js";
import { plainKey } from "./keys.js";
import { LABELS, saveLabel } from "./marks.js";
import { project, shortName, tally, versions } from "./project.js";
import * as rules from "./rules.js";
import { call, follower } from "./server.js";

const REACH = 14;
export const candidateAt = (spot) => call("candidate", { text: rules.text(), spot });

// Labels are saved in the order in which they were given, however quickly.
let saves = Promise.resolve();
let underWay = 0, ownVersion, outsideChanges = 0;

// How often the labels have changed other than in these lists. A list that is in use must not reorder itself.
export function labelsChangedOutside() {
  const { version } = project.status.labels;
  if (!underWay && version !== ownVersion) [ownVersion, outsideChanges] = [version, outsideChanges + 1];
  return outsideChanges;
}

// For a row that is not from the concordance.
export function excerpt(words, token, end, ...details) {
  const [start, stop] = [Math.max(0, token - 1 - REACH), (end ?? token) + REACH];
  return el("span.sentence", {}, start > 0 && "… ", `${words.slice(start, token - 1).join(" ")} `,
    el("mark", {}, words.slice(token - 1, end ?? token).join(" ") || "∅"), ` ${words.slice(end ?? token, stop).join(" ")}`,
    stop < words.length && " …", el("span.details", {}, details));
}

// `open` gives the card's data.
function row({ spot, sentence, open = () => candidateAt(spot) }) {
  const [file, number] = spot, body = el("div.detail");
  const summary = el("summary", {}, el("span.where", { title: file }, `${shortName(file)}:${number}`), sentence);
  const details = el("details", {}, summary, body);
  const buttons = Object.values(LABELS).map((label) => el(`button.${label}`, { tabindex: -1, disabled: !project.gold, onclick: () => give(label) }, label));
  const marks = el("span.marks", { hidden: true, role: "group", "aria-label": "Label" }, buttons);
  let shown = null;

  function give(label) {
    const own = details.open && shown?.data.spot && [shown.data, label, shown.rival(), { ...shown.answers }];
    underWay++;
    saves = saves.then(async () => {
      const [candidate, , rival, answers] = own || [await candidateAt(spot)];
      await saveLabel(candidate, label, rival, answers, ({ status }) => (ownVersion = status.labels.version));
      mark({ label });
      if (!own) fill(body, (shown = null));
      if (!own && details.open) details.ontoggle();
    }).catch((error) => complain(`Not saved. ${error.message}`)).finally(() => underWay--);
  }
  function mark(known) {
    marks.hidden = !known;
    for (const each of buttons) each.ariaPressed = each.textContent === known?.label;
  }
  details.ontoggle = async () => {
    if (!details.open || shown) return;
    try {
      fill(body, (shown = card(await open(), { saveYes: project.gold && (() => give("yes")) })).element);
    } catch (error) {
      fill(body, problem(error));
    }
  };
  const element = el("li.drawn", {}, details, marks);
  element.onkeydown = (event) => {
    const key = plainKey(event), move = event.target === summary && { ArrowDown: "nextSibling", ArrowUp: "previousSibling" }[event.key];
    if (move) element[move]?.querySelector("summary").focus();
    else if (key in LABELS && !marks.hidden && project.gold) give(LABELS[key]);
    else if (details.open && shown?.keys[key]) shown.keys[key]();
    else return;
    event.preventDefault();
  };
  return { element, spot, mark };
}

// `onMarks` is told, of each row, whether it is one of the pack's candidates.
export function list(element, onMarks = () => {}) {
  let rows = [], serial = 0;
  const show = (marks) => {
    rows.forEach((own, place) => own.mark(marks[place]));
    onMarks(rows.map((_, place) => Boolean(marks[place])));
  };
  const { renew } = follower({
    busy: element,
    inputs: () => [serial, rules.text(), versions(), project.status.labels.version],
    toil: rules.text,
    async work(call) {
      const isOfUse = rows.length && ((project.gold && !rules.isBlank()) || tally().yes);
      show(isOfUse ? (await call("marks", { text: rules.text(), spots: rows.map(({ spot }) => spot) })).marks : []);
    },
    failed: () => show([]),
  });
  return {
    renew,
    show(items) {
      [rows, serial] = [items.map(row), serial + 1];
      fill(element, rows.map((own) => own.element));
      renew();
    },
  };
}
