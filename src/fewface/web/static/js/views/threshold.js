// Threshold: the false-accept rate, what it costs, and strangers to check it on.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { Status, button, heading } from "../feedback.js";
import { KeyedList } from "../lists.js";
import { Loader } from "../loader.js";
import { store } from "../store.js";
import { offerWeights } from "../weights.js";
import { counted, number, percent } from "../words.js";
import * as strangers from "./strangers.js";

let saving = Promise.resolve();
let unsaved = 0;

const status = new Status();
const note = el("p.muted.fine");
const rates = new KeyedList("div", { key: (row) => row.false_accept, draw: choice });
const loader = new Loader({ key: () => store.peopleStamp, load: () => get("tradeoffs"), draw });
const withoutWeights = el(
  "p.notice.note",
  el("span", "This gallery uses no pretrained weights, and misses far more people without."),
  button("plain", "Use the weights", () => offerWeights("Cancel")),
);

export const node = el(
  "section.stack",
  heading(
    "Threshold",
    "The fewer strangers are given a name, the more of your own people come back as unknown.",
  ),
  withoutWeights,
  el(
    "div.card.stack",
    el(
      "div.rates",
      { role: "radiogroup", "aria-label": "False-accept rate" },
      el(
        "div.rate.columns",
        el("span"),
        el("small", "Strangers given a name"),
        el("small", "Enrolled people missed"),
      ),
      rates.node,
    ),
    note,
    loader.status.node,
    status.node,
  ),
  strangers.node,
);

export function refresh() {
  withoutWeights.hidden = store.summary.weights;
  checkStoredRate();
  return Promise.all([loader.refresh(), strangers.refresh()]);
}

function draw(tradeoffs) {
  const [{ strangers_tested: strangers, people_tested: people }] = tradeoffs;
  const cost = people
    ? `Misses are counted on ${counted(people, "held-out photo")}.`
    : "Misses can be counted once someone has two photos.";
  note.textContent = `${cost} A rate is an estimate unless it held on enough strangers of your own; there are ${number(strangers)}.`;
  rates.set(tradeoffs);
  checkStoredRate();
}

function checkStoredRate() {
  if (unsaved) return;
  for (const radio of rates.node.querySelectorAll("input")) {
    radio.checked = Number(radio.value) === store.summary.false_accept;
  }
}

function choice({ false_accept: rate, missed, measured: isMeasured }) {
  // Arrow keys change the choice faster than it is saved, and the last must win.
  const onchange = () => {
    unsaved++;
    saving = saving.then(() => save(rate));
  };
  return el(
    "label.rate",
    el("input", { type: "radio", name: "rate", value: rate, onchange }),
    el(
      "span.odds",
      el("strong", `1 in ${number(Math.round(1 / rate))}`),
      el("small", isMeasured ? percent(rate) : `${percent(rate)}, estimate`),
    ),
    el(
      "span.cost",
      el("span.meter", { "--value": missed ?? 0 }),
      el("span.figure", percent(missed)),
    ),
  );
}

async function save(rate) {
  try {
    await store.change("PATCH", "gallery", { json: { false_accept: rate } });
    status.say(`Saved: ${percent(rate)} of strangers may be given a name.`);
  } catch (error) {
    status.fail(error);
  }
  unsaved--;
  checkStoredRate();
}
