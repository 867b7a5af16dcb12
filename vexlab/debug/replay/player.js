// Plays the recording that pairing.py wrote into the page. Its texts only ever become text nodes.
"use strict";
const { sides, rows, parting, source } = JSON.parse(document.getElementById("recording").textContent);
const PLAY_MILLISECONDS = 900;
const byId = (id) => document.getElementById(id);
const hex = (number) => "0x" + number.toString(16);

function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  element.append(...children.filter(Boolean));
  return element;
}

// A side's frame in a row, or else its last one before that.
function frameAt(side, row) {
  while (rows[row][side] === null) row--;
  return sides[side].frames[rows[row][side]];
}

const framesIn = (row) =>
  rows[row].flatMap((index, side) => (index === null ? [] : [sides[side].frames[index]]));

const isTelling = (frame) => frame.findings.length || frame.is_refused;

function caption(side, frame, isWaiting) {
  const labels = { step: "The judge sees: ", goal: "The goal: ", stop: "Refused by " };
  const findings = frame.findings.map((one) =>
    make("p", { finding: true, "is-stop": one.kind === "stop" }, make("b", {}, labels[one.kind]), one.text));
  const text = frame.kind === "end" ? side.ending : frame.text;
  const where = [`Cycle ${frame.cycle.toLocaleString("en")}`, frame.line && `from line ${frame.line} of ${source?.name ?? "the attack"}`, frame.place && `in ${frame.place}`];
  return make("div", { caption: true, "is-waiting": isWaiting }, text && make("p", {}, text), ...findings,
    make("p", { quiet: true }, where.filter(Boolean).join(", ")),
    frame.code && make("p", {}, make("code", {}, frame.code)));
}

function boxOf(box, frame) {
  const holds = (physical) => box.physical === physical || box.rows.some((row) => row.physical === physical);
  const physical = frame.physical - (frame.physical % 4);
  const isRefusing = frame.is_refused && physical && !box.is_former && holds(physical);
  const isStop = frame.findings.some((one) => one.kind === "stop");
  const element = make("div",
    { box: true, "is-guarded": box.guard, "is-former": box.is_former, "is-refusing": isRefusing, "is-stop": isStop },
    make("b", {}, box.title, make("small", {}, hex(box.physical))));
  element.dataset.id = box.id;
  for (const row of box.rows) {
    const isTouched = physical && row.physical === physical;
    const word = make("div", { word: true, "is-bent": row.was, "is-touched": isTouched },
      make("span", {}, row.label), make("span", {}, row.text));
    Object.assign(word.dataset, { to: row.to, ledTo: row.led_to === row.to ? "" : row.led_to });
    element.append(word, row.was ? make("s", {}, row.was) : "");
  }
  if (box.guard) element.append(make("em", {}, box.guard));
  return element;
}

// An arrow leaves the side of its word that faces the target, and comes down onto the target.
function drawArrows(picture) {
  for (const squeeze of ["is-tight", "is-tighter"]) {
    if ([...picture.children].some((level) => level.scrollWidth > level.clientWidth)) picture.classList.add(squeeze);
  }
  const svg = picture.querySelector("svg"), origin = picture.getBoundingClientRect();
  const svgElement = (tag) => document.createElementNS(svg.namespaceURI, tag);
  const arrow = (word, id, kind) => {
    const target = id && picture.querySelector(`[data-id="${id}"]`)?.getBoundingClientRect();
    if (!target) return;
    const from = word.getBoundingClientRect(), box = word.parentNode.getBoundingClientRect();
    const toward = target.left + target.right < box.left + box.right - 2 ? -1 : 1;
    const x = (toward < 0 ? box.left : box.right) - origin.left, y = (from.top + from.bottom) / 2 - origin.top;
    const inset = Math.min(18, target.width / 2), endY = target.top - origin.top - 1;
    const endX = Math.max(target.left + inset, Math.min(target.right - inset, x + origin.left + 9 * toward)) - origin.left;
    const group = svgElement("g"), path = svgElement("path"), below = box.bottom - origin.top;
    group.setAttribute("class", kind);
    path.setAttribute("d", `M${x} ${y} q${7 * toward} 0 ${7 * toward} 7 V${Math.max(y + 7, below - 5)} ` +
      `C${x + 7 * toward} ${endY - 4} ${endX} ${below} ${endX} ${endY} m-4 -5 l4 5 l4 -5`);
    group.append(path);
    svg.append(group);
  };
  svg.replaceChildren();
  for (const word of picture.querySelectorAll(".word")) {
    const isFormer = word.parentNode.classList.contains("is-former");
    arrow(word, word.dataset.ledTo, "is-former");
    arrow(word, word.dataset.to, isFormer ? "is-former" : word.classList.contains("is-bent") ? "is-bent" : "");
  }
}

function pictureOf(boxes, frame) {
  const levels = [...new Set(boxes.map((box) => box.level))].sort();
  const inLevel = (level) => boxes.filter((box) => box.level === level).map((box) => boxOf(box, frame));
  const picture = make("div", { picture: true }, ...levels.map((one) => make("div", { level: true }, ...inLevel(one))));
  picture.append(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  return picture;
}

function pmpTable(entries, frame) {
  const row = (one) => make("tr", { "is-secure": one.bits.includes("S"), "is-touched": one.entry === frame.pmp_entry },
    ...[`${one.entry}`, `${hex(one.start)} to ${hex(one.end)}`, one.bits || "no access", one.key ? `key ${one.key}` : ""]
      .map((text) => make("td", {}, text)));
  return [make("h4", {}, "PMP entries. The first that holds an address decides"), make("table", { pmp: true }, ...entries.map(row))];
}

function cacheLines(frame) {
  const timed = new Set(frame.timings.map(([line]) => line));
  const cells = [...frame.cache].map((letter, line) =>
    Object.assign(make("i", { [`used-${letter}`]: true, "is-timed": timed.has(line) }), { title: `line ${line}` }));
  return [make("h4", {}, "The data cache's 128 lines"), make("div", { lines: true }, ...cells)];
}

function timingBars(timings) {
  const all = timings.map(([, cycles]) => cycles), most = Math.max(...all), least = Math.min(...all);
  const bars = timings.map(([line, cycles]) => {
    const bar = make("i", {});
    bar.style.height = `${(3.2 * cycles) / most}rem`;
    return make("div", { "is-fast": cycles === least && 2 * least < most }, `${cycles}`, bar, `${line}`);
  });
  return [make("h4", {}, "Cycles of each timed load, over its line"), make("div", { timings: true }, ...bars)];
}

function showSide(number, row) {
  const side = sides[number], frame = frameAt(number, row), panel = panels[number];
  const { boxes, pmp, keys } = side.pictures[frame.picture];
  const title = side.defenses === "none" ? "With no defense" : `With ${side.defenses.replaceAll(",", ", ")}`;
  panel.classList.toggle("has-parted", parting !== null && row >= parting);
  panel.replaceChildren(
    make("header", {}, title, make("span", { verdict: true, [side.outcome]: true }, side.outcome)),
    caption(side, frame, rows[row][number] === null),
    ...(frame.cache ? cacheLines(frame) : []),
    ...(frame.timings.length ? timingBars(frame.timings) : []),
    ...(frame.cache ? [make("h4", {}, "The way to the secret")] : []),
    pictureOf(boxes, frame),
    ...(keys.length ? [make("h4", {}, "Rights, as last written"), make("p", { keys: true }, keys.join("; "))] : []),
    ...(pmp.length ? pmpTable(pmp, frame) : []));
}

function showSource(row) {
  const lines = framesIn(row).map((frame) => frame.line);
  sourceLines.forEach((line, index) => line.classList.toggle("is-now", lines.includes(index + 1)));
  // Once the runs are on different lines, each line says whose it is.
  const owners = new Set(lines.filter(Boolean)).size > 1 ? ["left", "right"] : [];
  sourceLines.forEach((line, index) => (line.dataset.side = owners[lines.indexOf(index + 1)] ?? ""));
  const first = byId("source").querySelector(".is-now");
  if (first) byId("source").scrollTop = first.offsetTop - byId("source").clientHeight / 3;
}

// `stops` has the rows that the slider visits, and `at` is the present one's place among them.
let stops = [], at = 0, playing = null;

function show(wanted) {
  at = Math.max(0, Math.min(stops.length - 1, wanted));
  sides.forEach((_, number) => showSide(number, stops[at]));
  showSource(stops[at]);
  document.querySelectorAll(".picture").forEach(drawArrows);
  byId("slider").value = at;
  byId("position").value = `${at + 1} of ${stops.length}${stops[at] === parting ? ": they part here" : ""}`;
  byId("slider").setAttribute("aria-valuetext", `${byId("position").value}. ${panels[0].querySelector(".caption").textContent}`);
}

function chooseStops(near) {
  const isShown = (row) => byId("routine").checked || framesIn(row).some((frame) => !frame.is_routine);
  stops = [...rows.keys()].filter(isShown);
  byId("slider").max = stops.length - 1;
  byId("ticks").replaceChildren(...stops.flatMap((row, place) => {
    const kinds = framesIn(row).flatMap((frame) => frame.findings.map((one) => one.kind));
    const tick = make("i", { "is-stop": kinds.includes("stop"), "is-parting": row === parting });
    tick.style.left = `${(100 * place) / (stops.length - 1)}%`;
    return framesIn(row).some(isTelling) || row === parting ? [tick] : [];
  }));
  show(stops.findLastIndex((row) => row <= near));
}

function play(isOn) {
  clearInterval(playing);
  byId("play").textContent = isOn ? "Pause" : "Play";
  if (isOn && (at === stops.length - 1 || stops[at] === parting)) show(0);
  playing = isOn ? setInterval(() => (at < stops.length - 1 ? show(at + 1) : play(false)), PLAY_MILLISECONDS) : null;
}

function moveTo(place) {
  play(false);
  show(place);
}

const panels = sides.map(() => make("div", { side: true }));
const sourceLines = (source?.lines ?? []).map((line) => make("li", {}, line || " "));
byId("source").append(make("ol", {}, ...sourceLines));
byId("source").hidden = !source;
byId("source").after(...panels);
byId("parting").hidden = parting === null;
byId("legend").textContent = [
  "Red: changed by the attacker. Dashed: the way as it was. Green: guarded. Yellow: this access. A ring: refused. Boxes show physical addresses.",
  sides[0].frames[0].cache && "A cache line's colour is its last use: grey by the program, blue by the kernel, red in a window.",
  sides.length > 1 && parting === null && "The two runs never part.",
  sides.some((side) => side.left_out) && "This run is long, so some of its middle is left out.",
].filter(Boolean).join(" ");

byId("slider").oninput = (event) => moveTo(Number(event.target.value));
byId("back").onclick = () => moveTo(at - 1);
byId("forward").onclick = () => moveTo(at + 1);
byId("parting").onclick = () => moveTo(stops.indexOf(parting));
byId("play").onclick = () => play(!playing);
byId("routine").onchange = () => chooseStops(stops[at]);
addEventListener("resize", () => show(at));
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target !== byId("slider") && !event.altKey && !event.metaKey) moveTo(at + step);
});
// It opens on what matters most: where the runs part, or else the last refusal or word of the judge's.
chooseStops(parting ?? Math.max(0, [...rows.keys()].findLastIndex((row) => framesIn(row).some(isTelling))));
