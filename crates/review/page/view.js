// The stretch of a recording that is on the screen, and the pictures of it.

import { paintOverview, paintView, shadesToImage } from "./paint.js";
import { coalesced, get, getJson } from "./server.js";

/** The room for the axes, in pixels. */
const LEFT = 64;
const BOTTOM = 22;
/** Pictures reach this share of the view beyond each side, so that a move shows no gap. */
const MARGIN = 0.4;
const MOST_COLUMNS = 4096;
const MOST_ROWS = 400;
const FEWEST_SAMPLES = 64;

export class View {
  /** Pictures may lag behind `span`, and are then drawn stretched. */
  spectrogram = null;
  waveforms = null;
  items = [];
  everything = [];
  selected = null;
  /** A mark that is being drawn or moved. */
  draft = null;
  playhead = null;

  constructor(canvas, overview, recordings, onOpen) {
    Object.assign(this, { canvas, overview, recordings, onOpen });
    this.loadPictures = coalesced(() => this.#fetchPictures());
    this.loadItems = coalesced(() => this.#fetchItems());
  }

  get recording() {
    return this.recordings[this.place];
  }

  open(place) {
    const before = this.recording;
    this.place = place;
    const { rate, band, is_sound, channels } = this.recording;
    [this.spectrogram, this.waveforms, this.items, this.everything] = [null, null, [], []];
    if (before?.rate !== rate) {
      this.band = band;
      this.display = is_sound ? "spectrogram" : "waveforms";
      // About ten seconds of sound or of a heart, and less of what is sampled faster.
      this.span = [0, is_sound ? Math.min(10, 200000 / rate) : Math.max(10, 3000 / rate)];
    }
    this.lanes = channels.length;
    this.show(0, this.span[1] - this.span[0]);
    this.loadOverview();
    this.onOpen();
  }

  show(start, end) {
    const { seconds, rate } = this.recording;
    const length = Math.min(Math.max(end - start, FEWEST_SAMPLES / rate), seconds);
    const first = Math.min(Math.max((start + end - length) / 2, 0), seconds - length);
    this.span = [first, first + length];
    this.refresh();
  }

  /** By shares of the view. */
  move(share) {
    const [start, end] = this.span;
    this.show(start + share * (end - start), end + share * (end - start));
  }

  zoom(factor, about = (this.span[0] + this.span[1]) / 2) {
    this.show(...this.span.map((time) => about + factor * (time - about)));
  }

  /** Keeps the zoom if an item is plain to see at it. */
  centre({ recording, span: [start, end] }) {
    if (recording !== this.place) this.open(recording);
    const [own, shown] = [end - start, this.span[1] - this.span[0]];
    const length = own > 0 && (shown > 100 * own || shown < 2 * own) ? 30 * own : shown;
    this.show((start + end - length) / 2, (start + end + length) / 2);
  }

  refresh() {
    this.draw();
    return Promise.all([this.loadPictures(), this.loadItems()]);
  }

  /** The plot's place, and the heights of its two parts. */
  get layout() {
    const height = this.canvas.clientHeight - BOTTOM;
    const share = { spectrogram: 1, both: 0.6, waveforms: 0 }[this.display];
    const spectrum = Math.round(share * height);
    return { left: LEFT, width: Math.max(this.canvas.clientWidth - LEFT, 1), height, spectrum };
  }

  x(time) {
    const [{ left, width }, [start, end]] = [this.layout, this.span];
    return left + (width * (time - start)) / (end - start);
  }

  time(x) {
    const [{ left, width }, [start, end]] = [this.layout, this.span];
    return start + ((end - start) * (x - left)) / width;
  }

  y(hertz) {
    const [low, high] = this.band;
    return (this.layout.spectrum * (high - hertz)) / (high - low);
  }

  hertz(y) {
    const [low, high] = this.band;
    return high - (high - low) * Math.min(Math.max(y / this.layout.spectrum, 0), 1);
  }

  /** An item's box, in pixels. */
  box({ span, band }) {
    const { height, spectrum } = this.layout;
    const inside = (y) => Math.min(Math.max(y, 1), spectrum - 1);
    const [bottom, top] = band && spectrum ? band.map((edge) => inside(this.y(edge))) : [height - 1, 1];
    return { left: this.x(span[0]), right: this.x(span[1]), top, bottom };
  }

  draw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      paintView(this);
      paintOverview(this);
    });
  }

  #surroundings() {
    const [start, end] = this.span;
    const margin = MARGIN * (end - start);
    return { recording: this.place, start: start - margin, end: end + margin };
  }

  async #fetchPictures() {
    const [window, { width, spectrum, height }, band] = [this.#surroundings(), this.layout, this.band];
    const columns = Math.min(Math.round((1 + 2 * MARGIN) * width), MOST_COLUMNS);
    // A column for each sample at most, so that a line joins them.
    const points = Math.min(columns, Math.ceil((window.end - window.start) * this.recording.rate));
    const rows = Math.min(spectrum, MOST_ROWS);
    const bytes = async (path, query) => (await get(path, { ...window, columns, ...query })).arrayBuffer();
    const [shades, outlines] = await Promise.all([
      spectrum > 0 && bytes("spectrogram", { rows, low: band[0], high: band[1] }),
      spectrum < height && bytes("waveforms", { columns: points }),
    ]);
    if (window.recording !== this.place) return;
    this.spectrogram = shades && { ...window, band, image: shadesToImage(new Uint8Array(shades), rows) };
    this.waveforms = outlines && { ...window, columns: points, values: new Float32Array(outlines) };
    this.draw();
  }

  async #fetchItems() {
    const window = this.#surroundings();
    const items = await getJson("items", window);
    if (window.recording === this.place) this.items = items;
    this.draw();
  }

  async loadOverview() {
    const recording = this.place;
    const items = await getJson("items", { recording, start: 0, end: this.recording.seconds });
    if (recording === this.place) this.everything = items;
    this.draw();
  }
}
