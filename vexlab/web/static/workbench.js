// A task's page: joins the editor, the checks, the hints and the console.
import { offerConsole } from "./console.js";
import { Editor } from "./editor.js";
import { ask, byId, follow, notice } from "./server.js";

const { lab, task, file } = byId("workbench").dataset;
const tabs = [...document.querySelectorAll("[role=tab]")];
const fileButtons = [...byId("files").querySelectorAll("button")];
const editor = new Editor(lab, byId("workbench").dataset.owner, check);

function selectTab(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function openFile(name) {
  fileButtons.forEach((button) => button.setAttribute("aria-pressed", button.dataset.name === name));
  byId("reading").value = name.startsWith("reading/") ? name : "";
  return editor.open(name);
}

async function check() {
  selectTab(tabs[0]);
  if (await editor.saveAll()) return startCheck();
  byId("results").replaceChildren(notice("Your changes are not saved, so they cannot be checked yet."));
}

await openFile(file);
const startCheck = follow(task, (status) => {
  editor.catchUp(status.versions);
  editor.showProblems(file, status.problems);
});

tabs.forEach((tab, index) => {
  tab.onclick = () => selectTab(tab);
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    selectTab(next);
    next.focus();
  };
});
fileButtons.forEach((button) => (button.onclick = () => openFile(button.dataset.name)));
byId("reading").onchange = (event) => openFile(event.target.value || file);
byId("check").onclick = check;
byId("enlarge").onclick = (event) => event.target.setAttribute("aria-pressed", byId("desk").classList.toggle("is-enlarged"));
byId("hint").onclick = async () => {
  const { hints, of, error } = await ask(`${task}/hint`, { method: "POST" }), list = byId("hints").querySelector("ol");
  if (error) return list.append(notice(error));
  list.replaceChildren(...hints.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  byId("hints-shown").textContent = hints.length;
  byId("hint").disabled = hints.length === of;
};
offerConsole(lab);

addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.defaultPrevented && check());
addEventListener("beforeunload", (event) => editor.isSaved || event.preventDefault());
// The next page must see what was typed a moment ago.
addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await editor.saveAll();
  if (link.id === "replay") sessionStorage.setItem("record", task);
  location = link.href;
});
byId("workbench").dataset.isReady = "";
