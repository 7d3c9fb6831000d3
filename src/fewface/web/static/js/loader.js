// Keeping a part of a screen equal to the gallery.

import { Status, button } from "./feedback.js";
import { store } from "./store.js";

/**
 * Runs `load`, then `draw` with its answer, whenever `key()` has changed. One load runs at a time,
 * and an answer that was overtaken is never drawn.
 */
export class Loader {
  status = new Status();
  #key;
  #load;
  #draw;
  #loadedKey;
  #isDue = false;
  #running = null;

  constructor({ key = () => store.stamp, load, draw }) {
    this.#key = key;
    this.#load = load;
    this.#draw = draw;
  }

  refresh() {
    const key = JSON.stringify(this.#key());
    if (key !== this.#loadedKey) {
      this.#loadedKey = key;
      this.#isDue = true;
      this.#running ??= Promise.resolve().then(() => this.#run());
    }
    return this.#running;
  }

  /** Draw nothing that was asked for until now, and load at the next `refresh`. */
  forget() {
    this.#loadedKey = undefined;
    this.#isDue = Boolean(this.#running);
  }

  reload() {
    this.forget();
    return this.refresh();
  }

  async #run() {
    while (this.#isDue) {
      this.#isDue = false;
      try {
        const answer = await this.#load();
        if (this.#isDue) continue;
        this.status.clear();
        this.#draw(answer);
      } catch (error) {
        if (!this.#isDue) this.#fail(error);
      }
    }
    this.#running = null;
  }

  #fail(error) {
    if (error.status === undefined) reportError(error);
    if (error.isUnanswered) store.addEventListener("answer", () => this.reload(), { once: true });
    if (this.status.node.isConnected) {
      this.status.fail(
        error,
        button("plain", "Try again", () => this.reload()),
      );
    } else {
      this.#loadedKey = undefined;
    }
  }
}
