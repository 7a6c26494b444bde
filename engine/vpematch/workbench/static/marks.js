// Saving a label.

import { recorded } from "./answers.js";
import { say } from "./dom.js";
import { act, corpus, shortName } from "./project.js";

export const LABELS = { y: "yes", n: "no", u: "unsure" };
export const placeOf = (file, sentence) => `${shortName(file)}, sentence ${sentence}`;

// Unless a card says otherwise, a yes is for the first rival and keeps the answers that it had.
export async function saveLabel(candidate, label, rival = candidate.matches[0], answers = recorded(candidate), then = undefined) {
  const [file, sentence, token] = candidate.spot, { end, gold } = rival.fields;
  const word = end >= token ? candidate.sentences[sentence][token] : "";
  await act("label", { file, sentence, token, word, label, gold: { ...gold, ...answers }, which: candidate.which, corpus }, then);
  say(`Saved “${label}” for ${word ? `“${word}” in ` : ""}${placeOf(file, sentence)}.`);
}
