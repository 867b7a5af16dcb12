// The editor. It saves as you type, and never replaces a version that it has not shown.
import { ask, byId } from "./server.js";

const SAVE_MILLISECONDS = 400, RETRY_MILLISECONDS = 2000;
const MODES = { c: "text/x-csrc", h: "text/x-csrc", scala: "text/x-scala", md: "markdown", toml: "toml" };

export class Editor {
  // By name: the document, the version that it began from, and whether it has unsaved changes.
  #files = new Map();
  #problems = { said: "[]", marks: [] };

  constructor(lab, owner, onCheck) {
    this.lab = lab;
    this.historyKey = (name) => `history ${owner} ${lab} ${name}`;
    addEventListener("pagehide", () => this.#keepHistories());
    this.view = CodeMirror(byId("editor"), {
      lineNumbers: true,
      lineWrapping: true,
      matchBrackets: true,
      readOnly: true,
      screenReaderLabel: "The file. Escape leaves the editor.",
      extraKeys: {
        "Ctrl-Enter": onCheck, "Cmd-Enter": onCheck,
        "Ctrl-S": () => this.saveAll(), "Cmd-S": () => this.saveAll(),
        "Ctrl-/": "toggleComment", "Cmd-/": "toggleComment",
        "Shift-Tab": "indentLess",
        Tab: (view) => view.execCommand(view.somethingSelected() ? "indentMore" : view.getOption("indentWithTabs") ? "insertTab" : "insertSoftTab"),
        Esc: () => document.querySelector("[role=tab][aria-selected=true]").focus(),
      },
    });
    new ResizeObserver(() => this.view.refresh()).observe(byId("editor"));
    byId("take-theirs").onclick = () => this.#settle(false);
    byId("keep-mine").onclick = () => this.#settle(true);
  }

  get isSaved() {
    return [...this.#files.values()].every((file) => !file.isChanged && !file.saving);
  }

  async open(name) {
    this.wanted = name;
    if (!this.#files.has(name)) {
      const found = await ask(`${this.lab}/files/${name}`);
      if (found.error) return this.#say(found.error, true);
      const doc = CodeMirror.Doc(found.text, MODES[name.split(".").pop()] ?? null);
      const kept = JSON.parse(sessionStorage.getItem(this.historyKey(name)));
      if (kept?.text === found.text) doc.setHistory(kept.history);
      const file = { name, doc, version: found.version, lock: name.startsWith("reading/") ? "Read only" : found.lock };
      doc.on("change", (_, change) => change.origin !== "setValue" && this.#onChange(file));
      if (!this.#files.has(name)) this.#files.set(name, file);
    }
    const file = this.#files.get(name), usesTabs = /\.[chS]$/.test(name);
    if (this.wanted !== name) return;
    if (this.view.getDoc() !== file.doc) this.view.swapDoc(file.doc);
    const options = { readOnly: Boolean(file.lock), indentWithTabs: usesTabs, indentUnit: usesTabs ? 4 : 2 };
    Object.entries(options).forEach((option) => this.view.setOption(...option));
    this.#say(file.lock || (this.isSaved ? "Saved" : "Not saved yet"), Boolean(file.lock) && !name.startsWith("reading/"));
  }

  // Lets Ctrl+Z reach back past a visit to another page. A history that is too large is let go.
  #keepHistories() {
    for (const { name, doc } of this.#files.values()) {
      try {
        if (doc.historySize().undo) sessionStorage.setItem(this.historyKey(name), JSON.stringify({ text: doc.getValue(), history: doc.getHistory() }));
      } catch {
        sessionStorage.removeItem(this.historyKey(name));
      }
    }
  }

  #say(text, isTrouble = false) {
    Object.assign(byId("saving"), { textContent: text, title: text, className: isTrouble ? "is-trouble" : "" });
  }

  #onChange(file) {
    file.isChanged = true;
    if (!file.theirs) this.#say("Saving");
    file.timer ??= setTimeout(() => this.#save(file), SAVE_MILLISECONDS);
  }

  async #save(file) {
    clearTimeout(file.timer);
    file.timer = null;
    while (file.saving) await file.saving;
    if (!file.isChanged || file.theirs) return;
    file.isChanged = false;
    const request = { method: "PUT", body: file.doc.getValue(), headers: { "If-Match": `"${file.version}"` } };
    const answer = await (file.saving = ask(`${this.lab}/files/${file.name}`, request));
    file.saving = null;
    if (!answer.error) {
      file.version = answer.version;
      return this.isSaved && this.#say("Saved");
    }
    file.isChanged = true;
    this.#say(answer.status === 409 ? "Not saved" : `Not saved. ${answer.error}${answer.status ? "" : " Keep this page open, or copy your text."}`, true);
    if (answer.status === 409) {
      file.theirs = answer;
      this.#showConflict();
    } else if (answer.status !== 413) {
      file.timer ??= setTimeout(() => this.#save(file), RETRY_MILLISECONDS);
    }
  }

  // Tells whether everything is now on the server's disk.
  async saveAll() {
    await Promise.all([...this.#files.values()].map((file) => this.#save(file)));
    return this.isSaved;
  }

  #showConflict() {
    const file = [...this.#files.values()].find((one) => one.theirs);
    byId("conflict").hidden = !file;
    if (file) byId("conflict").firstChild.textContent = `${file.theirs.error} Whichever you choose, Ctrl+Z brings back the other.`;
    return file;
  }

  // Both versions pass through the editor's history, so neither choice loses one.
  #settle(keepsMine) {
    const file = this.#showConflict(), mine = file.doc.getValue();
    file.doc.setValue(file.theirs.text);
    file.doc.changeGeneration(true);
    if (keepsMine) file.doc.setValue(mine);
    Object.assign(file, { version: file.theirs.version, theirs: null, isChanged: keepsMine });
    this.#showConflict();
    this.#say("Saved");
    this.#save(file);
    this.view.focus();
  }

  // Takes in each file that has changed elsewhere, unless it has changed here too.
  async catchUp(versions) {
    for (const [name, version] of Object.entries(versions)) {
      const file = this.#files.get(name), known = file?.version;
      if (!file || known === version || file.isChanged || file.saving) continue;
      const found = await ask(`${this.lab}/files/${name}`);
      if (found.error || found.version === known || file.version !== known || file.isChanged || file.saving) continue;
      const cursor = file.doc.getCursor();
      file.doc.setValue(found.text);
      file.doc.setCursor(cursor);
      Object.assign(file, { version: found.version, lock: found.lock });
      await this.open(this.wanted);
      if (!found.lock) this.#say(found.text ? "Changed elsewhere, and reloaded" : "Emptied or deleted elsewhere");
    }
  }

  // Puts each of the compiler's messages under its line.
  showProblems(name, problems) {
    const doc = this.#files.get(name)?.doc, said = JSON.stringify(problems);
    if (!doc || said === this.#problems.said) return;
    this.#problems.marks.forEach((clear) => clear());
    const marks = problems.filter(({ line }) => line >= 1 && line <= doc.lineCount()).map(({ line, kind, text }) => {
      const message = Object.assign(document.createElement("div"), { className: `problem is-${kind}`, textContent: text });
      const widget = doc.addLineWidget(line - 1, message), handle = doc.addLineClass(line - 1, "background", "has-problem");
      return () => [widget.clear(), doc.removeLineClass(handle, "background", "has-problem")];
    });
    this.#problems = { said, marks };
    if (marks.length && this.view.getDoc() === doc) this.view.scrollIntoView({ line: Math.min(problems[0].line, doc.lineCount()) - 1, ch: 0 }, 80);
  }
}
