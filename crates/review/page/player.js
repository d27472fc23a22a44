// Plays a stretch of the recording, slowed or sped into hearing.

import { get } from "./server.js";

/** The sample rates that browsers play, and the highest frequency that most people hear. */
const RATES = [4000, 192000];
const HEARD = 24000;

/** The speeds at which a recording can be played, and the one that suits it. */
export function speeds({ rate }) {
  const all = [-4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((digit) => Number(`${digit}e${power}`)));
  const possible = all.filter((speed) => speed * rate >= RATES[0] && speed * rate <= RATES[1]);
  const audible = possible.filter((speed) => (speed * rate) / 2 <= HEARD);
  // What is sampled at up to 96 kHz is mostly ordinary sound.
  const usual = rate <= 96000 ? possible.find((speed) => speed >= 1) : audible.at(-1);
  return { possible, usual };
}

export class Player {
  #audio = new Audio();
  /** Counts the calls, so that a sound that arrives late is dropped. */
  #turn = 0;

  constructor(view, onChange) {
    this.view = view;
    for (const type of ["play", "pause", "ended"]) this.#audio.addEventListener(type, onChange);
  }

  get isPlaying() {
    return !this.#audio.paused;
  }

  stop() {
    this.#turn++;
    this.#audio.pause();
  }

  async play([start, end], speed) {
    this.stop();
    const [turn, first] = [this.#turn, Math.max(start, 0)];
    const sound = await (await get("sound", { recording: this.view.place, start: first, end, speed })).blob();
    if (turn !== this.#turn) return;
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(sound);
    // A sound that is stopped before it starts is no fault.
    await this.#audio.play().catch((error) => {
      if (error.name !== "AbortError") throw error;
    });
    const follow = () => {
      const isOn = turn === this.#turn && this.isPlaying;
      this.view.playhead = isOn ? first + speed * this.#audio.currentTime : null;
      this.view.draw();
      if (isOn) requestAnimationFrame(follow);
    };
    follow();
  }
}
