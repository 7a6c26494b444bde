// The earlier texts of each thing that the editor shows. The browser's own undo would mix them up.

const histories = new Map();
const MOST = 500;

// A text that `goesOn` from the last one takes its place.
export function remember(source, text, goesOn = false) {
  const { texts, at } = histories.get(source) ?? { texts: [], at: -1 };
  if (texts[at] === text) return;
  const kept = [...texts.slice(0, goesOn && at > 0 ? at : at + 1), text].slice(-MOST);
  histories.set(source, { texts: kept, at: kept.length - 1 });
}

// The text one step back or forward, if there is one.
export function step(source, by) {
  const history = histories.get(source);
  return history?.texts[history.at + by] === undefined ? undefined : history.texts[(history.at += by)];
}
