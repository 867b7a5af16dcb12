// The guest's console. Bytes are a command's output, and a text is the server's last word.
import { byId } from "./server.js";

const SCROLLBACK_LINES = 20000, MAX_KEYS = 4000;

export function offerConsole(lab) {
  let terminal, fit, socket, ended;

  function openTerminal() {
    const fontFamily = getComputedStyle(document.documentElement).getPropertyValue("--mono");
    terminal = new Terminal({ fontFamily, fontSize: 12, scrollback: SCROLLBACK_LINES, theme: { background: "#0c0f14" } });
    terminal.loadAddon((fit = new FitAddon.FitAddon()));
    terminal.open(byId("terminal"));
    terminal.attachCustomKeyEventHandler((event) => !(event.key === "Tab" && event.shiftKey));
    terminal.onData((keys) => socket.readyState === WebSocket.OPEN && socket.send(keys.slice(0, MAX_KEYS)));
    new ResizeObserver(() => byId("terminal").offsetHeight && fit.fit()).observe(byId("terminal"));
  }

  function run(command) {
    const query = new URLSearchParams({ command, rows: terminal.rows, columns: terminal.cols });
    if (terminal.buffer.active.cursorX) terminal.writeln("");
    terminal.writeln(`\x1b[2m$ ${command}\x1b[0m`);
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${lab}/console?${query}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => terminal.write(typeof data === "string" ? `${data}\r\n` : new Uint8Array(data));
    socket.onopen = () => (byId("disconnect").disabled = false);
    socket.onerror = () => terminal.writeln("The server cannot be reached.");
    ended = new Promise((done) => (socket.onclose = done)).then(() => (byId("disconnect").disabled = true));
    if (/\bshell\b/.test(command)) terminal.focus();
  }

  byId("disconnect").onclick = () => socket.close();
  byId("command").form.onsubmit = async (event) => {
    event.preventDefault();
    byId("console").classList.add("has-terminal");
    if (!terminal) openTerminal();
    fit.fit();
    socket?.close();
    await ended;
    run(byId("command").value);
  };
}
