// Long work: its progress, and cancelling it. The server does one job at a time, for all tabs.

import { $, changed, complain, say, sentence } from "./dom.js";
import { act, poll, pollIn, project } from "./project.js";
import { call } from "./server.js";

let mine = null;

export const isBusy = () => Boolean(mine || project.status.job);

// The answer, or null if there is none; the user has then been told why.
export async function runJob(title, action, fields, failed = (error) => complain(sentence(error.message.split("\n")[0]))) {
  if (isBusy()) return null;
  changed((mine = { title, progress: [0, 0], seconds: 0 }));
  say("");
  pollIn(100);
  try {
    return await act(action, fields);
  } catch (error) {
    if (error.message === "stopped") say(`${title} was cancelled.`);
    else failed(error);
    return null;
  } finally {
    await poll();
    changed((mine = null));
  }
}

export function show() {
  const job = project.away ? null : (project.status.job ?? mine);
  for (const starter of document.querySelectorAll("[data-job]")) starter.ariaDisabled = isBusy();
  $("job").hidden = !job;
  if (!job) return;
  const [done, total] = job.progress;
  $("job-title").textContent = `${job.title}… ${Math.floor(job.seconds)} s`;
  $("cancel").disabled = !project.status.job;
  if (total) $("progress").value = done / total;
  else $("progress").removeAttribute("value");
}

$("cancel").onclick = () => call("cancel").catch((error) => complain(error.message));
