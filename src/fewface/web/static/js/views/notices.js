// Screens that stand in for the one that was asked for.

import { keepToken } from "../api.js";
import { el, icon } from "../dom.js";

const notice = (symbol, title, ...content) =>
  el("section.card.empty", icon(symbol), el("h1", { tabindex: -1 }, title), ...content);

export const nobodyYet = {
  node: notice(
    "people",
    "Nobody is enrolled yet",
    el("p", "Add one to five photos of each person. Then this page can say who is in a new photo."),
    el("a.button.primary", { href: "#enrol" }, "Enrol the first person"),
  ),
};

export function locked(retry) {
  const field = el("input", {
    type: "password",
    "aria-label": "Token",
    autocomplete: "off",
    required: true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(field.value.trim());
    retry();
  };
  return {
    node: notice(
      "scan",
      "This gallery needs its token",
      el(
        "p",
        "Open the whole address that “fewface serve” printed, or enter the part after “token=”.",
      ),
      el("form.inline", { onsubmit }, field, el("button.primary", "Open")),
      sessionStorage.getItem("token") &&
        el("p.notice.error", { role: "alert" }, "That token is not this server's."),
    ),
  };
}
