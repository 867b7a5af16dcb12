// Requests to the server, and the loop that follows a task's status.
const BUSY_MILLISECONDS = 500, IDLE_MILLISECONDS = 3000;
const LOST = "The server was restarted before this page saw your check end. Your work is saved, so try again.";

export const byId = (id) => document.getElementById(id);

// Gives the answer's JSON with its `status`. A server that cannot be reached has status 0.
export async function ask(path, options = {}) {
  try {
    const response = await fetch(path, options);
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0, error: "The server cannot be reached." };
  }
}

export function notice(text) {
  return Object.assign(document.createElement("p"), { className: "notice", textContent: text });
}

function showScore(status) {
  const badge = document.querySelector(".tasks [aria-current] .score");
  if (status.score === null) return;
  badge.textContent = badge.textContent.replace(/.*\//, `${status.score}/`);
  badge.className = `score ${status.is_complete ? "is-full" : status.score ? "is-part" : ""}`;
}

// Shows a task's results in #results. It gives a function that asks for a check.
export function follow(task, onStatus) {
  let timer, shown, awaitedQueue, turn = 0;

  async function update(path, options) {
    const mine = ++turn;
    clearTimeout(timer);
    const answer = await ask(path, options);
    if (mine !== turn) return;
    if (!answer.error) {
      const isLost = !options && !answer.is_busy && awaitedQueue && awaitedQueue !== answer.queue_id;
      if (!isLost) awaitedQueue = answer.is_busy && answer.queue_id;
      // The server has escaped every text in this.
      const html = (isLost ? notice(LOST).outerHTML : "") + answer.html;
      if (html !== shown) byId("results").innerHTML = shown = html;
      showScore(answer);
      onStatus(answer);
    } else if (answer.error !== byId("results").firstChild?.textContent) {
      byId("results").replaceChildren(notice(answer.error));
      // A refused check stays on show until something else has happened.
      if (!options) shown = null;
    }
    timer = setTimeout(() => update(`${task}/status`), answer.is_busy ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
  }

  update(`${task}/status`);
  addEventListener("focus", () => update(`${task}/status`));
  return (query = "") => update(`${task}/check${query}`, { method: "POST" });
}
