// Joins the parts: what is selected, what is being checked, and what each key and button does.

import { clock } from "./paint.js";
import { byId, showProgress, showStatus } from "./panel.js";
import { Player, speeds } from "./player.js";
import { listen } from "./pointer.js";
import { edit, getJson, post } from "./server.js";
import { View } from "./view.js";

/** The kind of an event that is not the one asked about, and was given no other name. */
const OTHER = "other";
/** In milliseconds. */
const POLLING = 250;

function showError({ message }) {
  Object.assign(byId("error"), { hidden: false, textContent: message });
}
window.addEventListener("unhandledrejection", ({ reason }) => showError(reason));

const outline = await getJson("outline");
const view = new View(byId("view"), byId("overview"), outline.recordings, showRecording);
const player = new Player(view, () => (byId("play-text").textContent = player.isPlaying ? "Stop" : "Play"));
let status = await getJson("status");
let progress = await getJson("progress");
/** "teach" or "measure" while detections are put to the user one after another. */
let purpose = null;
/** The changes that are under way, in order. */
let pending = Promise.resolve();
let unfinished = 0;

/** Makes changes one at a time, and then shows their effects. */
function act(task) {
  unfinished++;
  document.body.ariaBusy = true;
  const done = pending.then(async () => {
    try {
      byId("error").hidden = true;
      await task();
      status = await getJson("status");
    } finally {
      unfinished--;
      show();
    }
    view.loadItems();
    view.loadOverview();
  });
  // The next change goes ahead whatever happens, and a failure is still shown.
  pending = done.catch(showError);
}

function show() {
  showStatus(status, (change) => act(() => edit(change).then(askAgain)));
  showProgress(progress, status, outline.least_marks);
  const item = view.selected;
  const isDetection = Boolean(item) && item.state !== "mark";
  byId("asked").textContent = question(item);
  byId("answers").hidden = !isDetection;
  byId("remove").hidden = (item?.id ?? null) === null;
  byId("stop").hidden = !purpose;
  for (const own of ["teach", "measure"]) byId(own).ariaPressed = purpose === own;
  if (purpose === "measure") byId("list").scrollIntoView({ block: "nearest" });
  document.body.ariaBusy = unfinished > 0;
  view.draw();
}

function question(item) {
  if (!item && purpose) return "Nothing is left to check.";
  if (!item) return status.model ? "Click a detection to check it, or drag to mark an event." : "Drag across an event to mark it.";
  const decimals = Math.max(2, 1 - Math.floor(Math.log10(item.span[1] - item.span[0] || 0.01)));
  const where = `at ${clock(item.span[0], decimals)}`;
  if (item.state === "mark") return `“${item.label}” ${where}`;
  const said = item.id === null ? "" : `; you said ${item.state}`;
  return `Is this “${item.label}”? (${where}, score ${item.score?.toPrecision(2) ?? "unknown"}${said})`;
}

function showRecording() {
  const { possible, usual } = speeds(view.recording);
  const kept = possible.includes(Number(byId("speed").value)) ? Number(byId("speed").value) : usual;
  byId("speed").replaceChildren(...possible.map((speed) => new Option(`×${speed}`, speed, false, speed === kept)));
  byId("recording").value = view.place;
  byId("display").value = view.display;
  byId("band").hidden = view.display === "waveforms";
  [byId("low").value, byId("high").value] = view.band;
}

function openNext(step) {
  player.stop();
  if (outline.recordings[view.place + step]) view.open(view.place + step);
}

function focusOn(item) {
  player.stop();
  view.selected = item;
  if (item) view.centre(item);
}

/** Puts the next detection to the user, if they are checking. */
async function askAgain() {
  if (purpose) focusOn(await getJson("next", { purpose }));
}

function check(wanted) {
  purpose = wanted;
  view.selected = null;
  act(askAgain);
}

function save(mark) {
  act(async () => {
    const saved = await edit({ ...mark, edit: "mark" });
    // A new mark is not selected, so that the next key is not taken to be about it.
    if (!purpose) view.selected = mark.id === null ? null : saved;
  });
}

function answer(is_event, label) {
  const item = view.selected;
  // An answer must be about what is on the screen, and that may be about to change.
  if (!item || item.state === "mark" || unfinished > 0) return;
  act(async () => {
    view.selected = await edit({ ...item, edit: "verdict", purpose: purpose ?? "teach", label: label ?? item.label, is_event });
    await askAgain();
  });
}

/** Names the kind of what is selected, or else of new marks. */
function chooseKind(place) {
  const [label, item] = [status.labels[place]?.label, view.selected];
  if (!label) return;
  if (!item) byId("label").value = label;
  else if (item.state === "mark") save({ ...item, label });
  else answer(true, label);
}

function remove() {
  const id = view.selected?.id ?? null;
  if (id === null) return;
  view.selected = null;
  act(() => edit({ edit: "remove", id }).then(askAgain));
}

function undo() {
  act(async () => {
    const item = await edit({ edit: "undo" });
    view.selected = null;
    if (purpose) await askAgain();
    else if (item) view.centre(item);
  });
}

function play() {
  if (player.isPlaying) return player.stop();
  const [speed, item] = [Number(byId("speed").value), view.selected];
  if (item?.recording !== view.place) return player.play(view.span, speed);
  // Enough of its surroundings to hear it against them.
  const margin = Math.max((item.span[1] - item.span[0]) / 2, 0.25 * speed);
  return player.play([item.span[0] - margin, item.span[1] + margin], speed);
}

async function followWork() {
  do {
    await new Promise((resolve) => setTimeout(resolve, progress.is_running ? POLLING : 0));
    progress = await getJson("progress");
    showProgress(progress, status, outline.least_marks);
  } while (progress.is_running);
  act(askAgain);
}

const BUTTONS = {
  yes: () => answer(true),
  no: () => answer(false),
  other: () => answer(true, OTHER),
  unsure: () => answer(null),
  stop: () => check(null),
  teach: () => check("teach"),
  measure: () => check("measure"),
  train: () => pending.then(() => post("train")).then(followWork),
  cancel: () => post("cancel"),
  "zoom-in": () => view.zoom(0.5),
  "zoom-out": () => view.zoom(2),
  "zoom-all": () => view.show(0, view.recording.seconds),
  remove,
  undo,
  play,
};
const KEYS = { y: "yes", n: "no", o: "other", u: "unsure", z: "undo", " ": "play", escape: "stop", delete: "remove", backspace: "remove" };
const MOVES = {
  arrowleft: () => view.move(-0.4),
  arrowright: () => view.move(0.4),
  arrowup: () => openNext(-1),
  arrowdown: () => openNext(1),
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
};

function onKey(event) {
  const [key, { target }] = [event.key.toLowerCase(), event];
  const isTyping = target.matches("input:not([type=range], [type=checkbox]), select");
  const isForControl = target.matches("[type=range]") ? key in MOVES : key === " " && target.matches("button, input, summary");
  if (isTyping && key === "enter") target.blur();
  if (isTyping || isForControl || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  const kind = /^[1-9]$/.test(key) && (() => chooseKind(key - 1));
  const action = MOVES[key] ?? BUTTONS[KEYS[key]] ?? kind;
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not give verdicts on detections that nobody saw.
  if (!event.repeat || key in MOVES) action();
}

for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).addEventListener("click", (event) => {
    // After a click with the mouse, the space bar plays, and does not press the button again.
    if (event.detail > 0) event.currentTarget.blur();
    action();
  });
}
const CHOICES = {
  recording: (value) => (player.stop(), view.open(Number(value))),
  display: (value) => (view.display = value),
  marked: (marked) => act(() => edit({ edit: "marked", marked })),
  speed: () => player.stop(),
};
for (const [id, choose] of Object.entries(CHOICES)) {
  byId(id).addEventListener("change", ({ target }) => {
    choose(target.value);
    target.blur();
    showRecording();
    view.refresh();
  });
}
byId("band").addEventListener("change", () => {
  const [lowest, highest] = view.recording.band;
  const band = [Math.max(byId("low").value || lowest, lowest), Math.min(byId("high").value || highest, highest)];
  if (band[0] < band[1]) view.band = band;
  showRecording();
  view.refresh();
});
document.addEventListener("keydown", onKey);
listen(view, {
  save,
  label: () => byId("label").value.trim() || byId("label").defaultValue,
  select(item) {
    // A detection that the user picks is no part of a random sample.
    purpose = null;
    view.selected = item;
    show();
  },
});

byId("folder").textContent = outline.folder;
byId("recording").replaceChildren(...outline.recordings.map(({ name }, place) => new Option(name.split(/[/\\]/).slice(-2).join("/"), place)));
byId("label").value = status.labels[0]?.label ?? byId("label").defaultValue;
view.open(0);
new ResizeObserver(() => view.refresh()).observe(view.canvas);
show();
followWork();
