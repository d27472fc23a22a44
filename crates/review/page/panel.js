// Fills the panel beside the recording. Labels and names are only ever set as text.

import { paintCurve } from "./paint.js";

/** The verdicts after which training again is worth its time. */
const ROUND = 20;
/** A smaller sample says next to nothing, and marks may make one up before any verdict. */
const LEAST_SAMPLE = 5;
const SHOWN_ROUNDS = 4;

export function byId(id) {
  return document.getElementById(id);
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function fillTable(id, rows) {
  byId(id).hidden = rows.length === 0;
  byId(id).tBodies[0].replaceChildren(...rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell)))));
}

function percent(share) {
  return share === null ? "–" : `${Math.round(100 * share)}%`;
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `change` takes an edit. */
export function showStatus(status, change) {
  const kind = ({ label, examples, is_wanted }, place) => {
    const box = Object.assign(element("input"), { type: "checkbox", checked: is_wanted, ariaLabel: `Find ${label}` });
    box.addEventListener("change", () => change({ edit: "wanted", label, is_wanted: box.checked }));
    return [box, label, examples, place < 9 ? element("kbd", place + 1) : ""];
  };
  fillTable("kinds", status.labels.map(kind));
  byId("labels").replaceChildren(...status.labels.map(({ label }) => new Option(label)));
  byId("marked").value = status.marked;
  byId("undo").disabled = !status.can_undo;
  const isGuess = (verdicts) => verdicts === 0 && status.marked !== "all";
  const round = ({ marks, verdicts, detections, precision, recall }) => {
    const figures = [precision, recall].map((share) => (isGuess(verdicts) ? "?" : `≈${percent(share)}`));
    return [marks, verdicts, detections, ...figures];
  };
  fillTable("rounds", status.rounds.slice(-SHOWN_ROUNDS).map(round));

  byId("with-model").disabled = !status.model;
  if (!status.model) return;
  const fresh = status.verdicts - (status.rounds.at(-1)?.verdicts ?? 0);
  const advice = fresh >= ROUND ? "Train again to learn from them." : `Train again after about ${ROUND}.`;
  byId("taught").textContent = `${counted(Math.max(fresh, 0), "new verdict")}. ${advice}`;
  showThresholds(status.model.kinds, change);
  const basis = isGuess(status.verdicts + status.model.fresh)
    ? "are guesses until you have checked some detections."
    : "are estimates. Recall leaves out events that gave no peak.";
  document.querySelectorAll(".basis").forEach((part) => (part.textContent = basis));
  showList(status.model);
}

function showThresholds(kinds, change) {
  // Sliders that are there stay, so that they keep the focus.
  const holder = byId("thresholds");
  if (holder.children.length !== kinds.length) {
    holder.replaceChildren(...kinds.map(() => byId("threshold").content.cloneNode(true)));
  }
  kinds.forEach(({ label, threshold, own_threshold, curve }, place) => {
    const part = (selector) => holder.children[place].querySelector(selector);
    const slider = part("input");
    const show = () => {
      const point = curve[slider.value];
      part("output").textContent = point
        ? `Above ${point.threshold.toPrecision(3)}: ${counted(point.count, "detection")}, ` +
          `precision ≈${percent(point.precision)}, recall ≈${percent(point.recall)}`
        : "Nothing was detected.";
      paintCurve(part("canvas"), curve, slider.valueAsNumber);
    };
    const set = (value) => change({ edit: "threshold", class: place, value });
    part(".name").textContent = kinds.length > 1 ? label : "";
    slider.ariaLabel = `Threshold of ${label}`;
    slider.max = Math.max(curve.length - 1, 0);
    slider.value = curve.findIndex((point) => point.threshold === threshold);
    [slider.oninput, slider.onchange] = [show, () => set(curve[slider.value].threshold)];
    Object.assign(part(".reset"), { hidden: threshold === own_threshold, onclick: () => set(own_threshold) });
    show();
  });
}

function showList({ sample, events, unchecked }) {
  const { listed, checked, right, precision, interval } = sample;
  byId("measured").replaceChildren(
    ...(interval && checked >= Math.min(LEAST_SAMPLE, listed)
      ? [
          element("strong", `Precision ${percent(precision)} (95%: ${interval.map(percent).join(" to ")})`),
          ` of all ${listed} detections: ${right} of ${checked} drawn at random are right.`,
        ]
      : ["These verdicts are never trained on. Forty give a fair idea."]),
  );
  byId("list").textContent = `events.csv has ${counted(events, "event")}: the ${events - unchecked} that you marked or confirmed, and ${unchecked} unchecked.`;
}

export function showProgress(progress, status, leastMarks) {
  const { is_running, stage, done, total, error, notes } = progress;
  const isReady = status.labels.some((kind) => kind.is_wanted && kind.examples >= leastMarks);
  byId("train").disabled = is_running || !isReady;
  byId("train").textContent = status.model ? "Train again" : "Train";
  byId("cancel").hidden = byId("progress").hidden = !is_running;
  byId("stage").textContent = is_running ? stage : isReady ? "" : `It needs ${leastMarks} marks of a kind.`;
  if (total > 1) byId("progress").value = done / total;
  else byId("progress").removeAttribute("value");
  const inPageWords = (text) =>
    text.replaceAll("--marked start", "“all up to my last mark”").replaceAll("--marked some", "“some events”");
  Object.assign(byId("refusal"), { hidden: !error, textContent: inPageWords(error ?? "") });
  byId("notes").hidden = notes.length === 0;
  byId("notes").lastChild.replaceChildren(...notes.map((note) => element("li", note)));
}
