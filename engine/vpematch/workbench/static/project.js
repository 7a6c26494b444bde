// What the server was started with, and its latest word on the files, the model and long work.

import { changed } from "./dom.js";
import { call } from "./server.js";

const [IDLE_PAUSE, BUSY_PAUSE] = [1500, 300];

// `away` is the message while the server cannot be reached, and `returns` counts its returns.
export const project = { ...(await call("start")), away: "", returns: 0 };

// The version of the corpus that this page shows.
export const { corpus } = project.status;

// Of all that a pack's results depend on, apart from its text.
export const versions = () => [project.returns, project.status.imports, project.status.model.version];
export const tally = () => ({ yes: 0, no: 0, unsure: 0, ...project.status.labels.tally });

// Any place on the page may now be another word's. The search and unsaved rules outlast a reload.
function startOver() {
  window.onbeforeunload = null;
  location.reload();
}

function take(status) {
  const before = project.status;
  if (status.setup !== before.setup) throw new Error("The workbench was restarted with other files. Reload this page to work on those.");
  if (status.run === before.run && status.tick < before.tick) return; // It was overtaken on the way.
  if (status.corpus !== corpus) return startOver();
  const hasReturned = status.run !== before.run || project.away;
  Object.assign(project, { status, away: "", returns: project.returns + Boolean(hasReturned) });
  if (hasReturned || JSON.stringify({ ...status, tick: 0 }) !== JSON.stringify({ ...before, tick: 0 })) changed();
}

// A call that changes something. `then` sees the answer before the page hears of the new status.
export async function act(action, fields, then = () => {}) {
  try {
    // After a restart, what the page holds may be meant for other files.
    if (project.away) take(await call("status"));
    const answer = await call(action, fields);
    then(answer);
    if (answer.status) take(answer.status);
    return answer;
  } catch (error) {
    poll();
    throw error;
  }
}

let timer, sent = 0, heard = 0;

export async function poll() {
  const mine = ++sent, answer = call("status");
  await Promise.allSettled([answer]);
  if (mine < heard) return; // A later one has told whether the server is there.
  heard = mine;
  try {
    take(await answer);
  } catch (error) {
    if (project.away !== error.message) changed(Object.assign(project, { away: error.message }));
  }
  pollIn(project.status.job ? BUSY_PAUSE : IDLE_PAUSE);
}

export function pollIn(pause) {
  clearTimeout(timer);
  timer = setTimeout(poll, pause);
}

// A file's name, with as many folders as tell it from the others.
export const shortName = (() => {
  const parts = (file) => file.split(/[\\/]/);
  const namesakes = new Map();
  for (const own of project.vocabulary.files.map(parts)) namesakes.set(own.at(-1), [...(namesakes.get(own.at(-1)) ?? []), own]);
  return (file) => {
    const own = parts(file);
    const tail = (path, size) => path.slice(-size).join("/");
    let size = 1;
    while (size < own.length && namesakes.get(own.at(-1))?.filter((other) => tail(other, size) === tail(own, size)).length > 1) size++;
    return tail(own, size);
  };
})();

addEventListener("focus", poll);
pollIn(IDLE_PAUSE);
