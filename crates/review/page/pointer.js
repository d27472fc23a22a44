// What the mouse does on the canvases: it moves, zooms, selects, and draws and adjusts marks.

/** In pixels: how near an edge is gripped, and how far a click may slip. */
const GRIP = 5;
const SLIP = 4;
/** A mark has a band if it is drawn over this share of the spectrogram's height. */
const BANDED = 0.1;

/** `actions` has `select(item)` and `save(mark)`, and `label()` gives the kind of a new mark. */
export function listen(view, actions) {
  const { canvas, overview } = view;
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => scroll(view, event), { passive: false });
  canvas.addEventListener("pointerdown", (down) => {
    const isMoving = down.shiftKey || down.button !== 0;
    if (isMoving) pan(view, down);
    else if (down.offsetX >= view.layout.left) shape(view, down, actions);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) canvas.style.cursor = cursor(under(view, event));
  });
  canvas.addEventListener("dblclick", (event) => {
    const time = view.time(event.offsetX);
    if (!under(view, event)) actions.save(newMark(view, actions, [time, time], null));
  });
  overview.addEventListener("pointerdown", (down) => {
    const jump = ({ offsetX }) => {
      const { left, width } = view.layout;
      const [time, half] = [(view.recording.seconds * (offsetX - left)) / width, (view.span[1] - view.span[0]) / 2];
      view.show(time - half, time + half);
    };
    jump(down);
    drag(down, jump);
  });
}

function scroll(view, event) {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    view.move((unit * (event.deltaX || event.deltaY)) / view.layout.width);
  } else {
    view.zoom(Math.exp((unit * event.deltaY) / 300), view.time(event.offsetX));
  }
}

function drag(down, onMove, onEnd = () => {}) {
  const [target, listening] = [down.target, new AbortController()];
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", onMove, { signal: listening.signal });
  for (const type of ["pointerup", "pointercancel"]) {
    target.addEventListener(type, () => (listening.abort(), onEnd()), { signal: listening.signal });
  }
}

function pan(view, down) {
  let last = down.offsetX;
  drag(down, ({ offsetX }) => {
    view.move((last - offsetX) / view.layout.width);
    last = offsetX;
  });
}

/** The narrowest item at a place, and which of a mark's edges are there. */
function under(view, { offsetX: x, offsetY: y }) {
  const found = view.items
    .map((item) => ({ item, ...view.box(item) }))
    .filter(({ left, right, top, bottom }) => x > left - GRIP && x < right + GRIP && y > top - GRIP && y < bottom + GRIP)
    .sort((a, b) => a.right - a.left - (b.right - b.left))[0];
  if (found?.item.state !== "mark") return found;
  const isNear = (a, b) => Math.abs(a - b) < GRIP;
  const isWide = found.right - found.left > GRIP;
  const side = isWide ? [found.left, found.right].findIndex((edge) => isNear(x, edge)) : -1;
  const level = found.item.band && view.layout.spectrum ? [found.bottom, found.top].findIndex((edge) => isNear(y, edge)) : -1;
  return { ...found, side, level };
}

function cursor(found) {
  if (!found) return "crosshair";
  if (found.item.state !== "mark") return "pointer";
  return found.side >= 0 ? "ew-resize" : found.level >= 0 ? "ns-resize" : "move";
}

function newMark(view, actions, span, band) {
  return { id: null, state: "mark", recording: view.place, label: actions.label(), span, band };
}

function ordered(pair) {
  return pair.toSorted((a, b) => a - b);
}

/** A drag adjusts the mark that it starts on, or draws a new one. A click selects. */
function shape(view, down, actions) {
  const [found, from] = [under(view, down), view.time(down.offsetX)];
  const shaped = ({ offsetX, offsetY }) => {
    const time = view.time(offsetX);
    if (found?.item.state !== "mark") {
      const { spectrum } = view.layout;
      const hasBand = down.offsetY < spectrum && Math.abs(offsetY - down.offsetY) > BANDED * spectrum;
      const band = hasBand ? ordered([view.hertz(down.offsetY), view.hertz(offsetY)]) : null;
      return newMark(view, actions, ordered([from, time]), band);
    }
    const { item, side, level } = found;
    if (side >= 0) return { ...item, span: ordered(item.span.with(side, time)) };
    if (level >= 0) return { ...item, band: ordered(item.band.with(level, view.hertz(offsetY))) };
    return { ...item, span: item.span.map((edge) => edge + time - from) };
  };
  const onMove = (event) => {
    if (view.draft || Math.hypot(event.offsetX - down.offsetX, event.offsetY - down.offsetY) > SLIP) {
      view.draft = shaped(event);
      view.draw();
    }
  };
  drag(down, onMove, () => {
    const mark = view.draft;
    view.draft = null;
    if (mark) actions.save(mark);
    else actions.select(found?.item ?? null);
  });
}
