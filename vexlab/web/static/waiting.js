// Keeps #live up to date, for as long as the server marks it as waiting for something.
const USUAL_MILLISECONDS = 1000;

async function refresh() {
  const live = document.getElementById("live");
  if (!("isWaiting" in live.dataset)) return;
  await new Promise((wake) => setTimeout(wake, Number(live.dataset.isWaiting) || USUAL_MILLISECONDS));
  const html = await fetch(location.pathname).then((answer) => answer.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
  // Replacing it would take the keyboard's focus away, so that waits for a real change.
  if (fresh && !fresh.isEqualNode(live)) live.replaceWith(fresh);
  refresh();
}

refresh();
