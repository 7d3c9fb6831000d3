// Progress, outcomes and errors: shown where the work was asked for or, if that is gone, on top.

import { el, fill, icon } from "./dom.js";
import { follow, store } from "./store.js";

const TOAST_MS = 8000;
const MOST_TOASTS = 3;
const BACK = "The server was away, so that may not have been done. It answers again.";

export const button = (style, label, onclick, attributes = {}) =>
  el(`button.${style}`, { type: "button", onclick, ...attributes }, label);

export const iconButton = (symbol, label, onclick, attributes = {}) =>
  button("quiet.square", icon(symbol), onclick, {
    "aria-label": label,
    title: label,
    ...attributes,
  });

export const waiting = (label) => el("p.waiting", label);

export const heading = (title, lead) =>
  el("header.heading", el("h1", { tabindex: -1 }, title), lead && el("p", lead));

export const emptyCard = (symbol, title, ...content) =>
  el("div.card.empty", icon(symbol), el("h2", title), ...content);

/** Keep the keyboard's place when the control that had it is gone. */
export function catchFocus(node) {
  if (document.activeElement === document.body) node?.focus({ preventScroll: true });
}

const passing = new Map();

/** Take a message away at the gallery's next change, which may make it untrue. */
function untilChange(node) {
  passing.set(node, store.peopleStamp);
  return node;
}

follow(() => {
  for (const [node, stamp] of passing) {
    if (stamp === store.peopleStamp) continue;
    node.remove();
    passing.delete(node);
  }
});

function wordsOf(error) {
  const words = el("span", error.message);
  if (error.isUnanswered) {
    store.addEventListener("answer", () => fill(words, BACK), { once: true });
  }
  return words;
}

const toasts = el("div.toasts", { "aria-live": "polite" });

/** A modal dialog makes all else inert, so the toasts live in the topmost. */
export function raiseToasts() {
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(toasts);
}

/** A message that outlasts the screen. */
export function toast(tone, ...content) {
  const node = el(
    `div.notice.toast.${tone}`,
    { role: tone === "error" && "alert" },
    ...content,
    iconButton("close", "Dismiss", () => node.remove()),
  );
  toasts.append(node);
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  return node;
}

export function announce(...content) {
  const node = untilChange(toast("good", el("span", ...content)));
  setTimeout(() => node.remove(), TOAST_MS);
}

export class Status {
  node = el("div.status", { "aria-live": "polite", tabindex: -1 });
  #isBusy = false;

  get #isSeen() {
    return this.node.isConnected && !this.node.closest("dialog:not([open])");
  }

  clear() {
    fill(this.node);
  }

  say(...content) {
    if (!this.#isSeen) return announce(...content);
    fill(this.node, untilChange(el("p.notice.good", el("span", ...content))));
  }

  fail(error, ...remedies) {
    if (!this.#isSeen) return toast("error", wordsOf(error));
    fill(this.node, el("p.notice.error", { role: "alert" }, wordsOf(error), ...remedies));
  }

  /** Run `work` under a label, and show its error. A second click meanwhile does nothing. */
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
}
