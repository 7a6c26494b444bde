// The Label view: one candidate at a time, answered by keyboard.

import { state } from "./address.js";
import { card } from "./card.js";
import { $, complain, counted, fill, notice, problem, say } from "./dom.js";
import { plainKey } from "./keys.js";
import { LABELS, placeOf, saveLabel } from "./marks.js";
import { act, project, versions } from "./project.js";
import * as rules from "./rules.js";
import { follower } from "./server.js";

const MISSED_FOR = 3000;
const controls = $("answers");
// Null while nothing is on show, so that no key can label a candidate that was not seen.
let shown = null;
// A candidate whose label was taken back. It is shown even if an earlier label now stands.
let recalled = null;
// Counted, since another tab's label and an undo here leave the file's version as it was.
let saves = 0;
let isSaving = false, missed = [], lastMiss = 0, release = () => {};

// Each tab holds a lock named for its candidate, and the browser frees it when the tab goes.
const elsewhere = async () => (await navigator.locks.query()).held.map(({ name }) => JSON.parse(name));

function claim(spot) {
  release();
  const done = new Promise((resolve) => (release = resolve));
  if (spot) return new Promise((held) => navigator.locks.request(JSON.stringify(spot), { mode: "shared" }, () => held() ?? done));
}

const asking = follower({
  busy: $("label"),
  inputs: () => [rules.text(), versions(), project.status.labels.version, saves],
  toil: rules.text,
  async work(call) {
    if (!project.gold) {
      return show(null, notice("To label, name a pack and a new file for the labels: vpematch serve CORPUS --patterns mine.vpm --gold labels.tsv"));
    }
    const text = rules.text();
    const { left, ...next } = await call("next", { text, keep: recalled ?? shown?.data.spot ?? null, later: await elsewhere() });
    const isOther = recalled && String(next.spot?.slice(0, 3)) !== String(recalled.slice(0, 3));
    const data = isOther ? await call("candidate", { text, spot: recalled }) : next;
    await claim(data.spot);
    fill($("left"), `${counted(left, "candidate")} left`, data.label && `; this one is labelled ${data.label}`);
    if (!data.spot) return show(null, notice("Every candidate has a label. Go on to review them, or to fit and compare."));
    // Drawing it anew would forget the rival and the answers that have been chosen.
    if (JSON.stringify(data) !== JSON.stringify(shown?.data)) show(card(data, { isBlind: true, controls }));
  },
  failed(error) {
    recalled = null;
    fill($("left"));
    show(null, problem(error));
  },
});

function show(next, message) {
  const focused = document.activeElement;
  shown = next;
  fill($("question"), next?.element ?? [message, project.gold && controls]);
  for (const each of controls.querySelectorAll("button")) each.disabled = !next && each.dataset.key !== "z";
  if (state.tab === "label" && document.activeElement !== focused) (focused.isConnected ? focused : document.querySelector("main")).focus();
}

const moveOn = (spot) => ([shown, recalled, saves] = [null, spot, saves + 1]);

async function save(change) {
  isSaving = true;
  try {
    await change();
    await asking.renew();
  } catch (error) {
    complain(`Not saved. ${error.message}`);
  }
  isSaving = false;
}

async function undo() {
  const { row } = await act("undo", {}, ({ row: { file, sentence, token, end, node } }) => {
    const numbers = [sentence, token, end, node].map((cell) => parseInt(cell) || null);
    moveOn(numbers[1] && [file, ...numbers]);
  });
  say(`Took back “${row.label}” for ${row.word ? `“${row.word}” in ` : ""}${row.sentence ? placeOf(row.file, row.sentence) : row.file}.`);
}

function press(key) {
  if (!project.gold || !(key in LABELS || ["z", "r", "a"].includes(key))) return false;
  const isEarly = isSaving || (!shown && $("label").ariaBusy === "true");
  if (isEarly) [missed, lastMiss] = [[...missed, key], performance.now()];
  else if (performance.now() - lastMiss > MISSED_FOR) missed = [];
  $("missed").hidden = !missed.length;
  fill($("missed"), `${counted(missed.length, "key")} did not count (${missed.join(" ")}), since the next candidate was not on show yet.`);
  if (isEarly) return true;
  if (key === "z") save(undo);
  else if (shown && key in LABELS) save(() => saveLabel(shown.data, LABELS[key], shown.rival(), shown.answers, () => moveOn(null)));
  else shown?.keys[key]();
  return true;
}

export const refresh = () => asking.renew();

for (const each of controls.querySelectorAll("button")) each.onclick = () => press(each.dataset.key);
document.addEventListener("keydown", (event) => void (state.tab === "label" && press(plainKey(event)) && event.preventDefault()));
