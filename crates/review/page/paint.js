// Draws on the canvases.

const STYLE = getComputedStyle(document.documentElement);
/** From the background to the loudest. Grey leaves the colours to the marks. */
const [PAPER, INK] = [250, 8];
/** Narrower items, in pixels, get no label. */
const LABELLED = 24;

function colour(name) {
  return STYLE.getPropertyValue(`--${name}`);
}

/** Gives a context whose unit is the page's pixel. */
function cleared(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  return context;
}

/** The shades come column after column, each from the bottom up. */
export function shadesToImage(shades, rows) {
  const columns = shades.length / rows;
  const pixels = new ImageData(columns, rows);
  shades.forEach((shade, place) => {
    const pixel = 4 * ((rows - 1 - (place % rows)) * columns + Math.floor(place / rows));
    const grey = PAPER + (INK - PAPER) * (shade / 255) * (0.4 + (0.6 * shade) / 255);
    pixels.data[pixel] = pixels.data[pixel + 1] = pixels.data[pixel + 2] = grey;
    pixels.data[pixel + 3] = 255;
  });
  const image = new OffscreenCanvas(columns, rows);
  image.getContext("2d").putImageData(pixels, 0, 0);
  return image;
}

export function paintView(view) {
  const context = cleared(view.canvas);
  const { left, width, height, spectrum } = view.layout;
  paintAxes(context, view);
  context.beginPath();
  context.rect(left, 0, width, height);
  context.clip();
  if (spectrum > 0 && view.spectrogram) {
    const { start, end, band, image } = view.spectrogram;
    const [x, y] = [view.x(start), view.y(band[1])];
    context.drawImage(image, x, y, view.x(end) - x, view.y(band[0]) - y);
    context.clearRect(left, spectrum, width, height - spectrum);
  }
  if (spectrum < height && view.waveforms) paintWaveforms(context, view);

  const chosen = view.draft ?? (view.selected?.recording === view.place ? view.selected : null);
  view.items.filter((item) => !isSame(item, chosen)).forEach((item) => paintItem(context, view, item, false));
  if (chosen) paintItem(context, view, chosen, true);
  context.fillStyle = colour("no");
  if (view.playhead !== null) context.fillRect(view.x(view.playhead), 0, 1.5, height);
  context.strokeStyle = colour("muted");
  context.lineWidth = 1;
  context.strokeRect(left, 0, width, height);
}

/** Whether two items are one mark, verdict or detection. */
function isSame(a, b) {
  if (!a || !b) return false;
  return a.id === null ? b.id === null && a.span[0] === b.span[0] && a.label === b.label : a.id === b.id;
}

/** Each channel fills a lane, at the scale of what is in view. */
function paintWaveforms(context, view) {
  const [{ start, end, columns, values }, { height, spectrum }] = [view.waveforms, view.layout];
  const lane = (height - spectrum) / view.lanes;
  const time = (column) => start + ((end - start) * (column + 0.5)) / columns;
  const shown = [...Array(columns).keys()].filter((column) => time(column) >= view.span[0] && time(column) <= view.span[1]);
  const [first, step] = [view.x(time(0)), view.x(time(1)) - view.x(time(0))];
  context.strokeStyle = colour("ink");
  context.lineJoin = "round";
  for (let channel = 0; channel < view.lanes; channel++) {
    const pair = (column) => values.subarray(2 * (channel * columns + column)).subarray(0, 2);
    const known = shown.flatMap((column) => [...pair(column)]).filter(Number.isFinite);
    const [lowest, highest] = [Math.min(...known), Math.max(...known)];
    const share = (value) => (highest > lowest ? (value - lowest) / (highest - lowest) : 0.5);
    context.beginPath();
    for (const column of shown) {
      const ys = [...pair(column)].map((value) => spectrum + lane * (channel + 0.94 - 0.86 * share(value)));
      if (ys.every(Number.isFinite)) {
        ys.forEach((y) => context.lineTo(first + column * step, y));
      } else {
        context.stroke();
        context.beginPath();
      }
    }
    context.stroke();
  }
}

function paintItem(context, view, item, isChosen) {
  const { left, right, top, bottom } = view.box(item);
  const shape = [left, top, Math.max(right - left, 1), bottom - top];
  context.fillStyle = context.strokeStyle = colour(isChosen && item.id === null && item.state !== "mark" ? "asked" : item.state);
  context.globalAlpha = 0.07;
  context.fillRect(...shape);
  // Many narrow boxes would hide the recording, so those show as ticks.
  const isTick = right - left < 4 && item.state !== "mark" && !isChosen;
  context.globalAlpha = isChosen || isTick ? 1 : 0.75;
  context.lineWidth = isChosen ? 3 : 1;
  context.strokeRect(...(isTick ? [left, 0, shape[2], 12] : shape));
  context.globalAlpha = 1;
  if (isChosen || right - left > LABELLED) {
    const room = isChosen ? 200 : right - left;
    const width = Math.min(context.measureText(item.label).width + 6, room);
    context.fillRect(left, top, width, 15);
    context.fillStyle = "black";
    context.fillText(item.label, left + 3, top + 11, width - 6);
  }
}

/** Round values from one end to the other, and the decimals that tell them apart. */
function ticks([low, high], count, steps = []) {
  const least = (high - low) / Math.max(count, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const round = [1, 2, 5, 10].map((digit) => digit * decade).find((step) => step >= least);
  const step = (least > 10 && steps.find((own) => own >= least)) || round;
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => (first + place) * step);
  return { values, decimals: Math.max(-Math.floor(Math.log10(step) + 1e-9), 0) };
}

/** As 12.5 s, 3:05 or 2:00:30. */
export function clock(time, decimals) {
  const rounded = Number(time.toFixed(decimals));
  if (rounded < 60) return `${rounded.toFixed(decimals)} s`;
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

function paintAxes(context, view) {
  const { left, width, height, spectrum } = view.layout;
  context.fillStyle = colour("muted");
  context.textAlign = "center";
  const times = ticks(view.span, width / 100, [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400]);
  for (const time of times.values) {
    context.fillRect(view.x(time), height, 1, 4);
    context.fillText(clock(time, times.decimals), Math.min(view.x(time), left + width - 24), height + 17);
  }
  context.textAlign = "right";
  const label = (text, y) => context.fillText(text, left - 6, Math.max(y + 4, 10), left - 8);
  const [size, unit] = [[1e6, "MHz"], [1e3, "kHz"], [1, "Hz"]].find(([size]) => view.band[1] >= 2 * size) ?? [1, "Hz"];
  const frequencies = ticks(view.band.map((edge) => edge / size), spectrum / 50);
  for (const value of spectrum ? frequencies.values : []) {
    context.fillRect(left - 4, view.y(value * size), 4, 1);
    label(`${value.toFixed(frequencies.decimals)} ${unit}`, view.y(value * size));
  }
  const lane = (height - spectrum) / view.lanes;
  if (lane >= 12) view.recording.channels.forEach((name, channel) => label(name, spectrum + lane * (channel + 0.5)));
  context.textAlign = "left";
}

export function paintOverview(view) {
  const context = cleared(view.overview);
  const [{ left, width }, height] = [view.layout, view.overview.clientHeight];
  const x = (time) => left + (width * time) / view.recording.seconds;
  context.fillStyle = colour("muted");
  context.fillText(clock(view.recording.seconds, view.recording.seconds < 1 ? 3 : 0), 0, height / 2 + 4, left - 6);
  context.fillStyle = "#eef1f4";
  context.fillRect(left, 0, width, height);
  for (const { state, span } of view.everything) {
    context.fillStyle = colour(state);
    context.fillRect(x(span[0]), state === "listed" ? height / 2 : 3, Math.max(x(span[1]) - x(span[0]), 1.5), height / 2 - 3);
  }
  context.strokeStyle = colour("ink");
  context.lineWidth = 2;
  context.strokeRect(x(view.span[0]), 1, Math.max(x(view.span[1]) - x(view.span[0]), 2), height - 2);
}

/** Precision and recall from the lowest threshold to the highest, with a rule at one point. */
export function paintCurve(canvas, curve, chosen) {
  const context = cleared(canvas);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  // The slider's knob stops this far from each end.
  const x = (place) => 8 + ((width - 16) * place) / Math.max(curve.length - 1, 1);
  context.lineWidth = 2;
  for (const [figure, stroke] of [["precision", colour("accent")], ["recall", "#c75400"]]) {
    context.beginPath();
    curve.forEach((point, place) => context.lineTo(x(place), height - 2 - (height - 4) * (point[figure] ?? NaN)));
    context.strokeStyle = stroke;
    context.stroke();
  }
  context.fillStyle = colour("ink");
  context.fillRect(x(chosen), 0, 1, height);
}
