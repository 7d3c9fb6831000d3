// Working through the user's photos, with a bar, a way to stop and a way to go on.

import { el, fill } from "./dom.js";
import { Status, button, catchFocus } from "./feedback.js";
import { counted, number } from "./words.js";

/**
 * `left()` counts the photos that wait, `step()` deals with at least one, and `drop()` gives up on
 * the rest. `rest()` is awaited whenever the work ends, for whatever reason.
 */
export class Batch {
  #status = new Status();
  #progress = el("div");
  #work;
  isRunning = false;
  isPaused = false;
  node = el("div.stack.loose", this.#progress, this.#status.node);

  constructor(work) {
    this.#work = work;
  }

  async run() {
    if (this.isRunning) return;
    const { label, left, step, rest } = this.#work;
    const bar = el("progress", { "aria-label": label });
    const count = el("span");
    const stop = button("quiet", "Stop", () => {
      this.isPaused = true;
      stop.textContent = "Stopping";
    });
    const hadFocus = this.node.contains(document.activeElement);
    const leaving = new AbortController();
    let failure;
    Object.assign(this, { isRunning: true, isPaused: false });
    this.#status.clear();
    fill(this.#progress, el("div.batch", el("span", label), bar, count, stop));
    if (hadFocus) stop.focus();
    if (this.#work.isLostOnLeaving)
      addEventListener("beforeunload", (event) => event.preventDefault(), leaving);
    try {
      do {
        for (let total = 0; left() && !this.isPaused; await step()) {
          total = Math.max(total, left());
          Object.assign(bar, { max: total, value: total - left() });
          count.textContent = `${number(left())} left`;
        }
        await rest?.();
      } while (left() && !this.isPaused);
    } catch (error) {
      failure = error;
      await rest?.();
    }
    leaving.abort();
    Object.assign(this, { isRunning: false, isPaused: left() > 0 });
    if (failure) this.#status.fail(failure);
    this.#offerToGoOn();
  }

  #offerToGoOn() {
    const { left, drop } = this.#work;
    const hadFocus = this.node.contains(document.activeElement);
    const goOn = button("primary", "Continue", () => this.run());
    const giveUp = button("plain", "Leave them out", () => {
      drop();
      this.recount();
    });
    const words = `${counted(left(), "photo is", "photos are")} left.`;
    const offer = el("p.notice.note", el("span", words), el("span.actions", goOn, giveUp));
    fill(this.#progress, this.isPaused && offer);
    if (hadFocus) catchFocus(this.isPaused ? goOn : this.#status.node);
  }

  /** Call it when photos have left the batch by another way. */
  recount() {
    if (this.isRunning || !this.isPaused) return;
    this.isPaused = this.#work.left() > 0;
    if (!this.isPaused) this.#status.clear();
    this.#offerToGoOn();
  }
}
