// The Label view: one candidate at a time, answered by keyboard.

import { $, baseName, call, counted, el, newestOnly, notice, number } from "./common.js";
import { context, tree, why } from "./detail.js";
import { showProblem } from "./editor.js";
import { ownPack, ownText, project, state } from "./state.js";

const ANSWERS = { y: "yes", n: "no", u: "unsure" };
// Null while nothing is on show, so that no key can label a candidate that was not seen.
let question = null;
let saving = false;

export const refresh = newestOnly(async (isNewest) => {
  question = null;
  $("answers").hidden = !project.gold;
  if (!project.gold) {
    return $("question").replaceChildren(notice(
      "To label, name a pack and a new file for the labels: vpematch serve CORPUS --patterns mine.vpm --gold labels.tsv"));
  }
  try {
    const next = await call("next", { text: ownText() });
    if (!isNewest()) return;
    showProblem(null);
    showTally(next.labels);
    $("left").textContent = `${counted(next.left, "candidate")} left`;
    question = next.matches ? next : null;
    show();
  } catch (error) {
    if (!isNewest()) return;
    showProblem(error, ownPack().name);
    for (const id of ["question", "evidence"]) $(id).replaceChildren();
  }
});

function showTally({ yes = 0, no = 0, unsure = 0 }) {
  $("tally").textContent = `${number(yes)} yes, ${number(no)} no, ${number(unsure)} unsure`;
}

function show() {
  document.querySelector("[data-key=r]").hidden = !(question?.matches.length > 1);
  if (!question) {
    $("evidence").replaceChildren();
    return $("question").replaceChildren(notice("Every candidate has a label. Go on to fit and compare."));
  }
  const [match] = question.matches;
  const grounds = el("details", {}, el("summary", {}, "What the pack thinks"), why(match, question.descriptions));
  grounds.open = $("evidence").querySelector("details")?.open ?? false;
  $("question").replaceChildren(
    el("small", {}, `${baseName(match.file)}, sentence ${match.sentence}`), context(match, question.neighbours));
  $("evidence").replaceChildren(tree(match), grounds);
}

async function save(action, fields, done) {
  saving = true;
  try {
    showTally((await call(action, fields)).labels);
    $("confirmed").textContent = `${done} ${baseName(project.gold)}`;
    await refresh();
  } catch (error) {
    $("confirmed").replaceChildren(el("strong.bad", {}, `Not saved. ${error.message}`));
  } finally {
    saving = false;
  }
}

function press(key) {
  if (saving || !project.gold) return;
  if (key === "z") return save("undo", {}, "Took the last label out of");
  if (!question) return;
  if (key === "r") {
    question.matches.push(question.matches.shift());
    return show();
  }
  const { file, sentence, token, end, text, gold } = question.matches[0];
  const fields = { file, sentence, token, word: token === end ? text : "", label: ANSWERS[key], gold, which: question.which };
  if (key in ANSWERS) save("label", fields, `Saved “${ANSWERS[key]}” in`);
}

export function start() {
  for (const button of $("answers").querySelectorAll("button")) button.onclick = () => press(button.dataset.key);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, input, select");
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (state.tab === "label" && isPlain && !isTyping) press(event.key.toLowerCase());
  });
}
