// Modal dialogs. The browser traps the focus, closes on Escape and hands the focus back.

import { el } from "./dom.js";
import { button, catchFocus, iconButton, raiseToasts } from "./feedback.js";

let opened = 0;

/** Returns `close(value)`, and `closed`, a promise of that value: undefined if dismissed. */
export function openDialog(style, title, ...content) {
  let result;
  const close = (value) => {
    result = value;
    dialog.close();
  };
  const label = el("h2", { id: `dialog-${++opened}`, tabindex: -1 }, title);
  const dismiss = iconButton("close", "Close", () => close());
  const dialog = el(
    `dialog.${style}`,
    { "aria-labelledby": label.id },
    el("header", label, dismiss),
    ...content,
  );
  const closed = new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      raiseToasts();
      dialog.remove();
      const beneath = [...document.querySelectorAll("dialog[open]")].at(-1);
      catchFocus((beneath ?? document).querySelector("h1, h2"));
      resolve(result);
    });
  });
  document.body.append(dialog);
  dialog.showModal();
  raiseToasts();
  return { close, closed, dialog, label };
}

/** Ask before a change. Enter alone cancels, unless it `isMild`: easily taken back. */
export function confirmed(title, consequence, action, picture, { isMild = false } = {}) {
  const { close, closed } = openDialog(
    "narrow",
    title,
    el("div.confirmation", picture, el("p", consequence)),
    el(
      "div.actions.end",
      button("plain", "Cancel", () => close(false), { autofocus: !isMild }),
      button(isMild ? "primary" : "danger", el("span", action), () => close(true), {
        autofocus: isMild,
      }),
    ),
  );
  return closed;
}
