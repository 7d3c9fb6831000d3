// Progress, outcomes and errors, shown where the work was asked for.

import { gallery } from "./api.js";
import { el, fill } from "./dom.js";
import { number } from "./words.js";

export const button = (style, label, onclick, attributes = {}) =>
  el(`button.${style}`, { type: "button", onclick, ...attributes }, label);

export const waiting = (label) => el("p.waiting", label);

export const heading = (title, lead) =>
  el("header.heading", el("h1", { tabindex: -1 }, title), lead && el("p", lead));

export class Status {
  node = el("div.status", { "aria-live": "polite", tabindex: -1 });
  #isBusy = false;

  clear() {
    fill(this.node);
  }

  say(...content) {
    fill(this.node, el("p.notice.good", ...content));
  }

  fail(error, ...remedies) {
    fill(
      this.node,
      el("p.notice.error", { role: "alert" }, el("span", error.message), ...remedies),
    );
  }

  /** Run `work` under a label, and show its error here. A second click meanwhile does nothing. */
  async run(label, work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    const spinner = waiting(label);
    fill(this.node, spinner);
    try {
      await work();
    } catch (error) {
      this.fail(error);
    } finally {
      spinner.remove();
      this.#isBusy = false;
    }
  }

  /** Keep the keyboard's place when the control that had it is gone. */
  catchFocus() {
    if (document.activeElement === document.body) this.node.focus({ preventScroll: true });
  }
}

/** Works through batches of photos in turn, with a bar and a way to stop. */
export class Batches extends Status {
  #queue = Promise.resolve();

  /**
   * `work(item)` handles one photo and `skip(item, problem)` hears of one that cannot be used.
   * Any other failure ends the batch. Resolves to the items that were never reached.
   */
  add(label, items, work, skip) {
    this.#queue = this.#queue.then(() => this.#workThrough(label, items, work, skip));
    return this.#queue;
  }

  async #workThrough(label, items, work, skip) {
    let done = 0;
    let isStopped = false;
    const bar = el("progress", { max: items.length, "aria-label": label });
    const count = el("span", { "aria-hidden": "true" });
    const stop = button("quiet", "Stop", () => (isStopped = true));
    const warn = (event) => event.preventDefault();
    fill(this.node, el("div.batch", el("span", label), bar, count, items.length > 1 && stop));
    addEventListener("beforeunload", warn);
    try {
      for (; done < items.length && !isStopped; done++) {
        if (done) bar.value = done;
        count.textContent = `${number(done + 1)} of ${number(items.length)}`;
        await work(items[done]).catch((error) => {
          if (!error.isAboutOnePhoto) throw error;
          skip(items[done], error);
        });
      }
      await gallery.refresh();
      this.clear();
    } catch (error) {
      this.fail(error);
    }
    removeEventListener("beforeunload", warn);
    return items.slice(done);
  }
}

/** A list that draws a few rows at a time, so that thousands stay quick. */
export function growingList(selector, items, draw, step = 25) {
  const list = el(selector);
  const more = button("plain", "", () => {
    const first = list.children.length;
    grow();
    list.children[first].querySelector("input, button")?.focus();
  });
  function grow() {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + step).map(draw));
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
  }
  grow();
  return el("div.stack", list, more);
}
