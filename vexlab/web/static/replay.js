// Shows a task's replay, and has one recorded if there is none of the file as it is now.
import { byId, follow } from "./server.js";

const { task } = byId("recording").dataset;
// Only our own Replay button starts a recording unasked. A link from elsewhere must not.
let isWanted = sessionStorage.getItem("record") === task;
sessionStorage.removeItem("record");

const record = follow(task, (status) => {
  byId("record").hidden = status.is_busy || status.has_replay;
  if (status.has_replay && byId("player").hidden) {
    Object.assign(byId("player"), { src: `${task}/replay.html`, hidden: false, onload: () => byId("player").contentWindow.focus() });
    byId("recording").hidden = true;
  } else if (isWanted && !status.has_replay) {
    record("?replay");
  }
  isWanted = false;
});
byId("record").onclick = () => record("?replay");
