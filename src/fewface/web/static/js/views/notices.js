// Screens that stand in for the one that was asked for.

import { keepToken } from "../api.js";
import { el, fill, icon } from "../dom.js";
import { store } from "../store.js";

const notice = (symbol, title, ...content) => ({
  node: el(
    "section",
    el("div.card.empty", icon(symbol), el("h1", { tabindex: -1 }, title), content),
  ),
});

export const nobodyYet = notice(
  "people",
  "Nobody is enrolled yet",
  el("p", "Add one to five photos of each person, or scan some photos and name the faces in them."),
  el(
    "div.actions",
    el("a.button.primary", { href: "#enrol" }, "Enrol the first person"),
    el("a.button.plain", { href: "#photos" }, "Scan photos"),
  ),
);

export const nothingScanned = notice(
  "photo",
  "Nothing is scanned yet",
  el("p", "Scan a folder of photos. Then you can name its faces, and take the results away."),
  el("a.button.primary", { href: "#photos" }, "Go to Photos"),
);

const refusal = el("div", { role: "alert" });
const token = el("input", {
  type: "password",
  "aria-label": "Token",
  autocomplete: "off",
  required: true,
});

async function unlock(event) {
  event.preventDefault();
  keepToken(token.value.trim());
  await store.refresh();
  fill(refusal, store.trouble && el("p.notice.error", "That token is not this server's."));
}

export const locked = notice(
  "scan",
  "This gallery needs its token",
  el("p", "Open the whole address that “fewface serve” printed, or enter the part after “token=”."),
  el("form.inline", { onsubmit: unlock }, token, el("button.primary", "Open")),
  refusal,
);
