// Modal dialogs. The browser traps the focus, closes on Escape and hands the focus back.

import { el, icon } from "./dom.js";
import { button } from "./feedback.js";

/** Returns `close(value)`, and `closed`, a promise of that value: undefined if dismissed. */
export function openDialog(style, title, ...content) {
  let result;
  const close = (value) => {
    result = value;
    dialog.close();
  };
  const label = el("h2", title);
  const dismiss = button("quiet.square", icon("close"), () => close(), { "aria-label": "Close" });
  const dialog = el(
    `dialog.${style}`,
    { "aria-label": label.textContent },
    el("header", label, dismiss),
    ...content,
  );
  const closed = new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(result);
    });
  });
  document.body.append(dialog);
  dialog.showModal();
  return { close, closed };
}

/** Ask before a change that cannot be undone. Enter alone cancels. */
export function confirmed(title, consequence, action, picture) {
  const { close, closed } = openDialog(
    "narrow",
    title,
    el("div.confirmation", picture, el("p", consequence)),
    el(
      "div.actions.end",
      button("plain", "Cancel", () => close(false), { autofocus: true }),
      button("danger", el("span.caption", action), () => close(true)),
    ),
  );
  return closed;
}
